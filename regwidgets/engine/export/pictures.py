"""One frame as a matplotlib figure, or as a PNG, SVG or PDF file."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
from regwidgets.engine.matplotlib_internals import DRAWING_LOCK
from regwidgets.engine.readout import Spans
from regwidgets.engine.renderer import Renderer
from regwidgets.engine.stage import Stage
from regwidgets.engine.theme import DPI, WIDTH

# Without these, an SVG's images are strewn over the working folder, and a PDF loses its Greek.
_NEEDED: dict[str, tuple[Any, bool]] = {
    "svg": ("svg.image_inline", True),
    "pdf": ("pdf.use14corefonts", False),
}


def _new_stage(renderer: Renderer, dark: bool = False) -> tuple[Stage, Spans]:
    """The present picture on a figure that nothing else uses, with its read-out."""
    store = renderer.store
    with store.lock:
        scene = renderer.new_scenes().get(store.values, replace(renderer.look, dark=dark))
        readout = scene.show(store.values)
    for image in scene.stage.figure.findobj(Heatmap):
        image.prepare_export()
    FigureCanvasAgg(scene.stage.figure)
    return scene.stage, readout


def figure(renderer: Renderer) -> Figure:
    """The present picture as a figure for the user to keep."""
    made = _new_stage(renderer)[0].figure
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
    caption: bool | None = None,
    dark: bool = False,
    dpi: float | None = None,
) -> bytes:
    """A file's content. Even with no caption asked for, it says what was left out of the data."""
    with renderer.store.lock:
        stage, readout = _new_stage(renderer, dark)
        p = renderer.store.params()
        lines: Spans = []
        if caption:
            lines = readout + captions.note_lines(renderer.note(p), stage.theme)
        elif caption is None:  # nobody who sees a slide can tell that rows are missing from it
            lines = captions.note_lines(renderer.left_out(p), stage.theme)
    rows = captions.wrap(lines, stage.width)
    captions.write(stage.figure, rows, stage.theme, top=0)
    width, height = stage.figure.get_size_inches()
    file = io.BytesIO()
    with _needed_setting(kind):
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


@contextmanager
def _needed_setting(kind: str) -> Iterator[None]:
    """Overrule the user's setting for this kind of file, if it would spoil the file.

    matplotlib reads it from `rcParams` alone, and only while it draws. With the drawing lock held,
    no other thread's figure can meet the changed value. An `rc_context` would also put back every
    other setting at its end, and so undo what another thread had set meanwhile.
    """
    name, needed = _NEEDED.get(kind, (None, None))
    with DRAWING_LOCK, ExitStack() as restore:
        if name and (users := matplotlib.rcParams[name]) != needed:
            restore.callback(matplotlib.rcParams.update, {name: users})
            matplotlib.rcParams[name] = needed
        yield
