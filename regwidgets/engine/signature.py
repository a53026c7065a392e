"""A viewer's signature and the Parameters section of its docstring, from its declarations."""

import inspect
import re
import textwrap
from inspect import Parameter
from typing import Any

from regwidgets.engine.params import Param, declared_by

_HEADING = re.compile(r"^(?=\w[\w ]*\n-{3,}$)", re.MULTILINE)
_PARAMETERS = "Parameters\n----------\n"
_WIDTH = 88


def document(viewer_class: Any) -> None:
    """List the class's parameters that have help, so that Shift-Tab and `help` show them."""
    if viewer_class.__doc__ is None:  # as in the subclass that anywidget makes for each instance
        viewer_class.__doc__ = viewer_class.__base__.__doc__
    params = {name: param for name, param in declared_by(viewer_class).items() if param.help}
    viewer_class.__signature__ = _signature(viewer_class, params)
    summary, *sections = _HEADING.split(inspect.cleandoc(viewer_class.__doc__ or ""))
    if summary and not any(section.startswith(_PARAMETERS) for section in sections):
        entries = [_constructor_entries(viewer_class)]
        entries += [_entry(name, param, viewer_class.PANELS) for name, param in params.items()]
        parts = [summary, _PARAMETERS + "\n".join(filter(None, entries)), *sections]
        viewer_class.__doc__ = "\n\n".join(part.strip("\n") for part in parts)


def _signature(viewer_class: Any, params: dict[str, Param[Any]]) -> inspect.Signature:
    """The constructor's own arguments, with the parameters in front of its `**options`."""
    own = inspect.signature(viewer_class.__init__).parameters
    arguments = [argument.replace(annotation=Parameter.empty) for argument in own.values()][1:]
    if arguments and arguments[-1].kind is Parameter.VAR_KEYWORD:
        arguments[-1:-1] = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=param.default_value)
            for name, param in params.items()
            if name not in own
        ]
    return inspect.Signature(arguments)


def _constructor_entries(viewer_class: Any) -> str:
    """What the docstring of `__init__` says of its own arguments."""
    for section in _HEADING.split(inspect.getdoc(viewer_class.__init__) or ""):
        if section.startswith(_PARAMETERS):
            return section.removeprefix(_PARAMETERS).strip("\n")
    return ""


def _entry(name: str, param: Param[Any], panels: tuple[str, ...]) -> str:
    default = "optional" if param.default_value is None else f"default {param.default_value!r}"
    text = param.help.replace("{panels}", ", ".join(map(repr, panels)) or "none")
    lines = textwrap.wrap(text, _WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"{name} : {param.type_name}, {default}", *lines])
