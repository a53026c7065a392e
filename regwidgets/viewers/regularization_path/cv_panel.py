"""The cross-validation error under the path, on the same x axis and cursor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regwidgets.engine import spread
from regwidgets.plotting.shapes import segments
from regwidgets.solvers import CrossValidation
from regwidgets.viewers import points
from regwidgets.viewers.points import share_of_width
from regwidgets.viewers.regularization_path.features import Layer
from regwidgets.viewers.regularization_path.path_panel import cursor_line
from regwidgets.viewers.regularization_path.trace import Trace

_NAME_GAP, _NAME_HEIGHT = 42.0, 18.0


class CVPanel:
    """`extents` are the results that the limits must hold."""

    def __init__(
        self, layer: Layer, ax: Axes, x_axis: str, color: str, extents: Sequence[CrossValidation]
    ) -> None:
        stage, theme = layer.stage, layer.stage.theme
        self.ax, self._x_axis = ax, x_axis
        self._cv: CrossValidation | None = None
        # An unpenalised fit can be wild, and must not flatten the part where λ is chosen.
        low = min(max((cv.mean - cv.se).min(), 0) for cv in extents)
        high = max(min(cv.mean.max(), 1.5 * cv.mean[-1]) + cv.se[-1] for cv in extents)
        low, high = points.span([low, high or 1], 0.06)
        ax.set(ylim=(low, high), ylabel="CV error")
        self._band = layer(ax.fill_between([0, 1], 0, 0, color=color, alpha=0.2, lw=0, gid="band"))
        self._curve = layer(stage.line(ax, color=color, gid="cv_curve"))
        dotted: dict[str, Any] = {"color": theme.grey, "linewidth": 1.2, "linestyle": (0, (1, 2.5))}
        self._choices = layer(
            stage.line(ax, transform=ax.get_xaxis_transform(), gid="choices", **dotted)
        )
        self._bar = layer(stage.line(ax, gid="one_se_bar", **dotted))
        self._names = layer.labels(ax, "choice_names", on_top=True, halo=theme.paper)
        self._cursor = stage.moving(cursor_line(layer, ax))
        self._dot = stage.moving(
            stage.dots(ax, color=color, markersize=9, markeredgecolor=theme.paper, gid="cv_dot")
        )
        self._dot.set(zorder=4, clip_on=False)

    def show(self, trace: Trace, cv: CrossValidation, lam: float, x: float) -> None:
        if cv is not self._cv:
            self._lay_out(trace, cv)
        error = np.interp(lam, cv.grid["lam"], cv.mean)
        self._cursor.set_data([x, x], [0, 1 - _NAME_HEIGHT / self.ax.bbox.height])
        self._dot.set_data([x], [error])
        self._dot.set_visible(bool(error <= self.ax.get_ylim()[1]))

    def _lay_out(self, trace: Trace, cv: CrossValidation) -> None:
        x = trace.places(self._x_axis, cv.grid["lam"])
        self._curve.set_data(x, cv.mean)
        self._band.set_data(x, cv.mean - cv.se, cv.mean + cv.se)
        chosen = trace.places(self._x_axis, [cv.best["lam"], cv.lam_1se])
        best = cv.mean.argmin()
        self._bar.set_data(chosen, np.full(2, cv.mean[best] + cv.se[best]))
        box = self.ax.bbox
        self._choices.set_data(*segments(chosen, 0, chosen, 1 - _NAME_HEIGHT / box.height))
        gap = _NAME_GAP / box.width
        at = spread(share_of_width(self.ax, chosen), gap, gap / 2, 1 - gap / 2)
        self._names.set_labels(["best", "1-SE"], at, 1 - 8 / box.height)
        self._cv = cv
