"""Small random regression problems, from which exercises draw their inputs."""

import numpy as np

from regwidgets.arrays import Array


def table(rng: np.random.Generator) -> tuple[Array, Array]:
    """X and y, off centre and with correlated columns, so that no shortcut works by luck."""
    rows, columns = rng.integers(12, 30), rng.integers(3, 6)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    X = X * rng.uniform(0.5, 2, columns) + rng.uniform(1, 3, columns)
    return X, X @ weights(rng, X) + rng.uniform(2, 5) + rng.normal(size=rows)


def centred_table(rng: np.random.Generator) -> tuple[Array, Array]:
    X, y = table(rng)
    return X - X.mean(axis=0), y - y.mean()


def weights(rng: np.random.Generator, X: Array) -> Array:
    return rng.normal(size=len(X.T))


def either_side(rng: np.random.Generator) -> tuple[Array, float]:
    """Values and a threshold, with some values of each sign within it and some beyond it."""
    threshold = rng.uniform(1.2, 3)
    sizes = np.append(rng.uniform(0.1, 0.9, 4), rng.uniform(1.1, 4, 4))
    return rng.permutation(threshold * sizes * np.tile([1, -1], 4)), threshold
