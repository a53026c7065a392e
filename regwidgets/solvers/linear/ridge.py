"""Ridge."""

from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_nonnegative
from regwidgets.solvers.linear.least_squares import _normal_equations, ridge_by_svd
from regwidgets.solvers.linear.path import Path, _falling
from regwidgets.solvers.numerics.graded_svd import design_svd, ridge_degrees_of_freedom
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit


def ridge(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖².

    The minimum is w = (XᵀX + NλI)⁻¹Xᵀy. Where that system is ill-conditioned it is taken from
    X = UΣVᵀ instead, as Σᵢ vᵢ · σᵢ/(σᵢ² + Nλ) · uᵢᵀy.
    """
    lam = check_nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)
    solve = _normal_equations(problem, len(problem.y) * lam) if lam else None
    w = solve(problem.y) if solve else ridge_by_svd(problem, design_svd(problem), lam)
    return problem.checked_fit(w, l2=lam)


class RidgePath(Path):
    """One SVD gives every λ: direction i shrinks by σᵢ²/(σᵢ² + Nλ)."""

    def at(self, lam: float) -> LinearFit:
        lam = check_nonnegative(lam, "lam")
        return self.problem.checked_fit(ridge_by_svd(self.problem, self.spectrum, lam), l2=lam)

    def _weights(self, lams: Array) -> Array:
        return self.spectrum.ridge(len(self.problem.y) * lams)

    def _df(self, lams: Array) -> Array:
        return ridge_degrees_of_freedom(self.spectrum.s**2, len(self.problem.y) * lams)

    def _span(self) -> tuple[float, float]:
        halving = self.spectrum.s**2 / len(self.problem.y)
        return (100 * halving.max(), halving.min() / 100) if len(halving) else (1.0, 1e-3)


def ridge_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> RidgePath:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖² for every λ."""
    problem = prepare(X, y, intercept, standardize)
    return RidgePath(problem=problem, l1_ratio=0.0, _lams=_falling(lams))
