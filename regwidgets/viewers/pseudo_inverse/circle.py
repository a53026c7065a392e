"""A 2×2 matrix at work: A = UΣVᵀ turns the unit circle, stretches it, and turns it again."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from regwidgets.arrays import Array
from regwidgets.engine import Changes, Params, Pointer, Stage, Theme
from regwidgets.plotting.shapes import CIRCLE, joined, segments
from regwidgets.viewers.pseudo_inverse.model import Steps, fits_in, rotation, steps_of

Show = Callable[[Params], None]  # moves a panel to these parameters

# A letter F, which shows turns and mirror images where the circle cannot.
_LETTER = np.array(
    [(-4, -10), (-4, 10), (7, 10), (7, 6), (0, 6), (0, 2), (5, 2), (5, -2), (0, -2), (0, -10)]
) / 18 - (0.05, 0)
_STAGES = ("x", "Vᵀx", "ΣVᵀx", "UΣVᵀx = Ax")
_ARROWS = (("v₁", "v₂"), ("e₁", "e₂"), ("σ₁e₁", "σ₂e₂"), ("σ₁u₁", "σ₂u₂"))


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
            for k, color in enumerate(arrow_colors(theme))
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
    """The points of an arrow from the origin, as one stroke."""
    length = float(np.hypot(*tip))
    back = tip * min(0.5, barb / length) if length else tip
    side = 0.5 * back[::-1] * (1, -1)
    return np.array([(0, 0), tip, tip - back + side, tip, tip - back - side])


def arrow_colors(theme: Theme) -> tuple[str, str]:
    return theme.purple, theme.sky


def circle_panel(stage: Stage, ax: Axes, p: Params) -> Show:
    """The circle on its way. The columns of A, which are points of the ellipse, can be dragged."""
    theme, reach = stage.theme, p._reach
    ax.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-reach, reach), aspect="equal")
    axes = segments([-2 * reach, 0], [0, -reach], [2 * reach, 0], [0, reach])
    stage.line(ax, *axes, color=theme.faint, linewidth=1, zorder=1)
    stage.line(ax, *CIRCLE.T, color=theme.grey, linewidth=1, linestyle=":")
    goal = stage.moving(stage.line(ax, color=theme.orange, linewidth=1.2, linestyle="--", zorder=1))
    goal.set_gid("ellipse")
    shapes = _Shapes(stage, ax, np.zeros((1, 2)), "circle")
    handles = stage.moving(stage.dots(ax, color=theme.orange, gid="columns"))
    handles.set(markersize=12, markerfacecolor="none", markeredgewidth=2.5)
    labels = stage.labels(ax, halo=theme.paper)
    colors = [theme.readable(color) for color in arrow_colors(theme)]

    def move(p: Params, at: Pointer) -> Changes:
        """The column follows the pointer as far as the ellipse stays in the panel."""
        matrix = np.array(p.matrix)
        digits = 1 - int(np.floor(np.log10(reach)))  # a grid lets a hand make A exactly singular
        for share in np.linspace(1, 0, 101):
            matrix[:, at.index] = np.round((share * at.x, share * at.y), digits)
            if fits_in(matrix, reach):
                break
        return {"matrix": matrix}

    stage.drag(ax, "column", move, lambda p: np.transpose(p.matrix), "Drag a ring: a column of A.")

    def show(p: Params) -> None:
        steps = steps_of(p)
        goal.set_data(*(np.array(p.matrix) @ CIRCLE.T))
        handles.set_data(*p.matrix)
        shapes.show(steps, [p.progress])
        tips = steps.arrows(p.progress)
        headings = tips + 1e-9 * rotation(steps.last).T  # an arrow of no length still has a heading
        headings /= np.hypot(*headings.T)[:, None]
        x, y = (tips + headings * (24, 15) * ax.viewLim.width / ax.bbox.width).T
        whole = abs(p.progress - round(p.progress)) < 0.15
        labels.set_labels(_ARROWS[round(p.progress)] if whole else ("", ""), x, y, colors)

    return show


def steps_panel(stage: Stage, ax: Axes, p: Params) -> Show:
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

    def show(p: Params) -> None:
        steps = steps_of(p)
        shapes.show(steps, [0, 1, 2, 3], zoom=0.77 / max(steps.s[0], 1))
        frame.set_data(*(centres[round(p.progress)] + corners[[0, 1, 2, 3, 0]]).T)

    return show
