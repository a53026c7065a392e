"""A viewer outside the live page: figures, files and notebook outputs."""

from regwidgets.engine.export.outputs import display, mode, prepare_boxes
from regwidgets.engine.export.pictures import figure
from regwidgets.engine.export.saving import save

__all__ = ["display", "figure", "mode", "prepare_boxes", "save"]
