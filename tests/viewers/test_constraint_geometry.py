import itertools
import math
import re

import numpy as np
import pytest
from matplotlib.path import Path
from traitlets import link

import regwidgets as rw
from regwidgets.solvers import constrained, least_squares
from tests.viewers.driving import artist, control, drag, drawn, use
from tests.viewers.everyone import assert_sound, on_screen, texts

PAIR = rw.datasets.diabetes().select("bmi", "s5")
SHAPES = [{"p": 0.25}, {"p": 0.7}, {"p": 1}, {"p": 3}, {"p": math.inf}, {"l1_ratio": 0.6}]


def test_the_first_view_shows_a_zero_for_the_lasso_and_none_for_ridge():
    w = rw.ConstraintGeometry()
    assert w.solutions["ball"].coef[1] == 0
    assert w.solutions["ridge"].coef.all()
    assert "w₂ (s6) is exactly 0" in w.readout
    figure = w.figure
    assert artist(figure, "ball", "callouts").texts == ["ŵ", "w₂ = 0"]
    assert artist(figure, "ridge", "callouts").texts == ["ŵ"]
    assert sum("= 0" in text for text in texts(figure) if text.startswith("w")) == 1
    assert [ax.get_aspect() for ax in figure.axes] == [1, 1]
    assert sum(control.place == "main" for control in w._offered) == 4


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_picture_is_the_solvers_answer(shape):
    w = rw.ConstraintGeometry(PAIR, t=25, **shape)
    fit, figure = constrained(PAIR.X, PAIR.y, 25, **shape, standardize=True), w.figure
    assert w.solutions["ball"].coef == pytest.approx(fit.coef, rel=1e-12)
    assert w.lam == pytest.approx(fit.lam)
    assert artist(figure, "ball", "solution").get_xydata()[0] == pytest.approx(fit.w)

    Z = (PAIR.X - PAIR.X.mean(0)) / PAIR.X.std(0)
    optimum = least_squares(Z, PAIR.y).coef
    assert artist(figure, "ball", "optimum").get_xydata()[0] == pytest.approx(optimum)
    contour = artist(figure, "ball", "touching").get_xydata()[:-1]
    losses = ((PAIR.y - PAIR.y.mean() - contour @ Z.T) ** 2).mean(axis=1)
    assert losses == pytest.approx(fit.mse(PAIR.X, PAIR.y))

    rim = np.abs(artist(figure, "ball", "ball").get_path().vertices)
    if "p" in shape:
        assert np.linalg.norm(rim, shape["p"], axis=1) == pytest.approx(25)
    else:
        assert (0.6 * rim + 0.4 * rim**2).sum(axis=1) == pytest.approx(25)
    trace = artist(figure, "ball", "trace").get_xydata()
    assert trace[[0, -1]] == pytest.approx(np.array([(0, 0), optimum]))
    assert np.nanmin(np.hypot(*(trace - fit.w).T)) < 3


def shade(w):
    path = artist(w.figure, "ball", "zeros").get_path()
    return np.split(path.vertices, np.flatnonzero(path.codes == Path.MOVETO)[1:])


@pytest.mark.parametrize("held", [{"t": 1.2}, {"lam": 0.7}], ids=str)
@pytest.mark.parametrize("shape", [{"p": 0.25}, {"p": 0.5}, {"p": 1}, {"l1_ratio": 0.8}], ids=str)
@pytest.mark.parametrize("correlation", [-0.7, 0.4])
def test_an_optimum_gives_a_zero_exactly_when_it_is_in_the_shade(held, shape, correlation):
    w, seen = rw.ConstraintGeometry(correlation=correlation, **shape, **held), set()
    outlines = shade(w)
    optima = np.random.default_rng(1).uniform(-1.5, 2, (40, 2))
    for optimum in [(0.05, 0.05), (2.4, -2), (2.4, 2.4), *optima]:
        drag(w, "optimum_ball", "ball", tuple(optimum))
        shaded = any(Path(outline).contains_point(w.optimum) for outline in outlines)
        assert shaded == (0 in w.solutions["ball"].coef)
        seen.add(shaded)
    assert seen == {True, False}


@pytest.mark.parametrize("p", [1.5, 2, 4, math.inf])
def test_with_lam_held_a_round_ball_gives_a_zero_on_its_lines(p):
    w = rw.ConstraintGeometry(p=p, lam=1)
    for zero, line in zip((1, 0), shade(w), strict=False):
        points = line[(np.abs(line).max(axis=1) < 1.9) & (np.abs(line).max(axis=1) > 0.8)]
        assert len(points)
        for point in points[::6]:
            drag(w, "optimum_ball", "ball", tuple(point))
            assert w.solutions["ball"].w[zero] == pytest.approx(0, abs=1e-7)


def test_the_picture_and_the_readout_say_which_is_held():
    w = rw.ConstraintGeometry()
    assert w.readout.startswith("t held")
    assert artist(w.figure, "ball", "title").texts == ["lasso:  ‖w‖₁ ≤ 0.84"]
    w.lam = 2
    assert w.readout.startswith("λ held")
    assert artist(w.figure, "ridge", "title").texts == ["ridge:  λ = 2"]


def test_the_slider_of_rho_leaves_a_held_budget_alone():
    w = rw.ConstraintGeometry(ball="elastic_net")
    t = w.t
    use(w, "l1_ratio", 0.9)
    assert w.t == t


@pytest.mark.parametrize("p", [1, 2])
def test_the_readout_speaks_of_the_shade_only_while_it_is_on(p):
    w = rw.ConstraintGeometry(p=p)
    assert re.search("shade|line", w.readout)
    w.zeros = False
    assert not re.search("shade|line", w.readout)


def test_the_axes_widen_for_a_fit_that_would_be_outside_them():
    w = rw.ConstraintGeometry(optimum=(1, 1.05), correlation=0.98, p=0.25)
    limits = set()
    for t in control(w, "t").stops[::10]:
        use(w, "t", t)
        assert_sound(w)
        fit = artist(on_screen(w), "ball", "solution")
        assert fit.axes.viewLim.contains(*fit.get_xydata()[0])
        limits.add(fit.axes.get_xlim())
    assert len(limits) > 1


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_huge_and_tiny_values_are_drawn(shape):
    w = rw.ConstraintGeometry(**shape)
    for name, value in itertools.product(("t", "lam"), (0, 1e-300, 1e300)):
        setattr(w, name, value)
        assert_sound(w)


def test_a_frame_does_not_depend_on_the_frames_before_it():
    w = rw.ConstraintGeometry()
    moves = [("t", 0.5), ("p", 2), ("zeros", False), ("correlation", -0.5), ("trace", False)]

    def frames(order):
        return {n: w._server.frame(n, v, w._look, strict=True).content["ops"] for n, v in order}

    assert frames(moves) == frames(moves[::-1])


def test_shade_and_trace_can_be_turned_off():
    figure = rw.ConstraintGeometry(zeros=False, trace=False).figure
    assert not len(artist(figure, "ball", "zeros").get_path())
    assert not len(artist(figure, "ball", "trace").get_xydata())


def test_the_discs_trace_is_the_ridge_path():
    x, y = artist(rw.ConstraintGeometry(PAIR).figure, "ridge", "trace").get_data()
    for t in (1, 15, 30, 42):
        w = constrained(PAIR.X, PAIR.y, t, 2, standardize=True).w
        assert [np.interp(t, np.hypot(x, y), side) for side in (x, y)] == pytest.approx(w, rel=1e-3)


def test_the_trace_breaks_where_the_solution_jumps():
    w = rw.ConstraintGeometry(optimum=(2, 1.9), correlation=0, p=0.8)
    assert np.isnan(artist(w.figure, "ball", "trace").get_xydata()).any(axis=1).sum() == 1


def test_with_lam_held_the_trace_keeps_only_what_some_lam_gives():
    w = rw.ConstraintGeometry(p=0.5, lam=1)
    trace = drawn(w.figure, "ball", "trace")
    on_axis = trace[trace[:, 1] == 0, 0]
    assert on_axis[0] == 0
    assert on_axis[1] > 1.4  # the jump from zero
    assert trace[trace[:, 1] > 0, 1].min() > 0.35  # the jump off the axis
    fits = [
        rw.solvers.constrained(*example(w), lam=lam, p=0.5).w for lam in control(w, "lam").stops
    ]
    distances = np.linalg.norm(np.array(fits)[:, None] - trace, axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.1


def example(w):
    X = w.X[:, [2, 9]]
    return X / X.std(axis=0), w.y


def test_below_p_1_a_budget_may_have_no_lam():
    w = rw.ConstraintGeometry(optimum=(2, 0.2), correlation=0, p=0.5, t=0.5, panels=["ball"])
    assert "no λ gives" in w.readout
    assert w._status["texts"]["lam"] == "none"
    w.t = 1.8
    assert f", λ = {w._status['texts']['lam']}" in w.readout
    w.lam = w.lam * (1 + 1e-12)
    assert w.t == pytest.approx(1.8)


def test_of_t_and_lam_the_one_set_last_holds():
    w = rw.ConstraintGeometry(optimum=(3, 1), correlation=0, t=1)
    assert w.lam == pytest.approx(4)
    w.optimum = (2.5, 1)
    assert (w.t, w.lam) == (1, pytest.approx(3))
    w.lam = 1
    assert w.t == pytest.approx(2.5)
    w.optimum = (3, 1)
    assert (w.t, w.lam) == (pytest.approx(3), 1)
    assert w.solutions["ridge"].w == pytest.approx([1.5, 0.5])
    w.lam = 0
    assert (w.lam, w.t) == (0, 4)


def test_of_p_and_l1_ratio_the_one_set_last_chooses_the_ball():
    w = rw.ConstraintGeometry(l1_ratio=0.5, t=1)
    assert (w.ball, w.solutions["ridge"].t) == ("elastic_net", pytest.approx(1))
    w.p = 1.5
    assert w.ball == "norm"
    assert np.linalg.norm(w.solutions["ball"].w, 1.5) == pytest.approx(1)


@pytest.mark.parametrize(
    ("penalty", "options", "panel"),
    [("lasso", {}, "ball"), ("ridge", {}, "ridge"), ("elastic_net", {"l1_ratio": 0.7}, "ball")],
)
def test_a_linked_path_shows_the_same_fit(penalty, options, panel):
    path = rw.RegularizationPath(PAIR, penalty=penalty, **options)
    geometry = rw.ConstraintGeometry(PAIR, **options)
    link((path, "lam"), (geometry, "lam"))
    for viewer, lam in [(path, 0.3), (geometry, 12), (path, 88), (path, 0), (geometry, 500)]:
        viewer.lam = lam
        fit = geometry.solutions[panel]
        assert fit.coef == pytest.approx(np.asarray(path.fit.coef), rel=1e-9, abs=0)
        assert fit.intercept == pytest.approx(path.fit.intercept)
    if panel == "ball":
        geometry.t = 20
        assert geometry.t == 20
        assert np.asarray(geometry.fit.coef) == pytest.approx(np.asarray(path.fit.coef))


def test_a_drag_holds_the_axes_and_the_budget_and_reset_undoes_it():
    w = rw.ConstraintGeometry()
    start, t, limits = w.optimum, w.t, w.figure.axes[0].get_xlim()
    drag(w, "optimum_ridge", "ridge", (0.1, -0.2))
    assert w.optimum == pytest.approx((0.1, -0.2))
    assert (w.t, w.figure.axes[0].get_xlim()) == (t, limits)
    assert "constraint does nothing" in w.readout
    assert "set by hand" in w._note(w._params)
    w.reset()
    assert w.optimum == start


def test_the_axes_follow_an_optimum_set_far_away():
    w = rw.ConstraintGeometry()
    w.optimum = (-500, 80)
    assert w.figure.axes[0].viewLim.contains(-500, 80)


def test_any_two_columns():
    data = rw.datasets.diabetes()
    w = rw.ConstraintGeometry(data, first="s3", second=2, t=30, optimum=(1, 1))
    w.optimum = None
    assert (w.first, w.second) == ("s3", "bmi")
    fit = constrained(data.X[:, [6, 2]], data.y, 30, standardize=True)
    assert w.fit.predict(data.X) == pytest.approx(fit.predict(data.X[:, [6, 2]]))
    w.correlation = 0.9
    w.first = "bmi"
    assert (w.first, w.second) == ("bmi", "s3")
    assert w.solutions["ball"].coef == pytest.approx(fit.coef[::-1])
    w.set_data(rw.datasets.stackloss())
    assert [w.first, w.second, w.t] == [*w.feature_names[:2], 30]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"first": "bmj"}, "Did you mean 'bmi'"),
        ({"first": 10}, "X has 10 columns"),
        ({"first": "bp", "second": "bp"}, "both 'bp'"),
        ({"p": 0.2}, "at least 0.25"),
        ({"t": -1}, "at least 0"),
        ({"correlation": 1.1}, "at most 1"),
        ({"optimum": (1e200, 0)}, "within"),
        ({"optimum": (1e-200, 0)}, "within"),
    ],
)
def test_a_refused_value_changes_nothing(options, message):
    w = rw.ConstraintGeometry()
    before = w._values
    with pytest.raises(ValueError, match=message):
        w.set(**options)
    assert w._values is before


def test_one_column_is_refused():
    with pytest.raises(ValueError, match="at least 2 features"):
        rw.ConstraintGeometry([1, 2, 3], [1, 2, 4])


@pytest.mark.parametrize(
    ("X", "y", "sentence"),
    [
        ([[1, 1], [2, 2], [4, 4]], [1, 2, 3], "perfectly correlated"),
        ([[7, 1], [7, 2], [7, 3]], [2, 4, 6], "x₁ is constant"),
        ([[1, 0], [2, 5], [4, 1]], [5, 5, 5], "already zero"),
        ([[1, 0], [2, 5], [4, 1]], [1e-6, 3e-6, 2e-6], "zero|exactly 0"),
        ([[1, 0], [2, 5], [4, 1]], [1e9, 3e9, 2e9], "zero|exactly 0"),
    ],
)
def test_awkward_data_at_the_ends_of_every_slider(X, y, sentence):
    w = rw.ConstraintGeometry(X, y)
    assert any(words in w.readout for words in sentence.split("|"))
    for end in (0, -1):
        for name in ("t", "p", "lam", "p", "correlation"):
            stops = next(control for control in w._offered if control.name == name).stops
            setattr(w, name, stops[end])
            assert "nan" not in w.readout
            assert max(fit.gap for fit in w.solutions.values()) < 1e-8


@pytest.mark.parametrize(
    "options",
    [{}, {"lam": 1.5, "first": "bp"}, {"p": math.inf, "t": 1}, {"l1_ratio": 0.2, "correlation": 0}],
    ids=str,
)
def test_code_rebuilds_the_viewer(options):
    w = rw.ConstraintGeometry(**options)
    drag(w, "optimum_ball", "ball", (0.4, 1.7))
    assert eval(w.code()).readout == w.readout


@pytest.mark.parametrize(
    "options",
    [{}, {"p": 2}, {"l1_ratio": 0.4, "t": 300}, {"t": 1e6}, {"intercept": False, "lam": 3}],
    ids=str,
)
def test_sklearn_code_gives_the_same_fit(options):
    w = rw.ConstraintGeometry(rw.datasets.diabetes(), first="s5", second="bp", **options)
    exec(w.sklearn_code(), names := {})
    assert names["model"].predict(w.X) == pytest.approx(w.fit.predict(w.X), rel=1e-7)


@pytest.mark.parametrize("options", [{"p": 3}, {"correlation": 0}], ids=str)
def test_sklearn_code_says_when_there_is_no_match(options):
    with pytest.raises(ValueError, match=r"Set (p|both)"):
        rw.ConstraintGeometry(**options).sklearn_code()


def test_sklearn_code_keeps_a_tiny_column_at_lam_0():
    X = np.random.default_rng(0).normal(size=(9, 2))
    w = rw.ConstraintGeometry(X * (1e-4, 1e4), X @ (1, 2), lam=0, standardize=False)
    exec(w.sklearn_code(), names := {})
    assert names["model"].predict(w.X) == pytest.approx(w.X @ [1e4, 2e-4])


def test_sklearn_code_follows_two_columns_that_are_swapped():
    w = rw.ConstraintGeometry(PAIR, first="s5", t=20)
    exec(w.sklearn_code(), names := {})
    assert names["model"].predict(w.X) == pytest.approx(w.fit.predict(w.X), rel=1e-7)
