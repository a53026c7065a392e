"""What the pictures of kernel fits share: the data's panel, and a coefficient under each point."""

from collections.abc import Collection

from matplotlib.axes import Axes

from regwidgets.data import Limits
from regwidgets.engine import Changes, Integer, ParameterError, Params, Stage
from regwidgets.plotting.scatter import FitPlot, Fitted, Highlight


def lit_row() -> Integer:
    """The declaration of the parameter `lit`."""
    return Integer(low=0, transient=True, help="The row that is pointed at, ringed in each panel.")


def settle_lit(p: Params, changed: Collection[str]) -> Changes:
    """Editing the data puts the light out."""
    if "lit" not in changed and "_table" in changed:
        return {"lit": None}
    if p.lit is not None and p.lit >= p._table.n_rows:
        raise ParameterError(f"lit must be a row from 0 to {p._table.n_rows - 1}, not {p.lit}.")
    return {}


def flat_level(p: Params) -> float:
    """Where the fit ends up under a strong penalty. The y axis has to show it."""
    return float(p._given.y.mean()) if p.intercept else 0.0


def add_gestures(plot: FitPlot, limits: Limits, fitted: Fitted) -> None:
    """Points can be edited, and pointing at one lights its row."""
    plot.let_points_be_edited(limits, fitted)
    plot.stage.hover(
        plot.ax, "lit", lambda p, at: {"lit": plot.row_under(p, at, fitted)}, leave={"lit": None}
    )


def coefficient_axes(stage: Stage, ax: Axes, above: FitPlot) -> Highlight:
    """Set up a panel for coefficients as shares from −1 to 1, and return its highlight."""
    above.share_x(ax)
    ax.set_ylim(-1.25, 1.25)
    stage.line(ax, ax.get_xlim(), (0, 0), color=stage.theme.faint, linewidth=1)
    return Highlight(stage, ax, 13)
