"""The published settings that the torch priors share with inference's fast path for DCP."""

GREY = (0.298936, 0.587043, 0.114021)
"""The weights of red, green and blue in MATLAB's grey, which the published code uses."""
WINDOW = 15
"""The side of the patch over which a dark channel takes its minimum, in pixels."""
AIRLIGHT_ONE_IN = 1000
"""The airlight is sought among the haziest one pixel in this many."""
FLOOR = 0.1
"""The least transmission."""
DCP_OMEGA = 0.95
"""The share of the haze that DCP removes. What is left keeps distance visible."""
DCP_RADIUS = 60
"""The radius of DCP's guided filter, in pixels."""
GUIDED_EPSILON = 1e-3
COARSEST_GRID = 10
"""A guided filter is fitted on pixels that are at most this far apart."""
