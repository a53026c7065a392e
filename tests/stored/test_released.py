"""What users kept from a release still runs: copies of the lessons, `code()`'s text, and
programs that follow its manual.

Each JSON file here was written by the release that it is named for, and never changes.
"""

import ast
import json
from pathlib import Path

import numpy as np
import pytest

import regwidgets as rw
from tests.viewers.driving import run
from tests.viewers.everyone import assert_sound

RELEASES = {p.stem: json.loads(p.read_text("utf-8")) for p in Path(__file__).parent.glob("*.json")}
CALLS = [code for release in RELEASES.values() for code in release["code"]]
LESSONS = {
    f"{version}-{name}": cells
    for version, release in RELEASES.items()
    for name, cells in release["lessons"].items()
}
PAGES = {
    f"{version}-{name}": examples
    for version, release in RELEASES.items()
    for name, examples in release["docs"].items()
}


@pytest.mark.parametrize("name", PAGES)
def test_a_manuals_examples_run_and_their_own_assertions_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "__main__"}
    for example in PAGES[name]:
        exec(compile(example, name, "exec"), scope)


@pytest.mark.parametrize("code", CALLS, ids=lambda code: code.partition("(")[0])
def test_a_call_from_code_draws_with_the_options_that_it_gives(code):
    w = run(f"w = {code}")["w"]
    assert_sound(w)
    for keyword in ast.parse(code).body[0].value.keywords:
        if keyword.arg in w._values:
            given = run(f"value = {ast.unparse(keyword.value)}")["value"]
            np.testing.assert_equal(getattr(w, keyword.arg), given, keyword.arg)


@pytest.mark.parametrize("name", LESSONS)
def test_a_copy_of_a_lesson_runs_and_its_viewers_draw(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope, shown = {"display": lambda *_: None}, []
    for source in LESSONS[name]:
        statements = ast.parse(source).body
        last = statements.pop() if isinstance(statements[-1], ast.Expr) else None
        exec(compile(ast.Module(statements, []), name, "exec"), scope)
        if last:
            shown.append(eval(compile(ast.Expression(last.value), name, "eval"), scope))
    viewers = [result for result in shown if isinstance(result, rw.engine.Viewer)]
    assert viewers
    for viewer in viewers:
        assert_sound(viewer)
