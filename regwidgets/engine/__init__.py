"""The engine: a frame is a pure function of a viewer's parameters. It knows no regression."""

from regwidgets.engine.background import checkpoint, when_ready
from regwidgets.engine.controls import (
    Button,
    Control,
    Entry,
    Menu,
    ParameterError,
    Slider,
    Switch,
    Upload,
    linear_stops,
    log_stops,
)
from regwidgets.engine.gestures import Pointer
from regwidgets.engine.images import FactorImage, Factors, Heatmap
from regwidgets.engine.labels import Labels
from regwidgets.engine.params import Choice, Flag, Integer, Number, Param, Point
from regwidgets.engine.readout import Readout, Tint
from regwidgets.engine.scene import Update
from regwidgets.engine.snapshot import Changes, Params, memo
from regwidgets.engine.stage import Stage
from regwidgets.engine.theme import Theme
from regwidgets.engine.viewer import Viewer

__all__ = [
    "Button",
    "Changes",
    "Choice",
    "Control",
    "Entry",
    "FactorImage",
    "Factors",
    "Flag",
    "Heatmap",
    "Integer",
    "Labels",
    "Menu",
    "Number",
    "Param",
    "ParameterError",
    "Params",
    "Point",
    "Pointer",
    "Readout",
    "Slider",
    "Stage",
    "Switch",
    "Theme",
    "Tint",
    "Update",
    "Upload",
    "Viewer",
    "checkpoint",
    "linear_stops",
    "log_stops",
    "memo",
    "when_ready",
]
