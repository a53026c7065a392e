"""The small panels beside the contours. Each function draws one, and returns its update."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from regwidgets.engine import Stage, spread
from regwidgets.engine.glyphs import shorten
from regwidgets.plotting.shapes import joined
from regwidgets.solvers.linear.descent import DescentProblem
from regwidgets.viewers.gradient_descent.contours import Window
from regwidgets.viewers.gradient_descent.convergence import (
    best_step,
    convergence_rates,
    step_limit,
    weights_by_effect,
)
from regwidgets.viewers.gradient_descent.journey import Journey
from regwidgets.viewers.points import span

Chart = Callable[[Journey, int], None]

_MOST_WEIGHTS = 20
_NAME_ROOM = 70


def loss_chart(stage: Stage, ax: Axes, window: Window, horizon: int, color: str) -> Chart:
    """The objective above its minimum. On a log scale, steady convergence is a straight line."""
    low, high = 1e-5 * window.height, 100 * window.height
    ax.set(yscale="log", xlim=(-0.02 * horizon, 1.02 * horizon), ylim=(low, high))
    ahead = stage.moving(stage.line(ax, color=color, linewidth=1.5, alpha=0.3, gid="loss_ahead"))
    behind = stage.moving(stage.line(ax, color=color, gid="loss_curve"))
    now = stage.moving(stage.dots(ax, color=color, markersize=9, clip_on=False))

    def update(journey: Journey, n_steps: int) -> None:
        for line, steps in ((ahead, journey.steps(horizon)), (behind, journey.steps(n_steps))):
            heights = np.maximum(journey.surplus[steps], 1e-6 * low)
            line.set_data(steps, heights)
        now.set_data(steps[-1:], [np.clip(heights[-1], low, high)])

    return update


def step_chart(
    stage: Stage, ax: Axes, problem: DescentProblem, last: float, color: str
) -> Callable[[float], None]:
    """How much of the error a step can leave, against the step size: above 1, it grows."""
    theme, limit = stage.theme, step_limit(problem.loss)
    ax.set(xlim=(0, 1.03 * last), ylim=(0, 1.75), yticks=[0, 1])
    ax.axvspan(limit, 1.03 * last, color=theme.vermilion, alpha=0.15, linewidth=0)
    stage.line(ax, [0, last], [1, 1], color=theme.grey, linewidth=1, linestyle=":")
    stage.line(ax, [limit] * 2, [0, 1.75], color=theme.vermilion, linewidth=1.5, gid="limit")
    corners = np.array([0, best_step(problem.loss), last])
    stage.line(
        ax,
        corners,
        convergence_rates(problem.loss, corners),
        color=theme.grey,
        linewidth=2,
        gid="rates",
    )
    stage.text(ax, 0.985 * limit, 1.45, "2/L", theme.vermilion, ha="right", va="center")
    now = stage.moving(stage.dots(ax, color=color, markersize=10, gid="rate"))
    return lambda step: now.set_data([step], convergence_rates(problem.loss, [step]))


def weights_chart(
    stage: Stage,
    ax: Axes,
    problem: DescentProblem,
    window: Window,
    names: Sequence[str],
    horizon: int,
    color: str,
) -> Chart:
    """Each weight over the steps. Those on the contours' axes are named; the rest recede."""
    theme = stage.theme
    named = [j for j in window.axes if j >= problem.space.first_weight]
    largest = weights_by_effect(problem)[:_MOST_WEIGHTS]
    others = np.setdiff1d(largest, named)
    sides = np.array(window.middle) + np.outer([-0.8, 0.8], window.reach)
    low, high = span(
        np.append(problem.loss.optimum[largest], sides[:, np.isin(window.axes, named)])
    )
    ax.set(xlim=(-0.02 * horizon, 1.02 * horizon), ylim=(low, high))
    stage.line(ax, ax.get_xlim(), [0, 0], color=theme.grey, linewidth=1, linestyle="--")
    texts = [shorten(names[j], _NAME_ROOM) for j in named]
    rest = stage.moving(stage.line(ax, color=theme.grey, linewidth=1, alpha=0.6))
    traces = stage.moving(stage.line(ax, color=color, gid="weight_traces"))
    labels = stage.labels(ax, color, ha="left", offset=(6, 0), halo=theme.paper)
    stage.pad(ax, right=max(map(len, texts)) * 7)

    def update(journey: Journey, n_steps: int) -> None:
        steps = journey.steps(n_steps)
        path = journey.path[steps]
        for line, shown in ((rest, others), (traces, named)):
            line.set_data(*joined(np.column_stack([steps, path[:, j]]) for j in shown))
        gap = 16 * (high - low) / ax.bbox.height
        wanted = np.clip(path[-1, named], low, high)
        labels.set_labels(texts, steps[-1], spread(wanted, gap, low + gap / 2, high - gap / 2))

    return update
