"""Whether a painted canvas shows what matplotlib itself draws."""

from unittest.mock import patch

import numpy as np
from scipy.ndimage import uniform_filter

from regwidgets.engine.export import raster
from regwidgets.engine.theme import DPI


def difference(painted, figure):
    """The share of pixels that differ clearly, once antialiasing and hinting are blurred away."""
    # Labels as matplotlib's own text, and not from the outlines that the canvas was given.
    with patch.object(raster._AggBackend, "prefers_outlines", False):
        exact = raster.pixels(figure, DPI)[..., :3]
    assert painted.shape == exact.shape
    blurred = uniform_filter(painted.astype(float) - exact, (5, 5, 1))
    return float((np.abs(blurred).max(axis=2) > 64).mean())
