"""A mistake in the user's function, told with the user's own lines only."""

import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MOST_FRAMES = 4
_HERE = Path(__file__).parent
_LIBRARIES = (_HERE.parent, Path(sysconfig.get_path("stdlib")))


def short_traceback(error: Exception, function: Callable[..., Any]) -> str | None:
    """None if the error never passed through `function`."""
    frames = traceback.extract_tb(error.__traceback__)
    calls = [
        i for i, f in enumerate(frames) if Path(f.filename).parent == _HERE and f.name == "_call"
    ]
    if not calls:
        return None
    home = getattr(getattr(function, "__code__", None), "co_filename", None)
    own = [f for f in frames[calls[0] + 1 :] if f.filename == home or not _is_library(f.filename)]
    lines = [f"line {f.lineno}, in {f.name}:  {f.line or ''}".rstrip(": ") for f in own]
    message = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, NameError | AttributeError):  # only the whole traceback suggests a name
        message = traceback.format_exception(error, chain=False)[-1].strip()
    return "\n".join([*lines[-_MOST_FRAMES:], message])


def _is_library(file: str) -> bool:
    path = Path(file)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    compiled = path.suffix in (".pyx", ".pxd", ".pxi") or file.startswith("<frozen")
    return bool(installed) or compiled or any(map(path.is_relative_to, _LIBRARIES))
