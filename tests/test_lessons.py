"""The lessons' form, their stored outputs and their exercises. nbval runs their code."""

import ast
import itertools
import re
from dataclasses import dataclass

import numpy as np
import pytest

import regwidgets as rw
from regwidgets.exercises import catalogue
from regwidgets.exercises.checking import BLANK
from tests.lessons import COURSE, FOLDER, NOTEBOOKS, NUMBERED, cells, prose, read, stem

SEEDS = range(8)
SOLUTION = re.compile(
    r"<details><summary>Solution</summary>\n\n.*?```python\n(.*?)```.*\n\n</details>", re.DOTALL
)


@dataclass(frozen=True)
class Task:
    """An exercise as it stands in a lesson. `setup` is the imports of the cells above it."""

    lesson: str
    name: str
    function: str
    setup: str
    blank: str
    folded: str

    def __str__(self):
        return f"{self.lesson}-{self.name}"

    def defined_by(self, source):
        namespace = {}
        exec(f"{self.setup}\n{source}", namespace)
        return namespace[self.function]

    def verdict(self, function, seed):
        return catalogue()[self.name].check(function, np.random.default_rng(seed))


def tasks(path):
    imports = []
    for cell, following in itertools.pairwise(cells(path)):
        if cell.cell_type == "code":
            imports += re.findall(r"^(?:import|from) .*", cell.source, re.MULTILINE)
        if "exercise" in cell.metadata.get("tags", ()):
            *definitions, last = ast.parse(cell.source).body
            name, function = last.value.args
            blank = "\n".join(map(ast.unparse, definitions))
            setup = "\n".join(line for line in imports if "sklearn" not in line)
            yield Task(path.stem, name.value, function.id, setup, blank, following.source)


TASKS = [task for path in NUMBERED for task in tasks(path)]
every_task = pytest.mark.parametrize("task", TASKS, ids=str)
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=stem)
every_lesson = pytest.mark.parametrize("path", NUMBERED, ids=stem)


@every_task
def test_the_folded_solution_passes(task):
    solution = task.defined_by(SOLUTION.fullmatch(task.folded)[1])
    for seed in SEEDS:
        verdict = task.verdict(solution, seed)
        assert verdict, verdict


@every_task
def test_the_blank_is_met_calmly(task):
    assert task.verdict(task.defined_by(task.blank), 0) == BLANK


@every_task
def test_each_usual_mistake_gets_its_own_message(task):
    mistakes = catalogue()[task.name].mistakes
    assert mistakes
    for (message, mistake), seed in itertools.product(mistakes.items(), SEEDS):
        verdict = task.verdict(mistake, seed)
        assert (verdict.outcome, verdict.message) == ("wrong", message), seed


@every_task
@pytest.mark.parametrize("nonsense", [None, "text", np.nan, 0, (1, 2, 3), np.ones((2, 2)), []])
def test_nonsense_is_wrong_and_raises_nothing(task, nonsense):
    assert task.verdict(lambda *_: nonsense, 0).outcome == "wrong"


def test_every_exercise_is_set_once():
    assert sorted(task.name for task in TASKS) == sorted(catalogue())


def test_the_course_is_complete_and_mapped():
    assert [path.name[:2] for path in COURSE] == [f"{n:02}" for n in range(11)]
    assert set(links(NOTEBOOKS[0])) == {path.name for path in NOTEBOOKS[1:]}


@every_lesson
def test_a_lesson_has_three_exercises_and_a_quiz(path):
    text = prose(path)
    assert re.findall(r"^### Exercise (\d+):", text, re.MULTILINE) == ["1", "2", "3"]
    assert len(cells(path, "code", "exercise")) == len(cells(path, "markdown", "solution")) == 3
    assert text.partition("\n## Quiz\n")[2].count("<details>") >= 2
    assert text.count("<details>") == text.count("</details>")


@every_lesson
def test_a_lesson_has_one_or_two_viewers_and_shows_the_first_at_once(path):
    viewers = cells(path, "code", "viewer")
    assert len(viewers) in (1, 2)
    assert viewers[0] in cells(path, "code")[:2]


def links(path):
    return re.findall(r"\]\((?!https?:)([^)#\s]+\.(?:ipynb|md))[^)]*\)", prose(path))


@pytest.mark.parametrize(("path", "following"), list(itertools.pairwise(COURSE)), ids=stem)
def test_a_lesson_ends_with_a_link_to_the_next(path, following):
    assert f"]({following.name})" in cells(path)[-1].source


@every_notebook
def test_links_stay_among_the_lessons(path):
    # `regwidgets lessons` copies this folder alone, so a link out of it would break.
    assert set(links(path)) <= {file.name for file in FOLDER.iterdir()}


@every_notebook
def test_outputs_are_stored_with_stills_and_no_widget_state(path):
    assert "widgets" not in read(path).metadata
    assert cells(path, "code", "viewer")
    for count, cell in enumerate(cells(path, "code"), start=1):
        assert cell.execution_count == count
        assert all(o.output_type != "error" and o.get("name") != "stderr" for o in cell.outputs)
        kinds = {kind for output in cell.outputs for kind in output.get("data", ())}
        tags = cell.metadata.get("tags", ())
        if "viewer" in tags:
            assert "image/png" in kinds, cell.source
        assert "application/vnd.jupyter.widget-view+json" not in kinds, cell.source
        if "exercise" in tags:
            assert texts(cell) == [repr(BLANK)]


def texts(cell):
    """What a cell printed or returned, and the read-out that describes each of its stills."""
    found = []
    for output in cell.outputs:
        found.append(output.get("text") or output.data["text/plain"])
        found += filter(None, [output.get("metadata", {}).get("image/png", {}).get("alt")])
    return found


def unsupported(text, evidence):
    """The decimal numbers in `text` that are not in `evidence`, as they stand or rounded."""
    known = [float(n) for n in re.findall(r"\d+\.?\d*(?:e-?\d+)?", evidence)]
    return [
        quoted
        for quoted, decimals in re.findall(r"(?<![\w.])(\d+\.(\d+))(?!\.?\d)", text)
        if all(abs(float(quoted) - n) > 0.5001 * 10.0 ** -len(decimals) for n in known)
    ]


def test_a_misquoted_number_is_found():
    assert unsupported("It is 3.93, or 3.9, not 3.94 or 0.5.", "slope 3.932") == ["3.94", "0.5"]


@every_notebook
def test_quoted_numbers_come_from_the_code_or_its_outputs(path):
    evidence = [text for cell in cells(path, "code") for text in (cell.source, *texts(cell))]
    assert not unsupported(prose(path), "\n".join(evidence))


@every_notebook
def test_a_lesson_says_at_its_top_how_to_make_it_live(path):
    assert "Run All Cells" in cells(path)[0].source


def test_lesson_2_tries_the_students_count_of_steps_on_the_cars(capsys):
    task = next(task for task in TASKS if task.name == "steps_needed")
    scope = {"rw": rw, "cars": rw.datasets.cars()}
    scope["steps_needed"] = task.defined_by(SOLUTION.fullmatch(task.folded)[1])
    exec(cells(FOLDER / f"{task.lesson}.ipynb", "code")[-1].source, scope)
    assert "after 8,883 steps: b = -17.56, slope = 3.93" in capsys.readouterr().out
