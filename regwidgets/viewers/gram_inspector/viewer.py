"""The parameters of GramInspector, and its gestures."""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regwidgets import datasets
from regwidgets.arrays import Array, check_integer
from regwidgets.data import Limits, Table
from regwidgets.engine import (
    Changes,
    Choice,
    Control,
    Menu,
    Number,
    Param,
    ParameterError,
    Params,
    Pointer,
    Readout,
    Slider,
    Stage,
    Switch,
    Update,
    glyphs,
    log_stops,
    memo,
)
from regwidgets.kernels import RBF, Kernel, Spectrum, Verdict
from regwidgets.plotting.scales import rounded
from regwidgets.viewers.code.source import MOST_WRITTEN_OUT, literal
from regwidgets.viewers.gram_inspector import cloud, eigenvalues, matrices, words
from regwidgets.viewers.gram_inspector.inspection import (
    Arrangement,
    Inspection,
    by_similarity,
)
from regwidgets.viewers.gram_inspector.plan import Plan
from regwidgets.viewers.gram_inspector.precomputed import Precomputed, is_matrix
from regwidgets.viewers.kernel_viewer import KernelViewer
from regwidgets.viewers.titles import moving_title

ORDERS = {"as given": "given", "by x": "x", "by similarity": "similarity"}


def _as_cell(value: Any) -> tuple[int, int]:
    try:
        i, j = value
        return check_integer(i, "i"), check_integer(j, "j")
    except (TypeError, ValueError):
        raise ParameterError(f"cell must be two row numbers (i, j), not {value!r}.") from None


class GramInspector(KernelViewer):
    """A kernel's Gram matrix K, beside the data and K's eigenvalues.

    Parameters
    ----------
    X, data : the points, with any number of features. By default, the speeds of the cars data.
    kernel : a kernel, a name such as "rbf", a function of two points, or a precomputed N×N
        matrix, which needs no X. Its numbers are options too: `length_scale`, `degree`, ...
    cell : the (i, j) that is marked and worked out, in rows of X counted from 0.
    lam : the λ of K + NλI.
    order : how the rows are drawn: "given", "x" or "similarity".
    standardize, controls, projector : as in every viewer.
    panels : from "data", "spectrum", "parts", "features", "witness" and "gram".

    The results are `gram`, `spectrum` and `verdict`.
    """

    TITLE = "Gram matrix"
    PANELS = ("data", "spectrum", "parts", "features", "witness", "gram")
    LIMITS = Limits(max_rows=2_500, target=False)
    TIED_TO_DATA = ("cell",)

    intercept = None  # type: ignore[assignment]
    cell: Param[tuple[int, int]] = Param(check=_as_cell)
    lam = Number(None, 0, 1e300)
    order = Choice("given", ORDERS.values())

    _plan: Param[Plan] = Param()

    def __init__(self, X: Any = None, y: Any = None, **options: Any) -> None:
        super().__init__(y=y, **self._with_rows(X, options))

    def set_data(self, X: Any = None, y: Any = None, **options: Any) -> None:
        """Replace the points, or with `kernel=K` the matrix. Options that you chose stay."""
        super().set_data(y=y, **self._with_rows(X, options))

    @property
    def gram(self) -> Array:
        """A copy of K. Its rows are those of `X`, whatever `order` they are drawn in."""
        return self._inspection(self._params).K.copy()

    @property
    def spectrum(self) -> Spectrum:
        """`eigenvalues`, `rank`, `condition(lam)` and `degrees_of_freedom(lam)`."""
        return self._inspection(self._params).spectrum

    @property
    def verdict(self) -> Verdict:
        """True if K is positive semidefinite; otherwise its `witness` shows why not."""
        return self._inspection(self._params).verdict

    def _with_rows(self, X: Any, options: dict[str, Any]) -> dict[str, Any]:
        """A precomputed matrix with no points gets its row numbers as X."""
        kernel = options.get("kernel")
        if isinstance(kernel, str) and kernel == "precomputed":
            X, kernel = None, X
        elif not is_matrix(kernel):
            return options | {"X": X}
        options = options | {"X": X, "kernel": Precomputed.of(kernel, self.LIMITS)}
        if X is None and options.get("data") is None:
            options |= {"X": np.arange(len(options["kernel"].values)), "feature_names": ["row"]}
        return options

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        if is_matrix(changes.get("kernel")):
            changes = {**changes, "kernel": Precomputed.of(changes["kernel"], self.LIMITS)}
        return super()._after(changes, before)

    def _option_code(self, name: str, value: Any) -> str:
        if isinstance(value, Precomputed):
            return literal(value.values) if value.values.size <= MOST_WRITTEN_OUT else "K"
        return super()._option_code(name, value)

    def _example(self) -> Table:
        speeds = np.unique(datasets.cars().X)
        scores = np.round((speeds - speeds.mean()) / speeds.std(), 2)
        return Table(scores, np.zeros(len(scores)), ("speed, standardised",))

    def _kernel_menu(self, p: Params) -> dict[str, Kernel]:
        menu, extent = super()._kernel_menu(p), self._extent(p)
        line = rounded(0.25 / extent.square, 1) * menu["linear"]
        wave = menu["periodic"].replace(period=rounded(extent.width / 3))
        return menu | {
            "RBF + linear": menu["RBF"] + line,
            "RBF × periodic": RBF(rounded(1.5 * extent.radius)) * wave,
        }

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        settled = dict(super()._settle(p, changed))
        p, n = p.replace(**settled), p._table.n_rows
        if isinstance(p.kernel, Precomputed) and len(p.kernel.values) != n:
            raise ParameterError(
                f"The kernel is a {p.kernel!r}, but the data has {n:,} rows. "
                "Replace both at once: set_data(X, kernel=K), or set_data(kernel=K)."
            )
        if p.cell is None:
            along = np.argsort(self._places(p)[:, 0], kind="stable")
            i = n // 3
            settled["cell"] = int(along[i]), int(along[i + max(1, n // 5)])
        elif max(p.cell) >= n:
            raise ParameterError(f"cell is {p.cell}, but the rows run from 0 to {n - 1}.")
        found = self._inspection(p)
        if p.lam is None or ("lam" not in p._chosen and "_table" not in changed):
            settled["lam"] = rounded(1e-3 * _size(found))
        return settled | {"_plan": Plan.of(found)}

    def _controls(self, p: Params) -> list[Control]:
        return [
            *self._kernel_controls(p),
            Slider("lam", "λ", _lams(_size(self._inspection(p))), place="main"),
            Menu("order", "order rows", ORDERS, place="main"),
            Switch("standardize", "standardise"),
        ]

    def _draw(self, stage: Stage, p: Params) -> Update:
        plan, given, n = p._plan, p._given, p._given.n_rows
        axes = plan.lay_out(stage, given.n_columns, p.panels)
        factored = axes["features"].get_visible() and "features" in plan.beside
        title = moving_title(stage, axes["gram"])
        by_rows = [
            kind(stage, axes[name], n, plan)
            for name, kind in matrices.PANELS.items()
            if axes[name].get_visible()
        ]
        kind = cloud.LineCloud if given.n_columns == 1 else cloud.PlaneCloud
        data = kind(stage, axes["data"], self._plane(p), given, plan)
        spectrum = eigenvalues.EigenvaluePanel(stage, axes["spectrum"], n)
        matrices.align(stage, axes)
        self._add_gestures(stage, axes, movable=not plan.precomputed)

        def update(p: Params) -> Readout:
            found, room = self._inspection(p), axes["gram"].bbox.width + 20
            title.set_labels([glyphs.shorten(words.title(given, p.order, factored), room)], 0.5, 1)
            for panel in by_rows:
                panel.show(self._arrangement(p), p.cell)
            data.show(found, p.cell)
            spectrum.show(found.spectrum, p.lam)
            return [
                words.cell_line(found, p.cell, stage.theme),
                words.spectrum_line(found, p.lam, stage.theme, not spectrum.ax.get_visible()),
            ]

        return update

    def _add_gestures(self, stage: Stage, axes: dict[str, Axes], movable: bool) -> None:
        def point_at_cell(p: Params, at: Pointer) -> Changes:
            rows = self._arrangement(p).rows
            places = np.clip(np.rint((at.y, at.x)).astype(int), 0, len(rows) - 1)
            return {"cell": tuple(rows[places])}

        def point_at_row(p: Params, at: Pointer) -> Changes:
            rows = cloud.marks(p._table)
            found = at.nearest(self._places(p)[rows], reach=30)
            return {} if found is None else {"cell": (rows[found], p.cell[1])}

        def handles(p: Params) -> Array:
            return self._places(p)[cloud.marks(p._table)]

        def move(p: Params, at: Pointer) -> Changes:
            row = cloud.marks(p._table)[at.index]
            x = self._plane(p).moved(p._table.X[row], (at.x, at.y))
            return {"_table": p._table.moved(row, x), "cell": (row, row)}

        stage.hover(axes["gram"], "cell", point_at_cell, hint="Point at a cell.")
        if movable:
            stage.drag(axes["data"], "point", move, handles, "Drag a point.")
        stage.hover(axes["data"], "row", point_at_row)

    def _inspection(self, p: Params) -> Inspection:
        return self._inspect(p._table, p.kernel, p.standardize)

    @memo()
    def _inspect(self, table: Table, kernel: Kernel, standardize: bool) -> Inspection:
        return Inspection(table, kernel, standardize)

    def _plane(self, p: Params) -> cloud.Plane:
        # Only principal components depend on the scaling.
        return self._plane_of(p._given, p._given.n_columns > 2 and p.standardize)

    @memo()
    def _plane_of(self, given: Table, standardize: bool) -> cloud.Plane:
        return cloud.Plane.of(given, standardize)

    def _places(self, p: Params) -> Array:
        return self._plane(p).place(p._table.X)

    def _arrangement(self, p: Params) -> Arrangement:
        return self._arrange(self._inspection(p), p.order, self._plane(p))

    @memo(1)
    def _arrange(self, found: Inspection, order: str, plane: cloud.Plane) -> Arrangement:
        across = plane.place(found.table.X)[:, 0]
        if order == "similarity":
            return Arrangement(found, by_similarity(found.K, across))
        rows = np.argsort(across, kind="stable") if order == "x" else np.arange(len(across))
        return Arrangement(found, rows)


def _size(found: Inspection) -> float:
    """The power of ten nearest to K's mean diagonal, which is its mean eigenvalue."""
    mean = np.abs(found.K.diagonal()).mean()
    return float(10.0 ** round(math.log10(mean))) if 1e-280 < mean < 1e280 else 1.0


@lru_cache(maxsize=8)
def _lams(size: float) -> tuple[float, ...]:
    return (0.0, *log_stops(rounded(1e-12 * size), size, 97))
