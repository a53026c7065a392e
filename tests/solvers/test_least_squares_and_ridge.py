import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from statsmodels.datasets import longley

from regwidgets.solvers import PrecisionError, least_squares, ridge, ridge_path
from tests.solvers.linear_problems import exact, noisy, powers


@pytest.mark.parametrize("standardize", [False, True])
def test_longley_holds_twelve_digits(standardize):
    data = longley.load()
    fit = least_squares(data.exog, data.endog, standardize=standardize)
    certified = [15.0618722713733, -0.035819179292591, -2.02022980381683]
    certified += [-1.03322686717359, -0.0511041056535807, 1829.15146461355]
    assert_allclose([fit.intercept, *fit.coef], [-3482258.63459582, *certified], rtol=1e-12)


def test_repr_predict_and_mse():
    fit = least_squares([0, 1, 2], [1, 3, 5])
    assert repr(fit) == "LeastSquaresFit(coef=[2], intercept=1)"
    assert_allclose(fit.predict(10), [21])
    assert fit.mse([0, 1], [2, 6]) == pytest.approx(5)


def test_shortest_solution_and_null_space():
    X, y = noisy(6, 15)
    X *= np.geomspace(0.01, 100, 15)
    fit = least_squares(X, y, intercept=False)
    assert_allclose(fit.coef, np.linalg.pinv(X) @ y, atol=1e-12)
    assert_allclose(ridge(X, y, 1e-14, intercept=False).coef, fit.coef, atol=1e-10)
    for null in fit.null_space, least_squares(X, y, intercept=False, standardize=True).null_space:
        assert_allclose(null.T @ null, np.eye(9), atol=1e-12)
        assert_allclose(X @ null, 0, atol=1e-10)


def test_units_never_drop_a_column():
    a, b = np.random.default_rng(0).normal(size=(2, 20))
    X = np.column_stack([1e6 * a, 1e6 * a, 1e-6 * b])
    fit = least_squares(X, a + b)
    assert fit.rank == 2
    assert_allclose(fit.predict(X), a + b, atol=1e-12)
    assert_allclose(fit.coef, [5e-7, 5e-7, 1e6], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("offset", [273.15, 1e9])
def test_a_shifted_copy_is_still_a_copy(offset):
    x, y = np.random.default_rng(0).normal(size=(2, 8))
    fit = least_squares(np.column_stack([x, x + offset]), y)
    assert fit.rank == 1
    assert_allclose(fit.coef, least_squares(x, y).coef[0] / 2, rtol=1e-5)


def test_a_fit_that_rounding_would_swamp_is_refused():
    x, z, y = np.random.default_rng(0).normal(size=(3, 8))
    with pytest.raises(PrecisionError, match="nearly repeat"):
        least_squares(np.column_stack([x, x + 1e-13 * z]), y)


@pytest.mark.parametrize("shape", [(40, 6), (12, 50)])
def test_ridge_and_its_path_match_scikit_learn(shape):
    X, y = noisy(*shape)
    path, centred = ridge_path(X, y, [0.01, 10, 1]), X - X.mean(axis=0)
    assert path.lams.tolist() == [10, 1, 0.01]
    for lam, coef, b in zip(path.lams, path.coefs, path.intercepts, strict=True):
        model = Ridge(len(y) * lam).fit(X, y)
        assert_allclose([b, *coef], [model.intercept_, *model.coef_])
        assert_allclose([ridge(X, y, lam).coef, path.at(lam).coef], [coef, coef])
        K = centred @ centred.T
        hat = np.linalg.solve(K + len(y) * lam * np.eye(len(y)), K)
        assert_allclose(path.df_at(lam), np.trace(hat))


@pytest.mark.parametrize("lam", [0, 1e-16, 1e-10, 1e-4])
def test_ridge_on_degree_fifteen(lam):
    X, y = powers()
    w = ridge(X, y, lam).coef
    assert_allclose(w, exact(X, y, lam, 0, w), atol=1e-6 * np.abs(w).max())


@pytest.mark.parametrize("lam", [0, 1e-13, 1, 1e11])
def test_ridge_where_scales_differ_by_1e12(lam):
    X, y = noisy(50, 30)
    X *= np.resize([1e-6, 1e6, 1], 30)
    w = exact(X, y, lam, 0, np.ones(30))
    assert_allclose(ridge(X, y, lam, intercept=False).coef, w, rtol=1e-8)
    assert_allclose(ridge_path(X, y, [lam], intercept=False).predict(X)[:, 0], X @ w, atol=1e-8)


@pytest.mark.parametrize("closeness", [1, 1e-2, 3e-3, 1e-3, 1e-4])
def test_nearly_equal_columns_cost_no_more_digits_than_they_must(closeness):
    X, y = noisy(40, 4)
    X[:, 1] = X[:, 0] + closeness * X[:, 1]
    w = least_squares(X, y, intercept=False).coef
    assert_allclose(w, exact(X, y, 0, 0, w), atol=1e-14 / closeness * np.abs(w).max(), rtol=0)


@pytest.mark.parametrize("d", [8, 9, 10, 40])
def test_centring_uses_up_one_row(d):
    X, y = noisy(10, d)
    fit, centred = least_squares(X, y), X - X.mean(axis=0)
    assert fit.rank == min(d, 9)
    assert_allclose(fit.coef, np.linalg.pinv(centred, 1e-10) @ y, atol=1e-10)
    assert fit.null_space.shape == (d, d - fit.rank)
    assert_allclose(centred @ fit.null_space, 0, atol=1e-12)


def test_a_row_that_is_only_rounding_error_adds_no_rank():
    X, y = noisy(4, 9)
    X[0] *= 1e-18
    assert least_squares(X, y, intercept=False).rank == 3
