"""The loss of one residual, as a curve on which each point's residual is marked."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from regwidgets.arrays import Array
from regwidgets.engine import Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.plotting.labels import panel_labels


class LossCurve:
    """Runs over residuals from −`reach` to `reach`. The caller sets the y axis and adds marks."""

    def __init__(
        self, stage: Stage, ax: Axes, reach: float, color: str, gid: str = "loss_curve"
    ) -> None:
        self._ax, self.reach = ax, reach
        ax.set(xlim=(-reach, reach), xlabel="residual r")
        self._curve = stage.moving(stage.line(ax, color=color, gid=gid))
        self._beyond = panel_labels(stage, ax, "beyond", size=TICK_TEXT)

    def show(self, loss: Callable[[Array], Array], corner: float, residuals: Array) -> None:
        """`loss` changes its formula at ±`corner`, as Huber's does at δ."""
        corner = min(corner, self.reach)
        r = np.union1d(np.linspace(-self.reach, self.reach, 61), [-corner, corner])
        self._curve.set_data(r, loss(r))
        # The limits hold still, so say how many residuals lie past each end.
        texts, places = [], []
        for sign, form in ((-1, "◂ {:,}"), (1, "{:,} ▸")):
            if beyond := np.count_nonzero(sign * residuals > self.reach):
                texts.append(form.format(beyond))
                inset = (glyphs.width(texts[-1], TICK_TEXT) / 2 + 3) / self._ax.bbox.width
                places.append(0.5 + sign * (0.5 - inset))
        self._beyond.set_labels(texts, places, 0.12)
