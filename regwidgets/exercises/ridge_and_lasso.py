"""Lesson 4: ridge and lasso paths."""

import numpy as np

from regwidgets import solvers
from regwidgets.arrays import Array, Mask
from regwidgets.exercises import samples
from regwidgets.exercises.checking import Exercise


def _shares(sizes: Array, price: float) -> float:
    return float(np.sum(sizes / (sizes + price)))


def _sigmas(X: Array) -> Array:
    return solvers.svd(X).s


def _pulled_downwards(rng: np.random.Generator) -> tuple[Array, Array]:
    """Centred data whose strongest pull is negative, so that a missing abs shows."""
    X, y = samples.centred_table(rng)
    return X, -y * np.sign(max(X.T @ y, key=abs))


def _lam_max(X: Array, y: Array) -> float:
    return solvers.lasso_path(X, y).lam_max


def _error_curve(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A shuffled valley with several λ within one standard error on each side of the best."""
    places = rng.permutation(21) - 10 + rng.integers(-3, 4)
    se = rng.uniform(5, 30) + 0.8 * places**2 * (places > 0)
    return rng.uniform(0.5, 2) * 1.5**places, rng.uniform(50, 90) + places**2, se


def _close(mean: Array, se: Array) -> Mask:
    return mean <= float(mean.min() + se[mean.argmin()])


EXERCISES = {
    "degrees_of_freedom": Exercise(
        lambda rng: (samples.centred_table(rng)[0], rng.uniform(0.1, 2)),
        lambda X, lam: _shares(_sigmas(X) ** 2, len(X) * lam),
        {
            "This is the answer for λ, not Nλ. Our loss is a mean, which brings in N.": (
                lambda X, lam: _shares(_sigmas(X) ** 2, lam)
            ),
            "The singular values need squaring.": lambda X, lam: _shares(_sigmas(X), len(X) * lam),
        },
    ),
    "lam_max": Exercise(
        _pulled_downwards,
        _lam_max,
        {
            "A negative pull counts too. Take the absolute values before the maximum.": (
                lambda X, y: 2 / len(y) * np.max(X.T @ y)
            ),
            "That is scikit-learn's alpha, half of our λ. The pull is (2/N)xⱼᵀr.": (
                lambda X, y: _lam_max(X, y) / 2
            ),
            "That is N times too large: our loss is a mean.": lambda X, y: len(y) * _lam_max(X, y),
        },
        praise="The feature with that pull is the first to enter.",
    ),
    "one_standard_error": Exercise(
        _error_curve,
        lambda lams, mean, se: lams[_close(mean, se)].max(),
        {
            "That is the λ of least error. Go on to the largest that is nearly as good.": (
                lambda lams, mean, se: lams[mean.argmin()]
            ),
            "That is the smallest λ within reach. The largest gives the simpler model.": (
                lambda lams, mean, se: lams[_close(mean, se)].min()
            ),
            "Use the standard error at the best λ for all of them, not each one's own.": (
                lambda lams, mean, se: lams[mean <= mean.min() + se].max()
            ),
        },
    ),
}
