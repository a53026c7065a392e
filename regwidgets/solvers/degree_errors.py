"""The training and 10-fold held-out errors of polynomials of every degree.

The held-out errors are those of `cross_validate`, for a small part of its work. A *split* is a fit
without one fold, scored on that fold; the last split fits all the rows and is scored on them all.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, as_data
from regwidgets.solvers.cross_validation import split_rows
from regwidgets.solvers.linear.feature_maps import as_penalty
from regwidgets.solvers.linear.polynomial import SAFE_LAM, Polynomials
from regwidgets.solvers.nested import FEW_LAMS, NESTED, nested_least_squares
from regwidgets.solvers.numerics.scaling import column_norms
from regwidgets.solvers.polynomial_basis import Basis, newton_basis

_WORST_CONDITION = 1e5  # of a basis that was made for all the rows, on those of one split


class DegreeErrors:
    """Called with λs, it gives the two tables: each has a row for each degree from 0."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        degree: int,
        penalty: str = "ridge",
        intercept: bool = True,
        standardize: bool = True,
    ) -> None:
        X, self._y = as_data(x, y)
        self._x, self._degree, self._penalty = X[:, 0], degree, as_penalty(penalty)
        self._intercept, self._standardize = intercept, standardize
        self._folds = split_rows(len(X))
        self._scorers: dict[int, Callable[[Array], Array]] = {}
        basis, self._shared = newton_basis(self._x, degree, intercept), None
        if 0 < len(basis) == degree:
            self._shared = SharedBasis(basis, self._x, self._y, self._folds, intercept)

    def __call__(self, lams: Array) -> tuple[Array, Array]:
        *held_out, training = (self._errors(split, lams) for split in range(len(self._folds) + 1))
        return training, np.mean(held_out, axis=0)

    def _errors(self, split: int, lams: Array) -> Array:
        if self._shared and self._shared.suits[split]:
            if lams.tolist() == [0]:
                return self._shared.unpenalised(split)
            is_safe = self._intercept and self._standardize and lams.min() > SAFE_LAM
            if is_safe and len(lams) <= FEW_LAMS[self._penalty]:
                return self._shared.penalised(split, lams, self._penalty)
        if split not in self._scorers:
            self._scorers[split] = self._own_scorer(split)
        return self._scorers[split](lams)

    def _own_scorer(self, split: int) -> Callable[[Array], Array]:
        """The way that suits any data: a basis for this split's own rows."""
        x, y = self._x, self._y
        train = test = np.arange(len(y))
        if split < len(self._folds):
            train, test = np.delete(train, self._folds[split]), self._folds[split]
        fits = Polynomials(x[train], y[train], self._degree, self._intercept, self._standardize)
        return fits.scorer(x[test], y[test], self._penalty)


class SharedBasis:
    """Every split from one pass over the rows, in place of a pass for each.

    Each fold's rows [1, basis(x), y] shrink to the triangle R of their QR decomposition, which
    gives every curve the same squared error. A stack of triangles stands for all their rows.
    """

    def __init__(
        self, basis: Basis, x: Array, y: Array, folds: list[Indices], intercept: bool
    ) -> None:
        self._basis, self._first, self._width = basis, int(intercept), float(np.ptp(x))
        size = self._first + len(basis) + 1
        # Rows of zeros fill the folds up to one length, which is enough for a whole triangle.
        rows = np.zeros((len(folds), size, max(size, len(folds[0])))).swapaxes(1, 2)
        for own, fold in zip(rows, folds, strict=True):
            own[: len(fold), : self._first] = 1
            own[: len(fold), self._first : -1] = basis(x[fold])
            own[: len(fold), -1] = y[fold] - intercept * y[0]
        triangles = np.asarray(np.linalg.qr(rows, mode="r"))
        kept = 1 - np.eye(len(folds) + 1, len(folds))
        stacks = (kept[:, :, None, None] * triangles).reshape(len(kept), -1, size)
        self._trains = np.asarray(np.linalg.qr(stacks, mode="r"))
        self._tests = [*triangles, self._trains[-1]]
        self._n_train = [*(len(y) - len(fold) for fold in folds), len(y)]
        self._n_test = [*map(len, folds), len(y)]
        # Not so for a split that has lost a far outlier, or too many of a few distinct x.
        s = np.linalg.svd(self._trains[:, :-1, :-1], compute_uv=False)
        self.suits = s[:, 0] < _WORST_CONDITION * s[:, -1]

    def unpenalised(self, split: int) -> Array:
        """With no penalty, every basis gives the same curves."""
        curves = nested_least_squares(self._trains[split])
        if not self._first:  # with no intercept, degree 0 is ŷ = 0
            curves = np.column_stack([np.zeros(len(curves)), curves])
        return self._scored(split, curves[None])

    def penalised(self, split: int, lams: Array, penalty: str) -> Array:
        """With an intercept, and a penalty on the powers as this split's rows standardise them."""
        R, n, basis = self._trains[split], self._n_train[split], self._basis
        means = R[0] / R[0, 0]  # the first column is all ones, so the other rows of R are centred
        powers = basis.of_powers(basis.roots[0] + basis.scales[0] * means[1], self._width)[:, 1:]
        powers[0] -= means[:-1] @ powers
        powers *= np.sqrt(n) / column_norms(R[1:-1, :-1] @ powers)
        weights = NESTED[penalty](R[1:-1, :-1] @ powers, R[1:-1, -1], n, lams)
        curves = np.zeros((len(lams), len(powers), len(powers)))
        curves[:, :, 1:] = powers @ weights
        curves[:, 0] += means[-1]
        return self._scored(split, curves)

    def _scored(self, split: int, curves: Array) -> Array:
        """`curves` has a matrix for each λ, and in it a column of weights for each degree."""
        test = self._tests[split]
        misses = test[:, :-1] @ curves - test[:, -1:]
        return np.asarray((misses**2).sum(axis=1).T / self._n_test[split])
