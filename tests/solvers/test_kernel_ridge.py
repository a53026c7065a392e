import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge

from regwidgets import datasets
from regwidgets.kernels import RBF, Function, Laplacian, Linear, Periodic, Polynomial, Sigmoid
from regwidgets.solvers import (
    KernelProblem,
    PrecisionError,
    cross_validate,
    kernel_ridge,
    ridge,
)

KERNELS = [Linear(), Polynomial(3), RBF(0.7), Laplacian(1), Periodic(2.5), RBF(1) + Linear()]
CARS = datasets.cars()


def wave(n, d=1):
    random = np.random.default_rng(n)
    X = random.uniform(-1, 3, (n, d))
    return X, np.sin(2 * X[:, 0]) + 0.3 * random.normal(size=n) + 2


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n", "d"), [(8, 3), (60, 2), (400, 1)])
def test_it_matches_scikit_learn(kernel, n, d):
    X, y = wave(n, d)
    fit = kernel_ridge(X, y, kernel, 0.01)
    peer = KernelRidge(alpha=n * 0.01, kernel="precomputed").fit(kernel(X), y)
    assert_allclose(fit.dual_coef, peer.dual_coef_, atol=1e-10)
    assert_allclose(fit.predict(X + 0.1), peer.predict(kernel(X + 0.1, X)), atol=1e-9)
    assert fit.intercept == 0
    assert fit.gap < 1e-10


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n", [30, 320])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_slider_solves_the_bordered_system_at_every_stop(kernel, n, intercept):
    X, y = wave(n)
    problem, K, ones = KernelProblem(X, y, kernel), kernel(X), np.full((n, 1), float(intercept))
    for lam in np.geomspace(1e-5, 10, 11):
        fit = problem.ridge(lam, intercept)
        inverse = np.linalg.inv(np.block([[K + n * lam * np.eye(n), ones], [ones.T, 1 - ones[0]]]))
        *alpha, b = inverse[:, :n] @ y
        assert_allclose(fit.dual_coef, alpha, atol=1e-7 * max(map(abs, alpha)))
        assert fit.intercept == pytest.approx(b, abs=1e-6)
        assert_allclose(fit.bumps(X).sum(axis=1) + fit.intercept, fit.fitted, atol=1e-7)
        freedom = n - n * lam * np.trace(inverse[:n, :n])
        assert fit.degrees_of_freedom == pytest.approx(freedom, abs=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
def test_push_through(intercept):
    X, y = wave(40, 2)
    kernel = Polynomial(3)
    primal = ridge(kernel.features(X), y, 0.1, intercept=intercept)
    # As a plain function the kernel hides its feature map, so this is solved from K alone.
    dual = kernel_ridge(X, y, Function(kernel), 0.1, intercept=intercept)
    assert_allclose(dual.dual_coef @ kernel.features(X), primal.coef, atol=1e-10)
    assert dual.intercept == pytest.approx(primal.intercept)
    assert_allclose(kernel_ridge(X, y, kernel, 0.1, intercept=intercept).weights, primal.coef)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_singular_gram_matrix_without_a_penalty(intercept):
    fit = kernel_ridge([0, 0, 1], [1, 3, 5], RBF(1), 0, intercept=intercept)
    assert_allclose(fit.predict([0, 1]), [2, 5])
    assert fit.dual_coef[0] == pytest.approx(fit.dual_coef[1])
    assert fit.degrees_of_freedom == pytest.approx(2)


@pytest.mark.parametrize("kernel", [Polynomial(2), Function(Polynomial(2)), Laplacian(1)])
def test_no_penalty_gives_the_shortest_coefficients(kernel):
    x, y = np.array([0, 1, 1, 2, 3, 3]), np.array([1, 0, 2, 5, 3, 4])
    assert_allclose(kernel_ridge(x, y, kernel, 0).dual_coef, np.linalg.pinv(kernel(x), 1e-12) @ y)


@pytest.mark.parametrize(("degree", "lam"), [(5, 1e-9), (3, 1e-14), (8, 1.0)])
def test_unscaled_polynomials_match_exact_arithmetic(degree, lam):
    x, y = CARS.X[::2, 0], CARS.y[::2]
    with mpmath.workdps(80):
        K = mpmath.matrix([[(1 + int(a * b)) ** degree for b in x] for a in x])
        exact = K * mpmath.lu_solve(K + len(x) * mpmath.mpf(lam) * mpmath.eye(len(x)), y.tolist())
    fit = kernel_ridge(x, y, Polynomial(degree), lam)
    assert_allclose(fit.predict(x), [float(value) for value in exact], rtol=1e-8)


def test_a_cubic_in_years():
    x = np.arange(2000, 2021)
    fit = kernel_ridge(x, (x - 2010) ** 3, Polynomial(3), 0)
    assert fit.predict([2021])[0] == pytest.approx(1331, rel=1e-6)


def test_offsets_move_only_the_intercept():
    for kernel in (Linear(), RBF(5) + Linear()):
        fit = kernel_ridge(CARS.X, CARS.y, kernel, 0.01, intercept=True)
        moved = kernel_ridge(CARS.X + 1e9, CARS.y + 1e9, kernel, 0.01, intercept=True)
        assert_allclose(moved.predict(CARS.X + 1e9) - 1e9, fit.fitted, atol=1e-6)


@pytest.mark.parametrize(
    ("X", "kernel", "lam", "message"),
    [
        (CARS.X, RBF(5), 0, "Raise lam"),
        (CARS.X, RBF(1e4), 0, "Raise lam"),
        (CARS.X, RBF(5), 1e-16, "Raise lam"),
        (CARS.X + 1e9, Polynomial(3), 1e-3, "standardize=True"),
        (CARS.X * 1e40, Polynomial(3), 1e-3, "standardize=True"),
    ],
)
def test_what_floats_cannot_hold_is_refused(X, kernel, lam, message):
    with pytest.raises(PrecisionError, match=message):
        kernel_ridge(X, CARS.y, kernel, lam)


def test_the_end_of_a_slider_is_clear_of_the_refusal():
    problem = KernelProblem(CARS.X, CARS.y, RBF(5))
    assert problem.smallest_lam() < 1e-8
    assert problem.ridge(problem.smallest_lam()).gap < 1e-6


@pytest.mark.parametrize("kernel", [Laplacian(1), RBF(1), Polynomial(2)])
def test_a_fit_holds_no_gram_matrix(kernel):
    problem = KernelProblem(*wave(400), kernel)
    for fit in (problem.ridge(0.1), problem.ridge(0.2), problem.svr()):
        assert len(pickle.dumps(fit)) < 8 * 400 * 10


def test_bad_input():
    with pytest.raises(ValueError, match="not positive semidefinite"):
        kernel_ridge(*wave(20), Sigmoid(1, 1), 100)
    with pytest.raises(ValueError, match="lam must be 0 or more"):
        kernel_ridge(*wave(20), "rbf", -1)


def test_cross_validation_along_a_path_equals_refitting():
    grid = {"kernel": [RBF(5), RBF(20)], "lam": [1, 1e-3, 0], "intercept": True}
    along = cross_validate(kernel_ridge, CARS.X, CARS.y, 3, **grid)
    apart = cross_validate(lambda *a, **k: kernel_ridge(*a, **k), CARS.X, CARS.y, 3, **grid)
    assert_allclose(along.mean, apart.mean)
    assert np.isinf(along.mean[1, 2])


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.tuples(*[st.integers(-3, 3)] * 3), min_size=1, max_size=20),
    st.sampled_from(KERNELS),
    st.sampled_from([1e-4, 1, 1e6]),
    st.booleans(),
)
def test_coefficients_are_residuals_over_n_lam(table, kernel, lam, intercept):
    X, y = np.array(table)[:, :2], np.array(table)[:, 2]
    fit = kernel_ridge(X, y, kernel, lam, intercept=intercept)
    residuals = y - kernel(X) @ fit.dual_coef - fit.intercept
    assert_allclose(len(y) * lam * fit.dual_coef, residuals, atol=1e-7)
    assert_allclose(fit.predict(X), y - residuals, atol=1e-7)


def test_a_large_penalty_drowns_the_features_that_rounding_lost():
    x, y = np.arange(1947.0, 1963), np.sin(np.arange(16))
    problem = KernelProblem(x, y, Polynomial(7, 4e6))
    lam = 100 * problem.smallest_lam()
    expected = np.linalg.solve(problem.kernel(x) + 16 * lam * np.eye(16), y)
    assert_allclose(problem.ridge(lam).dual_coef, expected, rtol=1e-6)
    with pytest.raises(PrecisionError, match="wipes out"):
        problem.ridge(0)


@pytest.mark.parametrize("kernel", [*KERNELS, Linear() * RBF(1), Function(np.inner)])
@pytest.mark.parametrize("n", [3, 400])
@pytest.mark.parametrize("lam", [0, 1])
def test_points_that_are_all_alike_give_a_level(kernel, n, lam):
    x, y = np.zeros(n), np.arange(n) ** 2 / n**2
    problem = KernelProblem(x, y, kernel)
    assert_allclose(problem.ridge(lam, intercept=True).predict([0]), y.mean())
    assert_allclose(problem.svr(epsilon=0).predict([0]), np.median(y))


@pytest.mark.parametrize(("intercept", "offset"), [(True, 0), (False, 0), (False, 1e4)])
def test_a_slider_gives_the_same_fits_as_single_calls(intercept, offset):
    X, y = wave(300, 6)
    y += offset
    lams = np.geomspace(1e-8, 1e-2, 25)
    expected = [kernel_ridge(X, y, RBF(3), lam, intercept=intercept) for lam in lams]
    problem = KernelProblem(X, y, RBF(3))
    fits = [problem.ridge(lam, intercept) for lam in lams]
    for fit, fresh in zip(fits, expected, strict=True):
        assert_allclose(fit.predict(X + 0.1), fresh.predict(X + 0.1), rtol=1e-9, atol=1e-8)
        assert fit.degrees_of_freedom == pytest.approx(fresh.degrees_of_freedom, abs=1e-5)


def test_a_kernel_just_short_of_semidefinite_is_solved_without_a_cholesky_factor():
    def kernel(X, Z):
        return RBF(3)(X, Z) - 1e-9 * (X == Z.T)

    X, lam = wave(200)[0], 5e-10 / 200
    y = RBF(3)(X).mean(axis=1)
    assert np.linalg.eigvalsh(kernel(X, X))[0] + 200 * lam < 0
    assert_allclose(kernel_ridge(X, y, kernel, lam).predict(X), y, atol=1e-7)
