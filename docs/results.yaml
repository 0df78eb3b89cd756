# The figures on the results page. `dehazelab results --record` writes this file.
commands:
  1: {command: 'python -m dehazelab.evaluate weights=gainnet,tglnet,dcp,cap,fdcp data=ohaze,ihaze,reside,nyu data/haze=tglnet output_dir=outputs/shipped', data: nyu + ntire18; nyu + ohaze + ihaze + reside, length: '', seeds: '', hardware: AMD EPYC × 1, minutes: ''}
  2: {command: 'python -m dehazelab.evaluate weights=gainnet data=ohaze,ihaze,reside,nyu data/haze=tglnet output_dir=outputs/shipped_gainnet', data: clear + ohaze + ihaze, length: '', seeds: '', hardware: AMD EPYC × 1, minutes: ''}
  3: {command: 'python -m dehazelab.evaluate weights=gainnet,tglnet,dcp,cap,fdcp data=nyu output_dir=outputs/shipped_dense_nyu', data: nyu + ntire18; nyu + ohaze + ihaze + reside, length: '', seeds: '', hardware: AMD EPYC × 1, minutes: ''}
  4: {command: python -m dehazelab.evaluate weights=gainnet data=nyu output_dir=outputs/shipped_gainnet_dense_nyu, data: clear + ohaze + ihaze, length: '', seeds: '', hardware: AMD EPYC × 1, minutes: ''}
  5: {command: 'python -m dehazelab.train model=fastnet_small data=nyu schedule=psnr steps=2200 val_every=200 batch_size=4 ''data.crop=[224,224]'' ''data.sides=[300,460]'' data.val_images=8 logger=none output_dir=outputs/fastnet_nyu', data: nyu, length: '2,200 × 4 × 224×224', seeds: '1', hardware: AMD EPYC × 1, minutes: '12.1'}
  6: {command: python -m dehazelab.train experiment=gainnet_nyu logger=none output_dir=outputs/gainnet_nyu, data: nyu, length: '11,000 × 8 × 256×256', seeds: '1', hardware: AMD EPYC × 1, minutes: '15.1'}
  7: {command: 'python -m dehazelab.train -m model=fastnet_small data=ohaze,ihaze,dense_haze schedule=l1_mse init=outputs/fastnet_nyu steps=210 val_every=35 batch_size=4 optimizer.lr=7e-4 ''data.crop=[224,224]'' ''data.sides=[300,600]'' logger=none output_dir=outputs/fastnet_ft', data: nyu + ohaze; nyu + ihaze; nyu + dense_haze, length: 210 × 4 × 224×224, seeds: '1', hardware: AMD EPYC × 1, minutes: 1.2–1.3}
  8: {command: python -m dehazelab.train experiment=gainnet_finetune init=outputs/gainnet_nyu logger=none output_dir=outputs/gainnet_finetune, data: nyu + ohaze; nyu + ihaze, length: 900 × 8 × 256×256, seeds: '1', hardware: AMD EPYC × 1, minutes: '1.2'}
  9: {command: python -m dehazelab.train experiment=gainnet_dense init=outputs/gainnet_nyu logger=none output_dir=outputs/gainnet_dense, data: nyu + dense_haze, length: 900 × 8 × 256×256, seeds: '1', hardware: AMD EPYC × 1, minutes: '1.2'}
  10: {command: 'python -m dehazelab.train experiment=tglnet_table4 seed=0,1,2 steps=600 val_every=150 batch_size=8 optimizer.lr=2e-3 optimizer.decay=cosine optimizer.clip=0.1 ''data.sides=[300,460,600]'' ''data.crop=[96,96]'' model=aodnet,dehazenet ''metrics=[psnr,ssim,variance,average_gradient,fade]'' ''data.tests=[NTIRE18Val-10,NTIRE18Train-60,ntire18,NTIRE18-20,NTIRE19-10,Internet-48]'' logger=none output_dir=outputs/tglnet_table4', data: nyu + ntire18, length: 600 × 8 × 96×96, seeds: '3', hardware: AMD EPYC × 1, minutes: 0.3–1.1}
  11: {command: 'python -m dehazelab.evaluate weights=fdcp,cap data=NTIRE18Val-10,NTIRE18Train-60,NTIRE18-20,NTIRE19-10,Internet-48 ''metrics=[psnr,ssim,variance,average_gradient,fade]'' output_dir=outputs/priors', data: '', length: '', seeds: '', hardware: AMD EPYC × 1, minutes: ''}
  12: {command: 'python -m dehazelab.train experiment=tglnet_table9 seed=0,1,2 steps=600 val_every=150 batch_size=8 optimizer.lr=2e-3 optimizer.decay=cosine optimizer.clip=0.1 ''data.sides=[300,460,600]'' ''data.crop=[240,320]'' ''metrics=[psnr,ssim,variance,average_gradient,fade]'' ''data.tests=[NTIRE18Val-10,NTIRE18Train-60,ntire18,NTIRE18-20,NTIRE19-10,Internet-48]'' logger=none output_dir=outputs/tglnet_table9', data: nyu; nyu + ntire18, length: 600 × 8 × 240×320, seeds: '3', hardware: AMD EPYC × 1, minutes: '0.4'}
  13: {command: 'python -m dehazelab.train experiment=tglnet_table11 seed=0,1,2 steps=40 val_every=40 batch_size=4 ''data.crop=[120,160]'' ''data.sides=[300,460,600]'' data.val_images=2 data.weights.nyu=0 logger=none output_dir=outputs/tglnet_table11', data: ntire18, length: 40 × 4 × 120×160, seeds: '3', hardware: AMD EPYC × 2, minutes: '0.0'}
  14: {command: 'python -m dehazelab.train experiment=tglnet_alpha seed=0,1,2 steps=600 val_every=150 batch_size=8 optimizer.lr=2e-3 optimizer.decay=cosine optimizer.clip=0.1 ''data.sides=[300,460,600]'' ''data.crop=[240,320]'' schedule.alpha=0.1,0.3,0.4,0.5 logger=none output_dir=outputs/tglnet_alpha', data: nyu + ntire18, length: 600 × 8 × 240×320, seeds: '3', hardware: AMD EPYC × 1, minutes: 0.4–0.6}
  15: {command: 'python -m dehazelab.train experiment=tglnet_activation seed=0,1,2 steps=600 val_every=150 batch_size=8 optimizer.lr=2e-3 optimizer.decay=cosine optimizer.clip=0.1 ''data.sides=[300,460,600]'' ''data.crop=[240,320]'' model.activation=relu logger=none output_dir=outputs/tglnet_activation', data: nyu + ntire18, length: 600 × 8 × 240×320, seeds: '3', hardware: AMD EPYC × 1, minutes: '0.5'}
  16: {command: 'python -m dehazelab.train experiment=fastnet_table2 seed=0,1 steps=600 val_every=100 batch_size=4 optimizer.decay=cosine optimizer.warmup=0.03 ''data.crop=[128,128]'' ''data.sides=[200,300,460]'' data.val_images=5 data.haze.draws=1 schedule=l1,l1_mse,l1_ssim,mse,mse_l1,mse_ssim logger=none output_dir=outputs/fastnet_table2', data: nyu, length: 600 × 4 × 128×128, seeds: '2', hardware: AMD EPYC × 1, minutes: 1.4–1.5}
  17: {command: 'python -m dehazelab.train experiment=fastnet_table1 seed=0,1 steps=600 val_every=100 batch_size=4 optimizer.decay=cosine optimizer.warmup=0.03 ''data.crop=[128,128]'' ''data.sides=[200,300,460]'' data.val_images=5 data.haze.draws=1 model=dualfastnet,fastnet_big logger=none output_dir=outputs/fastnet_table1', data: nyu, length: 600 × 4 × 128×128, seeds: '2', hardware: AMD EPYC × 1, minutes: 2.9–3.8}
  18: {command: 'python -m dehazelab.train experiment=fastnet_table1_dual seed=0,1 steps=600 val_every=100 batch_size=4 optimizer.decay=cosine optimizer.warmup=0.03 ''data.crop=[128,128]'' ''data.sides=[200,300,460]'' data.val_images=5 data.haze.draws=1 logger=none output_dir=outputs/fastnet_table1_dual', data: nyu, length: 600 × 4 × 128×128, seeds: '2', hardware: AMD EPYC × 1, minutes: 1.5–2.2}
  19: {command: 'python -m dehazelab.train experiment=fastnet_table2 seed=0,1 steps=600 val_every=100 batch_size=4 optimizer.decay=cosine optimizer.warmup=0.03 ''data.crop=[128,128]'' ''data.sides=[200,300,460]'' data.val_images=5 data.haze.draws=1 schedule=mse_content logger=none output_dir=outputs/fastnet_table2_content', data: nyu, length: 600 × 4 × 128×128, seeds: '2', hardware: AMD EPYC × 1, minutes: 2.2–2.3}
tables:
  Shipped weights and priors:
    O-HAZE:
      test_set: 'ohaze (test: O-HAZE 41–45; 5 images, 600x800, 800x600)'
      pixels: 7631995070bf173e
      cells:
        hazy input: {mean: 15.02510283}
        constant: {mean: 16.82943175}
        dcp: {mean: 16.62839374, command: 1}
        cap: {mean: 17.07550737, command: 1}
        fdcp: {mean: 18.54152484, command: 1}
        tglnet: {mean: 17.43871744, command: 1}
        gainnet: {mean: 23.37400635, command: 2}
    O-HAZE SSIM:
      test_set: 'ohaze (test: O-HAZE 41–45; 5 images, 600x800, 800x600)'
      pixels: 7631995070bf173e
      cells:
        hazy input: {mean: 0.61946974}
        constant: {mean: 0.65316798}
        dcp: {mean: 0.67231473, command: 1}
        cap: {mean: 0.65598677, command: 1}
        fdcp: {mean: 0.73884226, command: 1}
        tglnet: {mean: 0.69738381, command: 1}
        gainnet: {mean: 0.79264786, command: 2}
    I-HAZE:
      test_set: 'ihaze (test: I-HAZE 31–35; 5 images, 800x600)'
      pixels: b3fc959ebe3a93d2
      cells:
        hazy input: {mean: 12.68806404}
        constant: {mean: 15.54134938}
        dcp: {mean: 12.13149382, command: 1}
        cap: {mean: 15.490629, command: 1}
        fdcp: {mean: 16.65267947, command: 1}
        tglnet: {mean: 15.97469631, command: 1}
        gainnet: {mean: 22.38931121, command: 2}
    I-HAZE SSIM:
      test_set: 'ihaze (test: I-HAZE 31–35; 5 images, 800x600)'
      pixels: b3fc959ebe3a93d2
      cells:
        hazy input: {mean: 0.66051607}
        constant: {mean: 0.69873353}
        dcp: {mean: 0.63501803, command: 1}
        cap: {mean: 0.72725438, command: 1}
        fdcp: {mean: 0.75732129, command: 1}
        tglnet: {mean: 0.75415046, command: 1}
        gainnet: {mean: 0.84610286, command: 2}
    RESIDE:
      test_set: 'reside (test: 30 of 246 scenes, drawn by hash; 30 images, 548x308 to 548x732)'
      pixels: e729fcacd5d950d5
      cells:
        hazy input: {mean: 16.08234524}
        constant: {mean: 23.30203842}
        dcp: {mean: 16.6748813, command: 1}
        cap: {mean: 18.43119312, command: 1}
        fdcp: {mean: 23.1839062, command: 1}
        tglnet: {mean: 21.62411586, command: 1}
        gainnet: {mean: 21.63723555, command: 2}
    NYU, TGL-Net's haze:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: 88a010b286ed3958
      cells:
        hazy input: {mean: 14.1524808}
        constant: {mean: 19.87828604}
        dcp: {mean: 17.2706239, command: 1}
        cap: {mean: 18.1304446, command: 1}
        fdcp: {mean: 19.84673204, command: 1}
        tglnet: {mean: 19.94629436, command: 1}
        gainnet: {mean: 18.78907911, command: 2}
    NYU, FastNet's haze:
      test_set: 'nyu (test: its test frames; 400 images, 620x460)'
      pixels: 891b395695c6517a
      cells:
        hazy input: {mean: 12.62687915}
        constant: {mean: 16.35449427}
        dcp: {mean: 16.08057359, command: 3}
        cap: {mean: 17.19303338, command: 3}
        fdcp: {mean: 17.30458043, command: 3}
        tglnet: {mean: 16.76348622, command: 3}
        gainnet: {mean: 17.60376608, command: 4}
  Trained on one set:
    NYU:
      test_set: 'nyu (test: its test frames; 400 images, 620x460)'
      pixels: 891b395695c6517a
      cells:
        hazy input: {mean: 12.62687915}
        Small FastNet: {mean: 22.08142771, length: 2200 4 224×224, command: 5}
        GainNet: {mean: 27.55436098, length: 11000 8 256×256, command: 6}
    O-HAZE:
      test_set: 'ohaze (test: O-HAZE 41–45; 5 images, 600x800, 800x600)'
      pixels: 7631995070bf173e
      cells:
        hazy input: {mean: 15.02510283}
        Small FastNet: {mean: 21.13757583, length: 210 4 224×224, command: 7}
        GainNet: {mean: 24.23735248, length: 900 8 256×256, command: 8}
    I-HAZE:
      test_set: 'ihaze (test: I-HAZE 31–35; 5 images, 800x600)'
      pixels: b3fc959ebe3a93d2
      cells:
        hazy input: {mean: 12.68806404}
        Small FastNet: {mean: 17.4722015, length: 210 4 224×224, command: 7}
        GainNet: {mean: 22.77840769, length: 900 8 256×256, command: 8}
    Dense-Haze:
      test_set: 'dense_haze (test: Dense-Haze 51–55; 5 images, 1600x1200)'
      pixels: 261cfc05d4d42744
      cells:
        hazy input: {mean: 8.50412058}
        Small FastNet: {mean: 14.06068891, length: 210 4 224×224, command: 7}
        GainNet: {mean: 14.32891982, length: 900 8 256×256, command: 9}
  TGL-Net, Table 3:
    Val-10 PSNR:
      test_set: 'NTIRE18Val-10 (val: I-HAZE 26–30, O-HAZE 36–40; 10 images, 600x800, 800x600)'
      pixels: e1516173a75dc73f
      cells:
        hazy input: {mean: 13.76571072}
        constant: {mean: 15.49559646}
        DehazeNet: {mean: 16.61546409, spread: 0.10014894, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 16.05106926, spread: 0.11591826, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 16.71025053, command: 11}
        TGL-Net-Syn: {mean: 15.36798307, spread: 0.31886588, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 16.07464398, spread: 0.26832645, seeds: 3, length: 600 8 240×320, command: 12}
    Val-10 SSIM:
      test_set: 'NTIRE18Val-10 (val: I-HAZE 26–30, O-HAZE 36–40; 10 images, 600x800, 800x600)'
      pixels: e1516173a75dc73f
      cells:
        hazy input: {mean: 0.6527675}
        constant: {mean: 0.66452275}
        DehazeNet: {mean: 0.73801932, spread: 0.01045109, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 0.70101275, spread: 0.01208522, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 0.74600191, command: 11}
        TGL-Net-Syn: {mean: 0.68949983, spread: 0.01151041, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 0.71747745, spread: 0.00626089, seeds: 3, length: 600 8 240×320, command: 12}
    Train-60 PSNR:
      test_set: 'NTIRE18Train-60 (train: I-HAZE 1–25, O-HAZE 1–35; 60 images, 600x800, 800x600)'
      pixels: d64faa98bd129b1d
      cells:
        hazy input: {mean: 14.03263941}
        constant: {mean: 15.18025007}
        DehazeNet: {mean: 15.95954586, spread: 0.06027187, seeds: 3, length: 600 8 96×96, seen: true, command: 10}
        AOD-Net: {mean: 15.86767247, spread: 0.27314801, seeds: 3, length: 600 8 96×96, seen: true, command: 10}
        F-DCP: {mean: 16.46318666, command: 11}
        TGL-Net-Syn: {mean: 15.94795746, spread: 0.205902, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 16.45020297, spread: 0.28941962, seeds: 3, length: 600 8 240×320, seen: true, command: 12}
    Train-60 SSIM:
      test_set: 'NTIRE18Train-60 (train: I-HAZE 1–25, O-HAZE 1–35; 60 images, 600x800, 800x600)'
      pixels: d64faa98bd129b1d
      cells:
        hazy input: {mean: 0.63108834}
        constant: {mean: 0.58552177}
        DehazeNet: {mean: 0.67495522, spread: 0.01391293, seeds: 3, length: 600 8 96×96, seen: true, command: 10}
        AOD-Net: {mean: 0.63332864, spread: 0.02261737, seeds: 3, length: 600 8 96×96, seen: true, command: 10}
        F-DCP: {mean: 0.7100037, command: 11}
        TGL-Net-Syn: {mean: 0.66131815, spread: 0.00527095, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 0.67995311, spread: 0.01476277, seeds: 3, length: 600 8 240×320, seen: true, command: 12}
  TGL-Net, Table 4:
    NTIRE18-20 AG:
      test_set: 'NTIRE18-20 (val + test: I-HAZE 26–30, I-HAZE 31–35, O-HAZE 36–40, O-HAZE 41–45; 20 images, 600x800, 800x600)'
      pixels: f02db965a237c7bd
      cells:
        hazy input: {mean: 4.1490724}
        constant: {mean: 8.08384804}
        DehazeNet: {mean: 8.73039072, spread: 1.06197267, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 6.28295002, spread: 0.82499931, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 7.66817332, command: 11}
        TGL-Net-Mix: {mean: 4.93557184, spread: 0.54704987, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE18-20 IE:
      test_set: 'NTIRE18-20 (val + test: I-HAZE 26–30, I-HAZE 31–35, O-HAZE 36–40, O-HAZE 41–45; 20 images, 600x800, 800x600)'
      pixels: f02db965a237c7bd
      cells:
        hazy input: {mean: 2.89797921}
        constant: {mean: 3.95562305}
        DehazeNet: {mean: 4.35491765, spread: 0.1280385, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 3.89462177, spread: 0.10312844, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 5.06796021, command: 11}
        TGL-Net-Mix: {mean: 4.03178442, spread: 0.11003723, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE18-20 FADE:
      test_set: 'NTIRE18-20 (val + test: I-HAZE 26–30, I-HAZE 31–35, O-HAZE 36–40, O-HAZE 41–45; 20 images, 600x800, 800x600)'
      pixels: f02db965a237c7bd
      cells:
        hazy input: {mean: 2.57665631}
        constant: {mean: 1.06254948}
        DehazeNet: {mean: 1.18334332, spread: 0.15217232, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 1.16802059, spread: 0.10915298, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 1.06291191, command: 11}
        TGL-Net-Mix: {mean: 1.034484, spread: 0.10520683, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE19-10 AG:
      test_set: 'NTIRE19-10 (challenge_val + test: Dense-Haze 46–50, Dense-Haze 51–55; 10 images, 1600x1200)'
      pixels: da0cf6ff32313dbc
      cells:
        hazy input: {mean: 0.93536927}
        constant: {mean: 1.65852023}
        DehazeNet: {mean: 2.39665403, spread: 0.08984076, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 1.37273205, spread: 0.14538456, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 2.88667326, command: 11}
        TGL-Net-Mix: {mean: 1.11302566, spread: 0.11343479, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE19-10 IE:
      test_set: 'NTIRE19-10 (challenge_val + test: Dense-Haze 46–50, Dense-Haze 51–55; 10 images, 1600x1200)'
      pixels: da0cf6ff32313dbc
      cells:
        hazy input: {mean: 0.83522137}
        constant: {mean: 1.16536213}
        DehazeNet: {mean: 1.61203222, spread: 0.03999475, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 1.20740841, spread: 0.02302342, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 1.8740217, command: 11}
        TGL-Net-Mix: {mean: 1.36692884, spread: 0.07214904, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE19-10 FADE:
      test_set: 'NTIRE19-10 (challenge_val + test: Dense-Haze 46–50, Dense-Haze 51–55; 10 images, 1600x1200)'
      pixels: da0cf6ff32313dbc
      cells:
        hazy input: {mean: 6.07188856}
        constant: {mean: 3.18103168}
        DehazeNet: {mean: 3.59661832, spread: 0.31435146, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 3.24548951, spread: 0.11154557, seeds: 3, length: 600 8 96×96, command: 10}
        F-DCP: {mean: 3.3178293, command: 11}
        TGL-Net-Mix: {mean: 2.40681782, spread: 0.25155183, seeds: 3, length: 600 8 240×320, command: 12}
  TGL-Net, Table 5:
    AG:
      test_set: 'Internet-48 (test: all images; 48 images, 281x367 to 1616x908)'
      pixels: 03edee2635bfca09
      cells:
        hazy input: {mean: 9.19715968}
        constant: {mean: 15.01251376}
        DehazeNet: {mean: 15.85929974, spread: 0.98673694, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 12.91640306, spread: 0.9914208, seeds: 3, length: 600 8 96×96, command: 10}
        CAP: {mean: 13.32463038, command: 11}
        F-DCP: {mean: 13.57138794, command: 11}
        TGL-Net-Mix: {mean: 10.23111696, spread: 1.20340151, seeds: 3, length: 600 8 240×320, command: 12}
    IE:
      test_set: 'Internet-48 (test: all images; 48 images, 281x367 to 1616x908)'
      pixels: 03edee2635bfca09
      cells:
        hazy input: {mean: 5.03502464}
        constant: {mean: 5.81035879}
        DehazeNet: {mean: 6.63215251, spread: 0.16405103, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 6.08333935, spread: 0.16514737, seeds: 3, length: 600 8 96×96, command: 10}
        CAP: {mean: 5.23738032, command: 11}
        F-DCP: {mean: 7.43748148, command: 11}
        TGL-Net-Mix: {mean: 6.30458478, spread: 0.10672462, seeds: 3, length: 600 8 240×320, command: 12}
    FADE:
      test_set: 'Internet-48 (test: all images; 48 images, 281x367 to 1616x908)'
      pixels: 03edee2635bfca09
      cells:
        hazy input: {mean: 2.10371412}
        constant: {mean: 1.07207998}
        DehazeNet: {mean: 1.1088641, spread: 0.19603, seeds: 3, length: 600 8 96×96, command: 10}
        AOD-Net: {mean: 1.10600028, spread: 0.06429896, seeds: 3, length: 600 8 96×96, command: 10}
        CAP: {mean: 1.01105606, command: 11}
        F-DCP: {mean: 1.03415356, command: 11}
        TGL-Net-Mix: {mean: 1.05395201, spread: 0.08313543, seeds: 3, length: 600 8 240×320, command: 12}
  TGL-Net, Table 9:
    NTIRE18Val-10:
      test_set: 'NTIRE18Val-10 (val: I-HAZE 26–30, O-HAZE 36–40; 10 images, 600x800, 800x600)'
      pixels: e1516173a75dc73f
      cells:
        constant: {mean: 15.49559646}
        L-Net-Syn: {mean: 15.56186658, spread: 0.28944146, seeds: 3, length: 600 8 240×320, command: 12}
        L-Net-Mix: {mean: 16.35314845, spread: 0.05210364, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Syn: {mean: 15.36798307, spread: 0.31886588, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 16.07464398, spread: 0.26832645, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE test:
      test_set: 'ntire18 (test: I-HAZE 31–35, O-HAZE 41–45; 10 images, 600x800, 800x600)'
      pixels: dab478f7f2484c2f
      cells:
        constant: {mean: 16.18539057}
        L-Net-Syn: {mean: 16.4947456, spread: 0.21347667, seeds: 3, length: 600 8 240×320, command: 12}
        L-Net-Mix: {mean: 17.09647549, spread: 0.14119518, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Syn: {mean: 16.24454359, spread: 0.22660064, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 16.75476091, spread: 0.23735991, seeds: 3, length: 600 8 240×320, command: 12}
    NYU test:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: 88a010b286ed3958
      cells:
        constant: {mean: 19.87828604}
        L-Net-Syn: {mean: 20.32821535, spread: 0.13201534, seeds: 3, length: 600 8 240×320, command: 12}
        L-Net-Mix: {mean: 20.10731911, spread: 0.36741459, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Syn: {mean: 19.93187665, spread: 0.04085139, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 19.72292797, spread: 0.27229152, seeds: 3, length: 600 8 240×320, command: 12}
  TGL-Net, Table 10:
    NTIRE18-20:
      test_set: 'NTIRE18-20 (val + test: I-HAZE 26–30, I-HAZE 31–35, O-HAZE 36–40, O-HAZE 41–45; 20 images, 600x800, 800x600)'
      pixels: f02db965a237c7bd
      cells:
        L-Net-Mix: {mean: 5.28847141, spread: 0.46668871, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 4.93557184, spread: 0.54704987, seeds: 3, length: 600 8 240×320, command: 12}
    Internet-48:
      test_set: 'Internet-48 (test: all images; 48 images, 281x367 to 1616x908)'
      pixels: 03edee2635bfca09
      cells:
        L-Net-Mix: {mean: 10.19182792, spread: 1.127482, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 10.23111696, spread: 1.20340151, seeds: 3, length: 600 8 240×320, command: 12}
    NTIRE19-10:
      test_set: 'NTIRE19-10 (challenge_val + test: Dense-Haze 46–50, Dense-Haze 51–55; 10 images, 1600x1200)'
      pixels: da0cf6ff32313dbc
      cells:
        L-Net-Mix: {mean: 1.15738925, spread: 0.09124497, seeds: 3, length: 600 8 240×320, command: 12}
        TGL-Net-Mix: {mean: 1.11302566, spread: 0.11343479, seeds: 3, length: 600 8 240×320, command: 12}
  TGL-Net, Table 11:
    ms:
      test_set: 'ntire18 (test: I-HAZE 31–35, O-HAZE 41–45; 10 images, 600x800, 800x600)'
      pixels: dab478f7f2484c2f
      cells:
        TGL-Net: {mean: 4.605412, seeds: 3, length: 40 4 120×160, command: 13}
        TGL-ResFix: {mean: 27.49065, seeds: 3, length: 40 4 120×160, command: 13}
  TGL-Net, the guide's weight:
    NTIRE18Val-10:
      test_set: 'NTIRE18Val-10 (val: I-HAZE 26–30, O-HAZE 36–40; 10 images, 600x800, 800x600)'
      pixels: e1516173a75dc73f
      cells:
        α = 0: {mean: 16.35314845, spread: 0.05210364, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.1: {mean: 16.25234985, spread: 0.04055926, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.2: {mean: 16.07464398, spread: 0.26832645, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.3: {mean: 16.02459126, spread: 0.21720664, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.4: {mean: 15.97129166, spread: 0.09135738, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.5: {mean: 15.91735359, spread: 0.04468732, seeds: 3, length: 600 8 240×320, command: 14}
    NTIRE test:
      test_set: 'ntire18 (test: I-HAZE 31–35, O-HAZE 41–45; 10 images, 600x800, 800x600)'
      pixels: dab478f7f2484c2f
      cells:
        α = 0: {mean: 17.09647549, spread: 0.14119518, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.1: {mean: 16.97905837, spread: 0.09095201, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.2: {mean: 16.75476091, spread: 0.23735991, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.3: {mean: 16.64315572, spread: 0.18703285, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.4: {mean: 16.5698513, spread: 0.10109978, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.5: {mean: 16.47556061, spread: 0.06277589, seeds: 3, length: 600 8 240×320, command: 14}
    NYU test:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: 88a010b286ed3958
      cells:
        α = 0: {mean: 20.10731911, spread: 0.36741459, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.1: {mean: 19.87335028, spread: 0.32004272, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.2: {mean: 19.72292797, spread: 0.27229152, seeds: 3, length: 600 8 240×320, command: 12}
        α = 0.3: {mean: 19.46822569, spread: 0.16617356, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.4: {mean: 19.39190298, spread: 0.09315035, seeds: 3, length: 600 8 240×320, command: 14}
        α = 0.5: {mean: 19.21512532, spread: 0.09858397, seeds: 3, length: 600 8 240×320, command: 14}
  TGL-Net, the activation:
    NTIRE18Val-10:
      test_set: 'NTIRE18Val-10 (val: I-HAZE 26–30, O-HAZE 36–40; 10 images, 600x800, 800x600)'
      pixels: e1516173a75dc73f
      cells:
        ELU: {mean: 16.07464398, spread: 0.26832645, seeds: 3, length: 600 8 240×320, command: 12}
        ReLU: {mean: 16.2405529, spread: 0.03247314, seeds: 3, length: 600 8 240×320, command: 15}
    NTIRE test:
      test_set: 'ntire18 (test: I-HAZE 31–35, O-HAZE 41–45; 10 images, 600x800, 800x600)'
      pixels: dab478f7f2484c2f
      cells:
        ELU: {mean: 16.75476091, spread: 0.23735991, seeds: 3, length: 600 8 240×320, command: 12}
        ReLU: {mean: 16.95341036, spread: 0.16707072, seeds: 3, length: 600 8 240×320, command: 15}
    NYU test:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: 88a010b286ed3958
      cells:
        ELU: {mean: 19.72292797, spread: 0.27229152, seeds: 3, length: 600 8 240×320, command: 12}
        ReLU: {mean: 19.64322055, spread: 0.10548333, seeds: 3, length: 600 8 240×320, command: 15}
  FastNet, Table 1:
    PSNR:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: f691b84493b89717
      cells:
        constant: {mean: 16.54319158}
        Small FastNet: {mean: 18.95705065, spread: 0.09893025, seeds: 2, length: 600 4 128×128, command: 16}
        DualFastNet MSE×1: {mean: 19.16884258, spread: 0.45792527, seeds: 2, length: 600 4 128×128, command: 17}
        DualFastNet MSE×4: {mean: 18.49385163, spread: 0.01852534, seeds: 2, length: 600 4 128×128, command: 18}
        DualFastNet stage-wise: {mean: 16.74759324, spread: 0.06497587, seeds: 2, length: 600 4 128×128, command: 18}
        Big FastNet: {mean: 19.35790127, spread: 0.37027738, seeds: 2, length: 600 4 128×128, command: 17}
    SSIM:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: f691b84493b89717
      cells:
        constant: {mean: 0.77426421}
        Small FastNet: {mean: 0.81998992, spread: 0.00655495, seeds: 2, length: 600 4 128×128, command: 16}
        DualFastNet MSE×1: {mean: 0.75264993, spread: 0.00924524, seeds: 2, length: 600 4 128×128, command: 17}
        DualFastNet MSE×4: {mean: 0.75409372, spread: 0.01695652, seeds: 2, length: 600 4 128×128, command: 18}
        DualFastNet stage-wise: {mean: 0.6190543, spread: 0.01675941, seeds: 2, length: 600 4 128×128, command: 18}
        Big FastNet: {mean: 0.83033893, spread: 0.00322028, seeds: 2, length: 600 4 128×128, command: 17}
  FastNet, Table 2:
    PSNR:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: f691b84493b89717
      cells:
        L1: {mean: 19.3941675, spread: 0.22806014, seeds: 2, length: 600 4 128×128, command: 16}
        L1→MSE: {mean: 18.8557422, spread: 0.37422064, seeds: 2, length: 600 4 128×128, command: 16}
        L1→SSIM: {mean: 18.78894768, spread: 0.29532723, seeds: 2, length: 600 4 128×128, command: 16}
        MSE: {mean: 18.95705065, spread: 0.09893025, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→L1: {mean: 18.95503749, spread: 0.09523403, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→SSIM: {mean: 18.50398262, spread: 0.595662, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→content: {mean: 18.22969111, spread: 0.21950488, seeds: 2, length: 600 4 128×128, command: 19}
    SSIM:
      test_set: 'nyu (test: its test frames; 100 images, 620x460)'
      pixels: f691b84493b89717
      cells:
        L1: {mean: 0.8309495, spread: 0.01203522, seeds: 2, length: 600 4 128×128, command: 16}
        L1→MSE: {mean: 0.81564579, spread: 0.00910089, seeds: 2, length: 600 4 128×128, command: 16}
        L1→SSIM: {mean: 0.84399289, spread: 0.00252103, seeds: 2, length: 600 4 128×128, command: 16}
        MSE: {mean: 0.81998992, spread: 0.00655495, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→L1: {mean: 0.81389457, spread: 0.00601155, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→SSIM: {mean: 0.84225053, spread: 0.01010169, seeds: 2, length: 600 4 128×128, command: 16}
        MSE→content: {mean: 0.83984302, spread: 0.00449794, seeds: 2, length: 600 4 128×128, command: 19}
