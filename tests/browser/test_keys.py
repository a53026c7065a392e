"""A viewer keeps the keys that it uses, and JupyterLab gets the rest."""

import pytest

WAVE = "from tests.engine.wave import Wave\nw = Wave()\nw"
ENTRY = "@rw.live(word='a')\ndef w(ax, word): print(word)"
# Notes the commands that keys ask for, and keeps them from running.
WATCH = """() => {
    window.asked = [];
    jupyterapp.commands.execute = async (name) => { asked.push(name); };
}"""


@pytest.fixture
def commands_for(notebook):
    def press(target, *keys):
        target.focus()
        notebook.page.evaluate(WATCH)
        for key in keys:
            notebook.page.keyboard.press(key)
        notebook.page.wait_for_timeout(100)  # JupyterLab waits to see whether a key types
        return notebook.page.evaluate("(delete jupyterapp.commands.execute, asked)")

    return press


@pytest.mark.parametrize(
    ("code", "selector", "own_keys"),
    [
        (WAVE, "[name=rank]", ["ArrowUp", "ArrowDown", "Shift+ArrowUp", "Home", "ArrowRight"]),
        (WAVE, "[name=shape]", ["ArrowDown", "ArrowUp", "c"]),
        (WAVE, "[name=more]", ["Enter", "Space"]),
        (WAVE, "canvas", ["ArrowUp", "Shift+ArrowDown", "PageDown", "Enter", "Space"]),
        (ENTRY, "[name=word]", ["b", "x", "ArrowUp", "Control+z", "Control+a", "Enter"]),
    ],
    ids=["slider", "menu", "button", "picture", "entry"],
)
def test_each_key_goes_to_one_side(notebook, commands_for, code, selector, own_keys):
    target = notebook.show(code).root.locator(selector)
    assert commands_for(target, *own_keys) == []
    assert commands_for(target, "Control+s", "Shift+Enter") == ["docmanager:save", "runmenu:run"]
    assert commands_for(target, "Escape", "ArrowUp")[-1] == "notebook:move-cursor-up"


def test_after_a_drag_the_notebook_is_saved(notebook):
    notebook.show(WAVE).slide("rank", 0.5)
    model = "jupyterapp.shell.currentWidget.context.model"
    assert notebook.page.evaluate(f"{model}.dirty")
    notebook.page.keyboard.press("Control+s")
    notebook.page.wait_for_function(f"!{model}.dirty", timeout=10_000)
