# A run fills a cell if its settings match the "where" of the table, the column and the row.
# Values are shell patterns. "haze" names the haze of a run's NYU test.

- title: Shipped weights and priors
  note: >-
    The figures are PSNR in dB on each test split, unless the column says SSIM. Each model uses one weights file for all the sets.
    NYU is scored twice, under each paper's synthetic haze.
  where: {kind: evaluate}
  columns:
    - {title: O-HAZE, set: ohaze, metric: psnr}
    - {title: O-HAZE SSIM, set: ohaze, metric: ssim}
    - {title: I-HAZE, set: ihaze, metric: psnr}
    - {title: I-HAZE SSIM, set: ihaze, metric: ssim}
    - {title: RESIDE, set: reside, metric: psnr}
    - {title: "NYU, TGL-Net's haze", set: nyu, metric: psnr, where: {haze: tglnet}}
    - {title: "NYU, FastNet's haze", set: nyu, metric: psnr, where: {haze: fastnet}}
  rows:
    - {name: hazy input}
    - {name: constant}
    - {name: dcp, where: {model.weights: dcp}}
    - {name: cap, where: {model.weights: cap}}
    - {name: fdcp, where: {model.weights: fdcp}}
    - {name: tglnet, where: {model.weights: tglnet}}
    - {name: gainnet, where: {model.weights: gainnet}}

- title: Trained on one set
  note: >-
    The figures are PSNR in dB. Each model trains on NYU under the FastNet paper's haze, and is then fine-tuned on each photographed set.
    The paper's NYU figure is its best for Small FastNet, and its DualFastNet starts from random weights. Compare the runs' minutes:
    short runs show which model learns faster, and not which is better at convergence.
  columns:
    - {title: NYU, set: nyu, metric: psnr, where: {data.name: nyu, haze: fastnet, data.haze.draws: 4}}
    - {title: O-HAZE, set: ohaze, metric: psnr, where: {data.name: ohaze}}
    - {title: I-HAZE, set: ihaze, metric: psnr, where: {data.name: ihaze}}
    - {title: Dense-Haze, set: dense_haze, metric: psnr, where: {data.name: dense_haze}}
  where: {kind: train}
  rows:
    - {name: hazy input, paper: "13.85"}
    - {name: Small FastNet, where: {model.name: fastnet_small}, paper: "26.74 22.07 18.56"}
    - {name: DualFastNet, where: {model.name: dualfastnet}, paper: "– – – 16.37"}
    - {name: GainNet, where: {model.name: gainnet}}

- title: TGL-Net, Table 3
  note: >-
    These are the scores on NTIRE 2018. NTIRE18Val-10 also helps to choose the checkpoint of a run that trains on NTIRE's pairs. The paper's images
    are about 4000×3000. Our AOD-Net and DehazeNet are trained here, on TGL-Net-Mix's data.
  where: {experiment: tglnet_*}
  columns:
    - {title: Val-10 PSNR, set: NTIRE18Val-10, metric: psnr}
    - {title: Val-10 SSIM, set: NTIRE18Val-10, metric: ssim}
    - {title: Train-60 PSNR, set: NTIRE18Train-60, metric: psnr}
    - {title: Train-60 SSIM, set: NTIRE18Train-60, metric: ssim}
  rows:
    - {name: hazy input, paper: "13.683 0.664 14.243 0.660"}
    - {name: constant}
    - name: DehazeNet
      where: &dehazenet {model.name: dehazenet, data.weights.ntire18: 4860}
      paper: "14.042 0.638 14.521 0.640"
    - name: AOD-Net
      where: &aodnet {model.name: aodnet, data.weights.ntire18: 4860}
      paper: "15.161 0.656 15.550 0.652"
    - name: F-DCP
      where: &fdcp {model.weights: fdcp, experiment: ""}
      paper: "14.863 0.676 15.171 0.665"
    - name: TGL-Net-Syn
      where: &syn
        model.name: tglnet
        model.activation: elu
        model.resample: "true"
        schedule.alpha: 0.2
        schedule.guide: fdcp
        data.weights.nyu: 15988
        data.weights.ntire18: 0
      paper: "15.164 0.650 15.462 0.626"
    - name: TGL-Net-Mix
      where: &mix {<<: *syn, data.weights.ntire18: 4860}
      paper: "15.480 0.659"

- title: TGL-Net, Table 4
  note: >-
    These scores need no reference. AG and IE are the metrics that give the paper's values for its hazy inputs, `variance` and
    `average_gradient`; higher is better, and for FADE lower. All three depend on the image's size, and reward a plain stretch.
  where: {experiment: tglnet_*}
  columns:
    - {title: NTIRE18-20 AG, set: NTIRE18-20, metric: variance}
    - {title: NTIRE18-20 IE, set: NTIRE18-20, metric: average_gradient}
    - {title: NTIRE18-20 FADE, set: NTIRE18-20, metric: fade}
    - {title: NTIRE19-10 AG, set: NTIRE19-10, metric: variance}
    - {title: NTIRE19-10 IE, set: NTIRE19-10, metric: average_gradient}
    - {title: NTIRE19-10 FADE, set: NTIRE19-10, metric: fade}
  rows:
    - {name: hazy input, paper: "4.17 1.77 2.81 0.93 0.92 5.91"}
    - {name: constant}
    - {name: DehazeNet, where: *dehazenet, paper: "5.92 2.24 1.11 1.36 1.42 3.28"}
    - {name: AOD-Net, where: *aodnet, paper: "5.55 2.24 1.13 2.07 1.90 1.17"}
    - {name: F-DCP, where: *fdcp, paper: "8.69 3.32 1.02 3.04 1.62 4.39"}
    - {name: TGL-Net-Mix, where: *mix, paper: "9.19 2.62 0.92 3.29 1.81 2.56"}

- title: TGL-Net, Table 5
  note: These are the same scores on Internet-48, whose files are the paper's own.
  where: {experiment: tglnet_*}
  columns:
    - {title: AG, set: Internet-48, metric: variance}
    - {title: IE, set: Internet-48, metric: average_gradient}
    - {title: FADE, set: Internet-48, metric: fade}
  rows:
    - {name: hazy input, paper: "9.20 5.04 2.06"}
    - {name: constant}
    - {name: DehazeNet, where: *dehazenet, paper: "12.32 6.13 0.99"}
    - {name: AOD-Net, where: *aodnet, paper: "11.04 6.21 0.99"}
    - {name: CAP, where: {model.weights: cap, experiment: ""}, paper: "13.14 5.20 0.94"}
    - {name: F-DCP, where: *fdcp, paper: "16.92 8.49 1.04"}
    - {name: TGL-Net-Mix, where: *mix, paper: "15.93 6.29 0.91"}

- title: TGL-Net, Table 9
  note: >-
    This table shows what the guide and the photographed pairs do to PSNR. L-Net has no guide, and Syn trains on NYU alone. The claims are judged on
    NTIRE 2018's test split, which played no part in choosing a checkpoint.
  where: {experiment: tglnet_*}
  columns: &ablation
    - {title: NTIRE18Val-10, set: NTIRE18Val-10, metric: psnr}
    - {title: NTIRE test, set: ntire18, metric: psnr}
    - {title: NYU test, set: nyu, metric: psnr}
  rows:
    - {name: constant}
    - {name: L-Net-Syn, where: {<<: *syn, schedule.alpha: 0}}
    - {name: L-Net-Mix, where: &lnet {<<: *mix, schedule.alpha: 0}, paper: "15.40"}
    - {name: TGL-Net-Syn, where: *syn, paper: "15.16"}
    - {name: TGL-Net-Mix, where: *mix, paper: "15.48"}
  claims:
    - {text: The prior raises PSNR, column: NTIRE test, winner: TGL-Net-Mix, rivals: [L-Net-Mix]}
    - {text: Real pairs help, column: NTIRE test, winner: TGL-Net-Mix, rivals: [TGL-Net-Syn]}

- title: TGL-Net, Table 10
  note: This table shows what the guide does to contrast, measured by AG.
  where: {experiment: tglnet_*}
  columns:
    - {title: NTIRE18-20, set: NTIRE18-20, metric: variance}
    - {title: Internet-48, set: Internet-48, metric: variance}
    - {title: NTIRE19-10, set: NTIRE19-10, metric: variance}
  rows:
    - {name: L-Net-Mix, where: *lnet, paper: "4.77 10.93 1.73"}
    - {name: TGL-Net-Mix, where: *mix, paper: "9.19 16.05 3.29"}
  claims:
    - {text: The prior raises contrast, column: Internet-48, winner: TGL-Net-Mix}

- title: TGL-Net, Table 11
  note: >-
    The figures are milliseconds for one frame in eager PyTorch. Our frames are 640×480 and the paper's are 2048×2048, so compare only
    the ratio of the two rows.
    `dehazelab benchmark` times other sizes and engines.
  where: {experiment: tglnet_table11}
  columns:
    - {title: ms, set: ntire18, metric: latency}
  rows:
    - {name: TGL-Net, where: {model.resample: "true"}, paper: "890"}
    - {name: TGL-ResFix, where: {model.resample: "false"}, paper: "4150"}

- title: TGL-Net, the guide's weight
  note: >-
    The paper's Figure 10 ranks these by training loss, which is another function for each α. This table gives PSNR.
  where: {experiment: tglnet_*}
  columns: *ablation
  rows:
    - {name: α = 0, where: *lnet}
    - {name: α = 0.1, where: {<<: *mix, schedule.alpha: 0.1}}
    - {name: α = 0.2, where: *mix}
    - {name: α = 0.3, where: {<<: *mix, schedule.alpha: 0.3}}
    - {name: α = 0.4, where: {<<: *mix, schedule.alpha: 0.4}}
    - {name: α = 0.5, where: {<<: *mix, schedule.alpha: 0.5}}
  claims:
    - {text: α = 0.2 is best, column: NTIRE test, winner: α = 0.2}

- title: TGL-Net, the activation
  note: The paper's Figure 11 shows training loss, and this table PSNR. A seed gives both the same initial weights.
  where: {experiment: tglnet_*}
  columns: *ablation
  rows:
    - {name: ELU, where: *mix}
    - {name: ReLU, where: {<<: *mix, model.activation: relu}}
  claims:
    - {text: ELU beats ReLU, column: NTIRE test, winner: ELU}

- title: FastNet, Table 1
  note: >-
    This table compares the architectures on NYU, trained with MSE. The paper trains each until it converges. Here the stage-wise run's four stages share
    the steps that the others have whole, which handicaps it the more, the shorter the runs are.
  where: {experiment: fastnet_*}
  columns: &nyu
    - {title: PSNR, set: nyu, metric: psnr}
    - {title: SSIM, set: nyu, metric: ssim}
  rows:
    - {name: constant}
    - name: Small FastNet
      where: &small {model.name: fastnet_small, schedule.name: mse}
      paper: "24.08 0.9034"
    - name: DualFastNet MSE×1
      where: {model.name: dualfastnet, schedule.name: mse}
      paper: "24.69 0.9081"
    - name: DualFastNet MSE×4
      where: {model.name: dualfastnet, schedule.name: mse_x4}
      paper: "22.30 0.8650"
    - name: DualFastNet stage-wise
      where: {model.name: dualfastnet, schedule.name: stagewise}
      paper: "28.13 0.9483"
    - name: Big FastNet
      where: {model.name: fastnet_big, schedule.name: mse}
      paper: "29.69 0.9563"
  claims:
    - text: Stage-wise training wins
      column: PSNR
      winner: DualFastNet stage-wise
      rivals: [DualFastNet MSE×1, DualFastNet MSE×4]

- title: FastNet, Table 2
  note: Small FastNet is trained on NYU with each loss. A second loss gets the last third of the steps.
  where: {experiment: fastnet_*}
  columns: *nyu
  rows:
    - {name: L1, where: {<<: *small, schedule.name: l1}, paper: "26.34 0.9324"}
    - {name: L1→MSE, where: {<<: *small, schedule.name: l1_mse}, paper: "26.74 0.9358"}
    - {name: L1→SSIM, where: {<<: *small, schedule.name: l1_ssim}, paper: "25.68 0.9364"}
    - {name: MSE, where: *small, paper: "24.08 0.9034"}
    - {name: MSE→L1, where: {<<: *small, schedule.name: mse_l1}, paper: "25.81 0.9272"}
    - {name: MSE→SSIM, where: &ssim {<<: *small, schedule.name: mse_ssim}, paper: "25.18 0.9439"}
    - {name: MSE→content, where: {<<: *small, schedule.name: mse_content}, paper: "22.12 0.8559"}
  claims:
    - {text: L1→MSE gives the best PSNR, column: PSNR, winner: L1→MSE}
    - {text: MSE→SSIM gives the best SSIM, column: SSIM, winner: MSE→SSIM}

- title: FastNet, Table 3
  note: The paper's best models are trained on NYU with MSE and then SSIM.
  where: {experiment: fastnet_table3}
  columns: *nyu
  rows:
    - {name: hazy input, paper: "13.85 0.70"}
    - {name: AOD-Net, where: {<<: *ssim, model.name: aodnet}, paper: "– 0.88"}
    - {name: Small FastNet, where: *ssim, paper: "25.18 0.94"}
    - {name: Big FastNet, where: {<<: *ssim, model.name: fastnet_big}, paper: "30.37 0.97"}
