"""The steps of gradient descent and coordinate descent, on the contours of the loss."""

from regwidgets.viewers.gradient_descent.viewer import GradientDescent

__all__ = ["GradientDescent"]
