"""A table in generated code: bundled data by name, small data written out, the rest as X and y."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regwidgets.data import Table
from regwidgets.data.table import default_names
from regwidgets.viewers.source_code import MOST_WRITTEN_OUT, Code, call, literal, numbers

_SCALER_IMPORTS = (
    "from sklearn.pipeline import make_pipeline",
    "from sklearn.preprocessing import StandardScaler",
)


@dataclass(frozen=True)
class Estimator:
    """The source of a scikit-learn estimator, and the lines that it needs.

    If the viewer standardises, a scaler goes in front unless `scaled` is False. It centres if
    there is an intercept, or if `centred`.
    """

    expression: str
    imports: Sequence[str] = ()
    scaled: bool = True
    centred: bool = False

    def after_scaler(self, centred: bool) -> "Estimator":
        """The same estimator on standardised columns."""
        expression = call("make_pipeline", [scaler(centred), self.expression], {})
        return Estimator(expression, (*self.imports, *_SCALER_IMPORTS), scaled=False)

    def remarked(self, remark: str) -> "Estimator":
        return replace(self, imports=(*self.imports, f"# {remark}"))


def scaler(centred: bool) -> str:
    return f"StandardScaler({'' if centred else 'with_mean=False'})"


def arguments(table: Table, with_target: bool) -> tuple[str, list[str], dict[str, str]]:
    """A comment, and the positional and keyword arguments that give a viewer this table."""
    if table.call:
        return "", [f"rw.datasets.{table.call}"], {}
    names = {}
    if table.feature_names != default_names(table.n_columns):
        names["feature_names"] = literal(table.feature_names)
    if with_target and table.target_name != "y":
        names["target_name"] = literal(table.target_name)
    if not _is_small(table):
        return _stand_ins(with_target) + "\n", ["X", "y"][: 1 + with_target], names
    X = _dates(table) or numbers(table.X[:, 0] if table.n_columns == 1 else table.X)
    return "", [literal(X), literal(numbers(table.y))][: 1 + with_target], names


def sklearn_script(table: Table, estimator: Estimator, standardize: bool, intercept: bool) -> Code:
    if standardize and estimator.scaled:
        estimator = estimator.after_scaler(intercept or estimator.centred)
    model, imports = estimator.expression, list(estimator.imports)
    if table.call:
        imports.append("import regwidgets as rw")
        data = [f"data = rw.datasets.{table.call}", "X, y = data.X, data.y"]
    elif _is_small(table):
        imports.append("import numpy as np")
        shape = f".reshape(-1, {table.n_columns})"
        data = [
            f"X = np.array({literal(table.X.ravel())}){shape}",
            f"y = np.array({literal(table.y)})",
        ]
    else:
        data = [_stand_ins(with_target=True)]
    lines = list(dict.fromkeys(imports))
    header = sorted(line for line in lines if line.startswith("import "))
    header += sorted(line for line in lines if line.startswith("from "))
    definitions = [line for line in lines if line not in header]
    fitting = [f"model = {model}", "model.fit(X, y)"]
    return Code(
        "\n\n".join("\n".join(part) for part in (header, definitions, data, fitting) if part)
    )


def _is_small(table: Table) -> bool:
    return table.X.size + table.y.size <= MOST_WRITTEN_OUT


def _stand_ins(with_target: bool) -> str:
    if with_target:
        return "# X and y are the viewer's data: X, y = w.X, w.y"
    return "# X is the viewer's data: X = w.X"


def _dates(table: Table) -> list[Any]:
    """A lone column of dates as ISO text, if that would be read as the same numbers of days."""
    start, days = table.start_date(), table.X[:, 0]
    if start is None or table.n_columns > 1 or not 0 <= days.min() < 1:
        return []
    times = start + np.round(days * 86_400e6).astype("timedelta64[us]")
    texts: list[Any] = np.datetime_as_string(times, "D" if (days % 1 == 0).all() else "us").tolist()
    return texts
