"""A viewer outside the live page: figures, files and notebook outputs."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from regwidgets.engine.images import Heatmap
from regwidgets.engine.scene import Scene

if TYPE_CHECKING:
    from regwidgets.engine.viewer import Viewer


def figure(viewer: "Viewer") -> Figure:
    with viewer._lock:
        scene = Scene(viewer._draw, viewer._values, viewer._look)
        scene.show(viewer._values)
    for image in scene.stage.figure.findobj(Heatmap):
        image.prepare_export()
    FigureCanvasAgg(scene.stage.figure)
    return scene.stage.figure


def save(
    viewer: "Viewer", path: str | os.PathLike[str], over: str | Sequence[str] | None = None
) -> None:
    figure(viewer).savefig(Path(path), dpi=144)


def display(viewer: "Viewer", widget: Any) -> Any:
    png = io.BytesIO()
    figure(viewer).savefig(png, format="png", dpi=72)
    data, metadata = widget
    return data | {"image/png": base64.b64encode(png.getvalue()).decode()}, metadata
