"""The linear solvers' two speed floors, measured beside scikit-learn in one run.

The lasso with cross-validation must be no slower than `LassoCV` at equal accuracy, and a ridge
path 10 times quicker than a loop over `Ridge`. Run it as `python -m benchmarks.linear_solvers`,
which fails if a floor is missed.

Accuracy is the gap, worked out in the same way for both libraries. `LassoCV` gets the loosest
tolerance that brings its gap within 1e-8, which is what ours promise.
"""

import sys
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LassoCV, Ridge

from benchmarks.timing import duration, print_table, seconds
from regwidgets import datasets, solvers
from regwidgets.arrays import Array
from regwidgets.solvers.numerics.optimality import TOLERANCE
from regwidgets.solvers.numerics.scaling import prepare

SIZES = [(442, 10), (100, 1000), (2000, 200)]
MAX_ITER = 1_000_000  # so that the tolerance, and not this cap, ends scikit-learn's descent


class Race(NamedTuple):
    """Two ways to the same answer. Each does the work, and returns the gap of its last fit."""

    ours: Callable[[], float]
    theirs: Callable[[], float]


def sample(n: int, d: int) -> tuple[Array, Array]:
    """The diabetes data, or else features that share a common factor. Both are standardised."""
    if (n, d) == (442, 10):
        data = datasets.diabetes()
        X, y = data.X, data.y
    else:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
        y = X[:, :10] @ rng.normal(size=10) + rng.normal(size=n)
    return prepare(X, y, standardize=True).X, y


def lasso_with_cv(X: Array, y: Array) -> Race:
    """The same ten folds and 100 λ for both, and a last fit to all rows at the best λ."""
    problem = prepare(X, y)
    lams = problem.lam_max * np.geomspace(1, 1e-3, 100)  # scikit-learn's own choice
    folds = [(np.delete(np.arange(len(y)), test), test) for test in solvers.split_rows(len(y))]

    best = solvers.cross_validate(solvers.lasso, X, y, lam=lams).best["lam"]
    tol = 1e-4  # their default
    while tol > 1e-14:
        if (
            problem.gap(Lasso(best / 2, tol=tol, max_iter=MAX_ITER).fit(X, y).coef_, best)
            <= TOLERANCE
        ):
            break
        tol /= 2

    def ours() -> float:
        cv = solvers.cross_validate(solvers.lasso, X, y, lam=lams)
        return problem.gap(cv.best_fit.coef, l1=cv.best["lam"])

    def theirs() -> float:
        model = LassoCV(alphas=lams / 2, cv=folds, tol=tol, max_iter=MAX_ITER).fit(X, y)
        return problem.gap(model.coef_, l1=2 * model.alpha_)

    return Race(ours, theirs)


def ridge_path(X: Array, y: Array) -> Race:
    """The coefficients at 100 λ."""
    problem, lams = prepare(X, y), np.geomspace(1e3, 1e-3, 100)

    def ours() -> float:
        return problem.gap(solvers.ridge_path(X, y, lams).coefs[-1], l2=lams[-1])

    def theirs() -> float:
        coefs = [Ridge(len(y) * lam).fit(X, y).coef_ for lam in lams]
        return problem.gap(coefs[-1], l2=lams[-1])

    return Race(ours, theirs)


# Each task with the least speed-up that it must show.
FLOORS = {
    "lasso with 10-fold CV, `LassoCV`": (lasso_with_cv, 1),
    "100-λ ridge path, a loop over `Ridge`": (ridge_path, 10),
}


def measure(race: Race, floor: float) -> list[str]:
    """Both times with their gaps, the speed-up, the floor and whether it is met."""
    our_gaps, their_gaps = [], []
    ours, theirs = seconds(
        lambda: our_gaps.append(race.ours()),
        lambda: their_gaps.append(race.theirs()),
        budget=0.3,
        patience=2,
    )
    return [
        f"{duration(ours)} ({max(our_gaps):.0e})",
        f"{duration(theirs)} ({max(their_gaps):.0e})",
        f"{theirs / ours:.1f}×",
        f"{floor}×",
        "met" if theirs >= floor * ours else "missed",
    ]


def main() -> int:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the table shows the gap instead
    rows = [
        [task, f"{n:,}×{d:,}", *measure(make_race(*sample(n, d)), floor)]
        for task, (make_race, floor) in FLOORS.items()
        for n, d in SIZES
    ]
    header = ["task, peer", "N×d", "ours (gap)", "scikit-learn (gap)", "speed-up", "floor", ""]
    print_table(header, rows)
    return int(any(row[-1] == "missed" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
