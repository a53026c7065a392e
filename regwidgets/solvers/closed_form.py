"""Least squares and ridge: the fits that one SVD gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.solvers.checks import Array, nonnegative
from regwidgets.solvers.fits import LinearFit
from regwidgets.solvers.scaling import prepare
from regwidgets.solvers.spectrum import spectrum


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
        basis.flags.writeable = False
        return basis


def least_squares(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = True, standardize: bool = False
) -> LeastSquaresFit:
    """Minimise (1/N)‖y − Xw − b‖². Of several minimisers, return the shortest w.

    With X = UΣVᵀ that is w = VΣ†Uᵀy. Forming XᵀX would square the condition number.
    """
    problem = prepare(X, y, intercept, standardize)
    parts = spectrum(problem)
    fit = problem.certified_fit((parts.z / parts.s) @ parts.Vt)
    return LeastSquaresFit(
        **vars(fit), rank=len(parts.s), _row_space=parts.Vt, _scale=problem.scaling.scale
    )


def ridge(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖².

    With X = UΣVᵀ, w = Σᵢ vᵢ · σᵢ/(σᵢ² + Nλ) · uᵢᵀy.
    """
    lam = nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)
    parts = spectrum(problem)
    w = (parts.s / (parts.s**2 + len(problem.y) * lam) * parts.z) @ parts.Vt
    return problem.certified_fit(w, l2=lam)
