"""Lesson 3: too many solutions."""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.exercises import samples
from regwidgets.exercises.checking import Exercise
from regwidgets.solvers import pinv


def _wide(rng: np.random.Generator) -> tuple[Array, Array]:
    rows = rng.integers(2, 5)
    return rng.normal(size=(rows, rows + rng.integers(2, 5))), rng.normal(size=rows)


def _singular(rng: np.random.Generator) -> Array:
    """A matrix of rank 2 or 3, with more rows and columns than that."""
    rows, columns = rng.integers(4, 8, size=2)
    rank = rng.integers(2, 4)
    return rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))


def _started(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    X, y = _wide(rng)
    return X, y, samples.weights(rng, X)


EXERCISES = {
    "shortest_solution": Exercise(
        _wide,
        lambda X, y: pinv(X) @ y,
        {
            "That is a, with one entry for each row. Return w = Xᵀa.": (
                lambda X, y: np.linalg.solve(X @ X.T, y)
            ),
            "That is Xᵀa with a = y. First solve XXᵀa = y for a.": lambda X, y: X.T @ y,
        },
        praise="Lesson 7 turns this very step into the kernel trick.",
    ),
    "pseudo_inverse": Exercise(
        lambda rng: (_singular(rng),),
        pinv,
        {
            "That is UΣ†Vᵀ, the transpose. Undo the last move first: VΣ†Uᵀ.": lambda A: pinv(A).T,
            "That is VΣUᵀ. Invert the singular values that you keep.": lambda A: A.T,
            "You have inverted rounding errors. Treat the tiny singular values as zero.": (
                lambda A: np.linalg.pinv(A, rtol=0)
            ),
        },
    ),
    "end_of_descent": Exercise(
        _started,
        lambda X, y, w0: w0 + pinv(X) @ (y - X @ w0),
        {
            "That is where descent from zero ends. Add the null part of w0.": (
                lambda X, y, w0: pinv(X) @ y
            ),
            "Only the null part of w0 survives, and you have kept all of it.": (
                lambda X, y, w0: pinv(X) @ y + w0
            ),
            "X†X keeps the part of w0 that X can see. You want the other part.": (
                lambda X, y, w0: pinv(X) @ (y + X @ w0)
            ),
        },
        praise="Of all the best fits, it is the nearest to the start.",
    ),
}
