"""The four losses as the viewer uses them, and what one frame has to show."""

from dataclasses import dataclass

import numpy as np

from regwidgets import losses
from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Params, Theme
from regwidgets.plotting.palette import color_of
from regwidgets.solvers import LinearFit
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator

LABELS = {
    "squared": "squared",
    "absolute": "absolute",
    "huber": "Huber",
    "epsilon_insensitive": "ε-insensitive",
}
FORMULAS = {
    "squared": "r²",
    "absolute": "|r|",
    "huber": "Huber",
    "epsilon_insensitive": "max(0, |r| − ε)",
}

_TUBE_REGRESSOR = '''
class TubeRegressor(QuantileRegressor):
    """The ε-insensitive loss is the absolute loss, with each point split into y ± ε."""

    def fit(self, X, y):
        return super().fit(np.vstack([X, X]), np.r_[y - {0!r}, y + {0!r}])
'''


@dataclass(frozen=True)
class Loss:
    """`width` is Huber's δ or the tube's ε, and 0 for a loss that has neither."""

    name: str
    width: float = 0.0

    @classmethod
    def of(cls, p: Params, name: str | None = None) -> "Loss":
        name = name or p.loss
        return cls(name, {"huber": p.delta, "epsilon_insensitive": p.epsilon}.get(name, 0.0))

    def __call__(self, r: Array) -> Array:
        if self.name == "huber":
            return losses.huber(r, self.width)
        if self.name == "epsilon_insensitive":
            return losses.epsilon_insensitive(r, self.width)
        return losses.squared(r) if self.name == "squared" else losses.absolute(r)

    @property
    def free(self) -> float:
        """How much of a residual costs nothing."""
        return self.width if self.name == "epsilon_insensitive" else 0.0


@dataclass(frozen=True, eq=False)
class Shown:
    """`judged` is the fit whose `residuals` are drawn: the guess, or the best fit in a comparison.

    `best` holds the revealed fits by their losses' names.
    """

    table: Table
    loss: Loss
    judged: LinearFit
    residuals: Array
    best: dict[str, LinearFit]


def loss_color(name: str, theme: Theme) -> str:
    known = {"squared": "least_squares", "epsilon_insensitive": "svr"}
    others = {"absolute": theme.sky, "huber": theme.purple}
    return color_of(known[name], theme) if name in known else others[name]


def estimator(p: Params, residuals: Array) -> Estimator:
    """scikit-learn's way to the fit that leaves these residuals."""
    loss, intercept = Loss.of(p), p.intercept
    if loss.name == "squared" or np.abs(residuals).max() < loss.width:
        return linear_estimator(0.0, 0.0, p._table.X, intercept, p.standardize)
    options = f"alpha=0, fit_intercept={intercept}"
    if loss.name == "huber":
        # Its threshold is epsilon times a scale that it fits, which comes out as this one.
        scale = np.sqrt(np.mean(np.clip(residuals, -loss.width, loss.width) ** 2))
        ratio = max(1.0, float(loss.width / scale))
        source = f"HuberRegressor(epsilon={ratio!r}, {options}, tol=0, max_iter=10_000)"
        huber = Estimator(source, ("from sklearn.linear_model import HuberRegressor",))
        # Scaling changes no prediction, but on raw columns its search can stop far too early.
        return huber.after_scaler(intercept)
    quantile = "from sklearn.linear_model import QuantileRegressor"
    if loss.free:
        definition = _TUBE_REGRESSOR.format(loss.width).strip()
        model = Estimator(f"TubeRegressor({options})", ("import numpy as np", quantile, definition))
    else:
        model = Estimator(f"QuantileRegressor({options})", (quantile,))
    return model.remarked("Where several fits share the least loss, this may find another of them.")
