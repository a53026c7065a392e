"""A fit to a data frame matches new columns by label, and survives being pickled."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from regwidgets import solvers
from regwidgets.kernels import RBF, Linear

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(30, 2))
y = X @ [3.0, -1.0] + 0.1 * RANDOM.normal(size=30)
COLUMNS = {"a": X[:, 0], "b": X[:, 1]}


def features(x):
    return [x[:, 0], x[:, 1] ** 2]


FITS = {
    "least_squares": lambda X: solvers.least_squares(X, y),
    "lasso": lambda X: solvers.lasso(X, y, 0.1),
    "elastic_net": lambda X: solvers.elastic_net(X, y, 0.1, 0.5),
    "huber": lambda X: solvers.huber(X, y, 0.1),
    "constrained": lambda X: solvers.constrained(X, y, 1.0, 1),
    "gradient_descent": lambda X: solvers.gradient_descent(X, y, 0.1, 5),
    "feature_fit": lambda X: solvers.feature_fit(X, y, features),
    "ridge_path": lambda X: solvers.ridge_path(X, y),
    "kernel_ridge": lambda X: solvers.kernel_ridge(X, y, RBF(), 0.1),
    "kernel_ridge on features": lambda X: solvers.kernel_ridge(X, y, Linear(), 0.1),
    "svr": lambda X: solvers.svr(X, y, RBF()).keep_support(),
    "cross_validate": lambda X: solvers.cross_validate(solvers.ridge, X, y).best_fit,
    "leave_one_out": lambda X: solvers.ridge_leave_one_out(X, y).best_fit,
}


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
@pytest.mark.parametrize("name", FITS)
def test_columns_are_matched_by_label(name, library):
    frame = library.DataFrame(COLUMNS)
    fit, expected = FITS[name](frame), FITS[name](X).predict(X)
    for new in (frame, frame[["b", "a"]], X):
        np.testing.assert_allclose(fit.predict(new), expected, atol=1e-10)
    with pytest.raises(ValueError, match=r"must have the columns \['a', 'b'\], but has \['a', 'c'"):
        fit.predict(library.DataFrame({"a": [1.0], "c": [2.0]}))


def test_one_row_of_a_frame_is_matched_by_label():
    frame = pd.DataFrame(COLUMNS)
    fit = solvers.least_squares(frame, y)
    assert fit.predict(frame.iloc[4][["b", "a"]]) == pytest.approx(fit.predict(X[4]))


def test_numbered_columns_go_by_position_unless_they_are_shuffled():
    fit = solvers.least_squares(pd.DataFrame(X), y)
    for new in (pd.DataFrame(COLUMNS), pd.DataFrame(X)[[1, 0]]):
        np.testing.assert_allclose(fit.predict(new), fit.predict(X))


def test_a_polynomial_refuses_another_column():
    frame = pd.DataFrame(COLUMNS)
    with pytest.raises(ValueError, match="must have the columns"):
        solvers.polynomial(frame[["a"]], y, 2).predict(frame[["b"]])


def test_a_cross_matrix_matches_columns_by_label():
    frame = pd.DataFrame(COLUMNS)
    np.testing.assert_allclose(RBF()(frame, frame[["b", "a"]]), RBF()(X))


@pytest.mark.parametrize("name", FITS)
def test_a_fit_can_be_pickled(name):
    fit = FITS[name](X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(X), fit.predict(X))


def test_a_search_over_polynomials_can_be_pickled():
    cv = solvers.cross_validate(solvers.polynomial, X[:, 0], y, degree=[1, 2])
    assert cv.best_fit.mse(X[:, 0], y) == pickle.loads(pickle.dumps(cv)).best_fit.mse(X[:, 0], y)
