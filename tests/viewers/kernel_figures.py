"""What the tests of the kernel fit viewers share: reading a figure, and acting as the browser."""

import numpy as np

import regwidgets as rw


def artist(figure, panel, gid):
    ax = next(ax for ax in figure.axes if ax.get_label() == panel)
    return next(child for child in ax.get_children() if child.get_gid() == gid)


def drawn(figure, panel, gid):
    """The points of a line, n×2, without its breaks."""
    xy = artist(figure, panel, gid).get_xydata()
    return xy[~np.isnan(xy).any(axis=1)]


def control(w, name):
    return next(control for control in w._offered if control.name == name)


def use(w, name, value):
    """Move a control, or make a gesture, as a view does."""
    assert w._server._set(name, value, True, w._look) is None


def pointer(w, x, y, index=0, start=None):
    """A gesture's value, for a pointer at (x, y) of the fit's panel that was pressed at `start`."""
    figure = w._scene(w._values, w._look).stage.figure
    to_pixels = next(ax for ax in figure.axes if ax.get_label() == "fit").transData.transform
    at = to_pixels((x, y))
    dx, dy = at - to_pixels(start or (x, y))
    return {"x": at[0], "y": at[1], "dx": dx, "dy": dy, "index": index, "stroke": object()}


def run(code, **names):
    """The variables that `code` leaves."""
    names |= {"rw": rw}
    exec(code, names)
    return names


def wave(n=60):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, n)
    return x, np.sin(x) + 0.2 * rng.normal(size=n)
