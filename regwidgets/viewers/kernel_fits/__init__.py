"""What SVRTube and KernelRegression share: both fit a sum of bumps, one for each point."""

from regwidgets.viewers.kernel_fits.plots import DualPlot, FitPlot
from regwidgets.viewers.kernel_fits.viewer import KernelFitViewer

__all__ = ["DualPlot", "FitPlot", "KernelFitViewer"]
