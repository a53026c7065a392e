"""The base of the viewers that fit a kernel model to a table."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

from regwidgets.data import Table
from regwidgets.engine import Changes, Control, Integer, Params, Switch, memo
from regwidgets.kernels import Kernel
from regwidgets.solvers import KernelProblem, KernelRidgeFit
from regwidgets.viewers import points
from regwidgets.viewers.kernel_fits.ranges import Gauge, Range
from regwidgets.viewers.kernel_viewer import FIELDS, KernelViewer

_Data = tuple[Table, bool, bool]  # with `intercept` and `standardize`


class KernelFitViewer(KernelViewer):
    """`lit` is the row that is pointed at."""

    TRANSIENT: ClassVar[tuple[str, ...]] = ("lit",)

    lit = Integer(low=0)

    def _kernel_menu(self, p: Params) -> dict[str, Kernel]:
        menu = super()._kernel_menu(p)
        return {label: kernel for label, kernel in menu.items() if kernel.always_semidefinite}

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        changes = dict(super()._settle(p, changed))
        if "lit" not in changed and "_table" in changed:
            changes["lit"] = None
        elif p.lit is not None and p.lit >= p._table.n_rows:
            raise type(self).lit.refuse(p.lit, f"a row from 0 to {p._table.n_rows - 1}")
        return changes

    def _ranges(self, p: Params) -> dict[str, Range]:
        """The range of each penalty, by the name of its parameter."""
        raise NotImplementedError

    def _from_control(self, changes: Changes) -> Changes:
        """A penalty that was set by hand starts afresh if another kernel leaves it out of range."""
        if changes.keys().isdisjoint({"kernel", "standardize", "intercept", *FIELDS}):
            return changes
        before, after = self._ranges(self._params), self._ranges(Params(self._after(changes)))
        stranded = [
            name
            for name, new in after.items()
            if name in self._chosen and new != before[name]
            if not new.low <= self._values[name] <= new.high
        ]
        return {**changes, **dict.fromkeys(stranded)}

    def _gauge(self, p: Params) -> Gauge:
        return self._gauge_for((p._given, p.intercept, p.standardize), p._whole_kernel, p.kernel)

    @memo(4)
    def _gauge_for(self, data: _Data, whole: Kernel, kernel: Kernel) -> Gauge:
        """Of the kernel's sliders only a degree changes the sizes: the others must show their
        effect at a penalty that holds still. Lengths and periods make no value larger."""

        def with_present(*prefixes: str) -> Gauge:
            fields = {n: value for n, value in kernel.fields().items() if n.startswith(prefixes)}
            return self._measured(data, whole.replace(**fields))

        now = with_present("degree", "c", "weight")
        return replace(
            with_present("degree"), largest_C=now.largest_C, smallest_lam=now.smallest_lam
        )

    @memo(8)
    def _measured(self, data: _Data, kernel: Kernel) -> Gauge:
        table, intercept, _ = data
        return Gauge.of(self._scaled(*data), table.y, kernel, intercept)

    def _ridge_range(self, p: Params) -> Range:
        return self._gauge(p).ridge_range(p._given.n_rows)

    @memo(1)  # it holds N×N numbers
    def _problem(self, table: Table, kernel: Kernel, standardize: bool) -> KernelProblem:
        return KernelProblem(table.X, table.y, kernel, standardize=standardize)

    def _ridge(self, p: Params, lam: float) -> KernelRidgeFit:
        return self._solved_ridge(
            self._problem(p._table, p.kernel, p.standardize), lam, p.intercept
        )

    @memo(1)
    def _solved_ridge(self, problem: KernelProblem, lam: float, intercept: bool) -> KernelRidgeFit:
        return problem.ridge(lam, intercept)

    def _note(self, p: Params) -> str:
        drawn, n = len(points.marks(p._table)), p._table.n_rows
        thinned = f"all {n:,} points are fitted, and about {drawn:,} drawn" if drawn < n else ""
        return "; ".join(filter(None, [super()._note(p), thinned]))

    def _data_controls(self) -> list[Control]:
        return [Switch("intercept", "intercept"), Switch("standardize", "standardise")]
