"""Support vector regression: the tube, the three kinds of point, and their coefficients."""

from regwidgets.viewers.svr_tube.viewer import SVRTube

__all__ = ["SVRTube"]
