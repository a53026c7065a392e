"""The squared loss of two weights, and where its growing ellipse first meets a ball.

Walk round the ball's rim. The loss has a minimum wherever its slope turns from negative to
positive: along an arc, or at a corner, where the slope jumps. Each such place is bracketed on a
grid and narrowed down, and the lowest wins. That finds the global minimum for p < 1 too.
A disc has a shorter way, through ridge's formula.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.solvers.balls import LONG, SHORT, Ball, round_trip
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.scaling import Problem, column_norms

_ROUNDING = 8 * EPS
_TINY_RATIOS = np.geomspace(1e-60, 1e-3, 20)  # columns of very different scales end up here
_MOST_NEWTON_STEPS = 50
_TINY = np.finfo(float).tiny
_BLUR = 1e-12  # the relative change of a weight that `gap` puts down to rounding
_NEARLY_SQUARE = 1e3  # a p past which the slopes near a corner have lost digits


@dataclass(frozen=True, eq=False)
class Bowl:
    """loss(w) = ‖factor·w − target‖² + a constant, least at w = `optimum`."""

    factor: Array
    target: Array
    optimum: Array

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """The mean squared error of two columns, in two rows however many the data has."""
        parts, root_n = design_svd(problem), np.sqrt(len(problem.y))
        factor, target = np.zeros((2, 2)), np.zeros(2)
        factor[: len(parts.s)] = parts.s[:, None] * parts.Vt / root_n
        target[: len(parts.s)] = parts.z / root_n
        return cls(factor, target, parts.shortest() + 0.0)

    @classmethod
    def around(cls, optimum: ArrayLike, correlation: float, spreads: ArrayLike = (1, 1)) -> Self:
        """The loss for two features with this correlation and these root-mean-square sizes."""
        factor = np.array([(1, correlation), (0, np.sqrt(1 - correlation**2))]) * spreads
        return cls(factor, factor @ np.asarray(optimum), np.asarray(optimum, float))

    @cached_property
    def curvature(self) -> Array:
        """XᵀX/N."""
        return self.factor.T @ self.factor

    @cached_property
    def spreads(self) -> Array:
        return column_norms(self.factor)

    @property
    def correlation(self) -> float:
        """The cosine between the two columns; 0 if either is zero."""
        both = self.spreads.prod()
        return float(np.clip(self.curvature[0, 1] / both, -1, 1)) if both else 0.0

    @property
    def singular(self) -> bool:
        """Whether a whole line of weights shares the least loss."""
        return not self.factor.any(axis=1).all()

    def gain(self, w: Array) -> Array:
        """How much lower the loss is than at zero, at one point or at each row."""
        fitted = w @ self.factor.T
        return np.asarray((fitted * (2 * self.target - fitted)).sum(axis=-1))

    def excess(self, w: ArrayLike) -> Array:
        """The loss over the least possible, at one point or at each row."""
        return np.asarray(((np.asarray(w) @ self.factor.T - self.target) ** 2).sum(axis=-1))

    def touch(self, ball: Ball, budgets: ArrayLike, *, rough: bool = False) -> Array:
        """The best point of the ball for each budget, as rows. `rough` is enough to draw."""
        budgets = np.asarray(budgets, float)
        points = np.where(budgets[:, None] > 0, self.optimum, 0.0)
        binding = (budgets > 0) & (budgets < ball.size(self.optimum))
        if ball.p == 2 and self._is_round_enough:
            for row in np.flatnonzero(binding):
                points[row] = self._best_on_circle(budgets[row])
        elif binding.any():
            points[binding] = self._best_on_rim(ball, budgets[binding], rough)
        return points + 0.0

    @property
    def _is_round_enough(self) -> bool:
        """Whether turning to the ellipses' own axes loses no digits that count."""
        spreads = self.spreads
        return bool(0 < spreads.max() < 100 * spreads.min() and abs(self.correlation) < 0.999)

    def _best_on_circle(self, t: float) -> Array:
        """Ridge, at the λ where ‖w‖ = t. On 1/‖w‖, Newton's steps rise to it and never pass it."""
        curvatures, axes = np.linalg.eigh(self.curvature)
        length = math.hypot(*self.optimum)
        a, b = (curvatures / curvatures[1]).tolist()
        u, v = (self.optimum @ axes / length).tolist()
        # x and y are w ÷ t along those axes, and `lam` is λ times `share`: nothing can overflow.
        share = float(t) / length
        lam = max(a * (1 - share), 0.0)
        for _ in range(_MOST_NEWTON_STEPS):
            x, y = a * u / (a * share + lam), b * v / (b * share + lam)
            size = math.hypot(x, y)
            if size - 1 < 4 * EPS:
                break
            lam += (size - 1) * size**2 / (x * x / (a * share + lam) + y * y / (b * share + lam))
        return np.asarray(axes @ (x, y) * (t / size))

    def _best_on_rim(self, ball: Ball, budgets: Array, rough: bool) -> Array:
        # Two minima can lie close together, on either side of the optimum's own direction.
        short, long = np.sort(np.abs(self.optimum))
        grid = ball.ratios(5 if ball.convex else 17 if rough else 129)
        extra = [short / long] if rough else np.append(_TINY_RATIOS, short / long)
        ratio, arcs = round_trip(np.union1d(grid, extra))
        rising = self._slope(ball, arcs, ratio, budgets[:, None]) >= 0
        owner, before = np.nonzero(~rising & np.roll(rising, -1, axis=1))
        after = (before + 1) % len(ratio)
        arcs, t = arcs[before], budgets[owner]
        ratio = self._narrow(ball, arcs, ratio[before], ratio[after], t, rough)

        long = ball.arc(ratio, t)[0]
        if ball.sparse:  # just where a weight enters, rounding must not spoil its zero
            effect = ratio * long * (np.abs(SHORT[arcs]) @ self.spreads)
            ratio[(ratio < _ROUNDING) & (effect < _ROUNDING * np.linalg.norm(self.target))] = 0
        points = long[:, None] * (LONG[arcs] + ratio[:, None] * SHORT[arcs])
        order = np.lexsort((self._ranking(points), owner))
        return np.asarray(points[order[np.searchsorted(owner, np.arange(len(budgets)))]])

    def _narrow(
        self, ball: Ball, arcs: Indices, start: Array, end: Array, t: Array, rough: bool
    ) -> Array:
        """The ratio between each `start` and `end` at which the slope turns positive."""
        if (start == end).all():  # all at corners
            return start
        cuts, rounds = (8, 2) if rough else (256, 6) if len(t) < 8 else (16, 12)
        steps, rows = np.linspace(0, 1, cuts + 1), np.arange(len(t))
        for _ in range(rounds):
            ratio = start[:, None] + (end - start)[:, None] * steps
            slope = self._slope(ball, arcs[:, None], ratio, t[:, None])
            rising = slope >= 0
            rising[:, 0], rising[:, -1] = False, True
            turn = rising.argmax(axis=1)
            start, end = ratio[rows, turn - 1], ratio[rows, turn]
        down, up = np.abs(slope[rows, turn - 1]), np.abs(slope[rows, turn])
        return np.asarray(end + (start - end) * np.where(up > _TINY, up / (down + up), 0))

    def _slope(self, ball: Ball, arcs: Indices, ratio: Array, t: Array) -> Array:
        """A positive multiple of the loss's slope, going anticlockwise. It is never quite zero."""
        long, out_long, out_short = ball.arc(ratio, t)
        (a1, a2), (b1, b2) = LONG.T[:, arcs], SHORT.T[:, arcs]
        w1, w2 = long * (a1 + ratio * b1), long * (a2 + ratio * b2)
        n1, n2 = out_long * a1 + out_short * b1, out_long * a2 + out_short * b2
        slope, level = np.zeros_like(w1), np.ones(n1.shape, bool)
        for (f1, f2), target in zip(self.factor, self.target, strict=True):
            along = f2 * n1 - f1 * n2
            slope += along * (f1 * w1 + f2 * w2 - target)
            level &= np.abs(along) <= _ROUNDING * np.abs(f2 * n1)
        # Where the loss cannot choose, as with duplicate columns, head for the optimum's side.
        # Likewise on the far side of a convex ball, which leaves a single minimum to find.
        o1, o2 = self.optimum
        lost = level | (n1 * (o1 - w1) + n2 * (o2 - w2) <= 0) if ball.convex else level
        sign = np.where(lost, o1 * w2 - o2 * w1, slope) + 0.0
        return np.asarray(np.copysign(np.abs(slope) + _TINY, sign))

    def _ranking(self, points: Array) -> Array:
        """The loss less its value at zero, or its least value, whichever keeps more digits."""
        gain, at_zero = self.gain(points), self.target @ self.target
        return np.asarray(np.where(gain < at_zero / 2, -gain, self.excess(points) - 2 * at_zero))

    def _pull(self, w: Array) -> Array:
        """How fast the loss falls as each weight moves away from zero."""
        descent = 2 * (self.target - self.factor @ w) @ self.factor
        return np.asarray(np.where(w == 0, np.abs(descent), np.sign(w) * descent))

    def _multiplier(self, ball: Ball, w: Array, t: float) -> float:
        """How fast the loss falls as the budget grows."""
        pull, slopes = self._pull(w), ball.slopes(np.abs(w), t)
        used = (np.abs(w) > _TINY_RATIOS[0] * np.abs(w).max()) & (self.spreads > 0) & (slopes > 0)
        if ball.p > _NEARLY_SQUARE:
            return max(float(pull[used] @ np.abs(w[used]) / t), 0.0)
        # Each weight in use gives pull / slope. Trust most the one that rounding touches least.
        trust = np.divide(slopes, self.spreads, out=np.zeros(2), where=used)
        return max(float(pull[trust.argmax()] / slopes[trust.argmax()]), 0.0)

    def matching_lam(self, ball: Ball, w: Array, t: float) -> float:
        """The λ at which the solution `w` for budget `t` is stationary for loss + λ·penalty."""
        if t >= ball.size(self.optimum):
            return 0.0
        if t == 0:
            return self.lam_max(ball)
        with np.errstate(over="ignore"):  # λ is out of range where p is in the hundreds
            rate = self._multiplier(ball, w, t) / ball.power
            return float(rate * np.float64(t) ** (1 - ball.power)) if rate else 0.0

    def lam_max(self, ball: Ball) -> float:
        """The λ from which zero is stationary, for a convex ball; otherwise infinity."""
        pull = self._pull(np.zeros(2))
        if ball.p == np.inf:
            return float(pull.sum())
        slope = ball.slopes(np.zeros(2), 1.0)[0]
        return float(pull.max() / slope) if 0 < slope < np.inf else np.inf

    def gap(self, ball: Ball, w: Array, t: float) -> float:
        """The relative residual of the Karush–Kuhn–Tucker conditions at `w`."""
        size, scale = float(ball.size(w)), 2 * np.linalg.norm(self.target) * self.spreads
        if t == 0:
            return float(size > 0)
        residual = np.abs(self._pull(w))
        if size > t * (1 - 4 * _BLUR) and (multiplier := self._multiplier(ball, w, t)):
            blur = _BLUR * (np.abs(w) + _BLUR * scale / np.where(scale > 0, self.spreads, 1) ** 2)
            nearby = np.maximum(np.abs(w) + np.outer((-1, 1), blur), 0)
            allowed = multiplier * ball.slopes(nearby, t)
            lowest = np.where(w == 0, 0, allowed.min(axis=0))
            residual = np.abs(self._pull(w) - np.clip(self._pull(w), lowest, allowed.max(axis=0)))
        return max(float((residual / np.where(scale > 0, scale, 1)).max()), size / t - 1)
