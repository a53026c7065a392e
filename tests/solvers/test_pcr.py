from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regwidgets import datasets, solvers

X, Y = datasets.diabetes().X, datasets.diabetes().y
FACTORIAL = np.array(list(product([-3.0, 3], [-1, 1], [-1, 1], [-0.5, 0.5])))  # σ₂ = σ₃


def reference(rank, standardize):
    scaler = StandardScaler(with_std=standardize)
    return make_pipeline(scaler, PCA(rank, svd_solver="full"), LinearRegression())


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("n_rows", [442, 8])
def test_it_is_pca_and_then_least_squares(n_rows, standardize):
    x, y = X[:n_rows], Y[:n_rows]
    path = solvers.pcr_path(x, y, standardize=standardize)
    assert list(path.ranks) == list(range(min(n_rows, 11)))
    for rank in path.ranks[1:]:
        fit = solvers.pcr(x, y, rank, standardize=standardize)
        expected = reference(rank, standardize).fit(x, y).predict(X)
        assert_allclose(fit.predict(X), expected, rtol=1e-8)
        assert_allclose(X @ path.coefs[rank] + path.intercepts[rank], expected, rtol=1e-8)
        assert fit.gap < 1e-12


@pytest.mark.parametrize("rank", [1, 4, 10])
def test_without_an_intercept_it_is_the_truncated_pseudo_inverse(rank):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    fit = solvers.pcr(X, Y, rank, intercept=False)
    assert_allclose(fit.coef, np.linalg.pinv(U[:, :rank] * s[:rank] @ Vt[:rank], 1e-10) @ Y)
    assert fit.intercept == 0


def test_turning_the_features_turns_the_coefficients():
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(10, 10)))[0]
    assert_allclose(Q @ solvers.pcr(X @ Q, Y, 4).coef, solvers.pcr(X, Y, 4).coef)


def test_no_component_gives_the_mean_and_all_give_least_squares():
    assert_allclose(solvers.pcr(X, Y, 0).predict(X), Y.mean())
    data = datasets.longley()
    exact = solvers.least_squares(data.X, data.y).coef
    assert_allclose(solvers.pcr(data.X, data.y, 6).coef, exact, rtol=1e-10)


def test_a_rank_above_the_datas_adds_nothing():
    x = np.column_stack([X[:, :3], X[:, 0] + X[:, 2], np.full(442, 7.0)])
    shortest = np.linalg.pinv(x - x.mean(axis=0), 1e-10) @ Y
    for rank in (3, 4, 5):
        assert_allclose(solvers.pcr(x, Y, rank).coef, shortest, atol=1e-9)
    assert solvers.pcr(np.ones((3, 2)), [1, 2, 6], 2).intercept == 3


@pytest.mark.parametrize("offset", [0, 1e6 + 0.1])
def test_a_cut_between_equal_variances_is_refused(offset):
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
    x, y = FACTORIAL @ Q + offset, FACTORIAL @ (1, 2, 3, 4)
    with pytest.raises(solvers.PrecisionError, match=r"2 to 3 .* rank=1 or rank=3"):
        solvers.pcr(x, y, 2)
    assert list(solvers.pcr_path(x, y).ranks) == [0, 1, 3, 4]
    assert_allclose(Q @ solvers.pcr(x, y, 3).coef, (1, 2, 3, 0), atol=1e-8)


def test_close_variances_and_tiny_units_are_not_ties():
    y = FACTORIAL @ (1, 2, 3, 4)
    assert_allclose(
        solvers.pcr(FACTORIAL * (1, 1, 1 + 1e-7, 1), y, 2).coef, (1, 0, 3, 0), atol=1e-6
    )
    units = np.array([1e9, 1, 1e-9, 1e-12])
    assert_allclose(solvers.pcr(FACTORIAL * units, y, 3).coef * units, (1, 2, 3, 0), atol=1e-9)


@pytest.mark.parametrize("rank", [-1, 11, 2.5, np.nan, True, "2", None])
def test_a_bad_rank_is_refused(rank):
    with pytest.raises((TypeError, ValueError), match="rank"):
        solvers.pcr(X, Y, rank)


def test_a_frames_columns_are_matched_by_label():
    frame = pd.DataFrame(X, columns=list("abcdefghij"))
    fit = solvers.pcr(frame, Y, 3)
    assert_allclose(fit.predict(frame[frame.columns[::-1]]), fit.predict(X))


def test_cross_validation_finds_the_components_inside_each_fold():
    cv = solvers.cross_validate(solvers.pcr, X, Y, rank=[1, 4, 10], standardize=True)
    folds = [(np.delete(np.arange(442), test), test) for test in solvers.split_rows(442)]
    for rank, mean in zip(cv.grid["rank"], cv.mean, strict=True):
        model = reference(rank, True)
        scores = cross_val_score(model, X, Y, cv=folds, scoring="neg_mean_squared_error")
        assert mean == pytest.approx(-scores.mean())
