"""The browser's code as one module, put together here so that installing needs no Node."""

import re
from pathlib import Path

_FOLDER = Path(__file__).parent / "browser"
_IMPORT = re.compile(r'^import [^;]* from "\./([\w.]+)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)

CSS = (_FOLDER / "viewer.css").read_text(encoding="utf-8")


def bundle(entry: str) -> str:
    """`entry` after all that it imports. The modules share one scope, so names must differ."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in sources:
            source = (_FOLDER / name).read_text(encoding="utf-8")
            for dependency in _IMPORT.findall(source):
                add(dependency)
            sources[name] = _NAMED_EXPORT.sub("", _IMPORT.sub("", source))

    add(entry)
    return "".join(sources.values())
