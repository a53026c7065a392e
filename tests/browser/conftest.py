import os

import pytest

from tests.browser import lab as harness


@pytest.fixture(scope="session")
def browser():
    if not harness.find_chromium():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("browser tests need chromium, chromium-browser or google-chrome on PATH")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def lab(browser):
    with harness.jupyter(browser) as lab:
        yield lab


@pytest.fixture(scope="session")
def shared_notebook(lab):
    with lab.notebook() as notebook:
        notebook.execute("import numpy as np, regwidgets as rw")
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    """One tab and kernel for many tests, with `np` and `rw` imported. Page errors fail the test."""
    shared_notebook.page.mouse.move(0, 0)
    shared_notebook.errors.clear()
    yield shared_notebook
    assert not shared_notebook.errors
