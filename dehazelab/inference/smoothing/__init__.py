"""Keeping the haze estimate steady from one frame to the next, on the host or on a device.

Only a map's coarse part is averaged, along the motion and where the picture still looks the same,
so edges come from the current frame and moving things leave no trail.
"""

SIDE = 96
"""Motion, cuts and the averages are all worked out on a square of this size."""
MISMATCH = 0.015
"""A place that differs this much after motion is allowed for has really changed."""
CUT_CONTRAST = 0.5
"""Unrelated scenes differ by about their standard deviation, however much haze flattens them."""
CUT_FLOOR = 0.02
"""Lets a featureless frame change a little."""
