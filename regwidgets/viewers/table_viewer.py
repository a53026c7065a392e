"""The base of every viewer that takes a table."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from regwidgets.data import Limits, Table, read_table
from regwidgets.datasets import Dataset
from regwidgets.engine import Changes, Flag, Param, Params
from regwidgets.viewers import table_code
from regwidgets.viewers.data_viewer import DataViewer
from regwidgets.viewers.source_code import Code
from regwidgets.viewers.table_code import Estimator
from regwidgets.viewers.table_fit import TableFit

__all__ = ["Estimator", "TableViewer"]


class TableViewer(DataViewer):
    """`p._table` is the data now, and `p._given` the data before any point was edited.

    A subclass sets `LIMITS`, and writes `_example`, `_fit` and `_sklearn` beside `_draw`.
    """

    LIMITS: ClassVar[Limits] = Limits()
    EXAMPLE_OPTIONS: ClassVar[Changes] = {}  # defaults that hold only for the example data

    intercept = Flag(True)
    standardize = Flag()
    _table: Param[Table] = Param()
    _given: Param[Table] = Param()

    _example_table: Table | None = None

    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        data: Any = None,
        feature_names: Sequence[str] | None = None,
        target_name: str | None = None,
        **options: Any,
    ) -> None:
        table = self._read(X, y, data, feature_names, target_name)
        super().__init__(_table=table, _given=table, **options)

    def _example(self) -> Dataset | Table:
        """The data of a viewer that is given none."""
        raise NotImplementedError

    def _fit(self, p: Params) -> Any:
        """The solver's fit for these parameters."""
        raise AttributeError(f"{type(self).__name__} has no fit.")

    def _coef_names(self, p: Params) -> Sequence[str]:
        """What the fit's `coef` multiplies."""
        names: Sequence[str] = p._table.feature_names
        return names

    def _sklearn(self, p: Params) -> Estimator:
        """The scikit-learn estimator that gives the same fit."""
        raise ValueError(f"scikit-learn has no estimator that matches {type(self).__name__}.")

    def set_data(
        self,
        X: Any = None,
        y: Any = None,
        *,
        data: Any = None,
        feature_names: Sequence[str] | None = None,
        target_name: str | None = None,
        **options: Any,
    ) -> None:
        """Replace the data. Options that you chose stay, and the rest are fitted to the new data.

        `reset` then comes back to this state.
        """
        table = self._read(X, y, data, feature_names, target_name)
        self._replace_data({"_table": table, "_given": table}, options)

    @property
    def X(self) -> NDArray[np.float64]:
        """A copy of the features, N×d, after coding and editing."""
        return self._table.X.copy()

    @property
    def y(self) -> NDArray[np.float64]:
        """A copy of the targets, after editing."""
        if not self.LIMITS.target:
            raise AttributeError(f"{type(self).__name__} has no y.")
        return self._table.y.copy()

    @property
    def feature_names(self) -> list[str]:
        return list(self._table.feature_names)

    @property
    def fit(self) -> TableFit:
        """The fit on screen, in the data's own units."""
        p = self._params
        return TableFit(self._fit(p), p._table, self._coef_names(p))

    def sklearn_code(self) -> Code:
        """scikit-learn code whose `model` makes the same predictions as `fit`."""
        p = self._params
        estimator = self._sklearn(p)
        return table_code.sklearn_script(p._table, estimator, p.standardize, p.intercept)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("X", "y", "data", "feature_names"):
            raise AttributeError(f"{name} cannot be set on its own. Call set_data(X, y).")
        super().__setattr__(name, value)

    def _read(self, X: Any, y: Any, data: Any, feature_names: Any, target_name: Any) -> Table:
        if any(given is not None for given in (X, y, data, feature_names, target_name)):
            return read_table(X, y, data, self.LIMITS, feature_names, target_name)
        example = self._example()
        table = example if isinstance(example, Table) else read_table(example, limits=self.LIMITS)
        self._example_table = table
        return table

    def _implied(self, p: Params, changed: Collection[str]) -> Changes:
        implied: dict[str, Any] = {}
        if "_given" in changed and p._given is self._example_table:
            passed = {other for name in changed for other in self._pair_of(name)}
            implied = {n: value for n, value in self.EXAMPLE_OPTIONS.items() if n not in passed}
        if p.standardize is None:
            implied.setdefault("standardize", p._table.n_columns > 1)
        return implied

    def _note(self, p: Params) -> str:
        parts = [p._table.note, "features standardised" if p.standardize else ""]
        return "; ".join(filter(None, parts))

    def _data_values(self, p: Params) -> Changes:
        return {"_table": p._table, "_given": p._table}

    def _data_code(self, p: Params) -> tuple[str, list[str], dict[str, str]]:
        if p._table is self._example_table:
            return "", [], {}
        return table_code.arguments(p._table, self.LIMITS.target)
