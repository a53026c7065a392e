"""Choosing parameters by their error on rows that the fit has not seen."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    Array,
    Indices,
    as_data,
    as_matrix,
    as_penalties,
    check_integer,
    column_labels,
)
from regwidgets.solvers.linear.elastic_net import elastic_net, elastic_net_path
from regwidgets.solvers.linear.lasso import lasso, lasso_path
from regwidgets.solvers.linear.path import Path
from regwidgets.solvers.linear.ridge import ridge, ridge_path
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.results import Frozen, describe, read_only
from regwidgets.text import suggestion

Solver = Callable[..., Any]

_PATHS: dict[Solver, Callable[..., Path]] = {
    ridge: ridge_path,
    lasso: lasso_path,
    elastic_net: elastic_net_path,
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidation(Frozen):
    """Held-out mean squared errors. `mean` and `se` have an axis for each name in `grid`."""

    _grid: dict[str, Any]
    mean: Array
    se: Array
    _refit: Solver

    @property
    def grid(self) -> Mapping[str, Any]:
        """The values that were tried, by name."""
        return MappingProxyType(self._grid)

    @property
    def best(self) -> dict[str, Any]:
        """The searched parameters' values at the least mean error."""
        return _values_at(self.grid, self._best_index)

    @cached_property
    def best_fit(self) -> Any:
        """The solver's fit to all the rows at `best`."""
        return self._refit(**self.best)

    @property
    def lam_1se(self) -> float:
        """The largest λ within one standard error of the best, the other parameters as in it."""
        if "lam" not in self.grid:
            raise AttributeError("lam_1se needs a search over lam: pass lam=[...].")
        best = self._best_index
        line = tuple(slice(None) if k == "lam" else i for k, i in zip(self.grid, best, strict=True))
        return float(self.grid["lam"][self.mean[line] <= self.mean[best] + self.se[best]].max())

    @property
    def _best_index(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(self.mean.argmin(), self.mean.shape)))

    def __repr__(self) -> str:
        return describe(self, **self.best, mse=float(self.mean.min()))


def cross_validate(
    solver: Solver, X: ArrayLike, y: ArrayLike, folds: int = 10, *, seed: int = 0, **grid: Any
) -> CrossValidation:
    """Score `solver(X, y, **parameters)` on held-out rows, for every combination in `grid`.

    A keyword given as a list, tuple, range or array is searched; any other is passed on as it
    is. For ridge, the lasso and the elastic net, `lam` defaults to the path's own grid. The
    solver sees only a fold's training rows, so its centring and scaling are learnt from those.
    """
    if not callable(solver):
        raise TypeError(f"solver must be a function, such as solvers.ridge, not {solver!r:.60}.")
    _require_keywords(solver, grid)
    features, target = as_data(X, y)
    held_out = split_rows(len(target), folds, seed)
    searched = {name: choices(name, v) for name, v in grid.items() if _is_searched(v)}
    fixed = {name: value for name, value in grid.items() if name not in searched}
    if solver in _PATHS and "lam" not in grid:
        searched["lam"] = _default_lams(_PATHS[solver], features, target, searched, fixed)

    errors = []
    for test in held_out:
        train = np.delete(np.arange(len(target)), test)
        parts = features[train], target[train], features[test], target[test]
        errors.append(_fold_errors(solver, *parts, searched, fixed))
    refit = partial(solver, kept(X), target.copy(), **fixed)
    return summarise(np.array(errors), searched, refit)


def kept(X: ArrayLike) -> ArrayLike:
    """A copy of X to refit later. A data frame stays one, so that the fit knows its columns."""
    return deepcopy(X) if column_labels(X) else as_matrix(X).copy()


def split_rows(n_rows: int, folds: int = 10, seed: int = 0) -> list[Indices]:
    """The rows that each fold holds out. With fewer rows than folds, each row is a fold."""
    folds = check_integer(folds, "folds", 2)
    require_two_rows(n_rows)
    order = np.random.default_rng(check_integer(seed, "seed")).permutation(n_rows)
    return np.array_split(order, min(folds, n_rows))


def _require_keywords(solver: Solver, grid: Mapping[str, Any]) -> None:
    """Name the solver that the user chose, and not the path that would stand in for it."""
    if solver in _PATHS.values():
        name = solver.__name__
        raise TypeError(f"Pass {name.removesuffix('_path')}, not {name}: it uses the path itself.")
    if _path_predictions(solver):
        known = list(inspect.signature(solver).parameters)[2:]
        for name in grid.keys() - known:
            raise TypeError(f"{solver.__name__} has no keyword {name!r}.{suggestion(name, known)}")


def require_two_rows(n_rows: int) -> None:
    if n_rows < 2:
        raise ValueError("Cross-validation needs at least 2 rows: one to fit and one to hold out.")


def _fold_errors(
    solver: Solver,
    X: Array,
    y: Array,
    X_test: Array,
    y_test: Array,
    searched: dict[str, Any],
    fixed: dict[str, Any],
) -> Array:
    """One fold's mean squared error at each point of the grid: ∞ where the solver refuses."""
    along_path = _path_predictions(solver) if "lam" in searched else None
    looped = {name: v for name, v in searched.items() if not (along_path and name == "lam")}
    errors = np.full([len(values) for values in searched.values()], np.inf)
    # A view with the λ axis last, so that one assignment stores a whole path.
    cells = np.moveaxis(errors, list(searched).index("lam"), -1) if along_path else errors
    refusal = None
    for index in np.ndindex(cells.shape[: len(looped)]):
        keywords = fixed | _values_at(looped, index)
        try:
            if along_path:
                predicted = along_path(X, y, X_test, searched["lam"], **keywords).T
            else:
                predicted = np.reshape(solver(X, y, **keywords).predict(X_test), len(y_test))
        except PrecisionError as error:
            refusal = error
        else:
            cells[index] = np.mean((y_test - predicted) ** 2, axis=-1)
    if refusal and np.isinf(errors).all():
        raise refusal
    return errors


def _path_predictions(solver: Solver) -> Callable[..., Array] | None:
    """A function that predicts for many λ at once, a column for each, if the solver has one."""
    if solver in _PATHS:
        return partial(_predict_along, _PATHS[solver])
    return getattr(solver, "path_predictions", None)


def _predict_along(
    make_path: Callable[..., Path], X: Array, y: Array, X_test: Array, lams: Array, **keywords: Any
) -> Array:
    return make_path(X, y, **keywords).predict(X_test, lams)


def _default_lams(
    make_path: Callable[..., Path],
    X: Array,
    y: Array,
    searched: dict[str, Any],
    fixed: dict[str, Any],
) -> Array:
    """One grid that covers the path of every combination of the other parameters."""
    ends = [
        make_path(X, y, **fixed, **_values_at(searched, index)).grid(2)
        for index in np.ndindex(*map(len, searched.values()))
    ]
    return read_only(np.geomspace(np.max(ends), np.min(ends), 100))


def summarise(errors: Array, searched: dict[str, Any], refit: Solver) -> CrossValidation:
    """Means and standard errors over the first axis. It overwrites `errors`."""
    n, scored = len(errors), np.isfinite(errors).all(axis=0)
    if not scored.any():
        raise PrecisionError("No point of the grid could be fitted and scored on every fold.")
    errors[:, ~scored] = 0.0
    mean = errors.mean(axis=0)
    errors /= np.where(mean > 0, mean, 1.0)  # or the squares of squared errors could overflow
    se = mean * errors.std(axis=0, ddof=1) / np.sqrt(n)
    return CrossValidation(
        _grid=searched,
        mean=np.where(scored, mean, np.inf),
        se=np.where(scored, se, np.inf),
        _refit=refit,
    )


def _is_searched(value: object) -> bool:
    return isinstance(value, list | tuple | range) or np.ndim(value) > 0  # type: ignore[arg-type]


def choices(name: str, values: Any) -> Any:
    """The values to try for one parameter, in a form that cannot be changed."""
    if name == "lam":
        return read_only(as_penalties(values).copy())
    if not len(values):
        raise ValueError(f"{name} is empty. Give at least one value to try.")
    return tuple(values)


def _values_at(grid: Mapping[str, Any], index: tuple[int, ...]) -> dict[str, Any]:
    chosen = {name: values[i] for (name, values), i in zip(grid.items(), index, strict=True)}
    return {name: v.item() if isinstance(v, np.generic) else v for name, v in chosen.items()}
