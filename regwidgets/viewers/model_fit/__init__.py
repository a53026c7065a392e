"""Any scikit-learn regressor, with controls for its parameters."""

from regwidgets.viewers.model_fit.viewer import ModelFit

__all__ = ["ModelFit"]
