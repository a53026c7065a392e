"""The exercises of lesson 9: support vector regression."""

from itertools import product
from typing import Any

import numpy as np

from regwidgets.exercises.checking import Exercise
from regwidgets.exercises.judging import numbers
from regwidgets.kernels import RBF
from regwidgets.losses import epsilon_insensitive
from regwidgets.solvers import split_rows, svr


def _line_and_data(rng: np.random.Generator) -> tuple[Any, ...]:
    X, w, b = rng.normal(size=(12, 2)), rng.uniform(1, 2, 2), rng.uniform(1, 2)
    residuals = rng.permutation(np.linspace(-3, 4, 12))
    return w, b, X, X @ w + b + residuals, rng.uniform(0.6, 1), rng.uniform(2, 5)


def _objective(w: Any, b: float, X: Any, y: Any, epsilon: float, C: float) -> float:
    return float(w @ w / 2 + C * epsilon_insensitive(y - X @ w - b, epsilon).sum())


def _solved_dual(rng: np.random.Generator) -> tuple[Any, ...]:
    """Targets are made to suit β, so that it is exactly optimal. Rows 0 and 1 are off the edge."""
    epsilon, C, share = rng.uniform(0.5, 1), rng.uniform(2, 5), rng.uniform(0.2, 0.8)
    beta = C * np.array([0, 1, -1, share, 0, -1, -share, 1])
    residuals = epsilon * np.array([0.3, 2.6, -1.4, 1, -0.6, -3.3, -1, 1.7])
    order = [0, 1, *rng.permutation(range(2, 8))]
    beta, K = beta[order], RBF(1)(rng.uniform(0, 10, 8))
    return K, K @ beta + rng.uniform(5, 9) + residuals[order], beta, epsilon, C


def _intercept(K: Any, y: Any, beta: Any, epsilon: float, C: float) -> float:
    j = np.flatnonzero((beta != 0) & (abs(beta) < C))[0]
    return float(y[j] - K[j] @ beta - epsilon * np.sign(beta[j]))


_NO_EPSILON = "You are off by ε: that point lies on the tube's edge, not on the curve."
_WRONG_SIDE = "You are off by 2ε: a point with β > 0 lies above the curve, so subtract ε·sign(β)."


def _judge_intercept(
    result: Any, K: Any, y: Any, beta: Any, epsilon: float, C: float
) -> str | None:
    """A slip's direction depends on which edge point the student took, so only its size counts."""
    b = numbers(result)
    if b.size != 1:
        return "Return one number."
    miss = abs(b.item() - _intercept(K, y, beta, epsilon, C)) / epsilon
    for size, diagnosis in enumerate([None, _NO_EPSILON, _WRONG_SIDE]):
        if abs(miss - size) < 1e-6:
            return diagnosis
    return "Not yet. Take a point whose |β| is strictly between 0 and C."


def _tuned(
    x: Any, y: Any, kernel: Any, Cs: Any, epsilons: Any, folds: Any, *, hold_out: bool = True
) -> tuple[float, float]:
    def error(pair: tuple[float, float]) -> float:
        total = 0.0
        for held in folds:
            kept = np.delete(np.arange(len(y)), held if hold_out else [])
            fit = svr(x[kept], y[kept], kernel, C=pair[0], epsilon=pair[1])
            total += fit.mse(x[held], y[held])
        return total

    return min(product(Cs, epsilons), key=error)


def _tuning_problem(rng: np.random.Generator) -> tuple[Any, ...]:
    """Drawn until the training error and cross-validation disagree."""
    while True:
        x = rng.uniform(0, 10, 24)
        y = 3 * np.sin(x) + rng.normal(size=24)
        folds = split_rows(24, 3, int(rng.integers(1000)))
        problem = x, y, RBF(0.7), [0.3, 3.0, 300.0], [0.1, 0.5, 1.0], folds
        if _tuned(*problem) != _tuned(*problem, hold_out=False):
            return problem


EXERCISES = {
    "svr_objective": Exercise(
        inputs=_line_and_data,
        answer=_objective,
        mistakes={
            "The residual is y − (Xw + b), so b is subtracted too.": (
                lambda w, b, X, y, epsilon, C: _objective(w, -b, X, y, epsilon, C)
            ),
            "With C the losses are summed, not averaged.": (
                lambda w, b, X, y, epsilon, C: _objective(w, b, X, y, epsilon, C / len(y))
            ),
            "The penalty is half of ‖w‖².": (
                lambda w, b, X, y, epsilon, C: _objective(w, b, X, y, epsilon, C) + w @ w / 2
            ),
            "A point inside the tube costs 0, never less: use np.maximum.": (
                lambda w, b, X, y, epsilon, C: w @ w / 2 + C * np.sum(abs(y - X @ w - b) - epsilon)
            ),
        },
    ),
    "svr_intercept": Exercise(
        inputs=_solved_dual,
        answer=_intercept,
        mistakes={
            _NO_EPSILON: lambda K, y, beta, _, C: _intercept(K, y, beta, 0, C),
            _WRONG_SIDE: lambda K, y, beta, epsilon, C: _intercept(K, y, beta, -epsilon, C),
            "You took a point with |β| = C, which can be anywhere outside the tube.": (
                lambda K, y, beta, epsilon, _: _intercept(K, y, beta, epsilon, np.inf)
            ),
        },
        judge=_judge_intercept,
    ),
    "tune_svr": Exercise(
        inputs=_tuning_problem,
        answer=_tuned,
        mistakes={
            "This pair has the least training error. Leave a fold out of the fit that it scores.": (
                lambda *problem: _tuned(*problem, hold_out=False)
            ),
            "Return C first, then ε.": lambda *problem: _tuned(*problem)[::-1],
        },
        trials=3,
    ),
}
