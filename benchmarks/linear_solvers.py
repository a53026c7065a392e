"""The linear solvers beside scikit-learn, in one run and at equal accuracy.

Run it as `python -m benchmarks.linear_solvers`. Accuracy is the gap, worked out in the same way
for both libraries. scikit-learn's iterative solvers get the loosest tolerance that brings their
gap within 1e-8, which is what ours promise.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn import linear_model as sk
from sklearn.exceptions import ConvergenceWarning

from benchmarks.timing import duration, print_table, seconds
from regwidgets import datasets, solvers
from regwidgets.arrays import Array
from regwidgets.solvers import split_rows
from regwidgets.solvers.numerics.optimality import TOLERANCE
from regwidgets.solvers.numerics.scaling import prepare

PATIENT = {"max_iter": 1_000_000}


class Race(NamedTuple):
    """Two ways to the coefficients for `lams` and ρ. scikit-learn's is given a tolerance."""

    ours: Callable[[], Array]
    theirs: Callable[[float], Array]
    lams: Array
    rho: float
    # The last fit of `theirs` alone, on which a tolerance can be tried quickly.
    last_fit: Callable[[float], Array] | None = None


def sample(n: int, d: int) -> tuple[Array, Array]:
    """Standardised features that share a common factor, of which ten matter."""
    if (n, d) == (442, 10):
        data = datasets.diabetes()
        X, y = data.X, data.y
    else:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
        y = X[:, :10] @ rng.normal(size=10) + rng.normal(size=n)
    return prepare(X, y, standardize=True).X, y


def default_lams(X: Array, y: Array, rho: float = 1.0) -> Array:
    """scikit-learn's own choice: 100 values over three decades."""
    return 2 * np.abs(y @ X).max() / (len(y) * rho) * np.geomspace(1, 1e-3, 100)


def folds(n: int) -> list[tuple[Array, Array]]:
    return [(np.delete(np.arange(n), test), test) for test in split_rows(n)]


def least_squares(X: Array, y: Array) -> Race:
    def theirs(_: float) -> Array:
        return sk.LinearRegression().fit(X, y).coef_

    return Race(lambda: solvers.least_squares(X, y).coef, theirs, np.zeros(1), 0.0)


def ridge(X: Array, y: Array) -> Race:
    def theirs(_: float) -> Array:
        return sk.Ridge(len(y) * 0.1).fit(X, y).coef_

    return Race(lambda: solvers.ridge(X, y, 0.1).coef, theirs, np.array([0.1]), 0.0)


def ridge_path(X: Array, y: Array) -> Race:
    lams = np.geomspace(1e3, 1e-3, 100)

    def theirs(_: float) -> Array:
        return np.array([sk.Ridge(len(y) * lam).fit(X, y).coef_ for lam in lams])

    return Race(lambda: solvers.ridge_path(X, y, lams).coefs, theirs, lams, 0.0)


def single_fit(rho: float, X: Array, y: Array, lam: float | None = None) -> Race:
    lam = lam or default_lams(X, y, rho)[60]

    def theirs(tol: float) -> Array:
        model = sk.ElasticNet(lam * (1 - rho / 2), l1_ratio=rho / (2 - rho), tol=tol, **PATIENT)
        return model.fit(X, y).coef_

    return Race(lambda: solvers.elastic_net(X, y, lam, rho).coef, theirs, np.array([lam]), rho)


def path_and_cv(rho: float, X: Array, y: Array) -> Race:
    """The same folds and λ for both. Ours also computes the whole path on all the rows."""
    lams = default_lams(X, y, rho)
    best = solvers.cross_validate(solvers.elastic_net, X, y, lam=lams, l1_ratio=rho).best["lam"]

    def ours() -> Array:
        cv = solvers.cross_validate(solvers.elastic_net, X, y, lam=lams, l1_ratio=rho)
        return solvers.elastic_net_path(X, y, rho, lams).coefs_at(lams)[cv.mean.argmin()]

    def theirs(tol: float) -> Array:
        model = sk.LassoCV if rho == 1 else partial(sk.ElasticNetCV, l1_ratio=rho / (2 - rho))
        options = {"alphas": lams * (1 - rho / 2), "cv": folds(len(y)), "tol": tol, **PATIENT}
        return model(**options).fit(X, y).coef_

    return Race(ours, theirs, np.array([best]), rho, single_fit(rho, X, y, best).theirs)


SMALL, WIDE, TALL, LONG = (442, 10), (100, 1000), (2000, 200), (100_000, 20)
TASKS = {
    "lasso path and 10-fold CV, `LassoCV`": (partial(path_and_cv, 1.0), [SMALL, WIDE, TALL]),
    "elastic-net path and CV, `ElasticNetCV`": (partial(path_and_cv, 0.5), [SMALL, TALL]),
    "100-λ ridge path, a loop over `Ridge`": (ridge_path, [SMALL, WIDE, TALL]),
    "least squares, `LinearRegression`": (least_squares, [SMALL, WIDE, TALL, LONG]),
    "ridge, `Ridge`": (ridge, [SMALL, WIDE, TALL, LONG]),
    "lasso, `ElasticNet`": (partial(single_fit, 1.0), [SMALL, WIDE, TALL, LONG]),
    "elastic net, `ElasticNet`": (partial(single_fit, 0.5), [SMALL, WIDE, TALL, LONG]),
}


def measure(make_race: Callable[[Array, Array], Race], X: Array, y: Array) -> list[str]:
    ours, theirs, lams, rho, last_fit = make_race(X, y)
    problem = prepare(X, y)

    def gap(coefs: Array) -> float:
        pairs = zip(np.atleast_2d(coefs), lams, strict=True)
        return max(problem.gap(w, lam * rho, lam * (1 - rho)) for w, lam in pairs)

    tol = 1e-4  # their default
    while rho and tol > 1e-14 and gap((last_fit or theirs)(tol)) > TOLERANCE:
        tol /= 2

    calls = [ours, partial(theirs, tol), partial(theirs, 1e-4)][: 3 if rho else 2]
    answers: dict[int, Array] = {}
    keeping = [lambda i=i: answers.update({i: calls[i]()}) for i in range(len(calls))]
    times = seconds(*keeping, budget=0.3, patience=2)
    cells = [f"{duration(taken)} ({gap(answers[i]):.0e})" for i, taken in enumerate(times)]
    return [*cells[:2], f"{times[1] / times[0]:.1f}×", cells[2] if rho else "the same"]


def rows() -> Iterator[list[str]]:
    for task, (make_race, sizes) in TASKS.items():
        for n, d in sizes:
            yield [task, f"{n:,}×{d:,}", *measure(make_race, *sample(n, d))]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # the table shows the gap instead
    header = ["task, peer", "N×d", "ours (gap)", "scikit-learn (gap)", "speed-up", "at its default"]
    print_table(header, rows())
