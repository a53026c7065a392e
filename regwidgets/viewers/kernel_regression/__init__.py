"""Kernel ridge regression as a sum of bumps."""

from regwidgets.viewers.kernel_regression.viewer import KernelRegression

__all__ = ["KernelRegression"]
