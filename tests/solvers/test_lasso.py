from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard
from sklearn.linear_model import lars_path

from regwidgets import datasets
from regwidgets.solvers import elastic_net_path, lasso, lasso_path, least_squares
from tests.solvers.linear_problems import assert_optimal, exact, noisy, powers


def test_diabetes_reference_path():
    data = datasets.diabetes()
    path, names = lasso_path(data.X, data.y, standardize=True), data.feature_names
    assert path.lam_max == pytest.approx(90.32006, abs=1e-5)
    entries = " ".join(names[j] for knot in path.knots for j in knot.entered)
    assert entries == "bmi s5 bp s3 sex s6 s1 s4 s2 age s3"
    assert [names[j] for j in path.knots[10].left] == ["s3"]
    assert (len(path.lams), path.lams[-1]) == (13, 0)
    assert path.df_at([100, 50, 0.15, 0]).tolist() == [0, 2, 9, 10]


def test_ties_share_a_knot():
    path = lasso_path(np.eye(2), [3, 3], intercept=False)
    assert path.knots == ((3, (0, 1), ()), (0, (), ()))
    assert_allclose(path.at(1).coef, [2, 2])
    assert_allclose(lasso(np.eye(2), [3, 3], 1, intercept=False).coef, [2, 2])
    X = hadamard(8)[:, 1:] * 0.1
    knots = lasso_path(X, X @ [3, -3, 1, 0, 3, 1, 0]).knots
    assert [knot.entered for knot in knots] == [(0, 1, 4), (2, 5), ()]


def test_duplicate_columns():
    path = lasso_path([[1, 1], [2, 2]], [3, 6], intercept=False)
    assert path.at(5).coef.min() >= 0
    assert path.at(5).coef.sum() == pytest.approx(2)
    assert_allclose(path.lams, [15, 0])


def test_constant_column():
    fit = lasso([[7, 1], [7, 2], [7, 3]], [2, 4, 6], 1)
    assert_allclose([*fit.coef, fit.intercept], [0, 1.25, 1.5])


def test_constant_target_has_a_finite_grid():
    path = lasso_path([1, 2, 3], [5, 5, 5])
    assert path.lams.tolist() == [0]
    assert_allclose(path.predict([9], path.grid(3)), [[5, 5, 5]])


def test_near_collinear_with_tiny_lam():
    fit = lasso([[1, 1], [1, 1.001]], [2, 2.001], 2e-12, intercept=False)
    assert_allclose(fit.coef, [1, 1], atol=1e-4)


def test_knots_match_lars():
    X, y = noisy(60, 25)
    alphas, _, coefs = lars_path(X, y, method="lasso")
    path = lasso_path(X, y, intercept=False)
    assert_allclose(path.lams, 2 * alphas, atol=1e-10)
    assert_allclose(path.coefs, coefs.T, atol=1e-9)


def test_a_sparse_signal_is_recovered_with_exact_zeros():
    X, _ = noisy(40, 120)
    path = lasso_path(X, X[:, :3].sum(axis=1))
    assert np.flatnonzero(path.coefs[-1]).tolist() == [0, 1, 2]
    assert path.lams[-2] > 1e-6


@pytest.mark.parametrize("difference", [0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-9, 1e-7])
def test_near_copies_swap_cleanly(difference):
    for seed in range(4):
        X, y = noisy(8, 12, seed)
        X = np.tile(X, 4) + difference * np.random.default_rng(seed).normal(size=(8, 48))
        path = lasso_path(X, y)
        assert np.all(np.diff(path.lams) < 0)
        for above, below in pairwise(path.lams):
            for lam in above, (above + below) / 2:
                assert_optimal(X, y, path.at(lam), lam, 1)


@pytest.mark.parametrize("lam", [1e-13, 1e-9, 1e-5, 1e-2])
def test_degree_fifteen(lam):
    X, y = powers()
    w = lasso(X, y, lam).coef
    assert_allclose(w, exact(X, y, lam, 1, w), rtol=1e-6)


@pytest.mark.parametrize("lam", [1e-7, 0.1, 1e5])
def test_scales_that_differ_by_1e12(lam):
    X, y = noisy(30, 9)
    X *= np.resize([1e-6, 1e6, 1], 9)
    w = lasso(X, y, lam, intercept=False).coef
    assert_allclose(w, exact(X, y, lam, 1, w), rtol=1e-8)


def test_degree_fifteen_on_many_repeated_rows():
    rng = np.random.default_rng(0)
    x = np.floor(rng.lognormal(0.5, 1.2, size=4000))
    X = ((x - x.mean()) / x.std())[:, None] ** np.arange(1, 16)
    y = rng.integers(0, 2, size=4000)
    path = lasso_path(X, y, standardize=True)
    errors = [path.at(lam).mse(X, y) for lam in path.lam_max * np.geomspace(1, 1e-10, 21)]
    assert np.all(np.diff(errors) < 1e-9)


@pytest.mark.parametrize("rho", [0.5, 1])
def test_a_target_that_no_column_explains_has_a_flat_path(rho):
    X, y = noisy(30, 3)
    unexplained = y - least_squares(X, y).predict(X)
    path = elastic_net_path(X, unexplained, rho)
    assert path.lam_max == 0
    assert not path.coefs_at([*path.grid(3), 0]).any()
