"""Data whose true function is known, so that a fit's bias and variance can be measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    LARGEST,
    Array,
    as_matrix,
    check_integer,
    check_nonnegative,
    column_labels,
)
from regwidgets.datasets.dataset import Dataset
from regwidgets.text import count, number, subscript

_GRID_POINTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Dataset):
    """What `simulate` returns: a data set that knows how it was made.

    Attributes
    ----------
    X, y : ndarray
        The features, N×d, and the noisy targets.
    truth : callable
        The true function.
    noise : float
        The standard deviation of the noise.
    seed : int
        What decided this sample's noise.
    X_test : ndarray
        The rows over which bias² and variance are averaged.

    Examples
    --------
    >>> import numpy as np
    >>> import regwidgets as rw
    >>> rw.datasets.simulate(np.sin, np.linspace(0, 6, 30), noise=0.3)
    <Simulation: y against x, with noise 0.3; 30 rows>
    """

    truth: Callable[[Array], Any]
    noise: float
    seed: int
    X_test: Array

    def true_values(self, X: Array) -> Array:
        """The true function at the rows of a matrix. It may be NaN where it is not defined."""
        return _evaluate(self.truth, X)

    def select(self, *names: str) -> Dataset:
        """These features as plain data, since the true function needs them all."""
        return Dataset(self.X, self.y, self.feature_names, self.target_name, "", "").select(*names)

    def __repr__(self) -> str:
        features, rows = ", ".join(self.feature_names), count(len(self.y), "row")
        return f"<Simulation: y against {features}, with noise {number(self.noise)}; {rows}>"


def simulate(
    truth: Callable[[Array], Any],
    X: ArrayLike,
    noise: float = 0.3,
    seed: int = 0,
    X_test: ArrayLike | None = None,
) -> Simulation:
    """Draw y = truth(X) + normal noise, as a data set that any viewer takes.

    The fitting viewers then draw the true function, and split their error into bias², variance
    and noise.

    Parameters
    ----------
    truth : callable
        Gives a number for each row. It gets a vector if there is one feature, and otherwise the
        N×d array.
    X : array_like of shape (N,) or (N, d)
        The features. They stay the same when the noise is drawn again.
    noise : float, default 0.3
        The standard deviation σ of the noise.
    seed : int, default 0
        Decides the noise.
    X_test : array_like, optional
        The rows over which bias² and variance are averaged. By default, a fine grid across the
        range of one feature, or `X` if there are several.

    Returns
    -------
    Simulation
        With `X`, `y`, and all that was given.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.simulate(lambda x: 2 * x, [1, 2, 3], noise=0.1).y.round(2)
    array([2.01, 3.9 , 5.92])
    """
    if not callable(truth):
        raise TypeError(f"truth must be a function of X, such as np.sin, not {truth!r:.60}.")
    noise = check_nonnegative(noise, "noise")
    if noise > LARGEST:
        raise ValueError(f"noise must be at most 1e100, not {noise:g}.")
    seed = check_integer(seed, "seed")
    features, labels = as_matrix(X, "X").copy(), column_labels(X)
    d = features.shape[1]
    places = default_test_rows(features) if X_test is None else _test_rows(X_test, labels, d)
    places.flags.writeable = False
    for name, rows in (("X", features), ("X_test", places)):
        values = _evaluate(truth, rows)
        if len(bad := np.flatnonzero(~(np.abs(values) <= LARGEST))):
            raise ValueError(
                f"truth gives {values[bad[0]]} at row {bad[0]} of {name}. "
                f"Pass an {name} on which it is finite."
            )
    plain = ("x",) if d == 1 else tuple(f"x{subscript(j + 1)}" for j in range(d))
    names = tuple(map(str, labels)) if labels else plain
    target = "target" if "y" in names else "y"
    empty = Simulation(features, np.empty(0), names, target, "", "", truth, noise, seed, places)
    return sample(empty, features, seed)


def sample(simulation: Simulation, X: Array, seed: int) -> Simulation:
    """The same simulation at the rows `X`, with the noise of this `seed`."""
    # Not `default_rng(seed)`: the user may have drawn X from that, and the noise would equal X.
    noise = simulation.noise * np.random.default_rng([seed, 1]).normal(size=len(X))
    return replace(simulation, X=X, y=simulation.true_values(X) + noise, seed=seed)


def default_test_rows(X: Array) -> Array:
    return X if X.shape[1] > 1 else np.linspace(X.min(), X.max(), _GRID_POINTS)[:, None]


def _test_rows(X_test: Any, labels: Any, n_columns: int) -> Array:
    rows, own = as_matrix(X_test, "X_test").copy(), column_labels(X_test)
    if labels and own and tuple(own) != tuple(labels):
        if not set(labels) <= set(own):
            raise ValueError(f"X_test has the columns {own}, but X has {labels}. Pass the same.")
        rows = rows[:, [list(own).index(label) for label in labels]]
    if rows.shape[1] != n_columns:
        raise ValueError(
            f"X_test has {count(rows.shape[1], 'column')} but X has {n_columns}. Pass the same."
        )
    return rows


def _evaluate(truth: Callable[[Array], Any], X: Array) -> Array:
    with np.errstate(all="ignore"):
        values = np.asarray(truth(X[:, 0].copy() if X.shape[1] == 1 else X.copy()))
    if values.dtype.kind not in "biuf" or values.shape not in ((), (len(X),), (len(X), 1)):
        raise ValueError(
            f"truth must give one real number for each of the {count(len(X), 'row')}, but it gave "
            f"values of type {values.dtype} and shape {values.shape}."
        )
    return np.broadcast_to(values.ravel(), len(X)).astype(float)
