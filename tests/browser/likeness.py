"""Whether a painted canvas shows what matplotlib itself draws."""

import numpy as np
from scipy.ndimage import uniform_filter

from regwidgets.engine.export import raster
from regwidgets.engine.theme import DPI


def difference(painted, figure):
    """The share of pixels that differ clearly, once antialiasing and hinting are blurred away."""
    exact = raster.pixels(figure, DPI)[..., :3]
    assert painted.shape == exact.shape
    blurred = uniform_filter(painted.astype(float) - exact, (5, 5, 1))
    return float((np.abs(blurred).max(axis=2) > 64).mean())
