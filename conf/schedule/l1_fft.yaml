# As MIMO-UNet and ConvIR train: both losses, on every scale that the network returns.
name: l1_fft
stages:
  - name: l1_fft
    watch: psnr
    losses:
      - {loss: l1, multiscale: true}
      - {loss: fft, multiscale: true, weight: 0.1}
