"""The shared marks, judged by what they draw."""

import itertools

import numpy as np
import pytest

from regwidgets.engine import Stage, glyphs
from regwidgets.engine.theme import Look
from regwidgets.plotting.coefficients import Bars, CoefficientChart, Numbers
from regwidgets.plotting.equations import linear_equation
from regwidgets.plotting.error_curves import Cursor, Curve, ErrorCurves, Flags, log_error_axis
from regwidgets.plotting.labels import LINE_HEIGHT, LineNames, first_that_fits, spread
from regwidgets.plotting.loss_curve import LossCurve
from regwidgets.plotting.scales import shares
from tests.viewers.driving import artist, drawn


@pytest.fixture
def stage():
    return Stage(Look(500))


@pytest.fixture
def ax(stage):
    return stage.panels("panel", height=250)["panel"]


def labels(stage, gid):
    found = artist(stage.figure, "panel", gid)
    return dict(zip(found.texts, found.get_transform().transform(found.xy), strict=True))


def test_spread_moves_labels_as_little_as_it_can():
    np.testing.assert_allclose(spread([5, 1, 5, 9], 2, 0, 20), [4, 1, 6, 9])
    np.testing.assert_allclose(spread([10, 10, 10], 2, 0, 10), [6, 8, 10])


def test_names_of_lines_keep_their_order_and_apart_on_a_log_axis(stage, ax):
    ax.set(xlim=(0, 1), yscale="log", ylim=(1, 1e4))
    names = LineNames(stage, ax)
    stage.finish()
    names.show(["a", "b", "c", "far"], 1, [10, 10.5, 10.2, 1e9], ["#000000"] * 4)
    at = labels(stage, "names")
    assert np.diff([at[name][1] for name in "acb"]) == pytest.approx([LINE_HEIGHT] * 2)
    assert at["far"][1] == pytest.approx(ax.bbox.y1 - LINE_HEIGHT / 2)


@pytest.mark.parametrize("upright", [False, True])
def test_a_bar_runs_from_zero_to_its_value(stage, ax, upright):
    bars = Bars(CoefficientChart(stage, ax, ["a", "b"], upright=upright), thickness=0.5)
    bars.show(np.array([2.0, -1.0]), "red")
    boxes = [path.get_extents() for path in artist(stage.figure, "panel", "bars").get_paths()]
    spans = [(box.intervalx, box.intervaly)[:: -1 if upright else 1] for box in boxes]
    np.testing.assert_allclose(spans, [[(0, 2), (-0.25, 0.25)], [(-1, 0), (0.75, 1.25)]])


def test_a_number_with_no_room_at_its_tip_goes_across_the_zero(stage, ax):
    ax.set_xlim(-1, 1)
    numbers = Numbers(CoefficientChart(stage, ax, ["a", "b", "c"]))
    stage.finish()
    numbers.show(np.array([0.5, 0.99, -0.5]))
    rightwards, leftwards = stage.artists
    assert (rightwards.texts, rightwards.xy.tolist()) == (["0.5"], [[0.5, 0]])
    assert (leftwards.texts, leftwards.xy.tolist()) == (["0.99", "−0.5"], [[0, 1], [-0.5, 2]])


@pytest.mark.parametrize("wildness", [1.1, 2, 30])
def test_a_curves_name_lies_in_the_panel_and_clear_of_every_curve(stage, ax, wildness):
    x = np.arange(16.0)
    errors = [200 + 500 * 0.3**x - 4 * x, 240 + 500 * 0.3**x + wildness ** (x - 4)]
    ax.set_xlim(-0.4, 15.4)
    log_error_axis(ax, 70, 3000)
    curves = [Curve("training", "#808080", "training"), Curve("held_out", "#CC79A7", "held out")]
    panel = ErrorCurves(stage, ax, curves, dotted=True)
    stage.finish()
    panel.show(x, errors)
    np.testing.assert_array_equal(drawn(stage.figure, "panel", "beyond")[:, 0], x[errors[1] > 3000])
    for (name, (across, up)), curve in itertools.product(
        labels(stage, "curve_names").items(), errors
    ):
        pixels = ax.transData.transform(np.column_stack([x, curve]))
        under = across + glyphs.width(name) * np.linspace(-0.5, 0.5, 9)
        assert np.abs(np.interp(under, *pixels.T) - up).min() > 7
        assert ax.bbox.contains(under[0], up - 7)
        assert ax.bbox.contains(under[-1], up + 7)


def test_flags_at_one_value_are_named_side_by_side(stage, ax):
    flags = Flags(stage, ax)
    stage.finish()
    flags.show([1, 1], ["best", "1-SE"])
    at = labels(stage, "flag_names")
    assert at["1-SE"][0] - at["best"][0] > (glyphs.width("best") + glyphs.width("1-SE")) / 2
    assert at["1-SE"][0] + glyphs.width("1-SE") / 2 <= ax.bbox.x1


def test_a_cursor_has_no_dot_outside_its_panel(stage, ax):
    ax.set_ylim(0, 1)
    Cursor(stage, ax).show(0.3, [0.5, 7], ["red", "blue"])
    assert artist(stage.figure, "panel", "cursor_dots").get_offsets().tolist() == [[0.3, 0.5]]


def test_a_loss_curve_has_its_corners_and_counts_the_residuals_past_its_ends(stage, ax):
    curve = LossCurve(stage, ax, 3, "red")
    curve.show(lambda r: np.maximum(np.abs(r) - 0.77, 0), 0.77, np.array([-9, 0, 4, 5]))
    assert [0.77, 0] in drawn(stage.figure, "panel", "loss_curve").tolist()
    assert list(labels(stage, "beyond")) == ["◂ 1", "2 ▸"]


def test_shares_follow_an_axis_that_is_upside_down(ax):
    ax.set_ylim(4, 0)
    np.testing.assert_allclose(shares(ax.yaxis, [1, 4]), [0.75, 0])


@pytest.mark.parametrize(
    ("intercept", "terms", "expected"),
    [
        (-17.579, [(3.932, "speed")], "ŷ = −17.58 + 3.93 speed"),
        (None, [(-2, "a"), (-1, "b")], "ŷ = −2 a − 1 b"),
        (None, [], "ŷ = 0"),
        (1, [(0, "kind = oak")], "ŷ = 1 + 0 [kind = oak]"),
        (1, [(k, name) for k, name in enumerate("abcde", 1)], "ŷ = 1 + 1 a + 2 b + … + 5 e"),
    ],
)
def test_equations(intercept, terms, expected):
    assert linear_equation(intercept, terms) == expected


def test_the_longest_wording_that_fits_is_chosen():
    wordings = ["per standard deviation", "per SD"]
    assert [first_that_fits(wordings, room) for room in (300, 60, 42)] == [*wordings, "per…"]
    assert first_that_fits(wordings, 5, cut=False) == "per SD"


def test_the_last_row_can_take_another_name_and_get_its_own_back(stage, ax):
    rename = CoefficientChart(stage, ax, ["a", "b"]).moving_last_name()
    stage.finish()
    rename("c")
    place = labels(stage, "last_name")["c"]
    rename(None)
    assert "b" not in labels(stage, "row_names")
    assert labels(stage, "last_name")["b"][1] == place[1] < labels(stage, "row_names")["a"][1]
