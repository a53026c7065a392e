"""The engine in a real JupyterLab, through a viewer that has one of everything."""

import numpy as np
import pytest
from playwright.sync_api import expect

WAVE = "from tests.engine.wave import Wave\nw = Wave({})\nw"
COUNT_FRAMES = """
drawn = []
draw = w._renderer.frame
w._renderer.frame = lambda values, *rest: drawn.append(dict(values)) or draw(values, *rest)
"""


@pytest.fixture
def wave(notebook):
    return notebook.show(WAVE.format(""))


def test_one_output_holds_the_widget_and_a_png(notebook, wave):
    cell = "jupyterapp.shell.currentWidget.content.model.cells.get(0)"
    (output,) = notebook.page.evaluate(f"{cell}.toJSON().outputs")
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(output["data"])


def test_a_drag_moves_the_picture_and_the_trait(notebook, wave):
    before = wave.pixels()
    wave.slide("frequency", 0.99)
    assert notebook.value("[w.frequency, w.period]") == [10, 0.1]
    assert wave.readout.startswith("frequency 10,")
    assert (wave.pixels() != before).any()


def test_python_moves_the_control_and_the_picture(notebook, wave):
    before = wave.pixels()
    notebook.execute("w.frequency = 2.345")
    expect(wave.control("frequency")).to_have_attribute("aria-valuetext", "2.35")
    assert wave.settle().readout.startswith("frequency 2.345,")
    assert wave.control("frequency").input_value() == "82"
    notebook.execute("w.frequency = 1")
    assert (wave.settle().pixels() == before).all()


def test_once_read_ahead_a_drag_asks_for_no_frame(notebook, wave):
    wave.control("frequency").hover()
    wave.settle()
    notebook.execute(COUNT_FRAMES)
    wave.slide("frequency", 0.1).slide("frequency", 0.9)
    assert notebook.value("w.frequency") > 5
    assert notebook.value("len(drawn)") == 0


def test_frames_read_ahead_are_dropped_when_something_else_changes(notebook, wave):
    wave.slide("frequency", 0.3).slide("rank", 0.5)
    wave.control("frequency").press("End")
    assert wave.settle().readout == "frequency 10, rank 12, row None"
    notebook.execute("w.rank = 2")
    wave.control("frequency").press("Home")
    assert wave.settle().readout == "frequency 0.1, rank 2, row None"


def test_quick_changes_never_blank_the_canvas_and_the_last_wins(notebook, wave):
    blank_frames = wave.root.evaluate(
        """async root => {
            const input = root.querySelector("[name=frequency]");
            const context = root.querySelector("canvas").getContext("2d");
            let blank = 0;
            for (let i = 1; i <= 50; i++) {
                input.value = (i * 37) % 121;
                input.dispatchEvent(new Event("input"));
                input.dispatchEvent(new Event("change"));
                await new Promise(requestAnimationFrame);
                blank += !context.getImageData(0, 0, 500, 300).data.some(v => v > 0 && v < 200);
            }
            return blank;
        }"""
    )
    wave.settle()
    assert blank_frames == 0
    assert notebook.value("w.frequency") == notebook.value("w._control_specs[0]['stops'][35]")
    assert wave.readout == notebook.value("w.readout")


def test_menus_switches_buttons_and_files(notebook, wave):
    wave.control("shape").select_option("cos")
    wave.control("filled").uncheck()
    wave.control("double").click()
    wave.control("file").set_input_files({"name": "a", "mimeType": "a/b", "buffer": b"<b>$x$"})
    expect(wave.root.locator(".rw-note")).to_contain_text("<b>$x$")
    wave.settle()
    assert notebook.value("[w.shape, w.filled, w.frequency]") == ["cos", False, 2]
    wave.control("reset").click()
    wave.settle()
    assert notebook.value("[w.shape, w.filled, w.frequency]") == ["sin", True, 1]
    expect(wave.control("filled")).to_be_checked()


def test_gestures_with_the_mouse(notebook, wave):
    wave.drag(notebook.point("wave", 5, 1), notebook.point("wave", 3, 1.5))
    assert notebook.value("w.peak") == pytest.approx([3, 1.5], abs=0.03)
    wave.drag(notebook.point("dial", 1, 0.5), notebook.point("dial", 3.16, 0.5))
    assert notebook.value("w.frequency") == 3.16
    wave.double_click(notebook.point("wave", 8, -1))
    assert notebook.value("w.peak") == pytest.approx([8, 0], abs=0.03)
    assert wave.hover(notebook.point("matrix", 3, 7)).readout.endswith("row 7")
    assert wave.hover((5, 5)).readout.endswith("row None")


def test_a_click_or_space_acts_beside_a_hover_and_a_drag_does_not(notebook, wave):
    wave.drag(notebook.point("matrix", 3, 2), notebook.point("matrix", 3, 12))
    assert notebook.value("w.pinned") is None
    wave.click(notebook.point("matrix", 3, 7))
    assert notebook.value("[w.pinned, w.lit]") == [7, 7]
    for key in (*["PageDown"] * 4, "ArrowDown", "ArrowDown", "ArrowDown", "Space"):
        notebook.page.keyboard.press(key)
    wave.settle()
    assert notebook.value("w.pinned") == notebook.value("w.lit") > 12


def test_gestures_with_the_keyboard(notebook, wave):
    wave.canvas.focus()
    for key in ("PageDown", "PageDown", "Shift+ArrowDown", "Shift+ArrowDown"):
        notebook.page.keyboard.press(key)
    wave.settle()
    assert notebook.point("wave", *notebook.value("w.peak")) == pytest.approx(
        np.subtract(notebook.point("wave", 5, 1), (0, 12)), abs=0.1
    )
    notebook.page.keyboard.press("Enter")
    wave.settle()
    assert notebook.value("w.peak[1]") == 0


def test_play_runs_the_main_slider_to_its_end(notebook, wave):
    notebook.execute("w.frequency = 7")
    wave.settle().control("play").click()
    expect(wave.control("frequency")).to_have_attribute("aria-valuetext", "10", timeout=60_000)
    expect(wave.control("play")).to_have_attribute("aria-pressed", "false")
    wave.settle()
    assert notebook.value("w.frequency") == 10


def test_an_error_shows_as_text_and_clears_at_the_next_good_value(wave):
    wave.control("rank").press("End")
    assert wave.settle().alert == "Rank 24 is <b>unlucky</b>."
    wave.control("rank").press("ArrowLeft")
    assert wave.settle().alert == ""
    assert "rank 23" in wave.readout


def test_a_refused_value_springs_back(notebook, wave):
    notebook.execute(
        "def refuse(p, changed): raise ValueError('Not now.')\nw._store._settle = refuse"
    )
    wave.control("rank").press("ArrowRight")
    assert wave.settle().alert == "Not now."
    assert wave.control("rank").input_value() == "3"
    assert "rank 3" in wave.readout


def test_slow_frames_show_as_busy_and_build_no_queue(notebook, wave):
    notebook.execute("w.delay = 0.8")
    wave.settle()
    notebook.execute(COUNT_FRAMES)
    for _ in range(10):
        wave.control("rank").press("ArrowRight")
    expect(wave.root.locator(".rw-badge")).to_have_text("Working…")
    assert "rank 13" in wave.settle().readout
    assert notebook.value("len(drawn)") < 7


def test_a_cell_that_floods_the_viewer_ends_on_the_last_value(notebook, wave):
    notebook.execute("for i in range(5000): w.frequency = 1 + i / 1000")
    expect(wave.root.locator(".rw-readout")).to_contain_text("frequency 5.999,", timeout=60_000)
    expect(wave.control("frequency")).to_have_attribute("aria-valuetext", "6")


def test_two_views_and_linked_widgets_stay_in_step(notebook):
    first = notebook.show(
        "import ipywidgets as W\nfrom tests.engine.wave import Wave\n"
        "w, other, box = Wave(), Wave(), W.IntText(3)\n"
        "W.link((w, 'rank'), (other, 'rank')), W.jslink((w, 'rank'), (box, 'value'))\n"
        "W.VBox([box, w, W.HBox([w, other])])"
    )
    first.slide("rank", 0.5)
    for index in (1, 2):
        expect(notebook.viewer(index).root.locator(".rw-readout")).to_contain_text("rank 12")
        assert 300 < notebook.viewer(index).settle().canvas.bounding_box()["width"] < 600
    box = notebook.page.locator(".widget-text input")
    expect(box).to_have_value("12")
    box.fill("5")
    box.press("Enter")
    expect(first.root.locator(".rw-readout")).to_contain_text("rank 5")


def test_a_viewer_in_a_hidden_tab_is_current_when_it_shows(notebook):
    notebook.run_cell(
        "import ipywidgets as W\nfrom tests.engine.wave import Wave\n"
        "w = Wave()\ntabs = W.Tab([W.Label('first'), w])\ntabs"
    )
    notebook.execute("w.rank = 9")
    notebook.execute("tabs.selected_index = 1")
    wave = notebook.viewer().settle()
    assert "rank 9" in wave.readout
    assert wave.pixels().shape[1] > 800


def test_projector_mode_and_full_screen_enlarge_the_picture(notebook, wave):
    wave.control("projector").click()
    wave.settle()
    assert notebook.value("w.projector") is True
    assert wave.pixels().shape[1] == 1.5 * notebook.value("w._server.look.width")
    expect(wave.root).to_have_css("font-size", "21px")
    wave.control("fullscreen").click()
    notebook.page.wait_for_function("document.querySelector('.rw-viewer canvas').width > 1200")
    wave.control("fullscreen").click()
    notebook.page.wait_for_function("document.querySelector('.rw-viewer canvas').width < 1200")


def test_the_theme_follows_the_host(notebook, wave):
    try:
        notebook.command("apputils:change-theme", theme="JupyterLab Dark")
        expect(wave.root).to_have_class("rw-viewer rw-dark", timeout=60_000)
        assert wave.settle().pixels()[0, 0].tolist() == [17, 17, 17]
    finally:
        notebook.command("apputils:change-theme", theme="JupyterLab Light")
    expect(wave.root).to_have_class("rw-viewer", timeout=60_000)
    notebook.page.wait_for_selector("#jupyterlab-splash", state="detached")
