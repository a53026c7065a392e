"""Where the least-squares point ŵ must lie for the fit to have an exact zero.

Under a budget, the fit is the point of the ball nearest to ŵ, as the loss measures distance. So
each tip of the ball, where it crosses an axis, collects all the ŵ that are nearer to it than to any
other point of the ball: a wedge behind a corner, but only a ray if there is no corner.

Under a penalty, the ball changes size as ŵ moves, and its tips slide along the axes. Each weight
is then zero in a band, which is only a line if the ball has no corners.
"""

import math

import numpy as np
from scipy.spatial import ConvexHull

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.norm_balls import Ball
from regwidgets.solvers.quadratic_loss import QuadraticLoss

_SQUARE = np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)])
_BAND_POINTS = 61  # along half of a band's edge
_FAR = 1e6  # times the reach: far enough to stand for infinity, and near enough to keep digits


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
    # The last step is a short one down the cusp, where the outline's points are far apart.
    steps = np.vstack([ball.outline(1.0, 65) - axis, -1e-6 * axis])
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


def zero_bands(loss: QuadraticLoss, ball: Ball, lam: float, reach: float) -> list[Array]:
    """The outlines of the sets where the fit at `lam` has a zero, out to at least `reach`.

    With w₁ = s and w₂ = v, the loss is a(s + βv − u)² + σ(v − ŵ₂)², where u = ŵ₁ + βŵ₂ is the
    weight that the first feature would have alone. For each u, w₂ = 0 between two values of ŵ₂.
    The band is symmetric about the origin, so its upper edge gives its lower edge too.
    """
    if loss.singular:
        return []
    bands = []
    for order in (slice(None), slice(None, None, -1)):  # w₂ = 0, and then w₁ = 0
        (root_a, b), (_, root_sigma) = np.linalg.qr(loss.A[:, order], mode="r")
        edge = _convex_edge if ball.convex else _nonconvex_edge
        with np.errstate(over="ignore"):
            u, upper = edge(root_a**2, b / root_a, root_sigma**2, ball, min(lam, 1e300), reach)
        # Where the edges would cross, the band is empty.
        upper = np.maximum(upper, (upper - upper[::-1]) / 2)
        side = np.column_stack([u - b / root_a * upper, upper])
        bands.append(np.vstack([side, -side, side[0]])[order, order])
    if ball.p == math.inf:  # both weights are zero between the points where the two lines bend
        corners = _SQUARE @ np.linalg.inv(loss.covariance)
        size = min(lam / 2, _FAR * reach * loss.covariance.max())
        bands.append(size * np.vstack([corners, corners[0]]))
    return bands


def _convex_edge(
    a: float, beta: float, sigma: float, ball: Ball, lam: float, reach: float
) -> tuple[Array, Array]:
    """u and the upper ŵ₂ along a band, from the KKT conditions at each w = (s, 0).

    With λg the penalty's steepest subgradient there, u = s + λg₁/2a and ŵ₂ = λ(g₂ − βg₁)/2σ.
    """
    shares = np.union1d(np.geomspace(1e-9, 1, _BAND_POINTS), np.linspace(0.01, 1, _BAND_POINTS))
    s = reach * (1 + abs(beta)) * shares
    # A penalty is a power of the ball's size, so the chain rule gives this factor.
    factor = np.minimum(lam * s ** (ball.power - 1) * ball.power, _FAR * a * s[-1]) if lam else 0
    along, across = factor * ball.gradient(np.array([s, 0 * s]), s[0])
    s, along = np.append(-s[::-1], s), np.append(-along[::-1], along)
    return s + along / (2 * a), (np.append(across[::-1], across) - beta * along) / (2 * sigma)


def _nonconvex_edge(
    a: float, beta: float, sigma: float, ball: Ball, lam: float, reach: float
) -> tuple[Array, Array]:
    """u and the upper ŵ₂ along a band for p < 1, where w₂ = 0 has to beat every other v.

    Let h(u) be the least of a(s − u)² + λ|s|ᵖ over s. Then v = 0 wins if, for every v,
    2σŵ₂v ≤ σv² + λ|v|ᵖ + h(u − βv) − h(u).
    """

    def h(u: Array) -> Array:
        s = u = np.abs(u)
        for _ in range(4):  # a fixed-point iteration for where the slope vanishes
            s = np.maximum(u - lam * ball.p / (2 * a) * np.maximum(s, 1e-300) ** (ball.p - 1), 0)
        return np.asarray(np.minimum(a * u**2, a * (s - u) ** 2 + lam * s**ball.p))

    u = reach * (1 + abs(beta)) * np.linspace(-1, 1, 2 * _BAND_POINTS - 1)[:, None]
    v = reach * np.geomspace(1e-4, 2 + 2 * math.sqrt(a / (sigma + a * beta**2)), _BAND_POINTS)
    bounds = (sigma * v**2 + lam * v**ball.p + h(u - beta * v) - h(u)) / (2 * sigma * v)
    return u[:, 0], np.clip(bounds.min(axis=1), -_FAR * reach, _FAR * reach)
