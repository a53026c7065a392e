"""The lines under the picture: each fit's equation and its mean loss."""

import numpy as np

from regwidgets.data import Table
from regwidgets.engine import Params, Readout, Theme, Tint
from regwidgets.engine.glyphs import shorten
from regwidgets.solvers import LinearFit
from regwidgets.text import number
from regwidgets.viewers.least_squares.methods import LABELS, Shown, loss_color

_MOST_TERMS = 3
_NAME_ROOM = 150


def readout(shown: Shown, p: Params, theme: Theme) -> Readout:
    table, loss = shown.table, shown.loss
    column = table.feature_names.index(p.column)
    mean = float(loss(shown.residuals).mean())

    def line(title: str, color: str, fit: LinearFit, mean: float) -> list[str | Tint]:
        text = equation(fit, table, p.intercept, column)
        return [Tint(f"{title}: {text}", color), f"   mean loss {number(mean, 4)}"]

    color = loss_color(loss.name, theme)
    if p.compare:
        slopes: list[str | Tint] = ["slope:" if table.n_columns == 1 else f"slope of {p.column}:"]
        for name, fit in shown.best.items():
            slopes.append(
                Tint(f"   {LABELS[name]} {number(fit.coef[column])}", loss_color(name, theme))
            )
        return [line(LABELS[loss.name], color, shown.judged, mean), slopes, _remark(shown)]
    noun = {1: "line", 2: "plane"}.get(table.n_columns, "fit")
    lines = [line(f"your {noun}", theme.orange, shown.judged, mean)]
    if best := shown.best.get(loss.name):
        least = float(loss(table.y - best.predict(table.X)).mean())
        lines.append(line(f"best {noun}", color, best, least))
    return [*lines, _remark(shown)]


def equation(fit: LinearFit, table: Table, intercept: bool, column: int) -> str:
    """'ŷ = −17.6 + 3.93 speed'. Of many columns, only `column` is written out."""
    columns = range(table.n_columns) if table.n_columns <= _MOST_TERMS else [column]
    terms = [number(fit.intercept, 4)] * intercept
    terms += [f"{number(fit.coef[j])} {shorten(table.label(j), _NAME_ROOM)}" for j in columns]
    text = terms[0] + "".join(f" − {t[1:]}" if t[0] == "−" else f" + {t}" for t in terms[1:])
    return f"ŷ = {text}{' + …' * (table.n_columns > _MOST_TERMS)}"


def _remark(shown: Shown) -> str:
    """A sentence for each state in which the best fit is not the one and only."""
    table, loss = shown.table, shown.loss
    if (best := shown.best.get(loss.name)) is None:
        return ""
    furthest = np.abs(table.y - best.predict(table.X)).max()
    if loss.free and furthest <= loss.free * (1 + 1e-9):
        return "The tube holds every point, so many fits have no loss at all."
    if getattr(best, "rank", table.n_columns) < table.n_columns:
        return "The data leave some weights open: of the many best fits, this is the shortest."
    if furthest <= 1e-9 * np.ptp(table.y):
        return "The best fit passes through every point."
    if loss.name == "huber" and furthest <= loss.width:
        return "Every residual is within δ, so Huber's fit is that of least squares."
    return ""
