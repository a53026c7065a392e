"""A line or plane fitted by hand, and the best ones under four losses."""

from regwidgets.viewers.least_squares.viewer import LeastSquares

__all__ = ["LeastSquares"]
