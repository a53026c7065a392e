"""Interactive Jupyter widgets that teach regression."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regwidgets.text import suggestion

__version__ = "0.1.0"

# Loaded on first use, so that `import regwidgets.solvers` brings no plotting or widget code.
_HOMES = {
    "ConstraintGeometry": "viewers.constraint_geometry",
    "GradientDescent": "viewers.gradient_descent",
    "GramInspector": "viewers.gram_inspector",
    "KernelRegression": "viewers.kernel_regression",
    "LeastSquares": "viewers.least_squares",
    "LowRank": "viewers.low_rank",
    "PolynomialFit": "viewers.polynomial_fit",
    "PseudoInverse": "viewers.pseudo_inverse",
    "RegularizationPath": "viewers.regularization_path",
    "SVRTube": "viewers.svr_tube",
    "live": "live_viewer",
    "log": "live_viewer",
}
_MODULES = ("datasets", "engine", "exercises", "kernels", "losses", "solvers")

if TYPE_CHECKING:
    pass


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"regwidgets.{name}")
    if name in _HOMES:
        return getattr(import_module(f"regwidgets.{_HOMES[name]}"), name)
    raise AttributeError(f"regwidgets has no {name!r}.{suggestion(name, __dir__())}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES])
