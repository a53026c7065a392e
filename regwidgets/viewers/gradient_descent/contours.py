"""The panel in which the iterates walk over the loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regwidgets.arrays import Array
from regwidgets.engine import Stage
from regwidgets.plotting.contours import ellipses
from regwidgets.plotting.shapes import joined, segments
from regwidgets.solvers.linear.descent import DescentProblem
from regwidgets.viewers.gradient_descent.convergence import (
    profile_matrix,
    step_limit,
)
from regwidgets.viewers.gradient_descent.journey import Journey

_RINGS = np.arange(1, 15) / 6
_SHAPE = np.array([1.35, 1])  # of the panel, where both axes have one scale
_TURN = np.linspace(0, 2 * np.pi, 161)
_LABEL_ROOM = np.array([(36, 8), (-36, -8)])
_QUADRANTS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])


@dataclass(frozen=True)
class Window:
    """What the panel shows of θ: one or two `axes`, out to `reach` on each side of `middle`.

    `height` is the loss at the start above its minimum, which sets the scale of the loss axes.
    """

    axes: tuple[int, ...]
    middle: tuple[float, ...]
    reach: tuple[float, ...]
    equal: bool
    height: float

    @classmethod
    def around(cls, problem: DescentProblem, axes: list[int], start: Array) -> "Window":
        """A window that holds the start, the minimum, zero, and the widest zigzag that stays."""
        zigzag = problem.gradient_path(
            step_limit(problem.loss), 30, problem.space.to_data_units(start)
        )[0]
        held = np.vstack([zigzag, problem.loss.optimum, 0 * start])[:, axes]
        height = max(float(problem.loss.excess(start)), 1e-3 * problem.loss.minimum) or 1.0
        steepness = np.linalg.norm(problem.loss.A[:, axes], axis=0)
        climb = np.divide(np.sqrt(height), steepness, np.zeros(len(axes)), where=steepness > 0)
        middle = (held.min(axis=0) + held.max(axis=0)) / 2
        reach = np.maximum(1.45 * np.ptp(held, axis=0) / 2, 0.6 * climb)
        reach[reach == 0] = reach.max() or 1.0
        # Where the axes' units differ widely, equal scales would flatten the walk into one line.
        if equal := len(axes) == 2 and bool(steepness.max() <= 5 * steepness.min()):
            reach = (reach / _SHAPE).max() * _SHAPE
        return cls(tuple(axes), tuple(middle), tuple(reach), equal, height)

    def holds(self, theta: Array) -> bool:
        away = np.abs(theta[list(self.axes)] - self.middle)
        return bool(np.all(away <= np.multiply(self.reach, 1 + 1e-6)))


class Contours:
    """With `lasso` the contours are those of the lasso's objective, and the walk is a staircase.

    A loss of a single parameter has no contours, so there the walk is drawn on its parabola.
    """

    def __init__(
        self,
        stage: Stage,
        ax: Axes,
        problem: DescentProblem,
        window: Window,
        color: str,
        lasso: bool,
    ) -> None:
        theme = stage.theme
        self._ax, self._problem, self._window, self._lasso = ax, problem, window, lasso
        self._axes, self._first = list(window.axes), problem.space.first_weight
        self._middle, self._reach = np.array(window.middle), np.array(window.reach)
        limits = np.column_stack([self._middle - self._reach, self._middle + self._reach])
        self._rings = stage.line(ax, color=theme.grey, linewidth=1, alpha=0.6, gid="contours")
        if len(self._axes) == 1:
            ax.set(
                xlim=limits[0], ylim=problem.loss.minimum + window.height * np.array([-0.15, 1.8])
            )
        else:
            ax.set(xlim=limits[0], ylim=limits[1], aspect="equal" if window.equal else "auto")
        if lasso and len(self._axes) == 2:
            (left, right), (bottom, top) = limits
            zeros = segments([0, left], [bottom, 0], [0, right], [top, 0])
            stage.line(ax, *zeros, color=theme.grey, linewidth=1, linestyle="--", gid="zeros")
        if lasso or len(self._axes) == 1:
            stage.moving(self._rings)
        else:
            self._rings.set_data(*self._squared_rings())
        self._walk = stage.moving(stage.line(ax, color=color, linewidth=1.8, gid="walk"))
        self._stops = stage.moving(stage.dots(ax, color=color, markersize=4, gid="iterates"))
        hollow: dict[str, Any] = {"markerfacecolor": theme.paper, "markeredgewidth": 2.5}
        self._start = stage.moving(
            stage.dots(ax, color=color, markersize=13, gid="start", **hollow)
        )
        self._now = stage.moving(stage.dots(ax, color=color, markersize=10, gid="current"))
        cross: dict[str, Any] = {"marker": "+", "markersize": 14, "markeredgewidth": 2}
        self._goal = stage.moving(stage.dots(ax, color=theme.ink, gid="minimum", **cross))
        self._labels = stage.labels(ax, halo=theme.paper)
        self._colors = [theme.readable(color), theme.ink]

    def place(self, thetas: Array, lam: float) -> Array:
        """Where each θ is in the panel."""
        if len(self._axes) == 2:
            return thetas[:, self._axes]
        losses = self._problem.loss.minimum + self._problem.excess(thetas, lam)
        return np.column_stack([thetas[:, self._axes[0]], losses])

    def show(self, journey: Journey, n_steps: int, lam: float) -> None:
        stops = self.place(journey.path[journey.steps(n_steps)], lam)
        goal = self.place(journey.goal[None], lam)[0]
        if journey.diverged:  # once far outside, more strokes would only paint over the panel
            away = np.abs(stops[:, : len(self._axes)] - self._middle) / self._reach
            stops = stops[: 1 + np.argmax(np.append(away.max(axis=1) > 4, True))]
        walk = stops
        if len(self._axes) == 1:
            thetas = self._middle + self._reach * np.linspace(-1, 1, 201)[:, None]
            self._rings.set_data(*self.place(thetas, lam).T)
        elif self._lasso:
            self._rings.set_data(*self._lasso_rings(journey.goal, lam))
            if min(self._axes) >= self._first:  # b moves along with each weight, not after it
                walk = np.repeat(stops, 2, axis=0)[:-1]
                earlier = int(np.argmin(self._axes))
                walk[1::2, earlier] = stops[1:, earlier]
        self._walk.set_data(*walk.T)
        self._stops.set_data(*stops.T)
        self._start.set_data(*stops[:1].T)
        self._now.set_data(*stops[-1:].T)
        self._goal.set_data(*goal[:, None])
        self._label(np.array([stops[0], goal]))

    def _label(self, points: Array) -> None:
        """Name the start and the minimum, each on the side that faces away from the other."""
        box, to_pixels = self._ax.bbox, self._ax.transData
        pixels = to_pixels.transform(points)
        pixels[:, 1] += np.array([20, -20]) * (1 if pixels[0, 1] >= pixels[1, 1] else -1)
        pixels = np.clip(pixels, *box.get_points() + _LABEL_ROOM)
        x, y = to_pixels.inverted().transform(pixels).T
        self._labels.set_labels(["start", "minimum"], x, y, self._colors)

    def _squared_rings(self) -> Array:
        curvature, plain = (
            profile_matrix(self._problem.loss, self._axes),
            self._problem.loss.A[:, self._axes],
        )
        if np.all(np.diag(curvature) <= 1e-20 * (plain**2).sum(axis=0)):
            curvature = plain.T @ plain  # the rest of θ could make up for anything: hold it still
        levels = self._steepest(curvature) * _RINGS**2
        return ellipses(self._ax, self._problem.loss.optimum[self._axes], curvature, levels)

    def _steepest(self, curvature: Array) -> float:
        return float(np.linalg.eigvalsh(curvature * np.outer(self._reach, self._reach))[-1])

    def _lasso_rings(self, goal: Array, lam: float) -> Array:
        """The objective's contours with the other weights held at `goal`, and b at its best."""
        problem, reach, centre = self._problem, self._reach, goal[self._axes]
        rows = slice(0 if min(self._axes) < self._first else self._first, None)
        A = problem.loss.A[rows][:, self._axes]
        slope = -2 * (problem.loss.c - problem.loss.A @ goal)[rows] @ A
        prices = lam * (np.array(self._axes) >= self._first)
        levels = self._steepest(A.T @ A) * _RINGS**2 + 0.3 * (prices @ reach) * _RINGS
        rays = _even_rays(A * reach) * reach
        # The objective is the highest of four quadratics, one for each pair of signs. So along a
        # ray from the minimum it meets a level where the first of them does.
        a = ((rays @ A.T) ** 2).sum(axis=1)
        b = ((slope + prices * _QUADRANTS) @ rays.T)[:, None]
        c = (levels + ((np.abs(centre) - _QUADRANTS * centre) @ prices)[:, None])[..., None]
        nearness = ((b + np.sqrt(b * b + 4 * a * c)) / np.where(c > 0, 2 * c, 1)).max(axis=0)
        return joined(centre + rays / np.maximum(nearness, 1e-4)[..., None])


def _even_rays(A: Array) -> Array:
    """Directions that are spread evenly round the ellipse ‖Mv‖ = 1, however thin it is."""
    curvatures, directions = np.linalg.eigh(A.T @ A)
    shares = np.maximum(curvatures / (curvatures[-1] or 1.0), 1e-3)
    return np.asarray(np.column_stack([np.cos(_TURN), np.sin(_TURN)]) / shares**0.5 @ directions.T)
