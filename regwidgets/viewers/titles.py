"""A panel's title that changes from frame to frame."""

from matplotlib.axes import Axes

from regwidgets.engine import Labels, Stage


def moving_title(stage: Stage, ax: Axes) -> Labels:
    """Labels in shares of the panel, which stand where its title would when placed at (0.5, 1)."""
    ax.set_title(" ")  # keeps the room
    title = stage.labels(ax, offset=(0, 14))
    title.set(transform=ax.transAxes, gid="title")
    return title
