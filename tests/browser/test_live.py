import pytest

LINE = """
calls = []
@rw.live(top=(1, 9), name="line", pure={pure})
def w(ax, top=1, name=""):
    calls.append(top)
    ax.plot([0, 1], [0, top], "k")
    ax.set_title(rf"$\\alpha = {{top}}$")
    print(name, "up to", top, 1 // (top - 2))
"""


def test_a_decorated_function_shows_itself_and_follows_its_controls(notebook):
    shown = notebook.show(LINE.format(pure=False))
    assert notebook.page.locator(".rw-viewer").count() == 1
    before = shown.pixels()
    assert shown.slide("top", 1).readout == "line up to 9 0"
    assert (shown.pixels() != before).any()
    assert notebook.value("[w.top, w.figure.axes[0].get_ylim()[1]]") == pytest.approx([9, 9.45])
    shown.control("name").fill("<b>")
    shown.control("name").press("Tab")
    assert shown.settle().readout == "<b> up to 9 0"
    assert "ZeroDivisionError" in shown.slide("top", 0.16).alert
    assert "1 // (top - 2)" in shown.alert
    assert not shown.slide("top", 0).alert


@pytest.mark.parametrize("pure", [False, True])
def test_only_a_pure_function_is_read_ahead(notebook, pure):
    shown = notebook.show(LINE.format(pure=pure))
    shown.control("top").focus()
    shown.settle()
    assert notebook.value("sorted(set(calls))") == (list(range(1, 10)) if pure else [1])


def test_a_changed_global_shows_at_a_value_seen_before(notebook):
    shown = notebook.show("word = 'old'\n@rw.live(a=(0, 2))\ndef w(ax, a): print(word, a)")
    shown.slide("a", 0).slide("a", 1)
    notebook.execute("word = 'new'")
    assert shown.slide("a", 0).readout == "new 0"


def test_a_slow_function_looks_busy_and_builds_no_queue(notebook):
    shown = notebook.show("""
import time
calls = []
@rw.live(a=(0, 100))
def w(ax, a):
    calls.append(a)
    time.sleep(0.7)
    print(a)
""")
    notebook.execute("calls.clear()")
    shown.control("a").evaluate("""async input => {
        for (let value = 1; value <= 20; value++) {
            input.value = value;
            input.dispatchEvent(new Event("input"));
            await null;
        }
        input.dispatchEvent(new Event("change"));
    }""")
    shown.root.locator(".rw-badge", has_text="Working").wait_for()
    assert shown.settle().readout == "20"
    assert notebook.value("len(calls)") <= 3
