"""The parameters, controls and results of `LowRank`."""

import io
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets import datasets
from regwidgets import engine as e
from regwidgets.data.matrices import Matrix, read_matrix
from regwidgets.viewers.code.rebuild import Call, needed_options
from regwidgets.viewers.code.source import MOST_WRITTEN_OUT, Code, literal, numbers
from regwidgets.viewers.low_rank import layout, ranks
from regwidgets.viewers.low_rank.caption import caption
from regwidgets.viewers.low_rank.curves import Errors, Spectrum
from regwidgets.viewers.low_rank.study import Study

# Few, since each needs its own SVD.
NOISE_STOPS = (0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
_VIEWS = {
    "singular values": "spectrum",
    "errors": "errors",
    "remainder": "remainder",
    "k-th layer": "layer",
}


class LowRank(e.Viewer):
    """The best approximation of rank k to a picture or a matrix, by the truncated SVD.

    A: a picture (array, Pillow image or path), a matrix or a data frame; by default a photograph.
    rank: how many rank-one layers to keep, from 0.
    noise: the deviation of added Gaussian noise, as a share of the range of A's values.
    view: the third panel: "spectrum", "errors", "remainder" or "layer".
    picture: True to treat a 2-D array as a grey picture, which is shrunk if it is large.
    row_labels, column_labels: names for a small array's rows and columns.
    controls, panels, projector: what is shown, and how large.

    Results: `approximation`, `singular_values`, `best_rank`, `A` and `noisy`.
    """

    TITLE = "Low-rank approximation"
    PANELS = layout.PANELS

    rank = e.Integer(low=0)
    noise = e.Number(0.0, 0, 1)
    view = e.Choice("spectrum", _VIEWS.values())
    _matrix: e.Param[Matrix] = e.Param()
    _loudest: e.Param[float] = e.Param(NOISE_STOPS[-1])  # the noise that the axes leave room for

    _example: Matrix | None = None

    def __init__(
        self,
        A: Any = None,
        *,
        picture: bool | None = None,
        row_labels: Iterable[object] | None = None,
        column_labels: Iterable[object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(_matrix=self._read(A, picture, row_labels, column_labels), **options)

    def set_data(
        self,
        A: Any = None,
        *,
        picture: bool | None = None,
        row_labels: Iterable[object] | None = None,
        column_labels: Iterable[object] | None = None,
        **options: Any,
    ) -> None:
        """Replace the matrix. Options that you chose stay, and `reset` comes back to this state."""
        matrix = self._read(A, picture, row_labels, column_labels)
        self._start_again({"_matrix": matrix}, {"rank": _rank_for(self._params, matrix)} | options)

    @property
    def A(self) -> NDArray[np.float64]:
        """A copy of the matrix without noise, in its own units; a picture as it was shrunk."""
        return self._matrix.values.copy()

    @property
    def noisy(self) -> NDArray[np.float64]:
        """A copy of the matrix that is decomposed: `A` plus the noise."""
        return self._study(self._params).A.copy()

    @property
    def approximation(self) -> NDArray[np.float64]:
        """The exact rank-k array, shaped like `A`. Unlike its picture, it is not clipped."""
        p = self._params
        return self._study(p).approx(p.rank)

    @property
    def singular_values(self) -> NDArray[np.float64]:
        """Those of `noisy`, falling; for a colour picture, a row for each channel."""
        s = self._study(self._params).s
        return np.array(s[0] if len(s) == 1 else s)

    @property
    def best_rank(self) -> int:
        """The lowest rank that comes closest to `A`."""
        return self._study(self._params).best_rank

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "A":
            raise AttributeError("A cannot be set on its own. Call set_data(A).")
        super().__setattr__(name, value)

    def _read(self, A: Any, *how: Any) -> Matrix:
        matrix = read_matrix(datasets.camera() if A is None else A, *how)
        if A is None and matrix.call:
            self._example = matrix
        return matrix

    def _study(self, p: e.Params) -> Study:
        return self._noisy_study(p._matrix, p.noise) if p.noise else self._clean_study(p._matrix)

    @e.memo(1)
    def _clean_study(self, matrix: Matrix) -> Study:
        return Study(matrix, 0.0)

    @e.memo(2)
    def _noisy_study(self, matrix: Matrix, noise: float) -> Study:
        return Study(matrix, noise)

    def _settle(self, p: e.Params, changed: Collection[str]) -> e.Changes:
        rows, columns = p._matrix.shape
        full = min(rows, columns)
        if p.rank is not None and p.rank > full:
            raise e.ParameterError(
                f"rank must be at most {full} for a {rows} × {columns} matrix, not {p.rank}."
            )
        rank = int(np.clip(full // 20, 1, 20)) if p.rank is None else p.rank
        return {"rank": rank, "_loudest": max(p.noise, NOISE_STOPS[-1])}

    def _controls(self, p: e.Params) -> list[e.Control]:
        def upload(p: e.Params, file: bytes) -> e.Changes:
            matrix = read_matrix(io.BytesIO(file))
            return {"_matrix": matrix, "rank": _rank_for(p, matrix)}

        return [
            e.Slider("rank", "rank k", ranks.stops(min(p._matrix.shape)), str, place="main"),
            e.Slider("noise", "noise", NOISE_STOPS, _as_percent, place="main"),
            e.Menu("view", "also show", _VIEWS, place="main" if p.panels is None else "off"),
            e.Button("best_rank", "Best rank", lambda p: {"rank": self._study(p).best_rank}),
            e.Upload("picture", "Your own picture", upload),
        ]

    def _note(self, p: e.Params) -> str:
        matrix: Matrix = p._matrix
        colour = "red, green and blue are each cut to rank k" * (matrix.values.ndim == 3)
        return "; ".join(filter(None, [matrix.note, colour]))

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        shown = p.panels or ("original", "approximation", p.view)
        clean = self._clean_study(p._matrix)
        matrices, axes = layout.arrange(stage, clean, shown)

        def measure(study: Study, rank: int) -> tuple[float, float]:
            return study.measured(rank, spectral="errors" in shown)

        plots: list[Spectrum | Errors] = []
        if "spectrum" in shown:
            plots.append(Spectrum(stage, axes["spectrum"], clean, p._loudest))
        if "errors" in shown:
            plots.append(Errors(stage, axes["errors"], clean, measure))
        stage.arrange()
        for panel in matrices:
            panel.add_numbers()
        in_backdrop: float | None = None

        def update(p: e.Params) -> e.Readout:
            nonlocal in_backdrop
            study = self._study(p)
            if in_backdrop != p.noise:
                in_backdrop, stage.backdrop_changed = None, True
                for panel in (*matrices, *plots):
                    panel.show_study(study)
                in_backdrop = p.noise
            for panel in (*matrices, *plots):
                panel.show_rank(study, p.rank)
            return caption(study, p.rank, measure, shown, stage.theme)

        return update

    def code(self) -> Code:
        """The call that rebuilds this viewer as it stands, given `import regwidgets as rw`."""
        with self._store.lock:
            p = self._params
            options = needed_options(self, {"_matrix": p._matrix}, p._chosen)
        return self._call(p).code(self, {n: literal(v, n) for n, v in options.items()})

    def _call(self, p: e.Params) -> Call:
        matrix: Matrix = p._matrix
        if matrix is self._example:
            return Call()
        if matrix.call or matrix.path:
            return Call(f"rw.datasets.{matrix.call}" if matrix.call else literal(matrix.path))
        given = {
            "picture": matrix.is_picture and matrix.values.ndim == 2,
            "row_labels": matrix.row_labels,
            "column_labels": matrix.column_labels,
        }
        keywords = {name: literal(value) for name, value in given.items() if value}
        if matrix.values.size > MOST_WRITTEN_OUT:
            return Call("A", comment="A is the viewer's data: A = w.A", **keywords)
        return Call(literal(numbers(matrix.values)), **keywords)


def _rank_for(p: e.Params, matrix: Matrix) -> int | None:
    """A rank that the user chose carries over to a new matrix, as far as that matrix allows."""
    rank: int = p.rank
    return min(rank, *matrix.shape) if "rank" in p._chosen else None


def _as_percent(share: float) -> str:
    return f"{100 * share:.3g}%"
