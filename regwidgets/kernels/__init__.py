"""Kernels κ(x, x′) as small values that add and multiply, and what their Gram matrices tell."""

from regwidgets.kernels.base import Kernel, Product, Scaled, Sum
from regwidgets.kernels.functions import Function, as_kernel
from regwidgets.kernels.gram import Spectrum, Verdict, check_semidefinite, spectrum
from regwidgets.kernels.standard import (
    NAMED,
    RBF,
    Laplacian,
    Linear,
    Periodic,
    Polynomial,
    Sigmoid,
)

__all__ = [
    "NAMED",
    "RBF",
    "Function",
    "Kernel",
    "Laplacian",
    "Linear",
    "Periodic",
    "Polynomial",
    "Product",
    "Scaled",
    "Sigmoid",
    "Spectrum",
    "Sum",
    "Verdict",
    "as_kernel",
    "check_semidefinite",
    "spectrum",
]
