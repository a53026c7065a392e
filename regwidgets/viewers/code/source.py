"""Values written as Python source. Users' text only ever appears inside string literals."""

import keyword
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from regwidgets import kernels

LINE = 88
MOST_WRITTEN_OUT = 1_000  # numbers; larger data is called by a name
_INDENT = "    "


class Code(str):
    """Python source. It is a `str` that shows as it would be typed, with no quotes around it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def literal(value: Any, stand_in: str = "value") -> str:
    """Source for `value`. What has none is called by its own name, or else `stand_in`."""
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return _bracketed("[", [literal(item, stand_in) for item in value], "]", fill=True)
    if isinstance(value, Mapping):
        return _bracketed("{", [f"{literal(k)}: {literal(v)}" for k, v in value.items()], "}")
    if isinstance(value, kernels.Kernel):
        return _kernel(value, stand_in)
    name = getattr(value, "__name__", "")
    return name if name.isidentifier() and not keyword.iskeyword(name) else stand_in


def _kernel(kernel: kernels.Kernel, stand_in: str) -> str:
    source = repr(kernel)
    for leaf in kernel.leaves():
        if isinstance(leaf, kernels.Function):
            source = source.replace(repr(leaf), f"Function({literal(leaf.function, stand_in)})")
    ours = "|".join(name for name in dir(kernels) if name[0].isupper())
    return re.sub(rf"\b({ours})\(", r"rw.kernels.\1(", source)


def numbers(array: np.ndarray[Any, Any]) -> list[Any]:
    """An array as lists, with no ".0" if all its values are whole."""
    whole = (array == array.round()).all() and np.abs(array).max(initial=0) < 1e15
    values: list[Any] = (array.astype(np.int64) if whole else array).tolist()
    return values


def call(function: str, arguments: Sequence[str], options: Mapping[str, str]) -> str:
    parts = [*arguments, *(f"{name}={source}" for name, source in options.items())]
    return _bracketed(f"{function}(", parts, ")")


def _bracketed(opening: str, parts: Sequence[str], closing: str, fill: bool = False) -> str:
    """On one line if that fits; else one part a line or, with `fill`, as many as fit."""
    one_line = f"{opening}{', '.join(parts)}{closing}"
    if len(one_line) <= LINE - 2 * len(_INDENT) and "\n" not in one_line:
        return one_line
    lines: list[str] = []
    for part in parts:
        if fill and lines and len(lines[-1]) + len(part) < LINE - 4 * len(_INDENT):
            lines[-1] += f" {part},"
        else:
            lines.append(f"{part},")
    body = "\n".join(lines).replace("\n", f"\n{_INDENT}")
    return f"{opening}\n{_INDENT}{body}\n{closing}"
