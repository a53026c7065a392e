"""The lasso and the elastic net: fits whose L1 penalty gives exact zeros."""

from numpy.typing import ArrayLike

from regwidgets.arrays import fraction, nonnegative
from regwidgets.solvers.closed_form import ridge
from regwidgets.solvers.fits import LinearFit
from regwidgets.solvers.homotopy import follow_path
from regwidgets.solvers.paths import elastic_net_path
from regwidgets.solvers.scaling import prepare


def lasso(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖₁, by following the exact path down to λ."""
    lam = nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)
    _, rows = follow_path(problem, stop=lam)
    return problem.certified_fit(rows[-1], l1=lam)


def elastic_net(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    l1_ratio: float,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²), with ρ = `l1_ratio`."""
    options = {"intercept": intercept, "standardize": standardize}
    if fraction(l1_ratio, "l1_ratio") in (0, 1):
        return (lasso if l1_ratio else ridge)(X, y, lam, **options)
    return elastic_net_path(X, y, l1_ratio, None, **options).at(lam)
