"""One frame as a matplotlib figure, or as a PNG, SVG or PDF file."""

import io
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from regwidgets.engine.export import caption as captions
from regwidgets.engine.export import raster
from regwidgets.engine.images import Heatmap
from regwidgets.engine.readout import Spans
from regwidgets.engine.renderer import Renderer
from regwidgets.engine.stage import Stage
from regwidgets.engine.theme import DPI, WIDTH

# Without these, an SVG's images are strewn over the working folder, and a PDF loses its Greek.
_WHOLE: dict[Any, bool] = {"svg.image_inline": True, "pdf.use14corefonts": False}


def _fresh(renderer: Renderer, dark: bool = False) -> tuple[Stage, Spans]:
    with renderer.store.lock:
        scene = renderer.new_scenes().get(renderer.store.values, replace(renderer.look, dark=dark))
        readout = scene.show(renderer.store.values)
    for image in scene.stage.figure.findobj(Heatmap):
        image.prepare_export()
    FigureCanvasAgg(scene.stage.figure)
    return scene.stage, readout


def figure(renderer: Renderer) -> Figure:
    made = _fresh(renderer)[0].figure
    # A notebook knows how to show a figure only once pyplot has told it.
    vars(made)["_repr_png_"] = partial(_notebook_png, made)
    return made


def _notebook_png(shown: Figure) -> tuple[bytes, dict[str, int]]:
    image = Image.fromarray(raster.pixels(shown, 2 * shown.dpi))
    return raster.png(image), {"width": image.width // 2}


def resolution(renderer: Renderer, scale: float) -> float:
    """The dpi at which a picture is `scale` times the usual width, in projector mode too."""
    return DPI * scale * WIDTH / renderer.look.width


def picture(
    kind: str,
    renderer: Renderer,
    *,
    caption: bool = False,
    dark: bool = False,
    dpi: float | None = None,
) -> bytes:
    stage, readout = _fresh(renderer, dark)
    rows = captions.wrap(readout, stage.width) if caption else []
    captions.write(stage.figure, rows, stage.theme, top=0)
    width, height = stage.figure.get_size_inches()
    file = io.BytesIO()
    # Other threads see an rc_context, so there is one only where the file would be spoilt.
    spoils = any(matplotlib.rcParams[name] != value for name, value in _WHOLE.items())
    with matplotlib.rc_context(_WHOLE) if spoils else nullcontext():
        # Whatever is left out here would be taken from the user's rcParams.
        stage.figure.savefig(
            file,
            format=kind,
            dpi=dpi or resolution(renderer, 2),
            bbox_inches=Bbox.from_extents(0, -captions.height(rows) / DPI, width, height),
            facecolor="auto",
            edgecolor="auto",
            transparent=False,
            orientation="portrait",
        )
    return file.getvalue()
