import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets import solvers
from regwidgets.kernels import RBF, Polynomial
from tests.viewers.driving import artist, control, drawn, pointer, use, wave

KINDS = ("inside", "on_edge", "outside")


def counts(w):
    return [int(text) for text in artist(w.figure, "fit", "counts").texts]


def test_every_panel_shows_the_solvers_answer():
    x, y = wave()
    w = rw.SVRTube(x, y, kernel=RBF(1.0), epsilon=0.2, C=2)
    fit, figure = solvers.svr(x, y, RBF(1.0), epsilon=0.2, C=2), w.figure
    grid, curve = drawn(figure, "fit", "fit").T
    assert_allclose(curve, fit.predict(grid), atol=1e-8)
    grid, edges = drawn(figure, "fit", "edges").T
    assert_allclose(edges - fit.predict(grid), np.repeat([0.2, -0.2], len(curve)), atol=1e-8)
    for kind in KINDS:
        rows = getattr(fit, kind)
        assert rows.any()
        assert_allclose(drawn(figure, "fit", kind), np.c_[x, y][rows])
        assert_allclose(drawn(figure, "dual", kind), np.c_[x, fit.dual_coef / 2][rows], atol=1e-7)
        assert_allclose(
            drawn(figure, "loss", kind), np.c_[fit.residuals, fit.slack][rows], atol=1e-8
        )
    ends = drawn(figure, "fit", "slacks")[:, 1].reshape(-1, 2)
    assert_allclose(
        ends[:, 1] - ends[:, 0], (fit.slack_above - fit.slack_below)[fit.outside], atol=1e-8
    )
    r, loss = drawn(figure, "loss", "loss").T
    assert_allclose(np.interp([-1, -0.2, 0, 0.2, 1], r, loss), [0.8, 0, 0, 0, 0.8], atol=1e-12)
    assert counts(w) == [getattr(fit, kind).sum() for kind in KINDS]
    assert f"{len(fit.support)} support vectors among 60" in w.readout


def test_residuals_past_the_loss_panel_are_counted():
    w = rw.SVRTube(intercept=False, epsilon=200)
    reach = artist(w.figure, "loss", "loss").get_xdata()[-1]
    assert artist(w.figure, "loss", "beyond").texts == [f"{(w.y > reach).sum()} ▸"]


def test_the_equation_of_a_line_shows_no_rounding_error():
    assert (
        "= 2·x + 0," in rw.SVRTube([0, 1, 2], [0, 2, 4], kernel="linear", epsilon=0, C=100).readout
    )


def test_the_first_view_is_calm_and_has_every_kind_of_point():
    w = rw.SVRTube()
    in_view = [c.name for c in w._offered if c.place == "main"]
    assert in_view == ["epsilon", "C", "kernel", "length_scale"]
    assert min(counts(w)) >= 3


def test_several_features_are_observed_against_predicted():
    data = rw.datasets.diabetes()
    w = rw.SVRTube(data)
    fit = solvers.svr(data.X, data.y, w.kernel, epsilon=w.epsilon, C=w.C, standardize=True)
    figure = w.figure
    assert_allclose(drawn(figure, "fit", "outside"), np.c_[fit.fitted, data.y][fit.outside])
    predicted, edges = drawn(figure, "fit", "edges").T
    assert_allclose(np.abs(edges - predicted), w.epsilon)


@pytest.mark.parametrize("epsilon", [0, 4, 10, 59])
def test_edge_points_with_no_pull_have_their_own_mark_and_count(epsilon):
    w = rw.SVRTube(epsilon=epsilon)
    fit, (inside, edge, outside, *touching) = w.fit, counts(w)
    idle = fit.on_edge & (fit.dual_coef == 0)
    assert idle.any() or epsilon in (0, 10)
    assert edge + outside == len(fit.support)
    assert touching == [idle.sum()] * int(idle.any())
    assert inside + edge + outside + sum(touching) == 50
    assert_allclose(drawn(w.figure, "fit", "touching"), np.c_[w.X, w.y][idle])


def test_the_degree_slider_ends_where_C_can_be_solved_and_says_so():
    w = rw.SVRTube(kernel=Polynomial(2))
    highest = control(w, "degree").stops[-1]
    assert f"a degree above {highest}" in w._status["note"]
    use(w, "C", control(w, "C").stops[0])
    assert control(w, "degree").stops[-1] > highest


def test_no_support_vectors():
    w = rw.SVRTube([0, 1, 2], [1, 1.2, 2], epsilon=1)
    for w.support_only in (False, True):
        assert_allclose(drawn(w.figure, "fit", "fit")[:, 1], 1.5)
        assert len(w.fit.support) == 0
        assert "No support vectors: the tube holds every point" in w.readout


@pytest.mark.parametrize(("C", "share"), [(10, 0.025), (0.25, 1)])
def test_edge_points_are_support_vectors_even_at_the_bound(C, share):
    w = rw.SVRTube([0, 1, 2], [0, 1, 2], kernel="linear", epsilon=0.5, C=C)
    assert counts(w) == [1, 2, 0]
    assert_allclose(drawn(w.figure, "dual", "on_edge"), [(0, -share), (2, share)])
    assert "0.5·x + 0.5, from 2 support vectors" in w.readout


def test_an_intercept_that_is_not_unique_survives_the_refit():
    w = rw.SVRTube([0, 1, 2], [0, 1, 10], kernel="linear", epsilon=1, C=0.1)
    assert "middle of its range" in w.readout
    for w.support_only in (False, True):
        assert w.fit.intercept == pytest.approx(1.4)
        assert "x + 1.4," in w.readout


def test_the_picture_does_not_depend_on_the_way_the_slider_came():
    w = rw.SVRTube()

    def sweep(stops):
        seen = {}
        for w.epsilon in stops:
            seen[w.epsilon] = (w.fit.dual_coef, [getattr(w.fit, kind).sum() for kind in KINDS])
        return seen

    stops = control(w, "epsilon").stops
    up = sweep(stops)
    w = rw.SVRTube()
    for epsilon, (beta, kinds) in sweep(stops[::-1]).items():
        assert_allclose(beta, up[epsilon][0], atol=1e-6 * w.C)
        assert kinds == up[epsilon][1]


def test_a_polynomial_kernel_on_years_is_right_or_says_to_rescale():
    data, options = ([2001, 2002, 2003], [1, 0, 1]), {"C": 1, "epsilon": 0.1}
    with pytest.raises(ValueError, match="Rescale x"):
        rw.SVRTube(*data, kernel=Polynomial(3, 1.0), **options)
    w = rw.SVRTube(*data, kernel=Polynomial(3, 1.0), standardize=True, **options)
    assert_allclose(w.fit.fitted, [0.9, 0.1, 0.9])


@pytest.mark.parametrize("data", [rw.datasets.cars(), rw.datasets.stackloss()], ids=str)
def test_keeping_only_the_support_vectors_leaves_the_fit(data):
    w = rw.SVRTube(data, lam=1e-3)
    full = w.fit
    w.support_only = True
    assert len(w.fit.dual_coef) == len(full.support) == sum(counts(w)) < len(w.y)
    assert_allclose(w.fit.predict(w.X), full.predict(w.X), atol=1e-6)
    figure = w.figure
    assert_allclose(drawn(figure, "fit", "fit"), drawn(figure, "fit", "before"), atol=1e-6)
    assert len(drawn(figure, "fit", "removed")) == len(w.y) - len(full.support)
    assert "the fit is the same" in w.readout


def test_kernel_ridge_is_overlaid():
    w = rw.SVRTube(show_ridge=True, ridge_lam=0.01)
    ridge = solvers.kernel_ridge(w.X, w.y, w.kernel, 0.01, intercept=True)
    grid, curve = drawn(w.figure, "fit", "ridge").T
    assert_allclose(curve, ridge.predict(grid))
    assert_allclose(w.ridge_fit.dual_coef, ridge.dual_coef)
    assert "uses all 50 points" in w.readout


def test_of_C_and_lam_the_one_set_last_holds_when_a_point_is_added():
    w = rw.SVRTube(C=10)
    assert w.lam == pytest.approx(1 / 1000)
    use(w, "add_or_remove", pointer(w, 6, 100))
    assert (w.C, w.lam) == (10, pytest.approx(1 / 1020))
    w.lam = 0.01
    use(w, "add_or_remove", pointer(w, 9, 100))
    assert (w.lam, w.C) == (0.01, pytest.approx(1 / 1.04))


def test_the_slider_is_the_one_that_was_passed():
    w = rw.SVRTube(lam=0.01)
    assert [c.name for c in w._offered[:3]] == ["epsilon", "lam", "kernel"]
    use(w, "slider", "C")
    assert (w._offered[1].name, w.lam) == ("C", 0.01)
    assert [c.name for c in rw.SVRTube(controls=["lam", "C"])._offered] == ["lam", "C"]


@pytest.mark.parametrize(
    ("options", "message"), [({"C": 1, "lam": 1}, "not both"), ({"lam": 0}, "C = ∞")]
)
def test_impossible_penalties(options, message):
    with pytest.raises(ValueError, match=message):
        rw.SVRTube(**options)


@pytest.mark.parametrize(("grip", "rise", "epsilon"), [(10, 4, 14), (10, -4, 6), (70, -4, 14)])
def test_dragging_an_edge_sets_epsilon(grip, rise, epsilon):
    w = rw.SVRTube(epsilon=10)
    use(w, "edge", pointer(w, 10, 50 + rise, index=grip, start=(10, 50)))
    assert w.epsilon == epsilon


def test_without_an_intercept():
    w = rw.SVRTube(intercept=False)
    fit = solvers.svr(w.X, w.y, w.kernel, epsilon=w.epsilon, C=w.C, intercept=False)
    assert_allclose(w.fit.fitted, fit.fitted)
    with pytest.raises(ValueError, match="always has an intercept"):
        w.sklearn_code()


def test_thinned_marks_keep_the_edge_and_counts_cover_every_row():
    w = rw.SVRTube(*wave(3000))
    assert sum(counts(w)) == 3000
    assert len(drawn(w.figure, "fit", "on_edge")) == w.fit.on_edge.sum() > 0


def test_in_a_crowd_only_marks_that_lie_under_others_are_left_out():
    w = rw.SVRTube(*wave(1200))
    figure, fit = w.figure, w.fit
    to_pixels = artist(figure, "loss", "outside").axes.transData.transform
    every = to_pixels(np.c_[fit.residuals, fit.slack][fit.outside])
    kept = to_pixels(drawn(figure, "loss", "outside"))
    assert len(kept) < len(every) / 2
    assert np.abs(every[:, None] - kept).max(axis=2).min(axis=1).max() < 1.5


@pytest.mark.parametrize("seed", range(12))
def test_the_default_fit_keeps_up_with_a_line_on_skewed_data(seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(3, 0.7, 70)
    y = 0.1 * x**1.7 * rng.lognormal(0, 0.6, 70)
    line = rw.solvers.least_squares(x, y).mse(x, y)
    assert rw.SVRTube(x, y).fit.mse(x, y) < line + 0.12 * y.var()
