"""A kernel's Gram matrix, cell by cell and as a whole."""

from regwidgets.viewers.gram_inspector.viewer import GramInspector

__all__ = ["GramInspector"]
