"""Names that the viewers take from `regwidgets.arrays` and `regwidgets.solvers.proof`."""

from regwidgets.arrays import LARGEST, Array, Indices, as_features, as_floats, whole
from regwidgets.solvers.proof import PrecisionError

__all__ = ["LARGEST", "Array", "Indices", "PrecisionError", "as_features", "as_floats", "whole"]
