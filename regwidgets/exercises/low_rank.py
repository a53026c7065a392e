"""The exercises of lesson 10: the SVD and low-rank approximation."""

from typing import Any

import numpy as np

from regwidgets.exercises.checking import Exercise
from regwidgets.exercises.judging import numbers
from regwidgets.solvers import svd

_DRAW = 1.001  # an error within this factor of the least possible


def _matrix_and_rank(rng: np.random.Generator) -> tuple[Any, ...]:
    """Singular values well apart, so that iterative attempts converge quickly."""
    U, V = np.linalg.qr(rng.normal(size=(12, 8))).Q, np.linalg.qr(rng.normal(size=(8, 8))).Q
    return U * 20 * rng.uniform(0.6, 0.75) ** np.arange(8) @ V.T, int(rng.integers(2, 5))


def _truncated(A: Any, k: int) -> Any:
    return svd(A).approx(k)


def _without_sigma(A: Any, k: int) -> Any:
    U, _, Vt = np.linalg.svd(A)
    return U[:, :k] @ Vt[:k]


def _with_columns_of_vt(A: Any, k: int) -> Any:
    U, s, Vt = np.linalg.svd(A)
    return U[:, :k] * s[:k] @ Vt[:, :k].T


def _rank_needed(s: Any, share: float) -> int:
    errors = np.sqrt(np.cumsum(s[::-1] ** 2))
    return int(np.sum(errors > share * errors[-1]))


def _spectrum_and_share(rng: np.random.Generator) -> tuple[Any, ...]:
    """A slow decay, on which each usual slip gives a different rank."""
    return rng.uniform(50, 90) / np.arange(1, 201), rng.uniform(0.1, 0.2)


def _judge_challenger(result: Any, A: Any, k: int) -> str | None:
    B = numbers(result)
    if B.shape != A.shape:
        return "Return a matrix of numbers, of the same shape as A."
    if (rank := np.linalg.matrix_rank(B, rtol=1e-10)) > k:
        return f"Against the rules: your matrix has rank {rank}, and k was {k}."
    ratio = np.linalg.norm(A - B) / svd(A).frobenius_error(k)
    return None if ratio <= _DRAW else f"The SVD wins: your error is {ratio - 1:.1%} larger."


EXERCISES = {
    "truncate": Exercise(
        inputs=_matrix_and_rank,
        answer=_truncated,
        mistakes={
            "Each layer needs its singular value.": _without_sigma,
            "NumPy returns Vᵀ, so the vectors v are its rows.": _with_columns_of_vt,
            "You kept k + 1 layers.": lambda A, k: _truncated(A, k + 1),
            "This is one layer. Add up all of the first k.": (
                lambda A, k: _truncated(A, k) - _truncated(A, k - 1)
            ),
        },
    ),
    "rank_needed": Exercise(
        inputs=_spectrum_and_share,
        answer=_rank_needed,
        mistakes={
            "One too few: keeping s[0] to s[i] is rank i + 1.": (
                lambda s, share: _rank_needed(s, share) - 1
            ),
            "You compared the squared error with the share. Take the square root first.": (
                lambda s, share: _rank_needed(s, share**0.5)
            ),
            "You added the singular values. It is their squares that add.": (
                lambda s, share: _rank_needed(s**0.5, share**0.5)
            ),
        },
    ),
    "beat_the_svd": Exercise(
        inputs=_matrix_and_rank,
        answer=_truncated,
        mistakes={
            "A itself has no error, but its rank is above k.": lambda A, _: A,
            "The SVD wins: keeping k rows tells you nothing about the others.": (
                lambda A, k: A * (np.arange(len(A)) < k)[:, None]
            ),
        },
        judge=_judge_challenger,
        praise="A draw with the SVD, and by Eckart–Young nobody can do better.",
    ),
}
