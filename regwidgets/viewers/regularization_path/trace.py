"""A path as it is drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices
from regwidgets.plotting.lam_axis import LamAxis
from regwidgets.solvers import Knot, LassoPath, Path

X_AXES = {"lam": "λ", "l1_fraction": "share of the L1 norm", "df": "degrees of freedom"}
FEW_KNOTS = 40  # up to this many are stops of the λ slider
_DRAWN_KNOTS = 300  # more lie closer than a pixel


@dataclass(frozen=True, eq=False)
class Trace:
    """Weights are coefficients as the penalty sees them: per standard deviation if standardised."""

    path: Path
    lam_axis: LamAxis
    has_knots: bool  # False for an elastic net, even at the end where it is a lasso

    @cached_property
    def knots(self) -> tuple[Knot, ...]:
        return self.path.knots if self.has_knots and isinstance(self.path, LassoPath) else ()

    @cached_property
    def stops(self) -> tuple[float, ...]:
        knots = self.knots if len(self.knots) <= FEW_KNOTS else self.knots[:1]
        return tuple(sorted({*self.lam_axis.stops, *(knot.lam for knot in knots)}))

    @cached_property
    def lams(self) -> Array:
        """Where the drawn curves have their corners, rising from 0."""
        corners = [knot.lam for knot in self.knots[:_DRAWN_KNOTS]]
        if self.path.lam_max < self.lam_axis.top:
            corners.append(self.path.lam_max)
        return np.union1d(self.stops, corners)

    @cached_property
    def weights(self) -> Array:
        return self.weights_at(self.lams)

    def weights_at(self, lams: ArrayLike) -> Array:
        return self.path.coefs_at(lams) * self.path.scale

    def weights_of(self, lam: float) -> Array:
        """The weights at one λ, which for a stop of the slider are known already."""
        i = min(int(np.searchsorted(self.lams, lam)), len(self.lams) - 1)
        weights: Array = self.weights[i] if self.lams[i] == lam else self.weights_at([lam])[0]
        return weights

    def places(self, x_axis: str, lams: ArrayLike) -> Array:
        """Where these λ lie on an x axis."""
        if x_axis == "lam":
            return np.minimum(lams, self.lam_axis.top)
        if x_axis == "l1_fraction":
            norms: Array = np.abs(self.weights_at(lams)).sum(axis=1)
            return norms / float(np.abs(self.weights[0]).sum() or 1)
        if self.knots:  # the count jumps at a knot, so join the knots' counts with straight lines
            knots, counts = self.path.lams[::-1], self._knot_counts[::-1]
            return np.asarray(np.interp(np.asarray(lams), knots, counts))
        return self.path.df_at(lams)

    @cached_property
    def _knot_counts(self) -> Array:
        return self.path.df_at(self.path.lams)

    @cached_property
    def ranking(self) -> Indices:
        """The features, by how long they are in use along the path, and then by how large."""
        sizes = np.abs(self.weights)
        shares = sizes / np.maximum(sizes.max(axis=1, keepdims=True), np.finfo(float).tiny)
        return np.lexsort((-shares.sum(axis=0), -np.count_nonzero(sizes, axis=0)))

    @cached_property
    def telling_lam(self) -> float:
        """A stop at which the fit is well on its way to 0, but far from there."""
        stops = np.array(self.lam_axis.stops)
        weights = self.weights[np.searchsorted(self.lams, stops)]
        sizes = np.linalg.norm(weights @ self.path.problem.X[:2000].T, axis=1)
        shrunk = np.flatnonzero(sizes < 0.85 * sizes[0])
        return float(stops[shrunk[0] if len(shrunk) else len(stops) // 2])
