"""Why the lasso gives zeros: the loss's ellipses meeting a ball."""

from regwidgets.viewers.constraint_geometry.viewer import ConstraintGeometry

__all__ = ["ConstraintGeometry"]
