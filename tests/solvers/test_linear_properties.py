"""Small integer data, which is full of ties, copies and rank deficiency."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from regwidgets.solvers import elastic_net, lasso, lasso_path, least_squares
from tests.solvers.linear_problems import assert_optimal

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
tables = arrays(
    float,
    st.tuples(st.integers(1, 7), st.integers(2, 9)),
    elements=st.integers(-2, 2),
    fill=st.nothing(),
)


@seeded
@given(tables, st.sampled_from([0, 1e-9, 0.25, 1, 50]), st.sampled_from([0, 0.3, 1]), st.booleans())
def test_every_fit_is_optimal(table, lam, rho, intercept):
    X, y = table[:, 1:], table[:, 0]
    fit = elastic_net(X, y, lam, rho, intercept=intercept)
    assert fit.gap < 1e-11
    assert_optimal(X, y, fit, lam, rho, intercept)


@seeded
@given(tables, st.booleans())
def test_the_lasso_path_is_optimal_throughout(table, intercept):
    X, y = table[:, 1:], table[:, 0]
    path = lasso_path(X, y, intercept=intercept)
    assert np.all(np.diff(path.lams) < 0)
    assert np.all(np.diff(np.abs(path.coefs).sum(axis=1)) > -1e-12)
    for lam in [*path.lams, *path.lams * 0.9]:
        assert_optimal(X, y, path.at(lam), lam, 1, intercept)
        mirrored = lasso(X[:, ::-1], y, lam, intercept=intercept)
        assert_allclose(mirrored.predict(X[:, ::-1]), path.at(lam).predict(X), atol=1e-10)


@seeded
@given(tables)
def test_least_squares_is_the_pseudo_inverse(table):
    X, y = table[:, 1:], table[:, 0]
    fit = least_squares(X, y, intercept=False)
    assert fit.rank == np.linalg.matrix_rank(X)
    assert_allclose(fit.coef, np.linalg.pinv(X, 1e-10) @ y, atol=1e-10)
    assert_allclose(X @ fit.null_space, np.zeros((len(y), X.shape[1] - fit.rank)), atol=1e-10)
