"""The many solutions of a dependent problem, the shortest of them, and the SVD behind it."""

from regwidgets.viewers.pseudo_inverse.viewer import PseudoInverse

__all__ = ["PseudoInverse"]
