"""The truncated SVD of a picture or a matrix."""

from regwidgets.viewers.low_rank.viewer import LowRank

__all__ = ["LowRank"]
