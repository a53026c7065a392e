"""The colours that GramInspector's panels share."""

from functools import cache

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap

from regwidgets.engine import Theme


def row_color(theme: Theme) -> str:
    return theme.vermilion


def column_color(theme: Theme) -> str:
    return theme.green


def negative_color(theme: Theme) -> str:
    return theme.purple


@cache
def colormap(theme: Theme, signed: bool, steep: bool = False) -> Colormap:
    """Zero fades into the paper. Positive values are blue, and negative ones purple.

    A `steep` map colours small values too, for matrices in which a few huge ones set the scale.
    """
    if theme.dark:
        zero, up, down = "#1C1C1C", ["#15496B", theme.blue, "#C5E6FA"], ["#63344F", "#F5D3E6"]
    else:
        zero, up, down = "#F7F7F7", ["#A5D3F0", "#3690C9", "#08426B"], ["#EBBFD7", "#6E2450"]
    below = [down[1], negative_color(theme), down[0]] if signed else []
    colors = [*below, zero, *up]
    at = np.linspace(-1 if signed else 0, 1, len(colors)) ** (3 if steep else 1)
    shares = (at - at[0]) / (1 - at[0])
    return LinearSegmentedColormap.from_list("gram", list(zip(shares, colors, strict=True)), 255)
