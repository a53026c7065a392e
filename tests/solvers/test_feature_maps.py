import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from regwidgets.solvers import feature_fit, polynomial

X = np.linspace(0.5, 9, 30)
Y = 2 * np.sin(X) - 0.5 * X + 1


@pytest.mark.parametrize(
    ("features", "names"),
    [
        (lambda x: [np.sin(x), x], ("φ₁", "φ₂")),
        (lambda x: np.column_stack([np.sin(x), x]), ("φ₁", "φ₂")),
        (lambda x: {"wave": np.sin(x), "trend": x}, ("wave", "trend")),
    ],
)
def test_every_form_of_map_recovers_the_curve(features, names):
    fit = feature_fit(X, Y, features)
    assert_allclose([*fit.coef, fit.intercept], [2, -0.5, 1])
    assert fit.names == names
    assert_allclose(fit.predict([0, np.pi]), [1, 1 - np.pi / 2])
    assert fit.predict(0) == pytest.approx(1)


@pytest.mark.parametrize(
    ("penalty", "model"), [("ridge", Ridge(alpha=30 * 0.2)), ("lasso", Lasso(0.1, tol=1e-13))]
)
def test_penalised_and_standardised_it_matches_scikit_learn(penalty, model):
    def features(x):
        return np.column_stack([np.sin(x), np.cos(x), 100 * np.log(x)])

    scaled = StandardScaler().fit_transform(features(X))
    fit = feature_fit(X, Y, features, 0.2, penalty, standardize=True)
    assert_allclose(fit.predict(X), model.fit(scaled, Y).predict(scaled), atol=1e-9)
    assert_allclose(fit.weights, model.coef_, atol=1e-9)


def test_the_powers_as_a_map_give_the_polynomial():
    fit = feature_fit(X, Y, lambda x: [x, x**2, x**3], 0.1)
    assert_allclose(fit.coef, polynomial(X, Y, 3, 0.1, standardize=False).coef)


def test_a_constant_column_and_several_inputs():
    points = np.random.default_rng(0).random((9, 2))
    fit = feature_fit(
        points, 3 + points.prod(axis=1), lambda p: [1, p[:, 0] * p[:, 1]], intercept=False
    )
    assert_allclose(fit.coef, [3, 1])
    assert fit.predict([2, 5]) == pytest.approx(13)


def test_a_map_that_works_in_place_leaves_the_data_alone():
    x = X.copy()
    feature_fit(x, Y, lambda v: np.square(v, out=v))
    assert_allclose(x, X)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([np.sin, np.cos], "features must be one function"),
        (lambda x: None, "must return real numbers"),
        (lambda x: np.array([x, x**2]), r"returned the shape \(2, 30\)"),
        (lambda x: [[v, v**2] for v in x], "each entry must be an array"),
        (lambda x: {"log": np.log(x - 1)}, "The feature log is nan at x = 0.5"),
        (lambda x: x - x.mean(), "change with the other rows"),
        (lambda x: x / x.max(), "change with the other rows"),
    ],
)
def test_a_map_that_would_mislead_is_refused(features, message):
    with pytest.raises((TypeError, ValueError), match=message):
        feature_fit(X, Y, features)
