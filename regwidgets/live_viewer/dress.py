"""A user's drawing in the viewers' look, without touching `rcParams`."""

from functools import lru_cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, QuadMesh
from matplotlib.colors import to_hex, to_rgb, to_rgba, to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from regwidgets.engine import axes
from regwidgets.engine.matplotlib_internals import setting_up
from regwidgets.engine.theme import LIGHT, LINE, TEXT, Theme

_TEXT_GAIN = TEXT / 10  # matplotlib's sizes are meant for 100 dpi, and a viewer has 72
_GREY = 0.02  # the most by which a grey's red, green and blue differ


def new_axes(ax: Axes, theme: Theme) -> None:
    """Before the function draws, so that whatever it sets wins."""
    if ax.name == "rectilinear":
        axes.style(ax, theme)
    else:
        ax.set(facecolor="none")
        ax.set_prop_cycle(color=theme.series)
        ax.tick_params(labelsize=axes.TICK_TEXT - 2, labelcolor=theme.muted)
    if ax.name == "3d":
        for name in "xyz":
            getattr(ax, f"{name}axis").set_pane_color(to_rgba(theme.faint, 0.3))
    with setting_up(ax):
        ax.tick_params(which="both", grid_color=theme.faint)


def drawing(artist: Artist, theme: Theme, on_picture: bool = False) -> None:
    """After it has drawn: text of a size for a lecture, and on dark paper no black ink.

    What lies on an image keeps its colours, as the image does.
    """
    recolor = theme.dark and not on_picture
    # An axis would make all its ticks to list them.
    children = (
        [artist.label, artist.offsetText] if isinstance(artist, Axis) else artist.get_children()
    )
    if isinstance(artist, Axes):
        covered = set(artist._children) if _has_picture(artist) else ()  # type: ignore[attr-defined]
        for inset in artist.child_axes:
            inset.tick_params(colors=theme.muted)
        for child in children:
            drawing(child, theme, child in covered)
        return
    if isinstance(artist, Legend):
        if _is_default(artist.get_frame().get_facecolor(), "axes.facecolor"):
            artist.get_frame().set_facecolor(LIGHT.paper)
    elif isinstance(artist, Text):
        _text(artist, theme, recolor)
    elif isinstance(artist, Line2D):
        if artist.get_linewidth() == mpl.rcParams["lines.linewidth"]:
            artist.set_linewidth(LINE)
        if recolor:
            _recolor(artist, theme, "markerfacecolor", "markeredgecolor", "color")
    elif type(artist) is AxesImage:
        _image(artist)
    elif recolor and isinstance(artist, Patch | Collection):
        is_mapped = isinstance(artist, Collection) and artist.get_array() is not None
        if not is_mapped:
            _recolor(artist, theme, "facecolor", "edgecolor")
        elif isinstance(artist, ContourSet) and artist.colors is not None and not artist.filled:
            artist.update_scalarmappable()
            _recolor(artist, theme, "edgecolor")
    for child in children:
        drawing(child, theme, on_picture)


def _has_picture(ax: Axes) -> bool:
    fills = (c for c in ax.collections if isinstance(c, QuadMesh) or getattr(c, "filled", False))
    return bool(ax.images) or any((fill.get_alpha() or 1) > 0.5 for fill in fills)


def _image(image: AxesImage) -> None:
    """Cells larger than a pixel travel as they are, and the browser enlarges them."""
    is_enlarged = (np.abs(image.get_window_extent().size) >= image.get_size()[::-1]).all()
    # matplotlib applies an array of alphas only when it resamples.
    if is_enlarged and np.ndim(image.get_alpha()) == 0:  # type: ignore[arg-type]
        if image.get_interpolation() in ("auto", "antialiased", "nearest"):
            image.set_interpolation("none")
    elif image.get_interpolation() == "none":
        image.set_interpolation("nearest")


def _text(text: Text, theme: Theme, recolor: bool) -> None:
    text.set_fontsize(_TEXT_GAIN * float(text.get_fontsize()))
    box = text.get_bbox_patch()
    if arrow := getattr(text, "arrow_patch", None):
        drawing(arrow, theme, not recolor)
    if box is not None and to_rgba(box.get_facecolor())[3] > 0.5:
        return  # it brings its own paper
    if _is_default(text.get_color(), "text.color", "axes.labelcolor"):
        text.set_color(theme.ink if recolor else LIGHT.ink)
    elif recolor:
        text.set_color(theme.readable(to_hex(_on_dark(to_rgba(text.get_color()), theme))))


def _is_default(color: Any, *settings: Any) -> bool:
    """Defaults are replaced, since the user's style may be meant for other paper."""
    return to_rgb(color) in [to_rgb(mpl.rcParams[setting]) for setting in settings]


def _recolor(artist: Artist, theme: Theme, *properties: str) -> None:
    # All are read first, since an edge may follow its face.
    before = {name: to_rgba_array(getattr(artist, f"get_{name}")()) for name in properties}
    for name, old in before.items():
        if old[:, 3].any() and (np.ptp(old[:, :3], axis=1) < _GREY).any():
            new = [_on_dark(tuple(rgba), theme) for rgba in old]
            getattr(artist, f"set_{name}")(new if isinstance(artist, Collection) else new[0])


@lru_cache(maxsize=256)
def _on_dark(rgba: tuple[float, ...], theme: Theme) -> Any:
    """A grey as far from the dark paper as it was from white. Hues are left alone."""
    if max(rgba[:3]) - min(rgba[:3]) >= _GREY:
        return rgba
    ink, paper = to_rgba(theme.ink)[0], to_rgba(theme.paper)[0]
    return (*[ink + rgba[0] * (paper - ink)] * 3, rgba[3])
