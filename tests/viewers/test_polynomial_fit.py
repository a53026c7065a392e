import itertools
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets import solvers
from tests.viewers.driving import artist, axes, control, run, use

CARS = rw.datasets.cars()
X, Y = CARS.X[:, 0], CARS.y
YEARS = np.arange(2000, 2021)


def physics(x):
    return {"reaction": x, "braking": x**2}


def as_list(x):
    return [np.sqrt(x), x]


def as_matrix(x):
    return np.column_stack([np.log(x), x])


def bar_heights(figure):
    return [bar.vertices[1, 1] for bar in artist(figure, "coefficients", "bars").get_paths()]


@pytest.mark.parametrize(
    ("lam", "penalty"), [(0, "ridge"), (0.0123, "ridge"), (None, "ridge"), (None, "lasso")]
)
def test_every_panel_shows_the_solvers_answer(lam, penalty):
    w = rw.PolynomialFit(degree=7, penalty=penalty, show_residuals=True)
    w.lam = lam = w._offered[1].stops[90] if lam is None else lam
    figure, fit = w.figure, solvers.polynomial(X, Y, 7, lam, penalty)
    x, curve = artist(figure, "fit", "curve").get_data()
    assert_allclose(curve, fit.predict(x), atol=1e-7)
    assert_allclose(w.fit.coef, fit.coef, rtol=1e-6)
    assert_allclose(
        artist(figure, "residuals", "residuals").get_ydata(), Y - fit.predict(X), atol=1e-7
    )
    assert_allclose(bar_heights(figure), fit.weights, atol=1e-6)
    zeros = artist(figure, "coefficients", "zeros").get_xdata()
    assert list(zeros) == list(np.flatnonzero(fit.weights == 0))
    cv = solvers.cross_validate(
        solvers.polynomial, X, Y, degree=range(10), lam=lam, penalty=penalty
    )
    assert_allclose(artist(figure, "error", "held_out").get_ydata()[:10], cv.mean, rtol=1e-7)
    assert artist(figure, "error", "best").get_xdata()[0] == cv.best["degree"]
    assert artist(figure, "error", "training").get_ydata()[7] == pytest.approx(fit.mse(X, Y))


def test_the_read_out_gives_the_equation_and_a_verdict():
    w = rw.PolynomialFit()
    assert "Overfitting: degree 2" in w.readout
    w.degree = 2
    assert "ŷ = 2.47 + 0.913 x + 0.1 x²" in w.readout
    assert "x²" in repr(w.fit)
    w.degree = 0
    assert "ŷ = 42.98\n" in w.readout
    assert "Underfitting" in w.readout


@pytest.mark.parametrize("options", [{"degree": 5}, {"features": physics}])
def test_resampled_curves_are_refits_and_a_penalty_calms_them(options):
    w = rw.PolynomialFit(show_resamples=True, n_resamples=6, lam=1e-4, **options)

    def curves():
        x, y = artist(w.figure, "fit", "resamples").get_data()
        return x[~np.isnan(x)].reshape(6, -1)[0], y[~np.isnan(x)].reshape(6, -1)

    x, wild = curves()
    rows, solver = np.random.default_rng(4).integers(50, size=50), solvers.polynomial
    solver = solvers.feature_fit if "features" in options else solver
    refit = solver(X[rows], Y[rows], lam=1e-4, standardize=True, **options)
    assert_allclose(wild[4], refit.predict(x), atol=1e-7)
    w.lam = 1
    assert curves()[1].var(axis=0).mean() < wild.var(axis=0).mean()


def test_own_features_replace_the_degree_and_plot_error_against_lam():
    w = rw.PolynomialFit(features=physics, lam=0.123)
    assert w.degree is None
    fit = solvers.feature_fit(X, Y, physics, 0.123, standardize=True)
    assert_allclose(w.fit.coef, fit.coef)
    assert "braking" in w.readout
    lams, held_out = artist(w.figure, "error", "held_out").get_data()
    [_, (lam, here)] = artist(w.figure, "error", "cursor_dots").get_offsets()
    assert lam == 0.123
    lams, held_out = np.append(lams, lam), np.append(held_out, here)
    design = np.column_stack([X, X**2])
    cv = solvers.cross_validate(solvers.ridge, design, Y, lam=lams, standardize=True)
    assert_allclose(held_out, cv.mean)
    w.degree = 2
    assert w.features is None


def test_the_curve_stops_where_a_feature_does():
    w = rw.PolynomialFit(features=lambda x: np.log(x - 3.5), show_resamples=True)
    x, curve = artist(w.figure, "fit", "curve").get_data()
    assert list(np.isnan(curve)) == list(x <= 3.5)


def test_years_stay_exact_and_the_sliders_keep_clear_of_a_refusal():
    w = rw.PolynomialFit(YEARS, (YEARS - 2010) ** 3, degree=15)
    assert w.fit.predict([2021]) == pytest.approx(1331)
    assert "training error ≈ 0" in w.readout
    w.standardize = False
    assert 3 <= w.degree == w.max_degree < 15
    for penalty in ("ridge", "lasso"):
        w.penalty = penalty
        stops = w._offered[1].stops
        for lam in (stops[1], stops[60], stops[-1]):
            w.lam = lam
            assert w.fit.gap < 1e-6


def test_the_degree_and_the_end_of_its_slider_follow_each_other():
    w = rw.PolynomialFit(degree=20)
    assert w.max_degree == 20
    w.max_degree = 6
    assert w.degree == 6
    w.degree = 2
    assert w.max_degree == 6


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize(
    ("x", "y", "sentence"),
    [
        ([1, 2, 3], [5, 5, 5], "y is constant"),
        ([4, 4, 4], [1, 2, 3], "x is constant"),
        ([1, 2], [5, 7], "More unknowns than the 2 distinct x values"),
    ],
)
def test_degenerate_data_draws_at_both_ends_and_says_why(x, y, sentence, penalty):
    w = rw.PolynomialFit(x, y, penalty=penalty, show_resamples=True, show_residuals=True)
    w.degree = 3
    assert sentence in w.readout
    w.lam = w._offered[1].stops[-1]
    assert_allclose(artist(w.figure, "fit", "curve").get_ydata(), np.mean(y), atol=0.1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"degree": 31}, "at most 30"),
        ({"degree": 2, "features": physics}, "not both"),
        ({"features": "sin"}, "features must be one function"),
        ({"features": [np.sin, np.cos]}, "features must be one function"),
        ({"features": lambda x: np.log(x - 5)}, "is nan at x = 4"),
    ],
)
def test_a_refused_value_changes_nothing(values, message):
    w = rw.PolynomialFit()
    before = w._values
    with pytest.raises(ValueError, match=message):
        w.set(**values)
    assert w._values is before


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"degree": 0},
        {"degree": 15},
        {"degree": 15, "lam": 0.01},
        {"degree": 5, "lam": 0.5, "penalty": "lasso"},
        {"degree": 3, "lam": 2, "standardize": False},
        {"degree": 6, "standardize": False},
        {"degree": 3, "lam": 0.1, "intercept": False},
        {"features": physics, "lam": 0.1},
        {"features": as_list, "standardize": False},
        {"features": as_matrix, "intercept": False},
    ],
)
def test_generated_code_gives_the_same_fit(options):
    w, space = rw.PolynomialFit(**options), dict(globals())
    assert eval(w.code(), space).readout == w.readout
    exec(w.sklearn_code(), space)
    assert_allclose(space["model"].predict(CARS.X), w.fit.predict(X), atol=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_the_equation_of_a_penalised_fit_has_the_bars_terms_and_gives_the_curve(penalty, intercept):
    w = rw.PolynomialFit(degree=4, lam=1, penalty=penalty, intercept=intercept)
    equation, _, z = w.readout.splitlines()[0].partition("= ")[2].partition("; z = ")
    names = ["z", "z²", "z³", "z⁴"]
    assert axes(w.figure, "coefficients").get_xticklabels()[0].get_text() == "z"
    assert re.findall(r"z\S?", equation) == [
        name for name, height in zip(names, bar_heights(w.figure), strict=True) if height
    ]
    python = str.maketrans({"−": "-", "²": "**2", "³": "**3", "⁴": "**4"})
    z = eval(z.translate(python), {"x": X})
    curve = eval(equation.replace(" z", " * z").translate(python), {"z": z})
    assert_allclose(curve, w.fit.predict(X), atol=0.02 * Y.std())


def test_an_equation_in_years_is_centred():
    w = rw.PolynomialFit(YEARS, 3 + (YEARS - 2009.0) ** 2, degree=2)
    assert "ŷ = 4 + 12.1 z + 36.7 z²; z = (x − 2010)/6.06" in w.readout


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("options", [{"degree": 0}, {"degree": 2}, {}, {"features": physics}])
def test_a_curve_that_the_penalty_has_flattened_is_called_underfitting(options, penalty):
    w = rw.PolynomialFit(penalty=penalty, **options)
    w.lam = control(w, "lam").stops[-1]
    assert "Underfitting" in w.readout


def test_the_default_degree_follows_the_held_out_error_and_then_holds_still():
    rng = np.random.default_rng(0)
    x, noise = np.linspace(-2, 2, 200), 0.2 * rng.normal(size=200)
    curves = [0 * x, 3 * x, x**2, x**3 - x, x**5 - 4 * x**3]
    assert [rw.PolynomialFit(x + 2000, y + 1e6 + noise).degree for y in curves] == [1, 1, 2, 3, 5]
    w = rw.PolynomialFit(x, x**2 + noise)
    use(w, "lam", control(w, "lam").stops[-1])
    assert w.degree == 2


def test_the_default_curve_does_not_swing_between_tied_x():
    x = np.repeat([0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 30], 20)
    y = np.exp(-x) + 0.01 * np.random.default_rng(0).normal(size=len(x))
    assert np.abs(rw.PolynomialFit(x, y).fit.predict(np.linspace(0, 30))).max() < 1.3


DOSES = np.repeat(np.append(0, 5000 / 2.0 ** np.arange(8)), 3)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("x", [X, YEARS, DOSES], ids=["cars", "years", "doses"])
def test_no_end_of_a_slider_is_refused(x, standardize, intercept, penalty):
    y = 5 + np.sin(np.arange(len(x)))
    w = rw.PolynomialFit(x, y, standardize=standardize, intercept=intercept, penalty=penalty)
    for degree, lam in itertools.product([0, -1], [0, 1, -1]):
        use(w, "degree", control(w, "degree").stops[degree])
        use(w, "lam", control(w, "lam").stops[lam])
        assert np.isfinite(w.fit.predict(x)).all()
        assert "nan" not in w.readout


def test_a_fit_that_cannot_be_made_is_refused_when_it_is_asked_for():
    w = rw.PolynomialFit(YEARS, np.sin(YEARS), degree=12, standardize=False)
    with pytest.raises(ValueError, match="too alike"):
        w.lam = 1
    assert w.lam == 0


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_scikit_learn_agrees_at_degree_15_on_skewed_x(standardize, intercept):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1.5, 90)
    y = np.log(x) + rng.normal(size=90)
    w = rw.PolynomialFit(x, y, degree=15, standardize=standardize, intercept=intercept)
    model = run(w.sklearn_code(), X=w.X, y=w.y)["model"]
    assert_allclose(model.predict(w.X), w.fit.predict(x), atol=1e-6)


def test_a_lasso_that_scikit_learn_would_not_finish_is_refused():
    with pytest.raises(ValueError, match="may not converge"):
        rw.PolynomialFit(degree=15, lam=1e-7, penalty="lasso").sklearn_code()
