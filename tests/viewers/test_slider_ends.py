"""At both ends of every slider, under each menu entry and switch, the fit is in view."""

import numpy as np
import pytest

from regwidgets.engine import Menu, Slider, Switch
from tests.viewers.driving import use
from tests.viewers.everyone import assert_sound, every_viewer, handles, make, on_screen

# The marks that stand for each viewer's answer. Of a curve, most has to be in the panel.
ANSWERS = {
    "ConstraintGeometry": {"solution", "optimum"},
    "GradientDescent": {"start", "minimum", "current", "loss_now", "rate"},
    "GramInspector": {"bump", "point i", "point j"},
    "KernelRegression": {"fit", "points"},
    "LeastSquares": {"handles", "bowl_cursor", "points", "points_above"},
    "LowRank": {"cut"},
    "ModelFit": {"fit", "points"},
    "PolynomialFit": {"curve", "points"},
    "PseudoInverse": {"current", "length", "ellipse"},
    "RegularizationPath": {"cursor"},
    "SVRTube": {"fit"},
}


def share_in_view(line):
    xy = line.get_xydata()
    pixels = line.get_transform().transform(xy[~np.isnan(xy).any(axis=1)])
    box = line.axes.bbox.padded(1)
    return ((box.min <= pixels) & (pixels <= box.max)).all(axis=1).mean()


def assert_in_view(w, name):
    assert_sound(w)
    lines = [
        line
        for ax in on_screen(w).axes
        for line in ax.get_lines()
        if ax.get_visible() and line.get_visible() and len(line.get_xydata())
        if line.get_gid() in ANSWERS[name]
    ]
    assert lines or name == "LowRank"  # some of its views have only pictures
    for line in lines:
        if line.get_gid() == "current" and "diverges" in w.readout:
            continue  # leaving is what a diverging walk does
        least = 1 if line.get_linestyle() == "None" and len(line.get_xydata()) < 3 else 0.5
        assert share_in_view(line) >= least, (line.get_gid(), w.code())


def modes(w):
    """The first state, and each change of one menu or switch from it."""
    yield None
    for control in list(w._offered):
        if isinstance(control, Menu | Switch):
            stops, here = control.describe()["stops"], control.position(w._params)
            yield from ((control.name, stop) for stop in stops if stop != here)


def slider_names(w):
    return [control.name for control in w._offered if isinstance(control, Slider)]


def move_to_end(w, name, end):
    """Moving one slider may have taken another away, or changed its stops."""
    for control in w._offered:
        if control.name == name:
            use(w, name, control.describe()["stops"][end])


@every_viewer
@pytest.mark.parametrize("table", [None, "dates"])
def test_each_end_of_each_slider_and_all_ends_together(name, table):
    w = make(name, table)
    visited = set()
    for mode in list(modes(w)):
        w.reset()
        if mode:
            use(w, *mode)
        start, sliders = w._values, slider_names(w)
        for end in (0, -1):
            for together in (*([slider] for slider in sliders), sliders):
                w._change(start, settled=True)
                for slider in together:
                    move_to_end(w, slider, end)
                assert_in_view(w, name)
        visited.update(sliders)
    assert visited


@pytest.mark.parametrize("name", ["KernelRegression", "LeastSquares", "PolynomialFit", "SVRTube"])
def test_a_point_dragged_past_a_corner_stays_whole(name):
    w = make(name)
    ax = handles(w)["point"].ax
    use(w, "point", {"x": 1e4, "y": 1e4, "dx": 0, "dy": 0, "index": 0, "stroke": 1})
    from_corner = ax.bbox.max - ax.transData.transform((w.X[0, 0], w.y[0]))
    assert ((from_corner > 7) & (from_corner < 10)).all()
