"""Outputs as a site builder's kernel would give them."""

from types import SimpleNamespace

import ipywidgets
import pytest
from IPython.core.formatters import DisplayFormatter

from regwidgets.engine.export import outputs


def building(monkeypatch, mode):
    """Gives the function from a widget to its output's data."""
    if ipywidgets.__version__.startswith("7."):
        pytest.skip("boxes have outputs of their own with ipywidgets 8")
    shell = SimpleNamespace(display_formatter=DisplayFormatter())
    monkeypatch.setattr(outputs, "get_ipython", lambda: shell)
    monkeypatch.setenv("REGWIDGETS_DISPLAY", mode)
    return lambda widget: shell.display_formatter.format(widget)[0]
