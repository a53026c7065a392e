"""Lesson 4: ridge and lasso paths."""

from functools import partial

import numpy as np

from regwidgets import solvers
from regwidgets.arrays import Array, Mask
from regwidgets.exercises import samples
from regwidgets.exercises.checking import Exercise


def _total_shrinkage(eigenvalues: Array, penalty: float) -> float:
    return float(np.sum(eigenvalues / (eigenvalues + penalty)))


def _sigmas(X: Array) -> Array:
    return solvers.svd(X).s


def _with_strongest(rng: np.random.Generator, sign: int) -> tuple[Array, Array]:
    """Centred data whose largest correlation has this sign, and is neither first nor last."""
    X = samples.centred_features(rng, 5)
    shares = rng.uniform(0.2, 0.8, 5) * rng.permutation([1, 1, -1, -1, -1])
    shares[rng.integers(1, 4)] = sign
    return X, samples.with_correlations(rng, X, len(X) * rng.uniform(1, 5) * shares)


def _lam_max(X: Array, y: Array) -> float:
    return float(2 / len(y) * np.abs(X.T @ y).max())


# An error curve for rising λ, in standard errors above its least. The rule's λ is the one at 0.9:
# it lies beyond a bump, and a smaller λ is nearer to the limit of 1.
_EXCESS = np.array([3, 1.6, 0.99, 0.4, 0, 0.1, 0.3, 1.3, 0.6, 0.9, 1.1, 1.4, 1.8, 2.5, 4, 6, 9])


def _error_curve(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """That curve, shuffled, with standard errors that are far from the best one's elsewhere."""
    n, best, se_at_best = len(_EXCESS), _EXCESS.argmin(), rng.uniform(10, 30)
    lams = rng.uniform(0.01, 0.1) * 1.5 ** np.arange(n)
    mean = rng.uniform(50, 80) + se_at_best * _EXCESS
    se = se_at_best * np.where(np.arange(n) < best, rng.uniform(0.3, 0.7, n), rng.uniform(2, 4, n))
    se[best] = se_at_best
    # The best λ stands at neither end of the list, and the rule's at neither end of those in reach.
    ends = [best - 1, best + 1]
    order = np.insert(ends, 1, rng.permutation(np.delete(np.arange(n), ends)))
    return lams[order], mean[order], se[order]


def _within_one_se(mean: Array, se: Array) -> Mask:
    return mean <= float(mean.min() + se[mean.argmin()])


EXERCISES = {
    "degrees_of_freedom": Exercise(
        lambda rng: (samples.centred_features(rng), rng.uniform(0.1, 2)),
        lambda X, lam: _total_shrinkage(_sigmas(X) ** 2, len(X) * lam),
        {
            "This is the answer for λ, not Nλ. Our loss is a mean, which brings in N.": (
                lambda X, lam: _total_shrinkage(_sigmas(X) ** 2, lam)
            ),
            "The singular values need squaring.": lambda X, lam: _total_shrinkage(
                _sigmas(X), len(X) * lam
            ),
        },
    ),
    "lam_max": Exercise(
        [partial(_with_strongest, sign=-1), partial(_with_strongest, sign=1)],
        _lam_max,
        {
            "A negative xⱼᵀy counts too. Take the absolute values before the maximum.": (
                lambda X, y: 2 / len(y) * np.max(X.T @ y)
            ),
            "That is scikit-learn's alpha, half of our λ. Compare λ with (2/N)|xⱼᵀr|.": (
                lambda X, y: _lam_max(X, y) / 2
            ),
            "That is N times too large: our loss is a mean.": lambda X, y: len(y) * _lam_max(X, y),
        },
        praise="The feature with that pull is the first to enter.",
    ),
    "one_standard_error": Exercise(
        _error_curve,
        lambda lams, mean, se: lams[_within_one_se(mean, se)].max(),
        {
            "That is the λ of least error. Go on to the largest that is nearly as good.": (
                lambda lams, mean, se: lams[mean.argmin()]
            ),
            "That is the smallest λ within reach. The largest gives the simpler model.": (
                lambda lams, mean, se: lams[_within_one_se(mean, se)].min()
            ),
            "Use the standard error at the best λ for all of them, not each one's own.": (
                lambda lams, mean, se: lams[mean <= mean.min() + se].max()
            ),
        },
    ),
}
