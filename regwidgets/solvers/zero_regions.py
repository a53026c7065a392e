"""Where the least-squares point must lie for the constrained fit to have an exact zero.

The fit is the point of the ball nearest to the optimum, as the loss measures distance. So each tip
of the ball, where it crosses an axis, collects all the optima that are nearer to it than to any
other point of the ball. That is a convex set: a wedge behind a corner, but a ray if there is none.
"""

import numpy as np
from numpy.typing import NDArray

from regwidgets.arrays import Array
from regwidgets.solvers.balls import Ball
from regwidgets.solvers.bowl import Bowl

Plane = NDArray[np.complex128]  # points (x, y) as x + iy
_SQUARE = np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)])


def zero_regions(bowl: Bowl, ball: Ball, t: float, reach: float) -> list[Array]:
    """The outline of each tip's set, anticlockwise from the first axis, out to at least `reach`.

    There are none for a singular loss, whose optimum is no single point, or for t = 0.
    """
    if bowl.singular or t == 0:
        return []
    region = _wedge if ball.convex else _cell
    half = [region(bowl.curvature, ball, t, axis, reach) for axis in _SQUARE[:2]]
    return [*half, *(-outline for outline in half)]


def _wedge(curvature: Array, ball: Ball, t: float, axis: Array, reach: float) -> Array:
    """At a solution w, curvature·(optimum − w) is one of the ball's outward normals."""
    radius, along, across = ball.arc(np.zeros(()), np.asarray(t))
    normals = along * axis + np.outer((-1, 1), across * axis[::-1])
    (a, b), (_, c) = curvature
    sides = normals @ np.array([(c, -b), (-b, a)])  # the inverse, but for its positive scale
    first, last = sides / np.hypot(*sides.T)[:, None]
    # The far edge goes by way of the bisector, or a wide wedge would be cut short.
    turn = np.arctan2(first[0] * last[1] - first[1] * last[0], first @ last)
    angles = np.arctan2(first[1], first[0]) + turn * np.array((0, 0.5, 1))
    far = 1.5 * (reach + radius) * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(radius * axis + np.vstack([(0, 0), far, (0, 0)]))


def _cell(curvature: Array, ball: Ball, t: float, axis: Array, reach: float) -> Array:
    """A step u from the tip stays nearer to it than to the rim point at v while 2uᵀQv ≤ vᵀQv.

    Each such limit is written as a·u ≤ 1.
    """
    steps = ball.outline(1.0, 65) - axis
    pulls = steps @ curvature
    lengths, size = np.hypot(*pulls.T), reach + t
    steps, normals = steps[lengths > 0], pulls[lengths > 0] / lengths[lengths > 0, None]
    # As shares of `size`, and no nearer than can be seen, or the hull would lose its digits.
    distances = np.maximum((normals * steps).sum(axis=1) * t / (2 * size), 1e-6)
    limits = np.vstack([normals / distances[:, None], _SQUARE])
    # A limit that misses the larger set of every eighth one cannot matter, and most do.
    rough = _corners(np.vstack([limits[::8], _SQUARE]))
    corners = _corners(limits[(limits @ rough.T).max(axis=1) > 0.999])
    return np.asarray(t * axis + size * np.vstack([corners, corners[:1]]))


def _corners(limits: Array) -> Array:
    """Of the set where a·u ≤ 1 for each row a. Each is an edge of the a's convex hull."""
    hull = _hull(limits[:, 0] + 1j * limits[:, 1])
    edges = np.diff(hull)
    real = abs(edges) > 1e-9 * abs(hull[1:])  # rounding sets the direction of a shorter one
    corners = -1j * edges[real] / (hull[1:].conj() * edges).imag[real]
    return np.column_stack([corners.real, corners.imag])


def _hull(points: Plane) -> Plane:
    """The convex hull, anticlockwise and back to its start, by Andrew's monotone chain.

    SciPy's hull would hold up a slider while it was imported.
    """

    def side(in_order: list[complex]) -> list[complex]:
        kept: list[complex] = []
        for point in in_order:
            while len(kept) > 1 and ((kept[-1] - kept[-2]) / (point - kept[-1])).imag >= 0:
                kept.pop()  # the way turns right there
            kept.append(point)
        return kept

    from_left = np.unique(points).tolist()
    return np.array(side(from_left) + side(from_left[::-1])[1:])
