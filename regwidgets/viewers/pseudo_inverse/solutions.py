"""The panels about the set of solutions. Each function draws one, and returns its update."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Params, Stage
from regwidgets.engine.glyphs import shorten
from regwidgets.plotting.palette import color_of
from regwidgets.plotting.shapes import CIRCLE, segments
from regwidgets.viewers import points
from regwidgets.viewers.pseudo_inverse.solution_set import SolutionSet

Chart = Callable[[Array, Params], None]

_MOST_WEIGHTS = 6


def reach(solutions: SolutionSet) -> float:
    """The size of the picture: the length of the shortest solution, unless that is 0."""
    return float(np.linalg.norm(solutions.shortest)) or 1.0


def plane_of(solutions: SolutionSet, names: Sequence[str]) -> tuple[Array, list[str]]:
    """Two orthonormal rows that span the plane of the picture, and a label for each."""
    if len(names) <= 2:
        return np.eye(2, len(names)), [*(f"weight of {name}" for name in names), ""][:2]
    along = solutions.shortest / reach(solutions)
    if solutions.nullity:
        labels = ["along the null space", "along the shortest solution"]
        return np.array([solutions.null_direction, along]), labels
    # Ridge leaves the origin along Xᵀy, so this plane shows the bend in its path.
    aside = solutions.path.problem.y @ solutions.path.problem.X
    for _ in range(2):
        aside = aside - (aside @ along) * along
    plane = np.array([aside / (np.linalg.norm(aside) or 1.0), along])
    return plane, ["at right angles to the solution", "along the solution"]


def plane_chart(
    stage: Stage,
    ax: Axes,
    solutions: SolutionSet,
    names: Sequence[str],
    offsets: Sequence[float],
    lams: Sequence[float],
) -> Chart:
    """The line of solutions, the circle of equally long weights, and ridge's path."""
    theme, size, ridge = stage.theme, reach(solutions), color_of("ridge", stage.theme)
    plane, labels = plane_of(solutions, names)
    shortest, null = plane @ solutions.shortest, plane @ solutions.null_direction
    middle, half = 0.35 * shortest, size * np.array([1.95, 1.42])
    (left, bottom), (right, top) = middle - half, middle + half
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set(xlabel=labels[0], ylabel=labels[1])
    axes = segments([left, 0], [0, bottom], [right, 0], [0, top])
    stage.line(ax, *axes, color=theme.faint, linewidth=1, zorder=1)
    outward = shortest / size if shortest.any() else np.array([-null[1], null[0]])
    if solutions.nullity:
        ends = np.outer([-4 * size, 4 * size], null)
        stage.line(ax, *(shortest + ends).T, color=theme.ink, gid="solution_line")
        stage.line(ax, *ends.T, color=theme.grey, linewidth=1.2, linestyle="--", gid="null_space")
        _name_lines(stage, ax, shortest, null, outward * size)
        along = int(np.argmax(np.abs(null)))
        stage.scrub(
            ax,
            "offset",
            offsets,
            "Drag along the line.",
            lambda p: (
                (plane @ solutions.weights(p.lam, 0))[along] + null[along] * np.array(offsets)
            ),
            "y" if along else "x",
        )
    path = np.vstack([solutions.ridge(np.array(lams)) @ plane.T, (0, 0)])
    stage.line(ax, *path.T, color=ridge, linewidth=2, gid="ridge_path")
    stage.dots(ax, [0], [0], color=theme.ink, markersize=4)

    ring = stage.moving(stage.line(ax, color=theme.orange, linewidth=1.5, gid="length"))
    legs = stage.line(ax, color=theme.orange, linewidth=1.5, linestyle=":", gid="legs")
    stage.moving(legs)
    big: dict[str, Any] = {"markersize": 17, "markerfacecolor": "none", "markeredgewidth": 2}
    stage.moving(stage.dots(ax, *shortest[:, None], color=theme.ink, gid="shortest", **big))
    on_path = stage.moving(stage.dots(ax, color=ridge, markersize=9, gid="ridge"))
    now = stage.moving(stage.dots(ax, color=theme.orange, markersize=11, gid="current"))
    side = "left" if outward[0] > 0.3 else "right" if outward[0] < -0.3 else "center"
    name = stage.labels(ax, ha=side, offset=tuple(outward * (16, 20)), halo=theme.paper)
    name.set_labels(["shortest, X†y" if solutions.nullity else "X†y"], *shortest)
    flank = np.array([outward[1], -outward[0]])
    flank *= -1 if flank[0] > 0 else 1
    side = "right" if flank[0] < -0.3 else "center"
    caption = stage.labels(ax, ridge, ha=side, offset=tuple(flank * (10, 14)), halo=theme.paper)
    caption.set_labels(["ridge"], *path[np.argmin(np.abs(np.hypot(*path.T) - 0.45 * size))])

    def update(w: Array, p: Params) -> None:
        here, foot = plane @ w, plane @ solutions.weights(p.lam, 0)
        ring.set_data(*(np.linalg.norm(w) * CIRCLE).T)
        legs.set_data(*np.array([(0, 0), here, foot]).T)
        legs.set_visible(bool(p.offset and solutions.nullity))
        on_path.set_data(*foot[:, None])
        now.set_data(*here[:, None])

    return update


def _name_lines(stage: Stage, ax: Axes, shortest: Array, null: Array, outward: Array) -> None:
    """Write along the line of solutions, and along its parallel through the origin."""
    forward = null if null[0] > 0 else -null
    angle = float(np.degrees(np.arctan2(forward[1], forward[0])))
    style = {"rotation": angle, "rotation_mode": "anchor", "ha": "center", "va": "center"}
    size, middle = float(np.hypot(*outward)), np.mean(ax.viewLim.get_points(), axis=0)
    lines = [(shortest + 0.14 * outward, "all solutions", stage.theme.ink)]
    lines += [(-0.14 * outward, "null space", stage.theme.muted)]
    for point, text, color in lines:
        places = point + np.outer([-1.1, 1.1], size * null)
        x, y = places[np.argmin((np.abs(places - middle) / ax.viewLim.size).max(axis=1).round(9))]
        stage.text(ax, x, y, text, color, **style)


def weights_chart(
    stage: Stage, ax: Axes, solutions: SolutionSet, names: Sequence[str], furthest: float
) -> Chart:
    """The weights that can get largest, as bars."""
    theme, moves = stage.theme, furthest * np.abs(solutions.null_direction)
    order = np.argsort(-np.abs(solutions.shortest) - moves, kind="stable")
    columns = np.sort(order[:_MOST_WEIGHTS])
    usual, places = solutions.shortest[columns], np.arange(len(columns))
    limits = points.span([0, *(usual - moves[columns]), *(usual + moves[columns])], 0.05)
    title = "weights" if len(columns) == len(names) else f"{len(columns)} of {len(names):,} weights"
    ax.set(xlim=limits, ylim=(len(columns) - 0.4, -0.6), title=title)
    ax.set_yticks(places, [shorten(names[j], 90) for j in columns])
    stage.line(ax, [0, 0], ax.get_ylim(), color=theme.grey, linewidth=1)
    thick: dict[str, Any] = {"linewidth": 18 if len(columns) < 4 else 9, "solid_capstyle": "butt"}
    bars = stage.moving(stage.line(ax, color=theme.orange, gid="weight_bars", **thick))
    tick = {"marker": "|", "markersize": 1.4 * thick["linewidth"], "markeredgewidth": 2}
    stage.moving(stage.dots(ax, usual, places, color=theme.ink, **tick))
    return lambda w, p: bars.set_data(*segments(0, places, w[columns], places))


def predictions_chart(stage: Stage, ax: Axes, solutions: SolutionSet, table: Table) -> Chart:
    """ŷ against y: no move along the null space stirs it."""
    problem, rows = solutions.path.problem, points.marks(table, 500)
    X, y = problem.X[rows], table.y[rows]
    limits = points.span([*y, *(X @ solutions.shortest + problem.y_center), problem.y_center])
    ax.set(xlim=limits, ylim=limits, xlabel=table.target_name, ylabel="ŷ", title="predictions")
    stage.line(ax, limits, limits, color=stage.theme.faint, linewidth=1.5)
    size = 9 if len(y) < 10 else 5 if len(y) <= 100 else 3
    dots = stage.dots(ax, color=stage.theme.muted, markersize=size, markeredgewidth=0)
    stage.moving(dots).set_gid("predicted")
    return lambda w, p: dots.set_data(y, X @ w + problem.y_center)
