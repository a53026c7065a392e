import ipywidgets as stock
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.lab import Shown
from tests.engine.building import building
from tests.engine.wave import Wave

MARKUP = '</div><b>$x$ "größe"'


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    """Opens the offline outputs of some widgets on one page, with the network off."""
    output = building(monkeypatch, "offline")
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(str(error)))

    def open_page(*widgets):
        html = "".join(output(widget)["text/html"] for widget in widgets)
        (tmp_path / "a.html").write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")
        page.goto((tmp_path / "a.html").as_uri())
        return page

    yield open_page
    page.close()
    assert not errors


def test_rows_tabs_and_folds_hold_working_viewers(show):
    w = Wave(controls=["shape"])
    tabs = stock.Tab([w, stock.Label(MARKUP)], titles=[MARKUP, "Words"], selected_index=1)
    folds = stock.Accordion([w], titles=["Fold"])
    page = show(stock.VBox([stock.HBox([w, w]), tabs, folds, stock.IntSlider(3, description="n")]))
    left, right, in_tab, in_fold = (Shown(page, index) for index in range(4))
    a, b = (shown.settle().root.bounding_box() for shown in (left, right))
    assert a["y"] == b["y"]
    assert a["x"] + a["width"] <= b["x"]
    expect(page.get_by_text(MARKUP, exact=True)).to_have_count(2)
    expect(page.get_by_text("n: 3 (needs a running kernel)")).to_be_visible()

    expect(in_tab.root).to_be_hidden()
    page.get_by_role("radio", name="Words").focus()
    page.keyboard.press("ArrowLeft")
    page.get_by_text("Fold").click()
    for shown in (in_tab, in_fold):
        before = shown.settle().pixels()
        shown.control("shape").select_option("cos")
        assert (shown.settle().pixels() != before).any()
    found = Axe().run(page, ".rw-part").response["violations"]
    assert not [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")]

    page.set_viewport_size({"width": 375, "height": 700})
    assert right.root.bounding_box()["y"] > left.root.bounding_box()["y"]


def test_linked_sliders_move_together_during_a_drag_and_on_reset(show):
    leader, twin, follower = (Wave(controls=names) for names in (["rank"], ["rank"], []))
    stock.link((leader, "rank"), (twin, "rank"))
    stock.link((twin, "rank"), (follower, "rank"))
    page = show(stock.HBox([leader, twin]), follower, Wave(controls=["rank"]))
    views = [Shown(page, index).settle() for index in range(4)]

    def ranks():
        return [int(view.settle().readout.split()[3].rstrip(",")) for view in views]

    expect(views[2].root.locator("[type=range]")).to_have_count(0)
    views[1].slide("rank", 0)
    assert ranks() == [0, 0, 0, 3]
    hold = "input => { input.value = 7; input.dispatchEvent(new Event('input')); }"
    views[0].control("rank").evaluate(hold)
    expect(views[2].root.locator(".rw-readout")).to_contain_text("rank 7")
    views[0].control("rank").dispatch_event("change")
    views[2].control("reset").click()
    assert ranks() == [3, 3, 3, 3]


def test_a_slide_that_is_enlarged_gets_a_pixel_for_each_of_the_screen_s(show):
    page = show(Wave())
    shown = Shown(page).settle()
    page.add_style_tag(content="body {width: 900px; transform: scale(1.5); transform-origin: 0 0}")
    page.set_viewport_size({"width": 1500, "height": 1000})
    expect(shown.canvas).to_have_attribute("width", "1350")
    assert shown.canvas.bounding_box()["width"] == 1350
