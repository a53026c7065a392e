"""Where the least-squares point must lie for the constrained fit to have an exact zero.

The fit is the point of the ball nearest to the optimum, as the loss measures distance. So each tip
of the ball, where it crosses an axis, collects all the optima that are nearer to it than to any
other point of the ball. That is a convex set: a wedge behind a corner, but a ray if there is none.
"""

import numpy as np
from scipy.spatial import ConvexHull

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.norm_balls import Ball
from regwidgets.solvers.quadratic_loss import QuadraticLoss

_SQUARE = np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)])


def zero_regions(loss: QuadraticLoss, ball: Ball, t: float, reach: float) -> list[Array]:
    """The outline of each tip's set, anticlockwise from the first axis, out to at least `reach`.

    There are none for a singular loss, whose optimum is no single point, or for t = 0.
    """
    if loss.singular or t == 0:
        return []
    region = _wedge if ball.convex else _cell
    half = [region(loss.covariance, ball, t, axis, reach) for axis in _SQUARE[:2]]
    return [*half, *(-outline for outline in half)]


def _wedge(covariance: Array, ball: Ball, t: float, axis: Array, reach: float) -> Array:
    """At a solution w, covariance·(optimum − w) is one of the ball's outward normals."""
    radius, along, across = ball.arc(np.zeros(()), np.asarray(t))
    normals = along * axis + np.outer((-1, 1), across * axis[::-1])
    (a, b), (_, c) = covariance
    sides = normals @ np.array([(c, -b), (-b, a)])  # the inverse, but for its positive scale
    first, last = sides / np.hypot(*sides.T)[:, None]
    # The far edge goes by way of the bisector, or a wide wedge would be cut short.
    turn = np.arctan2(first[0] * last[1] - first[1] * last[0], first @ last)
    angles = np.arctan2(first[1], first[0]) + turn * np.array((0, 0.5, 1))
    far = 1.5 * (reach + radius) * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(radius * axis + np.vstack([(0, 0), far, (0, 0)]))


def _cell(covariance: Array, ball: Ball, t: float, axis: Array, reach: float) -> Array:
    """A step u from the tip stays nearer to it than to the boundary point at v while 2uᵀQv ≤ vᵀQv.

    Q is the covariance, and each such limit is written as a·u ≤ 1.
    """
    steps = ball.outline(1.0, 65) - axis
    gradients = steps @ covariance
    lengths, size = np.hypot(*gradients.T), reach + t
    steps, normals = steps[lengths > 0], gradients[lengths > 0] / lengths[lengths > 0, None]
    # As shares of `size`, and no nearer than can be seen, or the hull would lose its digits.
    distances = np.maximum((normals * steps).sum(axis=1) * t / (2 * size), 1e-6)
    limits = np.vstack([normals / distances[:, None], _SQUARE])
    corners = _corners(limits)
    return np.asarray(t * axis + size * np.vstack([corners, corners[:1]]))


def _corners(limits: Array) -> Array:
    """The corners, anticlockwise, of the set where a·u ≤ 1 for each row a.

    By polar duality, each edge n·a = h of the rows' convex hull gives the corner n/h.
    """
    edges = ConvexHull(limits).equations
    corners = edges[:, :2] / -edges[:, 2:]
    return np.asarray(corners[np.argsort(np.arctan2(edges[:, 1], edges[:, 0]))])
