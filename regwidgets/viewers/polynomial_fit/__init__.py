"""A curve fitted to one column, and how it overfits."""

from regwidgets.viewers.polynomial_fit.viewer import PolynomialFit

__all__ = ["PolynomialFit"]
