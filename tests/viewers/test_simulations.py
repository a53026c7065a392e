"""Simulated data: the truth, its refits, and the error's split into bias², variance and noise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso
from sklearn.svm import SVR

import regwidgets as rw
from regwidgets.datasets import simulate
from tests.viewers.driving import axes, control, drag, drawn, run, use
from tests.viewers.everyone import assert_sound, walk

N, NOISE = 20, 0.3
x = np.sort(np.random.default_rng(5).uniform(0, 6, N))
GRID = np.linspace(x.min(), x.max(), 200)
SINE = simulate(np.sin, x, noise=NOISE)


def ridge_smoother(Phi, new, lam, intercept=True):
    center = Phi.mean(axis=0) * intercept
    Phi, new = Phi - center, new - center
    gram = Phi.T @ Phi + len(Phi) * lam * np.eye(Phi.shape[1])
    return new @ np.linalg.solve(gram, Phi.T) + intercept / len(Phi)


def polynomial_smoother(degree, lam):
    Phi, new = (((v - x.mean()) / x.std())[:, None] ** np.arange(1, degree + 1) for v in (x, GRID))
    return ridge_smoother(Phi / Phi.std(axis=0), new / Phi.std(axis=0), lam)


def kernel_smoother(kernel, lam, intercept):
    """The intercept is one more unknown, with the equation Σα = 0."""
    A, k = kernel(x[:, None]) + N * lam * np.eye(N), kernel(GRID[:, None], x[:, None])
    if intercept:
        A, k = np.pad(A, (0, 1), constant_values=1), np.column_stack([k, np.ones(200)])
        A[N, N] = 0
    return (k @ np.linalg.inv(A))[:, :N]


def waves(x):
    return np.column_stack([np.sin(x / 2), np.cos(x), x])


RBF, CUBIC = rw.kernels.RBF, rw.kernels.Polynomial(3, 1.0)
SMOOTHERS = [
    ("PolynomialFit", {"max_degree": 8}, "degree", lambda k: polynomial_smoother(k, 0)),
    ("PolynomialFit", {"lam": 0.01}, "degree", lambda k: polynomial_smoother(k, 0.01)),
    ("PolynomialFit", {"degree": 6}, "lam", lambda lam: polynomial_smoother(6, lam)),
    (
        "PolynomialFit",
        {"features": waves, "standardize": False, "intercept": False},
        "lam",
        lambda lam: ridge_smoother(waves(x), waves(GRID), lam, False),
    ),
    ("KernelRegression", {"kernel": RBF(1.0)}, "lam", lambda v: kernel_smoother(RBF(1.0), v, True)),
    ("KernelRegression", {"kernel": CUBIC}, "lam", lambda v: kernel_smoother(CUBIC, v, True)),
    (
        "KernelRegression",
        {"lam": 0.01, "intercept": False},
        "length_scale",
        lambda width: kernel_smoother(RBF(width), 0.01, False),
    ),
]


@pytest.mark.parametrize(("name", "options", "slider", "smoother"), SMOOTHERS)
def test_bias_and_variance_of_a_linear_smoother_equal_the_closed_form(
    name, options, slider, smoother
):
    curve = getattr(rw, name)(SINE, folds=2, show_refits=False, **options).error_curve(slider)
    for i in np.linspace(0, len(curve.values) - 1, 5).astype(int):
        S = smoother(curve.values[i])
        bias2 = np.mean((S @ np.sin(x) - np.sin(GRID)) ** 2)
        assert curve.bias2[i] == pytest.approx(bias2, rel=1e-4)
        assert curve.variance[i] == pytest.approx(NOISE**2 * np.mean(np.sum(S**2, 1)), rel=1e-4)
    assert_array_equal(curve.noise, np.full(len(curve.values), NOISE**2))


def assert_near_a_large_simulation(curve, i, refits, truth):
    """The viewer's 100 refits give the variance to about 8%, and the bias to about σ/10."""
    variance, bias2 = refits.var(axis=0).mean(), np.mean((refits.mean(axis=0) - truth) ** 2)
    assert curve.variance[i] == pytest.approx(variance, rel=0.2)
    assert abs(curve.bias2[i] ** 0.5 - bias2**0.5) < 0.2 * variance**0.5


WIDE, NEW = np.split(np.random.default_rng(3).normal(size=(70, 6)) * np.arange(1, 7), [30])
WEIGHTS = np.array([1, -0.5, 0.2, 0, 0, 0])
LINEAR = simulate(lambda X: X @ WEIGHTS, WIDE, noise=1, X_test=NEW)


@pytest.mark.parametrize("penalty", ["ridge", "pcr"])
def test_bias_and_variance_of_ridge_and_pcr_equal_the_closed_form(penalty):
    curve = rw.RegularizationPath(LINEAR, penalty=penalty).error_curve()
    Z, new = ((X - WIDE.mean(axis=0)) / WIDE.std(axis=0) for X in (WIDE, NEW))
    V = np.linalg.svd(Z)[2].T
    for value, bias2, variance in zip(curve.values, curve.bias2, curve.variance, strict=True):
        if penalty == "ridge":
            S = ridge_smoother(Z, new, value)
        else:
            S = ridge_smoother(Z @ V[:, :value], new @ V[:, :value], 0)
        assert bias2 == pytest.approx(np.mean((S @ WIDE @ WEIGHTS - NEW @ WEIGHTS) ** 2))
        assert variance == pytest.approx(np.mean(np.sum(S**2, axis=1)))


def test_bias_and_variance_of_the_lasso_are_those_of_a_large_simulation():
    curve = rw.RegularizationPath(LINEAR, standardize=False).error_curve("lam")
    targets = WIDE @ WEIGHTS + np.random.default_rng(11).normal(size=(2000, 30))
    for i in (20, 60, 90):
        refits = Lasso(curve.values[i] / 2, tol=1e-8).fit(WIDE, targets.T).predict(NEW).T
        assert_near_a_large_simulation(curve, i, refits, NEW @ WEIGHTS)


def test_bias_and_variance_of_svr_are_those_of_a_large_simulation():
    w = rw.SVRTube(SINE, length_scale=1, epsilon=0.2, panels=["loss"], folds=2)
    curve, noise = w.error_curve("C"), np.random.default_rng(11).normal(0, NOISE, (1000, N))
    for i in (35, 75):
        model = SVR(gamma=0.5, epsilon=0.2, C=curve.values[i])
        refits = [model.fit(x[:, None], np.sin(x) + e).predict(GRID[:, None]) for e in noise]
        assert_near_a_large_simulation(curve, i, np.array(refits), np.sin(GRID))


def test_noise_and_drawn_rows_are_independent_of_an_x_from_the_same_seed():
    normal = np.random.default_rng(0).normal(size=2000)
    assert abs(np.corrcoef(normal, simulate(lambda x: 0, normal).y)[0, 1]) < 0.1
    uniform = np.random.default_rng(0).random(2000)
    shown = drawn(rw.PolynomialFit(uniform, normal).figure, "fit", "points")[:, 0]
    assert shown.mean() == pytest.approx(uniform.mean(), abs=0.02)


def test_the_picture_has_the_truth_its_refits_and_the_parts_of_the_error():
    w = rw.KernelRegression(SINE)
    figure, curve = w.figure, w.error_curve("lam")
    across, truth = drawn(figure, "fit", "truth").T
    assert_allclose(truth, np.sin(across))
    for part in ("bias2", "variance", "noise"):
        assert_allclose(drawn(figure, "bias_variance", part)[:, 1], getattr(curve, part))
    total = curve.bias2 + curve.variance + curve.noise
    assert_allclose(drawn(figure, "bias_variance", "expected")[:, 1], total)

    def spread(stop):
        w.lam = curve.values[stop]
        return drawn(w.figure, "fit", "refits")[:, 1].reshape(20, -1)[:, 10:-10].var(axis=0).mean()

    for stop in (60, 100):
        assert spread(stop) == pytest.approx(curve.variance[stop], rel=0.4)
    w.show_refits = False
    assert not len(drawn(w.figure, "fit", "refits"))


def test_a_new_sample_has_new_noise_and_leaves_the_settings_and_axes():
    w = rw.KernelRegression(SINE)
    settings, limits = (w.lam, w.kernel), axes(w.figure, "fit").get_ylim()
    use(w, "new_sample", None)
    assert_array_equal(w.y, simulate(np.sin, x, noise=NOISE, seed=1).y)
    assert ((w.lam, w.kernel), axes(w.figure, "fit").get_ylim()) == (settings, limits)
    code = w.code()
    assert "np.sin" in code
    assert run(code.replace("rw.", "twin = rw.", 1))["twin"].readout == w.readout
    drag(w, "point", "fit", (3, 1))
    twin = run(w.code().replace("rw.", "twin = rw.", 1), simulation=w.simulation)["twin"]
    assert_allclose(twin.error_curve().bias2, w.error_curve().bias2)
    w.reset()
    assert_array_equal(w.y, SINE.y)
    w.set_data(x, SINE.y)
    assert w.simulation is None
    assert "new_sample" not in [offered.name for offered in w._offered]


@pytest.mark.parametrize(
    "name", ["SVRTube", "KernelRegression", "PolynomialFit", "RegularizationPath"]
)
@pytest.mark.parametrize("noise", [0, NOISE])
def test_a_walk_on_a_simulation(name, noise):
    w = getattr(rw, name)(simulate(lambda x: np.sqrt(x), x, noise), n_refits=2, test=0.2)
    assert control(w, "new_sample")
    walk(w, np.random.default_rng(2), 5, assert_sound)


@pytest.mark.parametrize("name", ["LeastSquares", "PseudoInverse", "GramInspector", "SVRTube"])
def test_any_viewer_takes_a_simulation_with_all_its_columns(name):
    table = pd.DataFrame({"id": np.arange(N), "b": x})
    simulation = simulate(lambda X: X @ [1, 2], table, noise=0)
    assert_allclose(simulation.y, table.id + 2 * x)
    w = getattr(rw, name)(simulation, **{"n_refits": 2} if name == "SVRTube" else {})
    assert w.feature_names == ["id", "b"]
    assert_sound(w)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sin", x), "truth must be a function"),
        ((np.log, x - 3), "nan at row 0 of X"),
        ((np.log, x, 0.3, 0, [1, -1]), "at row 1 of X_test"),
        ((np.sin, np.ones((5, 2))), r"one real number for each of the 5 rows.*\(5, 2\)"),
        ((lambda x: None, x), "one real number"),
        ((np.sin, x, -1), "noise"),
        ((np.sin, x, 0.3, 0.5), "seed"),
        ((np.sin, x, 0.3, 0, np.ones((3, 2))), "X_test has 2 columns but X has 1"),
        ((np.sin, [1, np.nan]), "X"),
    ],
)
def test_a_simulation_refuses_bad_input(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        simulate(*arguments)
