"""Least squares and ridge: the fits that have a closed form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import EPS, Array, nonnegative
from regwidgets.solvers.factors import cholesky, solve_factored
from regwidgets.solvers.fits import LinearFit, read_only
from regwidgets.solvers.scaling import Problem, prepare
from regwidgets.solvers.spectrum import Spectrum, spectrum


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

    With X = UΣVᵀ that is w = VΣ†Uᵀy. Forming XᵀX would square the condition number.
    """
    problem = prepare(X, y, intercept, standardize)
    parts = spectrum(problem)
    fit = problem.certified_fit(ridge_by_svd(problem, parts, 0.0))
    return LeastSquaresFit(
        **vars(fit), rank=len(parts.s), _row_space=parts.Vt, _scale=problem.scaling.scale
    )


def ridge(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖².

    The minimum is w = (XᵀX + NλI)⁻¹Xᵀy. Where that system is ill-conditioned it is taken from
    X = UΣVᵀ instead, as Σᵢ vᵢ · σᵢ/(σᵢ² + Nλ) · uᵢᵀy.
    """
    lam = nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)
    w = _ridge_by_cholesky(problem.X, problem.y, len(problem.y) * lam) if lam else None
    if w is None:
        w = ridge_by_svd(problem, spectrum(problem), lam)
    return problem.certified_fit(w, l2=lam)


def ridge_by_svd(problem: Problem, parts: Spectrum, lam: float) -> Array:
    """Ridge from the problem's SVD. At λ = 0 this is least squares."""
    nu = len(problem.y) * lam
    w: Array = parts.ridge(np.array([nu]))[0]
    if (gap := problem.gap(w, l2=lam)) > 10 * EPS:
        # One Newton step usually wins back the digits that rounding in the SVD cost.
        downhill = (problem.y - problem.X @ w) @ problem.X - nu * w
        refined = w + (parts.Vt @ downhill / (parts.s**2 + nu)) @ parts.Vt
        w = refined if problem.gap(refined, l2=lam) < gap else w
    return w


def _ridge_by_cholesky(X: Array, y: Array, nu: float) -> Array | None:
    """(XᵀX + νI)⁻¹Xᵀy or the equal Xᵀ(XXᵀ + νI)⁻¹y, if the smaller system is well conditioned."""
    tall = len(X) >= X.shape[1]
    R = cholesky(X.T @ X if tall else X @ X.T, nu)
    if R is None:
        return None
    return solve_factored(R, y @ X) if tall else solve_factored(R, y) @ X
