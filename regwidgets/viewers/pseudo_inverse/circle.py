"""A 2×2 matrix at work: A = UΣVᵀ turns the unit circle, stretches it, and turns it again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from regwidgets.arrays import Array
from regwidgets.engine import Changes, Params, Pointer, Readout, Stage, Theme, Tint
from regwidgets.plotting.shapes import CIRCLE, joined, segments
from regwidgets.solvers import pinv, svd
from regwidgets.text import number

Matrix = tuple[tuple[float, ...], ...]

# A letter F, which shows turns and mirror images where the circle cannot.
_LETTER = np.array(
    [(-4, -10), (-4, 10), (7, 10), (7, 6), (0, 6), (0, 2), (5, 2), (5, -2), (0, -2), (0, -10)]
) / 18 - (0.05, 0)
_STAGES = ("x", "Vᵀx", "ΣVᵀx", "UΣVᵀx = Ax")
_ARROWS = (("v₁", "v₂"), ("e₁", "e₂"), ("σ₁e₁", "σ₂e₂"), ("σ₁u₁", "σ₂u₂"))


@dataclass(frozen=True, eq=False)
class Steps:
    """The SVD as a turn by `first`, a stretch by `s`, perhaps a mirror, and a turn by `last`."""

    first: float
    s: Array
    mirror: bool
    last: float
    rank: int

    @classmethod
    def of(cls, matrix: Matrix) -> "Steps":
        parts = svd(matrix)
        # A pair of singular vectors may change sign: choose so that Vᵀ is a turn, and a short one.
        U, Vt = parts.U * np.sign(parts.Vt[0, 0] or 1), parts.Vt * np.sign(parts.Vt[0, 0] or 1)
        mirror = parts.rank == 2 and np.linalg.det(U) * np.linalg.det(Vt) < 0
        first, last = -np.arctan2(Vt[0, 1], Vt[0, 0]), np.arctan2(U[1, 0], U[0, 0])
        return cls(first, parts.s * (np.arange(2) < parts.rank), bool(mirror), last, parts.rank)

    def at(self, progress: float) -> Array:
        """The map so far: I at 0, Vᵀ at 1, ΣVᵀ at 2 and A at 3."""
        turned, stretched, finished = np.clip(progress - np.arange(3), 0, 1)
        stretch = (1 - stretched) + stretched * self.s
        stretch[1] *= np.cos(np.pi * finished) if self.mirror else 1
        return np.asarray(_turn(finished * self.last) * stretch @ _turn(turned * self.first))

    def arrows(self, progress: float) -> Array:
        """Where v₁ and v₂ have got to, as rows."""
        return _turn(self.first) @ self.at(progress).T


def _turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


class _Shapes:
    """The circle with its letter and two arrows, once around each of `centres`."""

    def __init__(self, stage: Stage, ax: Axes, centres: Array, name: str) -> None:
        theme, self._ax, self._centres = stage.theme, ax, centres
        self._letters = [Polygon(_LETTER, linewidth=0, fill=True, zorder=1) for _ in centres]
        for letter in self._letters:
            letter.set_facecolor(to_rgba(theme.grey, 0.3))
            ax.add_patch(stage.moving(letter))
        self._outline = stage.moving(stage.line(ax, linewidth=2, gid=f"{name}_outline"))
        self._arrows = [
            stage.moving(stage.line(ax, color=color, zorder=3, gid=f"{name}_arrow_{k + 1}"))
            for k, color in enumerate(_hues(theme))
        ]

    def show(self, steps: Steps, progresses: list[float], zoom: float = 1.0) -> None:
        maps = [zoom * steps.at(progress).T for progress in progresses]
        self._outline.set_data(
            *joined(c + CIRCLE @ M for c, M in zip(self._centres, maps, strict=True))
        )
        for letter, centre, M in zip(self._letters, self._centres, maps, strict=True):
            letter.set_xy(centre + _LETTER @ M)
        tips = zoom * np.array([steps.arrows(progress) for progress in progresses])
        barb = 8 * self._ax.viewLim.width / self._ax.bbox.width
        for k, line in enumerate(self._arrows):
            line.set_data(
                *joined(map(np.add, self._centres, [_arrow(t, barb) for t in tips[:, k]]))
            )


def _arrow(tip: Array, barb: float) -> Array:
    length = float(np.hypot(*tip))
    back = tip * min(0.5, barb / length) if length else tip
    side = 0.5 * back[::-1] * (1, -1)
    return np.array([(0, 0), tip, tip - back + side, tip, tip - back - side])


def _hues(theme: Theme) -> tuple[str, str]:
    return theme.purple, theme.sky


def circle_chart(stage: Stage, ax: Axes, reach: float) -> Callable[[Steps, Params], None]:
    """The circle on its way. The columns of A, which are points of the ellipse, can be dragged."""
    theme = stage.theme
    ax.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-reach, reach), aspect="equal")
    axes = segments([-2 * reach, 0], [0, -reach], [2 * reach, 0], [0, reach])
    stage.line(ax, *axes, color=theme.faint, linewidth=1, zorder=1)
    stage.line(ax, *CIRCLE.T, color=theme.grey, linewidth=1, linestyle=":")
    goal = stage.moving(stage.line(ax, color=theme.orange, linewidth=1.2, linestyle="--", zorder=1))
    goal.set_gid("ellipse")
    shapes = _Shapes(stage, ax, np.zeros((1, 2)), "circle")
    ring: dict[str, Any] = {"markersize": 12, "markerfacecolor": "none", "markeredgewidth": 2.5}
    handles = stage.moving(stage.dots(ax, color=theme.orange, gid="columns", **ring))
    labels = stage.labels(ax, halo=theme.paper)
    colors = [theme.readable(color) for color in _hues(theme)]

    def move(p: Params, at: Pointer) -> Changes:
        matrix = np.array(p.matrix)
        # On a grid, so that a hand can make the columns exactly dependent.
        matrix[:, at.index] = np.round((at.x, at.y), 1 - int(np.floor(np.log10(reach))))
        return {"matrix": matrix}

    stage.drag(ax, "column", move, lambda p: np.transpose(p.matrix), "Drag a ring: a column of A.")

    def update(steps: Steps, p: Params) -> None:
        goal.set_data(*(np.array(p.matrix) @ CIRCLE.T))
        handles.set_data(*p.matrix)
        shapes.show(steps, [p.progress])
        tips = steps.arrows(p.progress)
        headings = tips + 1e-9 * _turn(steps.last).T  # an arrow of no length still has a heading
        headings /= np.hypot(*headings.T)[:, None]
        x, y = (tips + headings * (24, 15) * ax.viewLim.width / ax.bbox.width).T
        whole = abs(p.progress - round(p.progress)) < 0.15
        labels.set_labels(_ARROWS[round(p.progress)] if whole else ("", ""), x, y, colors)

    return update


def steps_chart(stage: Stage, ax: Axes) -> Callable[[Steps, Params], None]:
    """The four stages side by side, with a frame round the one that the slider is nearest to."""
    theme = stage.theme
    centres = np.array([(-1.2, 1), (1.2, 1), (-1.2, -1), (1.2, -1)])
    ax.set(xlim=(-2.42, 2.42), ylim=(-2.02, 2.02), aspect="equal")
    ax.set_axis_off()
    corners = np.array([(-1.17, 0.97), (1.17, 0.97), (1.17, -0.97), (-1.17, -0.97)])
    shapes = _Shapes(stage, ax, centres - (0, 0.14), "steps")
    frame = stage.moving(stage.line(ax, color=theme.grey, linewidth=1, gid="frame"))
    labels = stage.labels(ax, ha="left", offset=(6, -13), halo=theme.paper)
    labels.set_labels(_STAGES, *(centres + corners[0]).T)

    def update(steps: Steps, p: Params) -> None:
        shapes.show(steps, [0, 1, 2, 3], zoom=0.77 / max(steps.s[0], 1))
        frame.set_data(*(centres[round(p.progress)] + corners[[0, 1, 2, 3, 0]]).T)

    return update


def matrix_readout(steps: Steps, p: Params, theme: Theme) -> Readout:
    first, second = (
        Tint(f"{name} = {number(size)}", color)
        for name, size, color in zip(("σ₁", "σ₂"), steps.s, _hues(theme), strict=True)
    )
    return [
        [Tint(f"A = {_rows(p.matrix)}", theme.orange), "   ", first, "   ", second],
        _narration(steps, p),
    ]


def _narration(steps: Steps, p: Params) -> str:
    if p.progress == 0:
        return "The unit circle, with v₁ and v₂ at right angles."
    if p.progress <= 1:
        return f"Vᵀ turns v₁ and v₂ onto the axes, by {np.degrees(abs(steps.first)):.0f}°."
    if p.progress <= 2:
        return "Σ stretches each axis by its σ." + " A σ of 0 flattens it." * (steps.rank < 2)
    if p.progress < 3:
        mirror = "mirrors the ellipse and turns it" if steps.mirror else "turns the ellipse"
        return f"U {mirror} by {np.degrees(abs(steps.last)):.0f}°."
    inverse = f"A† = VΣ†Uᵀ = {_rows(pinv(p.matrix))}"
    return [
        f"A sends everything to 0, and so does {inverse}.",
        f"A flattens the circle and loses v₂. {inverse} brings back the part along v₁.",
        f"{inverse} undoes the three steps.",
    ][steps.rank]


def _rows(matrix: Matrix | Array) -> str:
    values = np.array(matrix)
    values[np.abs(values) < 1e-14 * np.abs(values).max()] = 0
    return "[" + ", ".join(f"[{', '.join(map(number, row))}]" for row in values) + "]"
