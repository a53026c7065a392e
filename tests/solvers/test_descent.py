import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from regwidgets import datasets
from regwidgets.solvers import (
    PrecisionError,
    coordinate_descent,
    gradient_descent,
    lasso,
    least_squares,
)
from regwidgets.solvers.linear import descent
from regwidgets.viewers.gradient_descent.convergence import (
    best_step,
    convergence_rates,
    nearest_minimum,
    profile_matrix,
    step_limit,
)

_rng = np.random.default_rng(0)
X = _rng.normal(size=(40, 3)) * (1, 2, 0.7) + (0.5, -1, 0)
Y = X @ (1, -2, 0) + 3 + _rng.normal(size=40)
WITH_ONES = np.column_stack([np.ones(40), X])
MU, *_, L = np.linalg.eigvalsh(2 / 40 * WITH_ONES.T @ WITH_ONES)


def loss_of(*data, **options):
    return descent.DescentProblem(*data, **options).loss


def by_the_book(A, y, step, n_steps, theta):
    path = [np.array(theta, float)]
    for _ in range(n_steps):
        path.append(path[-1] + step * 2 / len(y) * A.T @ (y - A @ path[-1]))
    return np.array(path)


@pytest.mark.parametrize("intercept", [True, False])
def test_the_iterates_are_those_of_the_textbook_loop(intercept):
    A = WITH_ONES if intercept else X
    start = np.arange(A.shape[1])
    run = gradient_descent(X, Y, 0.1, 25, start=start, intercept=intercept)
    expected = by_the_book(A, Y, 0.1, 25, start)
    assert_allclose(run.iterates, expected, atol=1e-12)
    assert_allclose(run.losses, np.mean((Y - expected @ A.T) ** 2, axis=1))
    assert_allclose(run.predict(X), A @ expected[-1])
    assert_allclose(run.coefs[-1], run.coef)


def test_standardised_steps_are_reported_in_the_datas_units():
    A = np.column_stack([np.ones(40), (X - X.mean(axis=0)) / X.std(axis=0)])
    run = gradient_descent(X, Y, 0.3, 10, standardize=True)
    expected = by_the_book(A, Y, 0.3, 10, np.zeros(4))
    assert_allclose(run.iterates @ WITH_ONES.T, expected @ A.T, atol=1e-12)


def test_it_converges_exactly_below_two_over_L():
    below, above = (gradient_descent(X, Y, share * 2 / L, 3000) for share in (0.99, 1.01))
    assert_allclose([below.L, below.mu], [L, MU])
    assert_allclose(below.coef, least_squares(X, Y).coef, atol=1e-10)
    assert (below.converged, below.diverged) == (True, False)
    assert (above.converged, above.diverged) == (False, True)


def test_the_best_step_shrinks_the_error_by_its_rate():
    loss = loss_of(X, Y)
    assert best_step(loss) == pytest.approx(2 / (L + MU))
    errors = gradient_descent(X, Y, best_step(loss), 40).iterates - loss.optimum
    before, after = np.linalg.norm(errors[-2:], axis=1)
    assert after / before == pytest.approx((L - MU) / (L + MU), rel=1e-3)
    assert convergence_rates(loss, best_step(loss)) == pytest.approx((L - MU) / (L + MU))


@pytest.mark.parametrize("step", [1, 1e9, 1e308])
def test_divergence_is_a_finite_result(step):
    run = gradient_descent(X, Y, step, 1000)
    assert run.diverged
    assert len(run.iterates) == len(run.losses) < 1001
    assert np.isfinite([*run.iterates.ravel(), *run.losses, run.gap, run.mse(X, Y)]).all()


def test_from_zero_it_ends_at_the_shortest_solution():
    wide, y = X.T[:, :8], Y[:3]
    run = gradient_descent(wide, y, best_step(loss_of(wide, y, False)), 2000, intercept=False)
    assert run.mu == 0
    assert_allclose(run.coef, np.linalg.pinv(wide) @ y, atol=1e-10)
    loss, start = loss_of(wide, y, False), np.ones(8)
    run = gradient_descent(wide, y, best_step(loss), 2000, start=start, intercept=False)
    assert_allclose(run.coef, nearest_minimum(loss, start), atol=1e-10)


def test_a_start_of_weights_alone_gets_its_best_intercept():
    run = gradient_descent(X, Y, 0.1, 0, start=(1, 2, 3))
    assert_allclose(run.iterates, [[np.mean(Y - X @ (1, 2, 3)), 1, 2, 3]])


def test_the_profile_is_the_loss_with_the_rest_at_its_best():
    inverse = np.linalg.inv(WITH_ONES.T @ WITH_ONES / 40)
    assert_allclose(profile_matrix(loss_of(X, Y), [1, 3]), np.linalg.inv(inverse[1::2, 1::2]))


def test_sweeps_match_scikit_learns_one_by_one():
    run = coordinate_descent(X, Y, 0.3, 3)
    for sweeps in (1, 2, 3):
        with pytest.warns(ConvergenceWarning):
            theirs = Lasso(alpha=0.15, max_iter=sweeps, tol=1e-15).fit(X, Y)
        assert_allclose(run.iterates[sweeps], [theirs.intercept_, *theirs.coef_], atol=1e-12)
    assert run.losses[-1] == pytest.approx(run.mse(X, Y) + 0.3 * np.abs(run.coef).sum())
    assert not run.converged


@pytest.mark.parametrize("standardize", [True, False])
def test_sweeps_reach_the_lasso_with_its_exact_zeros(standardize):
    data = datasets.diabetes()
    run = coordinate_descent(data.X, data.y, 10, standardize=standardize)
    exact = lasso(data.X, data.y, 10, standardize=standardize)
    assert_allclose(run.coef, exact.coef, rtol=1e-8)
    assert (exact.coef == 0).any()


def test_ties_and_constant_columns():
    assert_allclose(coordinate_descent(np.eye(2), [3, 3], 1, intercept=False).coef, [2, 2])
    run = coordinate_descent([[7, 1], [7, 2], [7, 3]], [2, 4, 6], 1, start=(4, 4))
    assert_allclose([*run.coef, run.intercept], [0, 1.25, 1.5])


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 6), st.booleans(), st.booleans())
def test_neither_descent_ever_climbs(seed, n, d, intercept, standardize):
    rng = np.random.default_rng(seed)
    A, y = rng.integers(-1, 2, (n, d)), rng.integers(-3, 4, n)
    options = {"intercept": intercept, "standardize": standardize}
    step = 0.99 * step_limit(loss_of(A, y, **options))
    sweeps = coordinate_descent(A, y, 0.2, **options)
    for run in (gradient_descent(A, y, step, 30, **options), sweeps):
        assert np.diff(run.losses).max() < 1e-12
        assert not run.diverged
    assert_allclose(sweeps.predict(A), lasso(A, y, 0.2, **options).predict(A), atol=1e-8)


def test_sweeps_that_cannot_finish_are_refused(monkeypatch):
    monkeypatch.setattr(descent, "_MOST_UPDATES", 4000)
    with pytest.raises(PrecisionError, match="Pass n_steps"):
        coordinate_descent([[1, 1], [1, 1.001]], [2, 2.001], 2e-12, intercept=False)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="step must be more than 0"):
        gradient_descent(X, Y, 0, 5)
    with pytest.raises(ValueError, match="n_steps must be a whole number from 0 to 100,000"):
        gradient_descent(X, Y, 0.1, 10**9)
    with pytest.raises(ValueError, match="start must hold 3 weights, with or without b"):
        coordinate_descent(X, Y, 1, start=(1, 2))
