"""The full-resolution passes of the affine models, fused so that each reads the pixels once.

Graph engines do these badly: with three channels, their time goes to moving memory. Each pass
mirrors a torch definition, and is tested against it. The modules import numba, which is slow, so
they are imported when a pass first runs.
"""
