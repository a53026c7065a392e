"""A matplotlib backend that records whole arrays for the browser's painter to replay."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import glyphs
from regwidgets.engine.matplotlib_internals import DRAWING_LOCK
from regwidgets.engine.packet import Asset
from regwidgets.engine.theme import DPI

Op = dict[str, Any]  # one operation of the painter: shapes or an image, and how to paint them
Floats = NDArray[np.float64]

_FAR = 1e6  # pixels; a canvas drops or garbles paths that reach much further


def floats(values: ArrayLike) -> bytes:
    """Coordinates as the painter reads them: 32 bits each, little-endian."""
    return np.asarray(np.clip(np.asarray(values), -_FAR, _FAR), "<f4").tobytes()


def colors(rgba: ArrayLike) -> str:
    """Eight hex digits for each colour."""
    return np.asarray(np.asarray(rgba) * 255 + 0.5, np.uint8).tobytes().hex()


class Recorder(RendererBase):
    """Takes matplotlib's drawing calls, and turns each into operations for `browser/painter.js`.

    Coordinates are pixels of the figure, with y upwards.
    """

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure, self.dpi = figure, DPI
        self.ratio = 1  # screen pixels to a pixel of the figure
        self.slider: str | None = None  # the control whose frames are being drawn
        self.ops: list[Op] = []
        self.assets: list[Asset] = []

    def record(self, draw: Callable[["Recorder"], object]) -> tuple[list[Op], list[Asset]]:
        """The operations that `draw` makes on this recorder, and the assets that they refer to."""
        self.ops, self.assets = [], []
        with DRAWING_LOCK:
            draw(self)
        return self.ops, self.assets

    def add(self, gc: Any, op: Op) -> None:
        """Append `op`, clipped as the graphics context `gc` says."""
        if (box := gc.get_clip_rectangle()) is not None:
            op["clip"] = [round(float(edge), 2) for edge in box.bounds]
        path, transform = gc.get_clip_path()
        if path is not None and transform is not None:
            op.setdefault("masks", []).append(shapes([path], transform))
        self.ops.append(op)

    def _add_painted(self, gc: Any, op: Op, face: Any) -> None:
        if face is not None:
            alpha = gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3]
            op["fill"] = colors((*face[:3], alpha))
        if gc.get_linewidth() > 0:
            op |= _pen(gc, [gc.get_rgb()], [gc.get_linewidth()], [gc.get_dashes()])
        self.add(gc, op)

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        if not len(path):
            return
        points = transform.transform(path.vertices)
        is_line = rgbFace is None and path.codes is None
        if is_line and (len(path) > 2000 or (np.abs(points) > _FAR).any()):
            canvas = self.figure.bbox.padded(50).extents
            path = path.cleaned(transform, True, canvas, simplify=path.should_simplify)
            points = np.asarray(path.vertices)
        shape = _shape(points, path.codes)
        self._add_painted(gc, dict(shape), rgbFace)
        if gc.get_hatch():
            self._hatch(gc, shape)

    def _hatch(self, gc: Any, shape: Op) -> None:
        width, height = self.get_canvas_width_height()
        tiles = np.mgrid[0:width:DPI, height - DPI : -DPI : -DPI].reshape(2, -1).T
        ink = colors(gc.get_hatch_color())
        op = shapes([gc.get_hatch_path()], Affine2D().scale(DPI))
        op |= {"fill": ink, "stroke": ink, "widths": [gc.get_hatch_linewidth()]}
        self.add(gc, op | {"at": floats(tiles), "masks": [shape]})

    def draw_markers(
        self,
        gc: Any,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if len(path) and len(marker_path):
            at = floats(trans.transform(path.vertices))
            self._add_painted(gc, shapes([marker_path], marker_trans) | {"at": at}, rgbFace)

    def draw_path_collection(  # type: ignore[override]
        self,
        gc: Any,
        master: Transform,
        paths: Sequence[Path],
        transforms: Any,
        offsets: Any,
        offset_trans: Transform,
        faces: Any,
        edges: Any,
        widths: Any,
        dashes: Any,
        *rest: Any,
        **hatch: Any,
    ) -> None:
        if not len(paths):
            return
        if gc.get_hatch():
            looks = (faces, edges, widths, dashes, *rest)
            super().draw_path_collection(
                gc, master, paths, transforms, offsets, offset_trans, *looks, **hatch
            )
            return
        if len(transforms) > 1:
            matrices = master.get_matrix() @ np.asarray(transforms)
            op = shapes(paths) | {"matrices": floats(matrices[:, :2].transpose(0, 2, 1))}
        else:
            op = shapes(paths, Affine2D(transforms[0]) + master if len(transforms) else master)
        if len(offsets):
            op["at"] = floats(offset_trans.transform(offsets))
        if len(faces):
            op["fill"] = colors(faces)
        if len(edges) and len(widths):
            op |= _pen(gc, to_rgba_array(edges), widths, dashes)
        self.add(gc, op)

    def draw_quad_mesh(
        self,
        gc: Any,
        master: Transform,
        _columns: int,
        _rows: int,
        grid: Any,
        _offsets: Any,
        _offset_trans: Transform,
        faces: Any,
        _antialiased: bool,
        edges: Any,
    ) -> None:
        corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        op = _tiles(master.transform(corners.reshape(-1, 2)), 4, faces)
        if edges is not None and len(edges):
            op |= _pen(gc, edges, [gc.get_linewidth()], [])
        self.add(gc, op)

    def draw_gouraud_triangles(
        self, gc: Any, triangles: Any, corner_colors: Any, transform: Transform
    ) -> None:
        # A canvas cannot blend three colours, so each triangle takes their mean.
        points = transform.transform(triangles.reshape(-1, 2))
        self.add(gc, _tiles(points, 3, corner_colors.mean(axis=1)))

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        rows, columns = im.shape[:2]
        if transform is None:
            transform = Affine2D().scale(columns / self.ratio, rows / self.ratio)
        place = Affine2D(transform.get_matrix().copy()).translate(x, y).to_values()
        if gc.get_alpha() < 1:
            im = (im * (1, 1, 1, gc.get_alpha())).astype(np.uint8)
        self.add_image(gc, place, (rows, columns), {"pixels": im.tobytes(), "channels": 4})

    def add_image(self, gc: Any, place: Sequence[float], shape: Sequence[int], op: Op) -> None:
        """`place` is the affine map from the unit square, with the first row at y = 0."""
        self.add(gc, op | {"place": list(map(float, place)), "size": list(map(int, shape))})

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        op: Op
        if ismath or glyphs.has_glyphs(s):
            op = shapes([glyphs.outline(s, prop.copy(), ismath, angle)])
        else:  # the browser has fonts for scripts that matplotlib's lack
            op = {"text": s, "size": prop.get_size_in_points(), "angle": float(angle)}
        self.add(gc, op | {"at": floats((x, y)), "fill": colors(gc.get_rgb())})

    def draw_tex(self, gc: Any, x: float, y: float, s: str, *font: Any, **_: Any) -> None:
        self.draw_text(gc, x, y, s, font[0], font[1], "TeX")

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return glyphs.extent(s, prop.copy(), ismath)

    def get_canvas_width_height(self) -> tuple[float, float]:
        return float(self.figure.bbox.width), float(self.figure.bbox.height)

    def get_image_magnification(self) -> float:
        return self.ratio

    def flipy(self) -> bool:
        return False

    def option_scale_image(self) -> bool:
        return True

    def option_image_nocomposite(self) -> bool:
        return True


def shapes(paths: Sequence[Path], transform: Transform | None = None) -> Op:
    """Several paths as one array, with the index at which each ends."""
    points = np.concatenate([path.vertices for path in paths])
    points = transform.transform(points) if transform else points
    if len(paths) == 1:
        return _shape(points, paths[0].codes)
    codes = None
    if any(path.codes is not None for path in paths):
        codes = np.concatenate(
            [
                np.full(len(path), Path.LINETO) if path.codes is None else path.codes
                for path in paths
            ]
        )
    ends = np.cumsum([len(path) for path in paths])
    return _shape(points, codes) | {"ends": ends.astype("<u4").tobytes()}


def _shape(points: Floats, codes: ArrayLike | None) -> Op:
    op = {"points": floats(points)}
    if codes is not None:
        op["codes"] = np.asarray(codes, np.uint8).tobytes()
    return op


def _tiles(points: Floats, corners: int, faces: ArrayLike) -> Op:
    """Polygons that share edges. Each is outlined in its own colour, or seams would show."""
    ends = np.arange(corners, len(points) + 1, corners, dtype="<u4")
    fill = colors(faces)
    op = _shape(points, None) | {"ends": ends.tobytes(), "fill": fill, "closed": True}
    return op | {"stroke": fill, "widths": [0.6]}


def _pen(gc: Any, edges: ArrayLike, widths: ArrayLike, dashes: Sequence[Any]) -> Op:
    pen = {
        "stroke": colors(edges),
        "widths": np.asarray(widths, float).tolist(),
        "cap": gc.get_capstyle(),
        "join": gc.get_joinstyle(),
    }
    if any(pattern is not None for _, pattern in dashes):
        pen["dashes"] = [
            [float(offset or 0), *map(float, () if pattern is None else pattern)]
            for offset, pattern in dashes
        ]
    return pen
