"""Principal component regression, shrinkage by direction, and the L2 axis."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets import solvers
from tests.viewers.driving import artist, axes, control, drawn, run, use

X, Y = rw.datasets.diabetes().X, rw.datasets.diabetes().y
RNG = np.random.default_rng(0)
FACTORIAL = np.array(list(product([-3.0, 3], [-1, 1], [-1, 1], [-0.5, 0.5])))
TABLES = {
    "longley": (rw.datasets.longley().X, rw.datasets.longley().y),
    "one feature": (X[:30, 2], Y[:30]),
    "wide": (RNG.normal(size=(12, 40)), RNG.normal(size=12)),
    "tied": (FACTORIAL, RNG.normal(size=16)),
    "repeated": (X[:40, [0, 2, 2, 3]] * (1, 1, 2, 1), Y[:40]),
    "graded": (X[:40, [0, 2, 3]] * (1e6, 1, 1e-2), Y[:40]),
    "constant target": (X[:20, :3], np.ones(20)),
}
EVERY_PANEL = ["path", "cv", "shrinkage", "coefficients"]


def test_paths_errors_and_words_are_the_solvers():
    w = rw.RegularizationPath(penalty="pcr", rank=3)
    figure = w.figure
    coefs = np.array([solvers.pcr(X, Y, k, standardize=True).coef for k in range(11)])
    cv = solvers.cross_validate(solvers.pcr, X, Y, rank=range(11), standardize=True)
    assert_allclose(w.fit.coef, coefs[3])
    assert_allclose(w.path.coefs, coefs)
    assert_allclose(drawn(figure, "path", "path_2")[::-1], np.c_[:11, coefs[:, 2] * X[:, 2].std()])
    assert_allclose(drawn(figure, "cv", "cv_curve"), np.c_[:11, cv.mean])
    assert list(artist(figure, "cv", "cursor").get_xdata()) == [3, 3]
    assert axes(figure, "cv").get_xlabel() == "number of components"
    assert not axes(figure, "shrinkage").get_visible()
    assert "3 of 10 principal components · 67.2% of X’s variance" in w.readout
    assert f"CV error {cv.mean[3]:.0f}" in w.readout
    assert_allclose(w.cv.best_fit.coef, cv.best_fit.coef)


def test_the_rank_takes_the_place_of_lam():
    w = rw.RegularizationPath(rank=2)
    assert (w.penalty, w.lam) == ("pcr", None)
    assert "lam" not in [offered.name for offered in w._offered]
    use(w, "best", None)
    assert w.rank == w.cv.mean.argmin()
    use(w, "one_se", None)
    assert w.rank == 4
    assert run(f"w = {w.code()}")["w"].readout == w.readout
    w.penalty = "ridge"
    assert w.lam > 0
    assert "rank" not in [offered.name for offered in w._offered]


def test_a_menu_beside_lam_alone_does_not_offer_pcr():
    w = rw.RegularizationPath(controls=["lam", "penalty"])
    assert "PCR" not in str(control(w, "penalty").describe())
    assert "PCR" in str(control(rw.RegularizationPath(), "penalty").describe())


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("name", TABLES)
def test_every_rank_is_drawn_and_agrees_with_scikit_learn(name, standardize, intercept):
    options = {"standardize": standardize, "intercept": intercept, "panels": EVERY_PANEL}
    w = rw.RegularizationPath(*TABLES[name], penalty="pcr", **options)
    for rank in control(w, "rank").stops:
        w.rank = rank
        assert f"keeps {rank} of" in w.readout
        model = run(w.sklearn_code(), X=w.X, y=w.y)["model"]
        assert_allclose(model.predict(w.X), w.fit.predict(w.X), atol=1e-5 * np.abs(w.y).max())


def test_a_rank_that_defines_no_fit_is_refused_and_is_no_stop():
    w = rw.RegularizationPath(*TABLES["tied"], rank=1, standardize=False)
    assert control(w, "rank").stops == (0, 1, 3, 4)
    for rank, message in ((2, "same variance"), (5, "from 0 to 4")):
        with pytest.raises(ValueError, match=message):
            w.rank = rank
    assert w.rank == 1


def test_ridges_shares_rebuild_its_fit_from_least_squares():
    w = rw.RegularizationPath(penalty="ridge", lam=0.7, panels="shrinkage")
    shares = drawn(w.figure, "shrinkage", "ridge_shares")[:, 1]
    Vt = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)[2]
    unpenalised = solvers.least_squares(X, Y).coef * X.std(axis=0)
    assert_allclose(Vt.T @ (shares * (Vt @ unpenalised)), w.fit.coef * X.std(axis=0))
    errors = np.array([solvers.pcr(X, Y, k, standardize=True).mse(X, Y) for k in range(11)])
    nearest = np.abs(errors - w.fit.mse(X, Y)).argmin()
    assert drawn(w.figure, "shrinkage", "pcr_shares")[1].tolist() == [nearest + 0.5, 1]


def test_beside_pcr_ridge_has_the_same_training_error():
    w = rw.RegularizationPath(rank=3, compare=True, panels=["compared_path", "shrinkage"])
    figure = w.figure
    lam = artist(figure, "compared_path", "cursor").get_xdata()[0]
    ridge = solvers.ridge(X, Y, lam, standardize=True)
    assert ridge.mse(X, Y) == pytest.approx(w.fit.mse(X, Y), rel=1e-3)
    df = solvers.ridge_path(X, Y, standardize=True).df_at([lam])[0]
    assert drawn(figure, "shrinkage", "ridge_shares")[:, 1].sum() == pytest.approx(df)
    assert drawn(figure, "shrinkage", "pcr_shares")[:, 0].tolist() == [0.5, 3.5, 3.5, 10.5]


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic_net", "pcr"])
def test_the_l2_axis_is_a_share_of_the_largest_norm(penalty):
    w = rw.RegularizationPath(penalty=penalty, x_axis="l2_fraction")
    largest = np.linalg.norm(solvers.least_squares(X, Y).coef * X.std(axis=0))
    share = np.linalg.norm(w.fit.coef * X.std(axis=0)) / largest
    assert artist(w.figure, "path", "cursor").get_xdata()[0] == pytest.approx(share)
    assert axes(w.figure, "path").get_xlim() == pytest.approx((0, 1))
