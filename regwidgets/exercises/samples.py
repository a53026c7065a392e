"""The random tables, vectors and matrices from which exercises build their inputs."""

import numpy as np

from regwidgets.arrays import Array


def table(rng: np.random.Generator, columns: int | None = None) -> tuple[Array, Array]:
    """X and y, off centre and with correlated columns, so that no shortcut works by luck."""
    rows, columns = rng.integers(12, 30), columns or int(rng.integers(3, 6))
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    X = X * rng.uniform(0.5, 2, columns) + rng.uniform(1, 3, columns)
    return X, X @ weights(rng, X) + rng.uniform(2, 5) + rng.normal(size=rows)


def centred_features(rng: np.random.Generator, columns: int | None = None) -> Array:
    """The X of a `table`, less its column means."""
    X, _ = table(rng, columns)
    centred: Array = X - X.mean(axis=0)
    return centred


def weights(rng: np.random.Generator, X: Array) -> Array:
    """A weight for each column of X."""
    return rng.normal(size=len(X.T))


def with_correlations(rng: np.random.Generator, X: Array, correlations: Array) -> Array:
    """A centred vector r for which Xᵀr is `correlations`. X must be centred."""
    r = rng.normal(size=len(X))
    r -= r.mean()
    corrected: Array = r + np.linalg.lstsq(X.T, correlations - X.T @ r)[0]
    return corrected


def with_singular_values(rng: np.random.Generator, shape: tuple[int, int], s: Array) -> Array:
    """A matrix whose nonzero singular values are s."""
    U, V = (np.linalg.qr(rng.normal(size=(n, len(s)))).Q for n in shape)
    A: Array = U * s @ V.T
    return A


def either_side(rng: np.random.Generator) -> tuple[Array, float]:
    """Values and a threshold. Each sign has values within it, close to it, on it and beyond."""
    threshold = rng.uniform(1.2, 1.8)
    low, high = [0.1, 0.6, 0.9, 1, 1.04, 1.5, 3], [0.4, 0.8, 0.96, 1, 1.1, 1.9, 4]
    shares = np.append(rng.uniform(low, high), -rng.uniform(low, high))
    return rng.permutation(threshold * shares), threshold
