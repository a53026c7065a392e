"""A slow result fills in on a real page, and no frame without it stays behind."""

import pytest

SLOW = """
import threading
from regwidgets import engine as e
gate = threading.Event()

@e.memo()
def square(p):
    size = p.size
    while not gate.wait(0.01):
        e.checkpoint()
    threading.Event().wait(0.04)
    return size**2

class Slow(e.Viewer):
    size = e.Integer(4, label="size", stops=range(9), place="main")

    def _draw(self, stage, p):
        stage.panels("only")
        return lambda p: [f"{p.size} squared is {e.when_ready(square, p)}"]

w = Slow()
w
"""


def wait_for(shown, text):
    shown.root.locator(".rw-readout", has_text=text).wait_for()


@pytest.fixture
def slow(notebook):
    notebook.run_cell(SLOW)
    shown = notebook.viewer()
    wait_for(shown, "4 squared is None")
    yield shown
    notebook.execute("gate.set()")


def test_the_slider_and_the_kernel_answer_while_a_result_is_worked_out(notebook, slow):
    assert slow.root.locator(".rw-badge").text_content() == "Working…"
    for size in (5, 6, 7):
        slow.control("size").press("ArrowRight")
        wait_for(slow, f"{size} squared is None")
    notebook.execute("gate.set()")
    assert slow.settle().readout == "7 squared is 49"
    assert not slow.root.locator(".rw-badge").text_content()

    # Every stop has been read ahead whole, also those that were pending when the slider passed.
    notebook.execute("gate.clear()")
    for size in range(6, -1, -1):
        slow.control("size").press("ArrowLeft")
        wait_for(slow, f"{size} squared is {size**2}")


def test_a_change_from_python_fills_in_too(notebook, slow):
    notebook.execute("w.size = 3")
    wait_for(slow, "3 squared is None")
    notebook.execute("gate.set()")
    assert slow.settle().readout == "3 squared is 9"
