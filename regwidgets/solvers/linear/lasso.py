"""Lasso."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    Array,
    check_nonnegative,
)
from regwidgets.solvers.linear.path import Path, _falling
from regwidgets.solvers.numerics.lars import follow_path
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit


def lasso(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖₁, by following the exact path down to λ."""
    lam = check_nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)
    _, rows = follow_path(problem, stop=lam)
    return problem.checked_fit(rows[-1], l1=lam)


class Knot(NamedTuple):
    """A bend in the lasso path, and the columns that enter or leave as λ falls past it."""

    lam: float
    entered: tuple[int, ...]
    left: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LassoPath(Path):
    """Straight between its knots, so by default `lams` lists those, from λ_max down to 0."""

    _knots: Array
    _rows: Array

    @cached_property
    def lam_max(self) -> float:
        return float(self._knots[0])

    @cached_property
    def knots(self) -> tuple[Knot, ...]:
        """From λ_max down to 0."""
        nonzero = self._rows != 0
        below = np.vstack([nonzero[:-1] | nonzero[1:], nonzero[-1]])
        changes = np.diff(below.astype(np.int8), axis=0, prepend=np.int8(0))
        return tuple(
            Knot(lam, *(tuple(np.flatnonzero(change == way).tolist()) for way in (1, -1)))
            for lam, change in zip(self._knots.tolist(), changes, strict=True)
        )

    def _weights(self, lams: Array) -> Array:
        knots, rows = self._knots, self._rows
        lams = np.minimum(lams, knots[0])
        below = np.searchsorted(-knots, -lams)
        above = np.maximum(below - 1, 0)
        share = (lams - knots[below]) / np.where(below, knots[above] - knots[below], 1.0)
        between: Array = rows[below] + share[:, None] * (rows[above] - rows[below])
        return between

    def _df(self, lams: Array) -> Array:
        counts: Array = (self._weights(lams) != 0).sum(axis=1, dtype=np.float64)
        return counts

    def _span(self) -> tuple[float, float]:
        if not self.lam_max:
            return 1.0, 1e-3
        return self.lam_max, min(self.lam_max / 1000, self._knots[-2] / 3)


def lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> LassoPath:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖₁ for every λ."""
    problem = prepare(X, y, intercept, standardize)
    knots, rows = follow_path(problem)
    listed = knots if lams is None else _falling(lams)
    return LassoPath(problem=problem, l1_ratio=1.0, _lams=listed, _knots=knots, _rows=rows)
