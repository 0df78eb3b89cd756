"""``dehazelab figure``: the comparison of pictures, training curves, and quality against cost."""

import logging

# Its notices about its own font cache would reach every first run, and every read-only home.
logging.getLogger("matplotlib").setLevel(logging.ERROR)
