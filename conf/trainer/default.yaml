# Arguments of Lightning's Trainer. Add others with a plus: +trainer.num_nodes=2
accelerator: auto
devices: 1
strategy: auto
precision: auto  # bf16-mixed where the hardware computes in it, else 32-true
