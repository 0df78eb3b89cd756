"""What runs a network: PyTorch, OpenVINO and the fused full-resolution passes."""
