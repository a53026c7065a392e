"""`Viewer.save`: which format a name asks for, and which options that format takes."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from regwidgets import files
from regwidgets.engine.export import gif, page, pictures
from regwidgets.engine.params import Flag, Integer, Number, Param
from regwidgets.engine.renderer import Renderer
from regwidgets.text import suggestion

_WRITERS: dict[str, Callable[..., bytes]] = {
    ".png": partial(pictures.picture, "png"),
    ".svg": partial(pictures.picture, "svg"),
    ".pdf": partial(pictures.picture, "pdf"),
    ".gif": gif.animation,
    ".html": page.document,
}
_OPTIONS: dict[str, Param[Any]] = {
    "caption": Flag(True),
    "dark": Flag(False),
    "dpi": Number(72, 18, 1200),
    "seconds": Number(1, 0.1, 600),
    "stops": Integer(2, 2),
}
for _name, _option in _OPTIONS.items():
    _option.name = _name


def save(
    renderer: Renderer,
    path: str | os.PathLike[str],
    over: str | Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Check the options against the format that `path` names, and write the file."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(
            f"Cannot tell a format from {os.fspath(path)!r}. "
            f"End the name with one of {', '.join(_WRITERS)}."
        )
    write = _WRITERS[suffix]
    takes = signature(write).parameters
    known = [name for name in _OPTIONS if name in takes]
    for name, value in options.items():
        if name not in known:
            raise ValueError(f"A {suffix} file has no option {name!r}.{suggestion(name, known)}")
        options[name] = _OPTIONS[name].validate(None, value)
    if over is not None:
        if "over" not in takes:
            raise ValueError(
                f"A {suffix} file is one picture, so it cannot move {over!r}. "
                "Leave out over, or save a .gif or .html file."
            )
        options["over"] = over
    files.destination(path)  # before a long export, not after it
    files.write(path, write(renderer, **options))
