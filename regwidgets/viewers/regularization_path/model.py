"""The numbers behind the picture: the path, its cross-validation, and the penalty beside it.

A *weight* here is a coefficient as the penalty sees it: per standard deviation of its feature if
the features are standardised, and otherwise per unit.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets import solvers
from regwidgets.arrays import LARGEST, Array, Indices
from regwidgets.engine import Params, memo
from regwidgets.plotting.lam_axis import LamAxis
from regwidgets.plotting.scales import rounded

PENALTIES = {"lasso": "lasso", "ridge": "ridge", "elastic_net": "elastic net"}
X_AXES = {"lam": "λ", "l1_fraction": "share of the L1 norm", "df": "degrees of freedom"}
FEW_KNOTS = 40  # up to this many are stops of the λ slider
_DRAWN_KNOTS = 300  # more lie closer than a pixel
_FEW_FEATURES = 30  # up to this many, the lasso's path is cheap enough to rank them for any penalty


@dataclass(frozen=True, eq=False)
class SampledPath:
    """A solver's path, read at the λ where it is drawn. Only the lasso has `knots`."""

    path: solvers.Path
    axis: LamAxis
    knots: tuple[solvers.Knot, ...]

    @cached_property
    def stops(self) -> tuple[float, ...]:
        """The values of the λ slider."""
        knots = self.knots if len(self.knots) <= FEW_KNOTS else self.knots[:1]
        return tuple(sorted({*self.axis.stops, *(knot.lam for knot in knots)}))

    @cached_property
    def lams(self) -> Array:
        """Where the drawn curves have their corners, rising from 0."""
        corners = [knot.lam for knot in self.knots[:_DRAWN_KNOTS]]
        if self.path.lam_max < self.axis.top:
            corners.append(self.path.lam_max)
        return np.union1d(self.stops, corners)

    @cached_property
    def weights(self) -> Array:
        """A row of weights for each of `lams`."""
        return self.path.coefs_at(self.lams) * self.path.scale

    def weights_at(self, lam: float) -> Array:
        """The weights at one λ. At a stop of the slider they are known already."""
        known = self.weights[self.lams == lam]
        weights: Array = known[0] if len(known) else self.path.coefs_at([lam])[0] * self.path.scale
        return weights

    def places(self, x_axis: str, lams: ArrayLike) -> Array:
        """Where these λ lie on one of the `X_AXES`."""
        if x_axis == "lam":
            return np.minimum(lams, self.axis.top)
        if x_axis == "l1_fraction":
            norms: Array = np.abs(self.path.coefs_at(lams) * self.path.scale).sum(axis=1)
            return norms / float(np.abs(self.weights[0]).sum() or 1)
        if self.knots:  # the count jumps at a knot, so join the knots' counts with straight lines
            return np.asarray(np.interp(np.asarray(lams), self.path.lams[::-1], self._knot_counts))
        return self.path.df_at(lams)

    @cached_property
    def _knot_counts(self) -> Array:
        return self.path.df_at(self.path.lams[::-1])


def l1_ratio(p: Params) -> float:
    """ρ. Only the elastic net reads `p.l1_ratio`, so the other paths do not depend on it."""
    if p.penalty == "elastic_net":
        return float(p.l1_ratio)
    return 1.0 if p.penalty == "lasso" else 0.0


def extremes(p: Params) -> list[Params]:
    """The penalties that set the axes' limits: the elastic net slides between the other two."""
    if p.penalty == "elastic_net":
        return [p.replace(penalty="lasso"), p.replace(penalty="ridge")]
    return [p]


def _options(p: Params) -> dict[str, Any]:
    return {"l1_ratio": l1_ratio(p), "intercept": p.intercept, "standardize": p.standardize}


@memo(6)
def sampled_path(p: Params) -> SampledPath:
    X, y = p._table.X, p._table.y
    if p.penalty == "elastic_net":
        axis = lam_axis(p)
        return SampledPath(solvers.elastic_net_path(X, y, lams=axis.stops, **_options(p)), axis, ())
    path = solvers.elastic_net_path(X, y, **_options(p))
    knots = path.knots if isinstance(path, solvers.LassoPath) else ()
    return SampledPath(path, LamAxis.of(path), knots)


@memo()
def lam_axis(p: Params) -> LamAxis:
    """The range of λ. The elastic net has one for every ρ, so that its axis holds still."""
    if p.penalty != "elastic_net":
        return sampled_path(p).axis
    lasso, ridge = (sampled_path(end).axis for end in extremes(p))
    # λ_max is the lasso's divided by ρ, so this reaches it down to about ρ = 0.1.
    return LamAxis(min(lasso.bend, ridge.bend), rounded(max(7 * lasso.top, ridge.top)))


def lam_stops(p: Params) -> tuple[float, ...]:
    return sampled_path(p).stops if p.penalty == "lasso" else lam_axis(p).stops


@memo(6)
def cross_validation(p: Params) -> solvers.CrossValidation:
    X, y = p._table.X, p._table.y
    return solvers.cross_validate(solvers.elastic_net, X, y, lam=lam_stops(p), **_options(p))


@memo()
def default_lam(p: Params) -> float:
    """The largest λ whose cross-validation error is hardly above the least.

    This is the one-standard-error rule, held back where few rows make that error large: it gives
    up at most 5%, and at most half of what the features gain. The elastic net takes the lesser of
    the lasso's λ and ridge's, so that neither part is too strong at any ρ, and ρ need not move λ.
    """
    lam = np.inf
    for end in extremes(p):
        cv = cross_validation(end)
        least, se = cv.mean.min(), cv.se[cv.mean.argmin()]
        slack = min(se, 0.05 * least, (cv.mean[-1] - least) / 2)
        lam = min(lam, cv.grid["lam"][cv.mean <= least + slack].max())
    # These stops leave out the knots, whose captions would crowd the first picture.
    return max(stop for stop in lam_axis(p).stops if stop <= lam)


def feature_order(p: Params) -> Indices:
    """The features, by how long they stay in use along the path, and then by their size.

    Where there are few, one order serves every option, so that each keeps its row and colour.
    """
    if p._table.n_columns <= _FEW_FEATURES:
        p = p.replace(penalty="lasso", standardize=True)
    sizes = np.abs(sampled_path(extremes(p)[0]).weights)
    shares = sizes / np.maximum(sizes.max(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.lexsort((-shares.sum(axis=0), -np.count_nonzero(sizes, axis=0)))


def compared(p: Params) -> Params:
    """The same parameters with the penalty that `compare` shows beside the viewer's own."""
    return p.replace(penalty="lasso" if p.penalty == "ridge" else "ridge")


def lams_of_equal_error(p: Params, lams: ArrayLike) -> Array:
    """The λ at which the compared penalty has the training error that our own has at `lams`.

    That error rises with λ, so a fine table of it can be read backwards, to about three digits.
    Ridge never quite reaches w = 0: there the answer is the table's largest λ.
    """
    errors = _excess_error(sampled_path(p), lams)
    equal: Array = np.interp(errors, *_error_table(compared(p))) * np.greater(lams, 0)
    return equal


@memo()
def _error_table(p: Params) -> tuple[Array, Array]:
    sampled = sampled_path(p)
    high, low = np.minimum(sampled.path.grid(2), LARGEST / 1000)
    lams = np.append(0, np.geomspace(low, 100 * high if p.penalty == "ridge" else high, 600))
    return np.maximum.accumulate(_excess_error(sampled, lams)), lams


def _excess_error(sampled: SampledPath, lams: ArrayLike) -> Array:
    """‖X(w − ŵ)‖: the root of what the penalty adds to the least sum of squares."""
    path = sampled.path
    shifts = path.coefs_at(lams) * path.scale - sampled.weights[0]
    lengths: Array = np.linalg.norm(shifts @ path.problem.reduced[0].T, axis=1)
    return lengths


@memo(4)
def stop_places(p: Params, is_compared: bool) -> Array:
    """Where the slider's stops lie on the x axis of our own path, or of the compared one."""
    if is_compared:
        return sampled_path(compared(p)).places(p.x_axis, lams_of_equal_error(p, lam_stops(p)))
    return sampled_path(p).places(p.x_axis, lam_stops(p))
