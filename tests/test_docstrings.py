"""Everything public explains itself. pytest runs the docstrings' examples as tests of their own."""

import inspect
import re

import pytest

import regwidgets as rw
from tests.viewers.everyone import every_viewer

MODULES = (rw, rw.solvers, rw.kernels, rw.losses, rw.datasets, rw.exercises, rw.engine)
PUBLIC = {
    f"{module.__name__}.{name}": member
    for module in MODULES
    for name in module.__all__
    if inspect.isclass(member := getattr(module, name)) or inspect.isroutine(member)
    if member.__module__.startswith("regwidgets")
}
FUNCTIONS = [name for name, member in PUBLIC.items() if not inspect.isclass(member)]


def section(member, title):
    found = re.search(
        rf"^{title}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)", inspect.cleandoc(member.__doc__), re.M | re.S
    )
    return found[1] if found else ""


def documented(member):
    heads = re.findall(r"^(\S[^:\n]*)", section(member, "Parameters"), re.M)
    return {name.strip(" *") for head in heads for name in head.split(",")}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example(name):
    assert ">>> " in section(PUBLIC[name], "Examples")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_describes_each_argument_and_its_result(name):
    function = PUBLIC[name]
    assert documented(function) == set(inspect.signature(function).parameters)
    if inspect.signature(function).return_annotation != "None":
        assert section(function, "Returns")
    assert "numpy._typing" not in str(inspect.signature(function))


@every_viewer
def test_a_viewers_signature_lists_its_options_with_a_line_for_each(name):
    viewer = getattr(rw, name)
    listed = inspect.signature(viewer).parameters.keys() - {"options"}
    assert listed == documented(viewer)
    assert {control.name for control in viewer()._offered} & viewer.class_traits().keys() <= listed


def test_save_lists_its_options():
    arguments = inspect.signature(rw.SVRTube.save).parameters.keys() - {"self", "unknown"}
    assert documented(rw.SVRTube.save) == arguments >= {"over", "stops", "caption", "dpi"}
