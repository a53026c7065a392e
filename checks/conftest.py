"""Checks that are too slow for every commit. Most make an environment of their own with pip."""

from tests.browser.conftest import browser, lab, notebook, shared_notebook

__all__ = ["browser", "lab", "notebook", "shared_notebook"]
