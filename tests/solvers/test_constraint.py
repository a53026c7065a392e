import math

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path

from regwidgets import datasets
from regwidgets.solvers import PrecisionError, constrained, elastic_net, lasso, least_squares, ridge
from regwidgets.solvers.linear import constrained as constrained_module
from regwidgets.solvers.numerics.ball_kkt import kkt_residual
from regwidgets.solvers.numerics.ball_search import minimize_in_ball
from regwidgets.solvers.numerics.norm_balls import ElasticBall, NormBall
from regwidgets.solvers.quadratic_loss import QuadraticLoss
from regwidgets.viewers.constraint_geometry.zero_regions import zero_regions

POWERS = [0.25, 0.5, 0.9, 1, 1.02, 1.5, 2, 7, 40, math.inf]
SHAPES = [{"p": p} for p in POWERS] + [{"l1_ratio": rho} for rho in (0, 0.4, 1)]
CONVEX = [shape for shape in SHAPES if shape.get("p", 1) >= 1]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def ball_of(shape):
    return NormBall(shape["p"]) if "p" in shape else ElasticBall(shape["l1_ratio"])


def best_points(loss, ball, budgets, rough=False):
    return minimize_in_ball(loss, ball, np.array(budgets), rough=rough)


def size(w, shape):
    if "p" in shape:
        unit = np.abs(w).max() or 1
        return unit * np.linalg.norm(w / unit, shape["p"])
    rho = shape["l1_ratio"]
    return rho * np.abs(w).sum(-1) + (1 - rho) * np.square(w).sum(-1)


def sample(seed, correlation=0.6, n=30):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2)) @ [[1, correlation], [0, math.sqrt(1 - correlation**2)]]
    return X, X @ rng.normal(size=2) * 2 + 0.3 * rng.normal(size=n) + 5


def losses(X, y, points):
    X, y = X - X.mean(0), y - y.mean()
    return (((points @ X.T) @ X * points).sum(-1) - 2 * points @ (X.T @ y) + y @ y) / len(y)


def rim(p, t, count=4001):
    share = np.linspace(0, 1, count)
    quarter = t * np.column_stack([share, 1 - share]) ** (1 / p)
    return np.vstack([quarter * signs for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1))])


@pytest.mark.parametrize("shape", CONVEX, ids=str)
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_convex_balls_match_cvxpy(shape, share):
    X, y = sample(3)
    t = share * size(least_squares(X, y).coef, shape)
    w, b, rho = cp.Variable(2), cp.Variable(), shape.get("l1_ratio")
    spent = (
        cp.pnorm(w, shape["p"], approx=False)
        if rho is None
        else rho * cp.norm1(w) + (1 - rho) * cp.sum_squares(w)
    )
    problem = cp.Problem(cp.Minimize(cp.sum_squares(y - X @ w - b) / len(y)), [spent <= t])
    problem.solve(cp.CLARABEL)
    fit = constrained(X, y, t, **shape)
    assert fit.coef == pytest.approx(w.value, abs=3e-4)
    assert fit.mse(X, y) == pytest.approx(problem.value, rel=1e-6)
    assert size(fit.coef, shape) == pytest.approx(t, rel=1e-14)
    assert fit.gap < 1e-11


@seeded
@given(
    st.integers(0, 10**6),
    st.sampled_from([0.25, 0.4, 0.5, 0.75, 0.99]),
    st.sampled_from([-0.9999, -0.9, 0, 0.5, 0.99]),
    st.floats(0.01, 0.999),
)
def test_below_p_1_no_point_of_the_rim_is_better(seed, p, correlation, share):
    X, y = sample(seed, correlation)
    t = share * size(least_squares(X, y).coef, {"p": p})
    fit = constrained(X, y, t, p)
    assert size(fit.coef, {"p": p}) <= t * (1 + 1e-13)
    assert fit.mse(X, y) <= losses(X, y, rim(p, t)).min() + 1e-11


@pytest.mark.parametrize("p", [0.25, 0.5, 0.9])
@pytest.mark.parametrize("seed", range(4))
def test_below_p_1_the_penalised_minimum_is_global(p, seed):
    X, y = sample(seed, 0.8)
    side = np.arange(-150, 151) / 100 * np.abs(least_squares(X, y).coef).max()
    grid = np.stack(np.meshgrid(side, side), -1).reshape(-1, 2)
    loss, penalty = losses(X, y, grid), (np.abs(grid) ** p).sum(1)
    for lam in (0.01, 0.1, 0.4, 1, 3, 30):
        fit = constrained(X, y, p=p, lam=lam)
        assert fit.mse(X, y) + lam * fit.t**p <= (loss + lam * penalty).min() + 1e-11


def test_the_solution_jumps_below_p_1():
    path = best_points(QuadraticLoss.around((2, 1.9), 0), NormBall(0.8), np.linspace(0.01, 4, 800))
    assert np.hypot(*np.diff(path, axis=0).T).max() > 0.3


def test_hand_worked_answers_with_exact_zeros():
    X, y = np.eye(2), np.array([3.0, 1.0])
    for t, p, w, lam in [(1, 1, [1, 0], 2), (2, 1, [2, 0], 1), (2, math.inf, [2, 1], 1)]:
        fit = constrained(X, y, t, p, intercept=False)
        assert (fit.coef == 0).tolist() == [value == 0 for value in w]
        assert [*fit.coef, fit.lam] == pytest.approx([*w, lam], rel=1e-14)
    assert constrained(X, y, 3, intercept=False).coef == pytest.approx([2.5, 0.5])


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_the_matching_lam_gives_the_same_fit_in_the_penalised_solvers(share, standardize):
    data = datasets.diabetes().select("bmi", "s5")
    X, y, options = data.X, data.y, {"standardize": standardize}
    optimum = constrained(X, y, math.inf, **options).w
    for shape, solver in [
        ({"p": 1}, lasso),
        ({"p": 2}, ridge),
        ({"l1_ratio": 0.3}, lambda *given, **more: elastic_net(*given, 0.3, **more)),
    ]:
        fit = constrained(X, y, share * size(optimum, shape), **shape, **options)
        other = solver(X, y, fit.lam, **options)
        assert fit.coef == pytest.approx(other.coef, rel=1e-9, abs=0)
        assert fit.intercept == pytest.approx(other.intercept, rel=1e-9)


@pytest.mark.parametrize("shape", CONVEX, ids=str)
@pytest.mark.parametrize("share", [0.05, 0.6, 0.999])
def test_from_t_to_lam_and_back(shape, share):
    X, y = sample(8, -0.7)
    fit = constrained(X, y, share * size(least_squares(X, y).coef, shape), **shape)
    back = constrained(X, y, lam=fit.lam, **shape)
    assert [back.t, *back.coef] == pytest.approx([fit.t, *fit.coef], rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("p", [1.5, 7, math.inf])
def test_the_budget_found_for_a_lam_has_that_multiplier(p):
    X, y = sample(8, -0.7)
    for lam in np.geomspace(1e-3, 1, 40):
        t = constrained(X, y, p=p, lam=lam).t
        assert constrained(X, y, t, p).lam == pytest.approx(lam, rel=1e-8)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_ends_of_the_budget(shape):
    X, y = sample(1)
    loose, none = constrained(X, y, 1e6, **shape), constrained(X, y, 0, **shape)
    assert loose.coef == pytest.approx(least_squares(X, y).coef, rel=1e-13)
    assert loose.lam == 0
    assert (none.coef.tolist(), none.intercept) == ([0, 0], pytest.approx(y.mean()))
    assert not constrained(X, y, lam=none.lam, **shape).coef.any()
    assert size(constrained(X, y, 1e-30, **shape).coef, shape) == pytest.approx(
        1e-30, rel=1e-12, abs=0
    )


@seeded
@given(
    st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=1, max_size=4),
    st.sampled_from(SHAPES),
    st.sampled_from([0.1, 0.5, 1, 2, 3]),
    st.booleans(),
)
def test_ties_and_dependent_columns(rows, shape, t, intercept):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    fit = constrained(X, y, t, **shape, intercept=intercept)
    assert size(fit.coef, shape) <= t * (1 + 1e-12)
    residuals = y - ball_of(shape).outline(t, 200) @ X.T
    least = (residuals.var(axis=1) if intercept else (residuals**2).mean(axis=1)).min()
    assert fit.mse(X, y) <= least + 1e-11
    assert constrained(X, y, lam=t, **shape, intercept=intercept).gap < 1e-8


@pytest.mark.parametrize("shape", CONVEX, ids=str)
def test_duplicate_columns_share_and_a_constant_column_gets_nothing(shape):
    x = np.arange(5.0)
    first, second = constrained(np.column_stack([x, x]), 9 * x, 1, **shape).coef
    assert first == pytest.approx(second, rel=1e-9)
    assert constrained(np.column_stack([x, 0 * x + 0.1]), 9 * x, 1, **shape).coef[1] == 0


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("scales", [(1e-6, 1e6), (1e12, 1), (1e-9, 1e-9)])
def test_badly_scaled_columns(shape, scales):
    X, y = sample(5)
    X = (X + 1e4) * scales
    full = size(least_squares(X, y).coef, shape)
    for share in (1e-13, 1e-6, 0.3, 0.99):
        assert constrained(X, y, share * full, **shape).gap < 1e-10


def test_a_weight_a_trillion_times_smaller_than_the_other_keeps_its_digits():
    fit = constrained(np.diag([1e12, 1.0]), [3, 2], 1, intercept=False)
    assert fit.coef == pytest.approx([3e-12, 1 - 3e-12], rel=1e-11, abs=0)


@pytest.mark.parametrize("p", [1 + 1e-9, 1 - 1e-9, 500, 1e6, 1e15])
def test_extreme_p_tends_to_its_limit(p):
    X, y = sample(2)
    for t in (0.3, 1):
        limit = constrained(X, y, t, 1 if p < 2 else math.inf)
        assert constrained(X, y, t, p).coef == pytest.approx(limit.coef, abs=max(4 / p**2, 0.01))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_gap_exposes_a_wrong_answer(shape):
    loss, ball = QuadraticLoss.around((2, 1), 0.3), ball_of(shape)
    right = best_points(loss, ball, [1.5])[0]
    assert kkt_residual(loss, ball, right, 1.5) < 1e-12
    for wrong in (0.99 * right, 1.01 * right, -right, ball.outline(1.5)[45]):
        assert kkt_residual(loss, ball, wrong, 1.5) > 1e-3


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_rough_trace_is_within_a_pixel(shape):
    loss, ball = QuadraticLoss.around((2, -1.3), 0.5), ball_of(shape)
    budgets = np.linspace(0, 1.1, 60) * ball.size(loss.optimum)
    assert (
        np.abs(
            best_points(loss, ball, budgets, rough=True) - best_points(loss, ball, budgets)
        ).max()
        < 0.01
    )


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("correlation", [-0.95, 0, 0.6])
def test_the_zero_regions_hold_exactly_the_optima_that_give_a_zero(shape, correlation):
    ball = ball_of(shape)
    regions = zero_regions(QuadraticLoss.around((0, 0), correlation), ball, 1.0, 6.0)
    optima = np.random.default_rng(0).uniform(-4, 4, (100, 2))
    shaded = np.any([Path(region).contains_points(optima) for region in regions], axis=0)
    zero = [
        not best_points(QuadraticLoss.around(w, correlation), ball, [1.0]).all() for w in optima
    ]
    assert shaded.tolist() == zero
    assert any(zero) == ball.sparse or correlation == -0.95


@pytest.mark.parametrize("t", [1e-12, 1, 1e9])
def test_the_zero_regions_reach_far_enough_on_badly_scaled_columns(t):
    regions = zero_regions(QuadraticLoss.around((2, 1), 0.9, (1, 1e12)), NormBall(0.5), t, 6.0)
    for region, tip in zip(regions, t * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]), strict=True):
        assert np.abs(region - tip).max() == pytest.approx(6 + t)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"t": -1}, ValueError, "t must be 0 or more"),
        ({"t": math.nan}, ValueError, "t must be finite"),
        ({"t": 1, "p": 0.1}, ValueError, "p must be from 0.25 to infinity"),
        ({"t": 1, "p": "inf"}, TypeError, "p must be a number"),
        ({"t": 1, "l1_ratio": 2}, ValueError, "l1_ratio must be between 0 and 1"),
        ({"t": 1, "p": 1, "l1_ratio": 1}, TypeError, "either p or l1_ratio"),
        ({"t": 1, "lam": 1}, TypeError, "either the budget t or the penalty lam"),
        ({}, TypeError, "either the budget t or the penalty lam"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        constrained(*sample(0), **options)


def test_it_takes_exactly_two_columns():
    with pytest.raises(ValueError, match="X has 3 columns, but constrained takes exactly 2"):
        constrained(np.eye(3), np.ones(3), 1)


@pytest.mark.parametrize("share", [1e-100, 1e-9, 0.3, 1 - 1e-9])
@pytest.mark.parametrize("correlation", [-0.998, 0, 0.5])
def test_the_best_point_of_a_disc_is_ridges(share, correlation):
    loss = QuadraticLoss.around((3, -4), correlation, (1, 50))
    lam = 1 / share - 1
    w = np.linalg.solve(loss.covariance + lam * np.eye(2), loss.A.T @ loss.c)
    t = math.hypot(*w)
    np.testing.assert_allclose(best_points(loss, NormBall(2.0), [t])[0], w, rtol=0, atol=1e-11 * t)


@pytest.mark.parametrize(
    "ball", [{"p": p} for p in (0.5, 1, 1.5, 2, 4, np.inf)] + [{"l1_ratio": 0.5}]
)
@pytest.mark.parametrize("factor", [1e-3, 0.999, 1.001, np.inf])
def test_the_minimum_for_another_lam_is_refused(ball, factor, monkeypatch):
    X, y, lam = [[1, 0.2], [0.1, 1], [1, 1]], [3, 1, 2], 0.1
    other = constrained(X, y, lam=factor * lam, intercept=False, **ball)
    if not other.w.any() and ball.get("p", 1) < 1:
        other = constrained(X, y, lam=2 * lam, intercept=False, **ball)  # 0 is always stationary
    monkeypatch.setattr(constrained_module, "search_budgets", lambda *_: other.w)
    monkeypatch.setattr(constrained_module, "elastic_net", lambda *_, **__: other)
    with pytest.raises(PrecisionError, match="misses the optimality conditions"):
        constrained(X, y, lam=lam, intercept=False, **ball)
