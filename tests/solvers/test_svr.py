import pickle

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVR

from regwidgets import datasets
from regwidgets.arrays import EPS
from regwidgets.kernels import RBF, Laplacian, Linear, Periodic, Polynomial, Sigmoid
from regwidgets.solvers import KernelProblem, PrecisionError, svr
from regwidgets.solvers.kernel import svr as svr_module

KERNELS = [Linear(), Polynomial(3), RBF(0.7), Laplacian(1), Periodic(2.5), RBF(1) + Linear()]
CARS = datasets.cars()


def wave(n, d=1):
    random = np.random.default_rng(n)
    X = random.uniform(-2, 2, (n, d))
    return X, np.sin(2 * X[:, 0]) + 0.3 * random.normal(size=n)


def assert_optimal(fit, X, y, intercept=True):
    """The optimality conditions, from the public results and the plain Gram matrix."""
    K, beta, C = fit.kernel(X), fit.dual_coef, fit.C
    spread = np.ptp(y) or max(abs(y).max(), 1)
    slack = max(1e-8 * spread, 10 * EPS * (abs(K) @ abs(beta)).max())
    r = y - K @ beta - fit.intercept
    assert abs(beta).max() <= C
    assert abs(beta.sum()) <= 1e-12 * abs(beta).sum() if intercept else fit.intercept == 0
    assert np.all(r[beta < C] <= np.where(beta >= 0, 1, -1)[beta < C] * fit.epsilon + slack)
    assert np.all(r[beta > -C] >= np.where(beta > 0, 1, -1)[beta > -C] * fit.epsilon - slack)
    assert fit.gap <= max(1e-8, 1.1 * slack / spread)
    assert_allclose(fit.residuals, r, rtol=0, atol=slack)
    assert not beta[fit.inside].any()
    assert np.all(abs(beta[fit.outside]) == C)


def assert_same(fit, other):
    size = abs(fit.dual_coef).max()
    assert_allclose(other.dual_coef, fit.dual_coef, rtol=0, atol=1e-6 * size)
    assert other.intercept == pytest.approx(fit.intercept, rel=1e-7, abs=1e-7)
    for name in ("support", "inside", "on_edge", "outside"):
        assert_array_equal(getattr(other, name), getattr(fit, name))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_primal_matches_cvxpy(kernel, intercept):
    X, y = wave(30, 2)
    fit = svr(X, y, kernel, epsilon=0.2, C=3, intercept=intercept)
    values, vectors = np.linalg.eigh(kernel(X))
    w, b = cp.Variable(30), cp.Variable()
    f = (vectors * np.sqrt(values.clip(0))) @ w + b * intercept
    primal = cp.Problem(
        cp.Minimize(cp.sum_squares(w) / 2 + 3 * cp.sum(cp.pos(cp.abs(y - f) - 0.2)))
    )
    primal.solve(cp.CLARABEL)
    assert fit.primal_objective == pytest.approx(primal.value, rel=1e-7)
    assert fit.dual_objective == pytest.approx(fit.primal_objective, rel=1e-10)
    assert_allclose(fit.predict(X), f.value, atol=1e-4)
    assert_optimal(fit, X, y, intercept)


@pytest.mark.parametrize(("n", "d"), [(100, 1), (600, 1), (600, 6)])
def test_it_matches_scikit_learn_by_c_or_lam(n, d):
    X, y = wave(n, d)
    peer = SVR(gamma=1 / (2 * 1.5**2), C=2, epsilon=0.15, tol=1e-9).fit(X, y)
    fit = svr(X, y, RBF(1.5), epsilon=0.15, lam=1 / (2 * n * 2))
    assert pytest.approx(2) == fit.C
    assert_allclose(fit.predict(X + 0.1), peer.predict(X + 0.1), atol=1e-4)
    assert_array_equal(fit.support, peer.support_)
    assert_optimal(fit, X, y)


def test_no_support_vectors():
    fit = svr([0, 1, 2], [1, 1.2, 2], "rbf", epsilon=1)
    for each in (fit, fit.keep_support()):
        assert len(each.support) == 0
        assert_allclose(each.predict([0, 7]), 1.5)
        assert each.primal_objective == each.dual_objective == 0
    assert fit.inside.all()


@pytest.mark.parametrize("C", [10, 0.25])
@pytest.mark.parametrize("start", [None, [3, -1, -2], [-0.2, 0, 0.2]])
def test_edge_points_below_and_at_the_bound(C, start):
    fit = svr([0, 1, 2], [0, 1, 2], Linear(), epsilon=0.5, C=C, start=start)
    assert_array_equal(fit.support, [0, 2])
    assert_array_equal(fit.on_edge, [True, False, True])
    assert_allclose(fit.dual_coef, [-0.25, 0, 0.25], rtol=0 if C == 0.25 else 1e-12)
    assert_allclose([*fit.weights, fit.intercept], 0.5)
    assert not fit.slack.any()


def test_an_undetermined_intercept_is_the_middle_and_is_kept():
    fit = svr([0, 1, 2], [0, 1, 10], Linear(), epsilon=1, C=0.1)
    assert fit.intercept == pytest.approx(1.4)
    assert fit.keep_support().intercept == pytest.approx(1.4)
    assert svr([0, 2], [0, 10], Linear(), epsilon=1, C=0.1).intercept == pytest.approx(4.8)
    assert_allclose(fit.slack_below, [0.4, 0, 0])
    assert_allclose(fit.slack_above, [0, 0, 7.2])


@pytest.mark.parametrize("kernel", [RBF(5), Linear(), Polynomial(2), Laplacian(5)])
def test_a_slider_has_no_history(kernel):
    stops = np.arange(0, 40, 0.5)
    up, down = (KernelProblem(CARS.X, CARS.y, kernel) for _ in range(2))
    rising = [up.svr(epsilon=stop, C=10) for stop in stops]
    for stop, fit in zip(stops[::-1], rising[::-1], strict=True):
        assert_same(fit, down.svr(epsilon=stop, C=10))
        assert_optimal(fit, CARS.X, CARS.y)


@pytest.mark.parametrize(("n", "d"), [(150, 1), (1200, 1), (400, 6)])
def test_nearby_problems_need_no_cold_start(n, d, monkeypatch):
    X, y = wave(n, d)
    moved = y + 0.1 * (np.arange(n) == 0)
    nearby = [(y, RBF(1), 0.22, 1), (y, RBF(1), 0.2, 1.1), (y, RBF(1.02), 0.2, 1)]
    nearby.append((moved, RBF(1), 0.2, 1))
    cold = [svr(X, target, k, epsilon=epsilon, C=C) for target, k, epsilon, C in nearby]
    start = svr(X, y, RBF(1), epsilon=0.2, C=1)
    monkeypatch.delattr(svr_module, "solve_from_zero")
    for fit, (target, k, epsilon, C) in zip(cold, nearby, strict=True):
        assert_same(fit, svr(X, target, k, epsilon=epsilon, C=C, start=start))


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2)])
@pytest.mark.parametrize("epsilon", [0, 0.5, 1])
def test_ties_get_the_shortest_coefficients(kernel, epsilon):
    random = np.random.default_rng(1)
    x = random.integers(0, 6, 60)
    y = x + random.integers(-2, 3, 60)
    fit = svr(x, y, kernel, epsilon=epsilon, C=2)
    beta, Phi = cp.Variable(60), kernel.features(x)
    r = fit.residuals
    low = np.where(r > epsilon + 1e-7, 2, np.where(r > -epsilon + 1e-7, 0, -2))
    high = np.where(r < -epsilon - 1e-7, -2, np.where(r < epsilon - 1e-7, 0, 2))
    optimal = [beta @ Phi == fit.weights, cp.sum(beta) == 0, low <= beta, beta <= high]
    cp.Problem(cp.Minimize(cp.sum_squares(beta)), optimal).solve(cp.CLARABEL)
    assert_allclose(fit.dual_coef, beta.value, atol=1e-4)
    assert_optimal(fit, x, y)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("standardize", [False, True])
def test_the_support_vectors_alone_give_the_same_fit(kernel, standardize):
    X, y = wave(60)
    fit = svr(X + 1, y, kernel, epsilon=0.4, C=5, standardize=standardize)
    kept = fit.keep_support()
    assert len(kept.dual_coef) == len(fit.support) < 60
    assert_allclose(kept.dual_coef, fit.dual_coef[fit.support], atol=1e-7)
    assert_allclose(kept.predict(X), fit.predict(X), atol=1e-8)
    assert_allclose(fit.bumps(X).sum(axis=1) + fit.intercept, fit.predict(X), atol=1e-9)
    assert_allclose(fit.bumps(X, fit.support), kept.bumps(X), atol=1e-5)


@pytest.mark.parametrize("kernel", [Linear(), RBF(1), Polynomial(2), Laplacian(1)])
@pytest.mark.parametrize("C", [1e-6, 1e-2, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_any_c(kernel, C, epsilon):
    X, y = wave(40)
    X, y = np.vstack([X, X[:9]]), np.concatenate([y, y[:5], y[5:9] + 1])
    if C == 1e9 and kernel == Polynomial(2):
        X = X / 4  # or the floor is too high
    assert_optimal(svr(X, y, kernel, epsilon=epsilon, C=C), X, y)


@pytest.mark.parametrize(
    ("kernel", "target", "epsilon", "C"),
    [
        (Linear(), lambda x, noise: 1.0 * (noise > 0.5), 0.1, 1),
        (Linear(), lambda x, noise: 2 * x + 1, 0, 1e9),
        (RBF(1), lambda x, noise: np.sin(x), 0, 10),
        (RBF(1), lambda x, noise: np.sin(x), 0, 1e7),
        (RBF(0.5), lambda x, noise: np.maximum(0, x + noise - 1), 0.5, 1e7),
        (RBF(9) + Linear(), lambda x, noise: 1.0 * (noise > 0.5), 0, 1e4),
        (Polynomial(4), lambda x, noise: np.round(noise, 1), 0.1, 300),
    ],
)
def test_hundreds_of_points_on_the_edge(kernel, target, epsilon, C):
    x, noise = np.random.default_rng(2).normal(size=(2, 700))
    y = target(x, noise)
    fit = svr(x, y, kernel, epsilon=epsilon, C=C)
    assert_optimal(fit, x, y)
    problem = KernelProblem(x, y, kernel)
    problem.svr(epsilon=epsilon + 0.01, C=C)
    assert_same(fit, problem.svr(epsilon=epsilon, C=C))


def test_five_thousand_rows():
    X, y = wave(5000)
    fit = svr(X, y, RBF(0.5), epsilon=0.2, C=10)
    assert_allclose(fit.predict(X), y - fit.residuals, atol=1e-9)
    assert fit.primal_objective == pytest.approx(fit.dual_objective, rel=1e-10)
    assert fit.gap < 1e-8


@pytest.mark.parametrize("kernel", [Linear(), RBF(5), RBF(5) + 2 * Linear(), Polynomial(1)])
def test_offsets_move_only_the_intercept(kernel):
    fit = svr(CARS.X, CARS.y, kernel, epsilon=5, C=10)
    moved = svr(CARS.X + 1e9, CARS.y + 1e9, kernel, epsilon=5, C=10)
    assert_allclose(moved.dual_coef, fit.dual_coef, atol=1e-7)
    assert_allclose(moved.predict(CARS.X + 1e9) - 1e9, fit.predict(CARS.X), atol=1e-6)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_units_of_y_do_not_matter(unit):
    fit = svr(CARS.X, CARS.y, RBF(5), epsilon=5, C=10)
    scaled = svr(CARS.X, CARS.y * unit, RBF(5), epsilon=5 * unit, C=10 * unit)
    assert_allclose(scaled.dual_coef / unit, fit.dual_coef, atol=1e-8)


def test_standardising_undoes_units_and_number_types_do_not_matter():
    X, y = wave(50, 2)
    X = np.round(X * 20 + 100)
    fit = svr((X - X.mean(0)) / X.std(0), y, Polynomial(2))
    for same in (X * [1e-6, 1e6], X.astype(np.uint8), X.astype(np.float32)):
        assert_allclose(svr(same, y, Polynomial(2), standardize=True).predict(same), fit.fitted)


def test_a_constant_target_and_a_single_row():
    assert_allclose(svr([1, 2, 3], [5, 5, 5], "linear", epsilon=0).predict([9]), 5)
    assert_allclose(svr([1], [5], "rbf", epsilon=1, C=9, intercept=False).dual_coef, 4)


def test_an_unscaled_polynomial_kernel_is_refused_with_a_remedy_that_works():
    x, y = [2001, 2002, 2003], [1, 0, 1]
    with pytest.raises(PrecisionError, match="Rescale x"):
        svr(x, y, Polynomial(3), epsilon=0.1, C=1)
    fit = svr(x, y, Polynomial(3), epsilon=0.1, C=1, standardize=True)
    assert_allclose(fit.predict(x), [0.9, 0.1, 0.9])


def test_the_end_of_a_slider_is_clear_of_the_refusal():
    problem = KernelProblem(CARS.X, CARS.y, Polynomial(4))
    assert problem.svr(C=problem.largest_C()).gap < 1e-6
    with pytest.raises(PrecisionError, match="lower C"):
        problem.svr(C=1e4 * problem.largest_C())


def test_an_unfinished_fit_is_never_returned(monkeypatch):
    monkeypatch.setattr(svr_module, "_COLD_ITERATIONS", 0)
    with pytest.raises(PrecisionError, match="misses the optimality conditions"):
        svr(*wave(50), "rbf")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 1, "lam": 1}, "not both"),
        ({"C": 0}, "C must be more than 0"),
        ({"lam": 0}, "lam must be more than 0"),
        ({"C": 1e200}, "C must lie between"),
        ({"epsilon": -1}, "epsilon must be 0 or more"),
        ({"start": [np.nan] * 3}, r"start\[0\] is NaN"),
        ({"kernel": Sigmoid(1, 1)}, "not positive semidefinite.*eigenvalue"),
        ({"kernel": lambda x, z: x[0]}, "not symmetric"),
        ({"X": [1e90, 2e90, 0], "kernel": "linear"}, "Rescale x"),
        ({"X": np.zeros(10_001), "y": np.zeros(10_001)}, "at most 10,000 rows"),
    ],
)
def test_errors_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        svr(**{"X": [0, 1, 2], "y": [1, 0, 2], "kernel": "rbf"} | options)


def test_a_fit_is_frozen_and_apart_from_its_input():
    X, y = wave(20)
    fit = svr(X, y, "rbf")
    before = fit.predict([0.5])
    X[:], y[:] = 0, 0
    assert pickle.loads(pickle.dumps(fit)).predict([0.5]) == before
    with pytest.raises(ValueError, match="read-only"):
        fit.dual_coef[0] = 1


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.tuples(*[st.integers(-3, 3)] * 4), min_size=1, max_size=25),
    st.sampled_from(KERNELS),
    st.integers(1, 2),
    st.sampled_from([0, 0.25, 0.5, 1]),
    st.sampled_from([1e-3, 0.25, 1, 100]),
    st.booleans(),
)
def test_any_start_and_any_order_give_the_one_optimum(table, kernel, d, epsilon, C, intercept):
    table = np.array(table, dtype=float)
    X, y, start = table[:, :d], table[:, 2], table[:, 3] * C / 2
    options = {"epsilon": epsilon, "C": C, "intercept": intercept}
    fit = svr(X, y, kernel, **options)
    assert_optimal(fit, X, y, intercept)
    assert_same(fit, svr(X, y, kernel, start=start, **options))
    reverse = svr(X[::-1], y[::-1], kernel, **options)
    assert_allclose(reverse.dual_coef[::-1], fit.dual_coef, atol=1e-6 * C)


@pytest.mark.parametrize("seed", range(12))
def test_a_point_with_a_feature_of_its_own_leaves_the_shortest_alone(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(40, 3)) * [1, 30, 90], np.arange(40) == 7])
    y = X[:, 0] + X[:, 2]
    fit = svr(X, y, Linear(), epsilon=0, C=50, start=random.normal(size=40))
    shortest = np.linalg.pinv(np.column_stack([X, np.ones(40)]).T) @ [1, 0, 1, 0, 0]
    assert_allclose(fit.dual_coef, shortest, atol=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_residuals_as_small_as_the_rounding_do_not_make_the_start_matter(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(150, 2))
    y = X[:, 0] * X[:, 1] + 1e-8 * random.normal(size=150)
    problem = KernelProblem(X, y, Polynomial(2))
    problem.svr(epsilon=0, C=120)
    assert_same(svr(X, y, Polynomial(2), epsilon=0, C=100), problem.svr(epsilon=0, C=100))


def test_a_fit_with_few_coefficients_at_the_bound():
    X, y = wave(400, 8)
    assert_optimal(svr(X, y, RBF(2), epsilon=0.1, C=100), X, y)


@pytest.mark.parametrize("kernel", [Linear(), RBF(1), Polynomial(4)])
@pytest.mark.parametrize("seed", range(8))
def test_points_that_nearly_coincide_do_not_make_the_start_matter(kernel, seed):
    random = np.random.default_rng(seed)
    x, y = 10 ** random.uniform(-40, 0, 100), np.where(np.arange(100), 2.0, 1.0)
    problem = KernelProblem(x, y, kernel)
    problem.svr(epsilon=0.035, C=1.3)
    assert_same(svr(x, y, kernel, epsilon=0.03, C=1), problem.svr(epsilon=0.03, C=1))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("epsilon", [0.18, 0.22])
def test_the_active_set_method_alone_reaches_a_neighbouring_optimum(
    epsilon, intercept, monkeypatch
):
    X, y = wave(150)
    X, y = np.vstack([X, X[:40]]), np.concatenate([y, y[:40]])
    cold = svr(X, y, RBF(0.7), epsilon=epsilon, intercept=intercept)
    start = svr(X, y, RBF(0.7), epsilon=0.2, intercept=intercept)
    assert len(start.support) != len(cold.support)
    monkeypatch.delattr(svr_module, "solve_from_zero")
    assert_same(cold, svr(X, y, RBF(0.7), epsilon=epsilon, intercept=intercept, start=start))


def test_a_target_that_is_mostly_zero():
    X = wave(1000, 8)[0]
    y = 3.0 * (np.random.default_rng(0).random(1000) < 0.1)
    assert_optimal(svr(X, y, RBF(2), epsilon=0.2, C=1), X, y)


@pytest.mark.parametrize("kernel", [RBF(1.5), Laplacian(2), 2 * RBF(1) * Periodic(9)])
@pytest.mark.parametrize("C", [0.1, 30])
def test_a_slider_on_many_rows_of_full_rank(kernel, C):
    X, y = wave(700, 5)
    problem = KernelProblem(X, y, kernel)
    for epsilon in (0.4, 0.38, 0.3):
        fit = problem.svr(epsilon=epsilon, C=C)
        assert_optimal(fit, X, y)
    assert_same(fit, svr(X, y, kernel, epsilon=0.3, C=C))


def test_a_wide_tube_computes_few_rows_of_the_gram_matrix(monkeypatch):
    X, y = wave(2000, 5)
    computed, matrix = [], RBF._matrix

    def counted(kernel, X, Z):
        computed.append(len(X) * len(Z))
        return matrix(kernel, X, Z)

    with monkeypatch.context() as patch:
        patch.setattr(RBF, "_matrix", counted)
        fit = svr(X, y, RBF(1.5), epsilon=1, C=10)
    assert sum(computed) < 2000**2 / 4
    assert_optimal(fit, X, y)


def test_a_tube_whose_edges_hold_every_point_has_no_support_vectors():
    X, y = wave(700, 5)
    fit = svr(X, 1.0 * (y > 0), RBF(1), epsilon=0.5, C=1e4)
    assert fit.on_edge.all()
    assert len(fit.support) == 0
    assert fit.intercept == pytest.approx(0.5)
