import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from regwidgets import datasets
from regwidgets.solvers import PrecisionError, cross_validate, polynomial

CARS = datasets.cars()
SPEED, DIST = CARS.X[:, 0], CARS.y
RNG = np.random.default_rng(0)
YEARS = np.arange(1980.0, 2021)
SPREADS = {
    "cars": (SPEED, DIST),
    "years": (YEARS, np.sin(YEARS / 4) + RNG.normal(0, 0.2, 41)),
    "skewed": (np.exp(RNG.normal(0, 1.5, 40)), RNG.normal(size=40)),
    "offset": (1e9 + np.arange(30.0), RNG.normal(size=30)),
    "tiny": (1e-6 * RNG.random(30), 1e9 * RNG.normal(size=30)),
}


def exact_powers(x, degree, intercept, standardize):
    """The penalised columns, in mpmath's numbers."""

    def scaled(column, divide):
        mean = column.mean()
        deviation = mp.sqrt(((column - mean) ** 2).mean()) if divide else 1
        return (column - mean * intercept) / deviation

    z = np.array([mp.mpf(v) for v in x])
    z = scaled(z, True) if standardize else z
    return np.column_stack([scaled(z**k, standardize) for k in range(1, degree + 1)])


@mp.workdps(400)
def exact(x, y, degree, lam=0.0, intercept=True, standardize=True, signs=None):
    """Fitted values and weights of ridge, or of the lasso with these signs, which are verified."""
    A, n = exact_powers(x, degree, intercept, standardize), len(y)
    y = np.array([mp.mpf(v) for v in y])
    level = y.mean() * intercept
    used = np.arange(degree) if signs is None else np.flatnonzero(signs)
    gram, pull = A[:, used].T @ A[:, used], (y - level) @ A[:, used]
    if signs is None:
        gram = gram + np.eye(degree, dtype=int) * mp.mpf(lam) * n
    else:
        pull = pull - signs[used].astype(int) * mp.mpf(lam) * n / 2
    w = np.array([mp.mpf(0)] * degree)
    if len(used):
        w[used] = list(mp.lu_solve(mp.matrix(gram.tolist()), mp.matrix(pull.tolist())))
    fitted = A @ w + level
    if signs is not None:
        assert_allclose(np.sign(w.astype(float)), signs)
        assert max(abs((y - fitted) @ A)) * 2 / n <= lam * (1 + 1e-6)
    return fitted.astype(float), w.astype(float)


def test_a_cubic_in_years_extrapolates_exactly():
    x = np.arange(2000, 2021)
    for standardize in (True, False):
        fit = polynomial(x, (x - 2010) ** 3, 3, standardize=standardize)
        assert fit.predict([2021]) == pytest.approx(1331, rel=1e-13)
        assert_allclose(fit.coef, [3 * 2010**2, -3 * 2010, 1], rtol=1e-12)
        assert fit.intercept == pytest.approx(-(2010**3), rel=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", SPREADS)
def test_degree_15_with_no_penalty_keeps_ten_digits(name, intercept):
    x, y = SPREADS[name]
    fitted, coef = exact(x, y, 15, intercept=intercept, standardize=False)
    for standardize in (True, False):
        fit = polynomial(x, y, 15, intercept=intercept, standardize=standardize)
        assert_allclose(fit.predict(x), fitted, atol=1e-10 * y.std(), rtol=0)
        assert_allclose(fit.coef, coef, rtol=1e-7)
        assert fit.gap < 1e-12


@pytest.mark.parametrize("lam", [1e-10, 1e-4, 1.0])
@pytest.mark.parametrize("name", SPREADS)
def test_ridge_at_degree_15_matches_mpmath(name, lam):
    x, y = SPREADS[name]
    fit = polynomial(x, y, 15, lam)
    fitted, weights = exact(x, y, 15, lam)
    assert_allclose(fit.predict(x), fitted, atol=1e-8 * y.std(), rtol=0)
    assert_allclose(fit.weights, weights, atol=1e-7 * np.abs(weights).max(), rtol=0)


@pytest.mark.parametrize("share", [1e-5, 1e-3, 0.1])
@pytest.mark.parametrize("name", SPREADS)
def test_the_lasso_at_degree_15_is_optimal_in_exact_arithmetic(name, share):
    x, y = SPREADS[name]
    fit = polynomial(x, y, 15, share * y.std(), "lasso")
    fitted, _ = exact(x, y, 15, share * y.std(), signs=np.sign(fit.weights))
    assert_allclose(fit.predict(x), fitted, atol=1e-8 * y.std(), rtol=0)
    assert (fit.weights == 0).any()


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("name", SPREADS)
def test_penalised_raw_powers_are_right_or_refused(name, penalty):
    x, y = SPREADS[name]
    answered = []
    for degree in (1, 2, 3, 4, 6, 8, 10, 12, 15):
        try:
            fit = polynomial(x, y, degree, 0.5, penalty, standardize=False)
        except PrecisionError:
            continue
        signs = np.sign(fit.weights) if penalty == "lasso" else None
        fitted, _ = exact(x, y, degree, 0.5, standardize=False, signs=signs)
        assert_allclose(fit.predict(x), fitted, atol=1e-5 * y.std(), rtol=0)
        assert_allclose(fit.weights, fit.coef)
        answered.append(degree)
    assert max(answered) >= {"cars": 10, "years": 3}.get(name, 1)


@pytest.mark.parametrize("degree", [8, 15])
@pytest.mark.parametrize("unit", [1, 1e9])
def test_a_lasso_too_weak_to_restrain_dependent_powers_is_refused(degree, unit):
    x, y = np.append(np.linspace(-2, 2, 29), 1e4), unit * SPREADS["offset"][1]
    with pytest.raises(PrecisionError, match="raise lam"):
        polynomial(x, y, degree, 1e-18 * unit, "lasso")


@pytest.mark.parametrize("degree", [8, 40])
def test_the_refusal_names_the_remedy(degree):
    with pytest.raises(PrecisionError, match="Lower the degree, or pass standardize=True"):
        polynomial(*SPREADS["years"], degree, 1.0, standardize=False)


@pytest.mark.parametrize(
    ("penalty", "model"),
    [("ridge", Ridge(alpha=50 * 0.3)), ("lasso", Lasso(0.3 / 2, tol=1e-13, max_iter=10**6))],
)
def test_it_matches_a_scikit_learn_pipeline(penalty, model):
    steps = StandardScaler(), PolynomialFeatures(6, include_bias=False), StandardScaler(), model
    pipeline = make_pipeline(*steps).fit(CARS.X, DIST)
    fit, new = polynomial(SPEED, DIST, 6, 0.3, penalty), np.linspace(0, 30, 9)
    assert_allclose(fit.predict(new), pipeline.predict(new[:, None]), rtol=1e-8)
    assert_allclose(fit.weights, model.coef_, atol=1e-7)
    assert_allclose(np.polyval([*fit.coef[::-1], fit.intercept], new), fit.predict(new))


def test_more_powers_than_points_give_the_limit_of_ridge():
    x, y, new = [0, 1, 1, 3], [1, 2, 4, 0], np.linspace(-1, 4, 7)
    fit = polynomial(x, y, 6)
    assert_allclose(fit.predict([0, 1, 3]), [1, 3, 0], atol=1e-12)
    assert_allclose(fit.predict(new), polynomial(x, y, 6, 1e-12).predict(new), atol=1e-7)


def test_x_that_differ_by_rounding_are_one_point():
    fit = polynomial([0.3, 0.1 + 0.2, 1], [1, 3, 5], 2)
    assert_allclose(fit.predict([0.3, 1]), [2, 5])
    assert np.abs(fit.weights).max() < 10


@pytest.mark.parametrize("lam", [0, 1])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [([1, 2, 3], [4, 5, 6], 0), ([7, 7, 7], [4, 5, 6], 3), ([1, 2, 3], [5] * 3, 4), ([2], [5], 2)],
)
def test_with_nothing_to_learn_it_is_the_mean(x, y, degree, penalty, lam, standardize):
    fit = polynomial(x, y, degree, lam, penalty, standardize=standardize)
    assert fit.coef.tolist() == [0] * degree
    assert fit.intercept == 5
    assert fit.predict([0, 9]).tolist() == [5, 5]


def test_small_integer_types_do_not_overflow():
    x = np.array([50, 100, 150, 200], np.uint8)
    assert polynomial(x, x.astype(float) ** 2, 2).predict([250]) == pytest.approx(62500)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.eye(2), [1, 2], 1), "x must be one column"),
        (([1, 2], [1, 2], 1.5), "degree must be a whole number"),
        (([1, 2], [1, 2], 1, -1), "lam must be 0 or more"),
        (([1, 2], [1, 2], 1, 0, "laso"), "Did you mean 'lasso'"),
        (([1, np.nan], [1, 2], 1), "is NaN"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        polynomial(*arguments)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_cross_validation_along_a_path_equals_separate_refits(penalty):
    lams = np.array([0, 0.01, 3])

    def refit(*data, **parameters):
        return polynomial(*data, **parameters, penalty=penalty)

    slow = cross_validate(refit, SPEED, DIST, degree=range(8), lam=lams)
    quick = cross_validate(polynomial, SPEED, DIST, degree=range(8), lam=lams, penalty=penalty)
    assert_allclose(quick.mean, slow.mean, rtol=1e-8)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(
    st.lists(st.tuples(st.integers(-6, 6), st.integers(-9, 9)), min_size=2, max_size=14),
    st.integers(1, 7),
    st.sampled_from([0, 1e-3, 0.5]),
    st.sampled_from(["ridge", "lasso"]),
)
def test_properties_hold_with_ties_and_too_few_points(pairs, degree, lam, penalty):
    x, y = np.array(pairs, float).T
    fit = polynomial(x, y, degree, lam, penalty)
    assert fit.gap < 1e-8
    assert fit.predict(x).mean() == pytest.approx(y.mean(), abs=1e-8)
    in_years = polynomial(2000 + 5 * x, y, degree, lam, penalty)
    assert_allclose(in_years.predict(2000 + 5 * x), fit.predict(x), atol=1e-7)
    assert polynomial(x, y, degree + 1).mse(x, y) <= fit.mse(x, y) + 1e-8


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_huge_penalty_on_raw_powers_gives_the_mean(penalty):
    cars = datasets.cars()
    fit = polynomial(cars.X, cars.y, 12, 1e45, penalty, standardize=False)
    np.testing.assert_allclose(fit.predict(cars.X), cars.y.mean(), rtol=1e-6)
