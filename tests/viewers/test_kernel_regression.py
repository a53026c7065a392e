import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets.kernels import RBF, Polynomial
from regwidgets.viewers.kernel_fits.defaults import pilot_fit
from tests.viewers.driving import artist, control, drawn, pointer, use, wave

X, Y = wave(20)
KERNEL, LAM = RBF(0.8), 0.01
ALPHA = np.linalg.solve(KERNEL(X) + len(X) * LAM * np.eye(len(X)), Y)


@pytest.fixture
def w():
    return rw.KernelRegression(
        X, Y, kernel=KERNEL, lam=LAM, intercept=False, panels=["fit", "dual"]
    )


def test_the_curve_and_the_stems_are_the_textbook_formula(w):
    figure = w.figure
    grid, curve = drawn(figure, "fit", "fit").T
    assert_allclose(curve, KERNEL(grid, X) @ ALPHA, atol=1e-10)
    stems = np.c_[X, ALPHA / np.abs(ALPHA).max()]
    assert_allclose(drawn(figure, "dual", "up"), stems[ALPHA > 0])
    assert_allclose(drawn(figure, "dual", "down"), stems[ALPHA < 0])
    assert artist(figure, "dual", "scale").texts[1] == f"{np.abs(ALPHA).max():.2g}"


@pytest.mark.parametrize("intercept", [False, True])
def test_the_drawn_bumps_add_up_to_the_curve(w, intercept):
    w.intercept = intercept
    figure, b = w.figure, w.fit.intercept
    x, y = np.vstack([drawn(figure, "fit", f"bumps_{way}") for way in ("up", "down")]).T
    grid, place = np.unique(x, return_inverse=True)
    assert_allclose(b + np.bincount(place, y - b), w.fit.predict(grid), atol=0.02)
    w.show_bumps = False
    assert len(drawn(w.figure, "fit", "bumps_up")) == 0


def test_bumps_are_added_from_the_left(w):
    w.n_bumps = 7
    first = np.argsort(X)[:7]
    grid, curve = drawn(w.figure, "fit", "fit").T
    assert_allclose(curve, KERNEL(grid, X[first]) @ ALPHA[first], atol=1e-10)
    assert "7 of the 20 bumps" in w.readout
    w.n_bumps = 20
    use(w, "add_or_remove", pointer(w, 5, 1))
    assert w.n_bumps == 21
    with pytest.raises(ValueError, match="at most the number of points, 21"):
        w.n_bumps = 22


def test_a_lit_row_fills_its_bump(w):
    w.lit = 4
    x, y = artist(w.figure, "fit", "lit_bump").get_xy()[1:-2].T
    assert_allclose(y, ALPHA[4] * KERNEL(x, X[4:5])[:, 0], atol=1e-10)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("data", [(X, Y), (rw.datasets.stackloss(),)], ids=["curve", "columns"])
def test_the_primal_fit_lies_on_the_dual_fit(data, intercept):
    w = rw.KernelRegression(*data, kernel=Polynomial(3, 1.0), lam=0.1, intercept=intercept)
    x, y = drawn(w.figure, "fit", "primal").T
    if w.X.shape[1] == 1:
        assert_allclose(y, w.fit.predict(x), atol=1e-6)
    else:
        assert_allclose(x, w.fit.fitted, atol=1e-6)
    assert_allclose(w.primal_fit.coef, w.fit.weights, atol=1e-6)
    assert "lies on the dual fit" in w.readout


def test_an_infinite_feature_map_has_no_primal_fit(w):
    assert len(drawn(w.figure, "fit", "primal")) == 0
    with pytest.raises(ValueError, match="no finite feature map"):
        _ = w.primal_fit


def test_zero_stays_zero_and_interpolates():
    w = rw.KernelRegression()
    w.lam = 0
    assert w.lam == 0
    assert_allclose(w.fit.predict(w.X), w.y)
    assert "16.0 degrees of freedom, RMS error 0." in w.readout


def test_a_singular_gram_matrix_averages_repeated_points():
    w = rw.KernelRegression([0, 0, 1], [1, 3, 5], lam=0)
    assert_allclose(np.interp([0, 1], *drawn(w.figure, "fit", "fit").T), [2, 5])


def test_data_far_from_zero_fills_its_panel():
    w = rw.KernelRegression(X, Y + 300)
    assert artist(w.figure, "fit", "fit").axes.get_ylim()[0] > 290
    assert_allclose(w.fit.fitted - 300, rw.KernelRegression(X, Y).fit.fitted, atol=1e-9)
    w.intercept = False
    assert "An intercept would spare them" in w.readout


def test_tall_bumps_get_a_panel_of_their_own():
    assert drawn(rw.KernelRegression().figure, "fit", "bumps_up").size
    figure = rw.KernelRegression(X, X**2).figure
    heights = [drawn(figure, "bumps", f"bumps_{way}")[:, 1] for way in ("up", "down")]
    assert np.abs(np.concatenate(heights)).max() == pytest.approx(1)


def test_the_example_runs_through_its_points():
    residuals = rw.KernelRegression().fit.residuals
    assert 6 <= (residuals > 0).sum() <= 10
    assert residuals.mean() == pytest.approx(0, abs=1e-9)


def test_the_pilots_error_is_that_of_leaving_each_row_out():
    w = rw.KernelRegression(X, Y)
    pilot, misses = pilot_fit(w._params), []
    for row in range(len(X)):
        x, y = np.delete(X, row), np.delete(Y, row)
        fit = rw.solvers.kernel_ridge(x, y, w.kernel, pilot.ridge / len(y), intercept=True)
        misses.append(Y[row] - fit.predict([X[row]])[0])
    assert pilot.error == pytest.approx(np.mean(np.square(misses)))


def test_a_higher_degree_fits_better_at_the_same_lam():
    w = rw.KernelRegression(rw.datasets.cars(), kernel=Polynomial(2), lam=1)
    errors = []
    for degree in range(1, 9):
        use(w, "degree", degree)
        errors.append(w.fit.mse(w.X, w.y))
        assert w.lam == 1
    assert errors == sorted(errors, reverse=True)


def test_the_shortest_period_has_a_few_points_in_each_cycle():
    w = rw.KernelRegression(kernel="periodic")
    assert control(w, "period").stops[0] == 4  # years
