"""`@live`: any function that draws with matplotlib becomes a viewer."""

from regwidgets.engine.shorthands import log
from regwidgets.live_viewer.decorator import live
from regwidgets.live_viewer.viewer import LiveViewer

__all__ = ["LiveViewer", "live", "log"]
