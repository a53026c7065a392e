from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regwidgets.solvers import PrecisionError, elastic_net, lasso, least_squares, ridge
from regwidgets.solvers.numerics.scaling import prepare
from tests.solvers.linear_problems import noisy

each_solver = pytest.mark.parametrize(
    "solver",
    [
        least_squares,
        partial(ridge, lam=0.1),
        partial(lasso, lam=0.1),
        partial(elastic_net, lam=0.1, l1_ratio=0.5),
    ],
)


@each_solver
@pytest.mark.parametrize("standardize", [False, True])
def test_a_column_that_is_constant_but_for_rounding_gets_zero(solver, standardize):
    X, y = noisy(30, 3)
    padded = np.column_stack([X, np.full(30, 0.1), np.tile([0.1 + 0.2, 0.3], 15)])
    fit = solver(padded, y, standardize=standardize)
    assert fit.coef[3:].tolist() == [0, 0]
    assert_allclose(fit.coef[:3], solver(X, y, standardize=standardize).coef)


@each_solver
def test_constant_target_and_single_row(solver):
    for X, y in [([1, 2, 3], [5, 5, 5]), ([1], [5])]:
        fit = solver(X, y, standardize=True)
        assert (fit.coef.tolist(), fit.intercept, fit.gap) == ([0], 5, 0)


@each_solver
@pytest.mark.parametrize("offset", [1e9, 1e14])
def test_offsets_change_only_the_intercept(solver, offset):
    X, y = (np.round(8 * values) for values in noisy(30, 3))
    assert_allclose(solver(X + offset, y + offset).coef, solver(X, y).coef, rtol=1e-12)


@each_solver
def test_standardising_makes_units_irrelevant(solver):
    X, y = noisy(30, 3)
    units = np.array([1e-6, 1, 1e6])
    by_hand = solver(X / X.std(axis=0), y)
    fit = solver(X * units, y, standardize=True)
    assert_allclose(fit.coef * units * X.std(axis=0), by_hand.coef)
    assert_allclose(fit.predict(X * units), by_hand.predict(X / X.std(axis=0)))


@each_solver
def test_fits_are_frozen_and_leave_the_data_alone(solver):
    X, y = noisy(10, 2)
    fit = solver(X, y, intercept=False)
    assert fit.intercept == 0
    assert X.flags.writeable
    assert np.array_equal(np.c_[X, y], np.column_stack(noisy(10, 2)))
    with pytest.raises(ValueError, match="read-only"):
        fit.coef[0] = 1
    with pytest.raises(AttributeError):
        fit.intercept = 1


def test_the_gap_exposes_a_wrong_answer():
    X, y = noisy(30, 3)
    problem, w = prepare(X, y), lasso(X, y, 0.1).coef
    assert problem.gap(w, l1=0.1) < 1e-14
    near_miss = w * (1 + 1e-6)
    assert problem.gap(near_miss, l1=0.1) > 1e-7
    assert_allclose(problem.checked_fit(near_miss, l1=0.1).coef, w, rtol=1e-13)
    for wrong in (w * [1, 1, 0], 0 * w):
        with pytest.raises(PrecisionError, match="optimality conditions"):
            problem.checked_fit(wrong, l1=0.1)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-170, 1), (1, 1e-170)])
def test_values_whose_squares_underflow_are_refused(x_unit, y_unit, intercept):
    X, y = noisy(20, 2)
    with pytest.raises(ValueError, match="smaller units"):
        least_squares(X * x_unit, y * y_unit, intercept=intercept)
