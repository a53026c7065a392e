import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from regwidgets.solvers import PrecisionError, elastic_net, lasso, least_squares, ridge, ridge_path
from regwidgets.solvers.numerics.optimality import check_optimality

Y = [1.0, 2.0, 4.0]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, np.nan], [5, 6]], Y, r"X\[1, 1\] is NaN"),
        (Y, [1, 2, np.inf], r"y\[2\] is infinite"),
        (np.ma.masked_equal([1, -9, 3], -9), Y, r"X\[1\] is masked"),
        ([1, None, 3], Y, r"X\[1\] is None"),
        (np.array([1, pd.NA, 3], dtype=object), Y, r"X\[1\] is <NA>"),
        (["1", "2", "?"], Y, "not a real number"),
        ([1j, 2, 3], Y, "not a real number"),
        ([1e200, 2, 3], Y, "larger units"),
        ([1e-200, 2e-200, 0], Y, "smaller units"),
        ([1, 2], Y, "X has 2 rows but y has 3 values"),
        ([[1, 2], [3], [4, 5]], Y, "same length"),
        ([], [], "empty"),
        (np.ones((3, 2, 2)), Y, "vector or a matrix"),
        (Y, np.ones((3, 2)), "one column"),
        (pd.Series(Y), pd.Series(Y, index=[2, 0, 1]), "row labels"),
        (np.arange(3).astype("datetime64[D]"), Y, "dates"),
        (sparse.csr_array(np.eye(3)), Y, "toarray"),
    ],
)
def test_bad_data_is_named(X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        least_squares(X, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ridge(Y, Y, -1), "lam must be 0 or more"),
        (lambda: lasso(Y, Y, np.nan), "lam must be finite"),
        (lambda: lasso(Y, Y, "1"), "lam must be a number"),
        (lambda: elastic_net(Y, Y, 1, 1.5), "l1_ratio must be between"),
        (lambda: ridge(Y, Y, 1, intercept="no"), "intercept must be True or False"),
        (lambda: ridge_path(Y, Y, [1, -1]), "lam must be 0 or more"),
        (lambda: ridge(Y, Y, 1).predict(np.ones((2, 2))), "must have 1 column"),
    ],
)
def test_bad_parameters_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float16, np.float32, object])
def test_every_numeric_type_gives_the_same_fit(dtype):
    X, y = np.array([[200, 3], [250, 1], [10, 7], [90, 9]]), np.array([255, 0, 30, 100])
    fit = lasso(X.astype(dtype), y.astype(dtype)[:, None], 1)
    assert np.array_equal(fit.coef, lasso(X * 1.0, y * 1.0, 1).coef)


def test_a_fit_is_right_or_refused():
    assert check_optimality(1e-9, 0.0, "") == 1e-9
    assert check_optimality(1e-6, 1e-5, "") == 1e-6
    for gap, rounding_error in [(1e-7, 1e-12), (0.0, 1e-3), (np.nan, 0.0), (0.0, np.nan)]:
        with pytest.raises(PrecisionError, match="Rescale"):
            check_optimality(gap, rounding_error, "Rescale.")
