"""People's tables and pictures, turned into arrays or refused with the reason."""

from regwidgets.data.intake import read_table
from regwidgets.data.limits import Limits
from regwidgets.data.new_rows import read_like, read_targets_like
from regwidgets.data.table import Table

__all__ = ["Limits", "Table", "read_like", "read_table", "read_targets_like"]
