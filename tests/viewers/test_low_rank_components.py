"""LowRank as principal component analysis."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import regwidgets as rw
from tests.viewers.driving import artist

DATA = rw.datasets.diabetes()
TABLE = pd.DataFrame(DATA.X[:30, :5] * (1, 1, 1e4, 1e-3, 1), columns=DATA.feature_names[:5])
PICTURE = rw.datasets.coffee().X[::8, ::8]


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("standardize", [True, False])
def test_it_is_scikit_learns_pca(standardize, noise):
    w = rw.LowRank(
        TABLE, center=True, standardize=standardize, rank=2, noise=noise, view="loadings"
    )
    scaler = StandardScaler(with_std=standardize)
    pca = PCA(2, svd_solver="full")
    scores = pca.fit_transform(scaler.fit_transform(w.noisy))
    assert_allclose(w.approximation, scaler.inverse_transform(pca.inverse_transform(scores)))
    assert_allclose(w.explained_variance_ratio[:2], pca.explained_variance_ratio_)
    assert_allclose(w.loadings[:, :2], pca.components_.T, atol=1e-9)
    assert_allclose(w.scores[:, :2], scores, atol=1e-6)
    bars = artist(w.figure, "loadings", "loadings").get_paths()
    assert_allclose([bar.vertices[1, 0] for bar in bars], pca.components_[1], atol=1e-9)
    if standardize:
        assert f"explain {pca.explained_variance_ratio_.sum():.1%} of the variance" in w.readout


def test_units_do_not_matter_once_standardised_even_with_noise():
    a, b = (rw.LowRank(A, standardize=True, noise=0.1) for A in (TABLE, DATA.X[:30, :5]))
    assert_allclose(a.loadings, b.loadings, atol=1e-9)
    assert a.best_rank == b.best_rank


def test_a_constant_column_comes_back_and_adds_nothing():
    w = rw.LowRank(np.c_[TABLE, np.full(30, 0.1)], standardize=True, rank=2)
    assert_allclose(
        w.approximation[:, :5], rw.LowRank(TABLE, standardize=True, rank=2).approximation
    )
    assert_allclose(w.approximation[:, 5], 0.1)
    assert "Every column is constant" in rw.LowRank([[1, 2], [1, 2]], standardize=True).readout


@pytest.mark.parametrize("picture", [PICTURE, PICTURE[..., 0]])
def test_a_centred_picture_stays_a_picture(picture):
    w = rw.LowRank(picture, picture=True, standardize=True, rank=3, panels=rw.LowRank.PANELS)
    shown = artist(w.figure, "approximation", "approximation").get_values()
    assert_allclose(shown, w.approximation, atol=1e-3 * picture.max())
    w.rank = 0
    assert_allclose(w.approximation[0], w.A.mean(axis=0))


def test_the_options_survive_new_data_code_and_export(tmp_path):
    w = rw.LowRank(DATA, center=True, standardize=True, rank=2, view="loadings")
    w.set_data(TABLE)
    rebuilt = eval(w.code(), {"rw": rw, "A": w.A})
    assert_allclose(rebuilt.approximation, w.approximation)
    assert "standardised" in w._note(w._params)
    w.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size


def test_the_curves_on_screen_follow_the_switches():
    w = rw.LowRank(PICTURE, center=True, view="errors")
    curves = []
    for standardize in (False, True):
        w.standardize = standardize
        scene = w._renderer.scene(w._values, w._look)
        scene.show(w._values)
        curves.append(artist(scene.stage.figure, "errors", "frobenius").get_ydata())
    left = 1 - w.explained_variance_ratio.cumsum()[:5]
    assert_allclose(curves[1][1:6], 100 * np.sqrt(left))
    assert not np.allclose(*curves)
