"""How every coefficient moves as the penalty changes."""

from regwidgets.viewers.regularization_path.viewer import RegularizationPath

__all__ = ["RegularizationPath"]
