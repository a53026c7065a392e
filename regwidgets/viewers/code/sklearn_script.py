"""A script that fits a viewer's data with scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from regwidgets.data import Table
from regwidgets.viewers.code.rebuild import X_AND_Y, is_small
from regwidgets.viewers.code.source import Code, call, literal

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


def sklearn_script(table: Table, estimator: Estimator, standardize: bool, intercept: bool) -> Code:
    if standardize and estimator.scaled:
        estimator = estimator.after_scaler(intercept or estimator.centred)
    model, imports = estimator.expression, list(estimator.imports)
    if table.call:
        imports.append("import regwidgets as rw")
        data = [f"data = rw.datasets.{table.call}", "X, y = data.X, data.y"]
    elif is_small(table):
        imports.append("import numpy as np")
        shape = f".reshape(-1, {table.n_columns})"
        data = [
            f"X = np.array({literal(table.X.ravel())}){shape}",
            f"y = np.array({literal(table.y)})",
        ]
    else:
        data = [f"# {X_AND_Y}"]
    lines = list(dict.fromkeys(imports))
    header = sorted(line for line in lines if line.startswith("import "))
    header += sorted(line for line in lines if line.startswith("from "))
    definitions = [line for line in lines if line not in header]
    fitting = [f"model = {model}", "model.fit(X, y)"]
    return Code(
        "\n\n".join("\n".join(part) for part in (header, definitions, data, fitting) if part)
    )
