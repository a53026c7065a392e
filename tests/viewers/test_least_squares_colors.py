"""LeastSquares' residual plot, and points coloured by a column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from tests.viewers.driving import artist, axes, drawn, pointer, use

TABLE = pd.DataFrame(
    {
        "a": [1, 2, np.nan, 4, 5, 6, 7],
        "b": [3, 1, 4, 1, 5, 9, 2],
        "c": [2, 7, 1, 8, 2, 8, 1],
        "y": [10, 21, 30, 38, 52, 61, 69],
        "side": ["north", "south", "east", "south", None, "north", "south"],
        "depth": [0, 1, 99, 2, np.nan, 3, 16],
    },
    index=list("tuvwxyz"),
)
SIDES = ["north", "south", "south", None, "north", "south"]


@pytest.mark.parametrize("features", [["a"], ["a", "b"], ["a", "b", "c"]])
def test_residuals_and_colours_follow_the_rows_that_were_kept(features):
    w = rw.LeastSquares(features, "y", data=TABLE, color="side", reveal=True)
    assert (w.color, w.feature_names) == (SIDES, features)
    assert not axes(w.figure, "residuals").get_visible()
    w.residual_plot = True
    figure, fitted = w.figure, w.fit.predict(w.X)
    assert artist(figure, "data", "color_key").texts == ["side", "● north", "■ south", "● missing"]
    expected = np.c_[w.X[:, 0] if len(features) == 1 else fitted, w.y - fitted]
    gids = ["points_above", "points_below"] if len(features) == 2 else ["points"]
    for group, rows in {"_0": [0, 4], "_1": [1, 2, 5], "": [3]}.items():
        assert_allclose(drawn(figure, "residuals", f"points{group}"), expected[rows], atol=1e-9)
        assert sum(len(drawn(figure, "data", gid + group)) for gid in gids) == len(rows)


def test_the_guesss_residuals_show_until_the_best_fit_does():
    w = rw.LeastSquares(guess=(-10, 3.5), panels="residuals")
    assert_allclose(drawn(w.figure, "residuals", "points")[:, 1], w.y + 10 - 3.5 * w.X[:, 0])
    limits = axes(w.figure, "residuals").get_ylim()
    w.guess = (1000, 0)
    assert axes(w.figure, "residuals").get_ylim() == limits
    assert len(drawn(w.figure, "residuals", "beyond v")) == 50


def test_colours_follow_edits_and_code():
    w = rw.LeastSquares("a", "y", data=TABLE, color="side")
    use(w, "add_or_remove", pointer(w, 2, 21, panel="data"))
    use(w, "add_or_remove", pointer(w, 3, 60, panel="data"))
    assert w.color == ["north", "south", None, "north", "south", None]
    rebuilt = eval(w.code())
    assert rebuilt.color == w.color
    assert drawn(rebuilt.figure, "data", "points_1")[:, 1].tolist() == [38, 69]
    w.reset()
    assert w.color == SIDES


def test_a_large_tables_colours_are_a_variable_in_the_code():
    w = rw.LeastSquares("bmi", data=rw.datasets.diabetes(), color="sex")
    assert eval(w.code(), {"rw": rw, "X": w.X, "y": w.y, "color": w.color}).color == w.color


def test_numbers_are_shaded_over_the_range_of_the_fitted_rows():
    figure = rw.LeastSquares("a", "y", data=TABLE, color="depth").figure
    for gid, y in {"points_0": 10, "points_3": 61, "points_15": 69, "points": 52}.items():
        assert drawn(figure, "data", gid)[:, 1].tolist() == [y]


def test_new_data_brings_its_own_colours_matched_by_label():
    w = rw.LeastSquares(color="speed")
    w.set_data(TABLE.a, TABLE.y, color=TABLE.side[::-1])
    assert w.color == SIDES
    w.set_data(TABLE.b, TABLE.y)
    assert w.color is None


@pytest.mark.parametrize("color", ["sied", [1, 2], [None] * 7, TABLE[["b", "c"]]])
def test_bad_colours_are_refused_and_change_nothing(color):
    w = rw.LeastSquares("a", "y", data=TABLE, color="side")
    with pytest.raises(ValueError, match="color"):
        w.set_data("b", "y", data=TABLE, color=color)
    assert (w.color, w.feature_names) == (SIDES, ["a"])


@pytest.mark.parametrize("labels", [pd.Categorical(["3", "01", "2"]), pd.Series(["1", "2", "2b"])])
def test_categories_that_look_like_numbers_stay_categories(labels):
    w = rw.LeastSquares([1, 2, 3], [1, 3, 2], color=labels)
    assert w.color == eval(w.code()).color == list(labels)
