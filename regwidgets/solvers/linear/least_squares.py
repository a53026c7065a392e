"""Least squares and ridge: the fits that have a closed form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import EPS, Array
from regwidgets.solvers.numerics.factorizations import cholesky, solve_factored
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd
from regwidgets.solvers.numerics.scaling import Problem, prepare
from regwidgets.solvers.results import LinearFit, read_only


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LeastSquaresFit(LinearFit):
    """The shortest minimiser, with the means to reach all the others."""

    rank: int
    _row_space: Array
    _scale: Array

    @cached_property
    def null_space(self) -> Array:
        """Orthonormal columns, d − rank of them: the ways `coef` can move at no cost in loss.

        With an intercept, a move by v also moves the intercept by −x_center @ v.
        """
        basis = linalg.qr(self._row_space.T)[0][:, self.rank :]
        if np.any(self._scale != 1):
            basis = np.linalg.qr(basis / self._scale[:, None])[0]
        return read_only(np.array(basis, dtype=np.float64))


def least_squares(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = True, standardize: bool = False
) -> LeastSquaresFit:
    """Minimise (1/N)‖y − Xw − b‖². Of several minimisers, return the shortest w.

    With X = UΣVᵀ that is w = VΣ†Uᵀy. The normal equations are quicker but square the condition
    number, so they serve only where it is small.
    """
    problem = prepare(X, y, intercept, standardize)
    if (solve := _normal_equations(problem, 0.0)) is not None:
        w = solve(problem.y)
        w += solve(problem.y - problem.X @ w)  # wins back the digits that squaring cost
        n, d = problem.X.shape
        row_space = np.eye(d) if _is_tall(problem) else problem.X[: n - problem.intercept]
    else:
        parts = design_svd(problem)
        w, row_space = ridge_by_svd(problem, parts, 0.0), parts.Vt
    return LeastSquaresFit(
        **vars(problem.checked_fit(w)),
        rank=len(row_space),
        _row_space=row_space,
        _scale=problem.scaling.scale,
    )


def ridge_by_svd(problem: Problem, parts: DesignSVD, lam: float) -> Array:
    """Ridge from the problem's SVD. At λ = 0 this is least squares."""
    nu = len(problem.y) * lam
    w: Array = parts.ridge(np.array([nu]))[0]
    if (gap := problem.gap(w, l2=lam)) > 10 * EPS:
        # One Newton step usually wins back the digits that rounding in the SVD cost.
        downhill = (problem.y - problem.X @ w) @ problem.X - nu * w
        refined = w + (parts.Vt @ downhill / (parts.s**2 + nu)) @ parts.Vt
        w = refined if problem.gap(refined, l2=lam) < gap else w
    return w


def _is_tall(problem: Problem) -> bool:
    """Whether there are rows enough for the columns to be independent. Centring uses one up."""
    n, d = problem.X.shape
    return bool(n - problem.intercept >= d)


def _normal_equations(problem: Problem, nu: float) -> Callable[[Array], Array] | None:
    """y ↦ (XᵀX + νI)⁻¹Xᵀy = Xᵀ(XXᵀ + νI)⁻¹y, if the smaller system is well conditioned."""
    X = problem.X
    if _is_tall(problem):
        of_columns = cholesky(X.T @ X, nu)
        return None if of_columns is None else lambda y: solve_factored(of_columns, y @ X)
    square = X @ X.T
    if problem.intercept:  # centred rows sum to 0, and y has no part in that direction
        square += square.trace() / square.size
    lengths = square.diagonal() + nu
    if lengths.min() < 1e-4 * lengths.max():  # so short a row may be only rounding error
        return None
    of_rows = cholesky(square, nu)
    return None if of_rows is None else lambda y: solve_factored(of_rows, y) @ X
