"""Dragging in any panel, as a view reports it."""

from tests.viewers.kernel_figures import use


def drag(w, name, panel, to, index=0, by=(0, 0)):
    """End the gesture `name` at the data point `to`, having moved `by` pixels."""
    figure = w._scene(w._values, w._look).stage.figure
    x, y = next(ax for ax in figure.axes if ax.get_label() == panel).transData.transform(to)
    use(w, name, {"x": x, "y": y, "dx": by[0], "dy": by[1], "index": index, "stroke": object()})
