"""Lesson 5: why L1 gives zeros."""

import numpy as np

from regwidgets import solvers
from regwidgets.arrays import Array
from regwidgets.exercises import samples
from regwidgets.exercises.checking import Exercise


def _problem(rng: np.random.Generator, low: float, high: float) -> tuple[Array, Array, float]:
    """Centred data, and a λ between these shares of λ_max."""
    X, y = samples.centred_table(rng)
    return X, y, rng.uniform(low, high) * solvers.lasso_path(X, y).lam_max


def _lasso_fit(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    X, y, lam = _problem(rng, 0.1, 0.9)
    return X, y, solvers.lasso(X, y, lam).coef


def _strongest_pull(X: Array, y: Array, w: Array) -> float:
    return float(2 / len(y) * np.abs(X.T @ (y - X @ w)).max())


def _soft(z: Array, amount: float) -> Array:
    return z - np.clip(z, -amount, amount)


def _started(rng: np.random.Generator) -> tuple[Array, Array, Array, float]:
    X, y, lam = _problem(rng, 0.02, 0.2)
    return X, y, samples.weights(rng, X), lam


def _sweep(X: Array, y: Array, w: Array, lam: float) -> Array:
    return solvers.coordinate_descent(X, y, lam, 1, start=w, intercept=False).coef


def _all_at_once(X: Array, y: Array, w: Array, lam: float) -> Array:
    lengths: Array = np.sum(X**2, axis=0)
    return _soft(X.T @ (y - X @ w) + lengths * w, len(y) * lam / 2) / lengths


EXERCISES = {
    "matching_lam": Exercise(
        _lasso_fit,
        _strongest_pull,
        {
            "That is λ_max, the pull at w = 0. Use the residuals of this w.": (
                lambda X, y, w: _strongest_pull(X, y, 0 * w)
            ),
            "That is half of λ. The pull on weight j is (2/N)xⱼᵀr.": (
                lambda X, y, w: _strongest_pull(X, y, w) / 2
            ),
            "That is the budget t, not its price.": lambda X, y, w: np.abs(w).sum(),
        },
    ),
    "soft_threshold": Exercise(
        samples.either_side,
        _soft,
        {
            "That is the hard threshold. The entries that survive must shrink as well.": (
                lambda z, amount: z * (abs(z) > amount)
            ),
            "Small entries cross zero. They should stop there.": (
                lambda z, amount: z - amount * np.sign(z)
            ),
            "Negative entries lose their sign.": lambda z, amount: abs(_soft(z, amount)),
            "Large negative entries should move up by the amount, not all the way to zero.": (
                lambda z, amount: np.maximum(z - amount, 0)
            ),
        },
    ),
    "lasso_sweep": Exercise(
        _started,
        _sweep,
        {
            "Your threshold is Nλ. It should be Nλ/2.": (
                lambda X, y, w, lam: _sweep(X, y, w, 2 * lam)
            ),
            "Your threshold is λ/2. It should be Nλ/2.": (
                lambda X, y, w, lam: _sweep(X, y, w, lam / len(y))
            ),
            "Every update sees the old weights. Work out r again after each one.": _all_at_once,
        },
        praise="You have written a lasso solver.",
    ),
}
