"""A box of widgets with viewers in it, as plain HTML or as one picture."""

import re
import secrets
from collections.abc import Iterator
from html import unescape
from typing import Any

import ipywidgets as stock

from regwidgets.engine.export.page import NO_MATHS, escape
from regwidgets.engine.export.stills import Still, stacked
from regwidgets.engine.widget import SyncedWidget


def holds_viewers(widget: stock.Widget) -> bool:
    return isinstance(widget, SyncedWidget) or any(
        holds_viewers(child) for _, child in _inside(widget)
    )


def _inside(widget: stock.Widget) -> list[tuple[str, stock.Widget]]:
    """The children that a reader can get to, each with its title if it is a tab or a fold."""
    if not isinstance(widget, stock.Box):
        return []
    children = list(widget.children)
    if isinstance(widget, stock.Stack):
        children = [] if widget.selected_index is None else [children[widget.selected_index]]
    titles = [""] * len(children)
    if isinstance(widget, stock.Tab | stock.Accordion):
        titles = [widget.get_title(i) or str(i + 1) for i in range(len(children))]
    return [pair for pair in zip(titles, children, strict=True) if _is_shown(pair[1])]


def _is_shown(widget: stock.Widget) -> bool:
    return widget.comm is not None and _styles(widget).get("display") != "none"


def _styles(widget: stock.Widget) -> dict[str, str]:
    """Each trait of a `Layout` is the CSS property of that name."""
    state = widget.layout.get_state() if isinstance(widget, stock.DOMWidget) else {}
    return {name.replace("_", "-"): v for name, v in state.items() if v and name[0] != "_"}


def _words(widget: stock.Widget) -> str:
    """A stock widget's name, and what it is set to."""
    setting = getattr(widget, "label", None) or getattr(widget, "value", None)
    if isinstance(widget, stock.Password) or not isinstance(setting, str | int | float | tuple):
        setting = ""
    shown = f"{setting:g}" if isinstance(setting, float) else str(setting)
    name = getattr(widget, "description", "").rstrip(": ")
    return ": ".join(filter(None, [name, shown])) or type(widget).__name__


class Boxed:
    """Asks each viewer in `box` once for the output that it would give on its own."""

    def __init__(self, box: stock.Box) -> None:
        self._parts = list(_flat(box))
        viewers = dict.fromkeys(part for part in self._parts if isinstance(part, SyncedWidget))
        self._box = box
        self._outputs: dict[SyncedWidget, Any] = {v: v._repr_mimebundle_() for v in viewers}

    def still(self) -> Still:
        """Everything in one column, since a picture has no tabs to press."""
        return stacked([self._still(p) if isinstance(p, SyncedWidget) else p for p in self._parts])

    def _still(self, viewer: SyncedWidget) -> Still | str:
        data, metadata = self._outputs[viewer]
        if "image/png" not in data:
            return str(data["text/plain"])
        return Still(data["image/png"], **metadata["image/png"])

    def html(self) -> str:
        return self._html(self._box)

    def _html(self, widget: stock.Widget) -> str:
        kind, content = self._content(widget)
        style = ";".join(f"{name}:{value}" for name, value in _styles(widget).items())
        return f'<div class="rw-part {kind}" style="{escape(style)}">{content}</div>'

    def _content(self, widget: stock.Widget) -> tuple[str, str]:
        if isinstance(widget, SyncedWidget):
            data = self._outputs[widget][0]
            return "rw-wide", data.get("text/html") or _text(data["text/plain"])
        if isinstance(widget, stock.HTML | stock.HTMLMath):
            return "", widget.value  # markup is what these two are for
        if isinstance(widget, stock.Label):
            return "", _text(widget.value)
        if not isinstance(widget, stock.Box):
            return "rw-inert", _text(f"{_words(widget)} (needs a running kernel)")
        wide = " rw-wide" * holds_viewers(widget)
        if isinstance(widget, stock.Tab):
            return "rw-tabs" + wide, self._tabs(widget)
        if isinstance(widget, stock.Accordion):
            return "rw-column" + wide, self._folds(widget)
        kind = "rw-column" if isinstance(widget, stock.VBox) else "rw-row"
        kind = "rw-grid" if isinstance(widget, stock.GridBox) else kind
        return kind + wide, "".join(self._html(child) for _, child in _inside(widget))

    def _tabs(self, box: stock.Tab) -> str:
        """Radio buttons, which bring their own keyboard handling."""
        group, pages = secrets.token_hex(8), _inside(box)
        chosen = [child for _, child in pages if child is _selected(box)] or [c for _, c in pages]
        return "".join(
            f'<label><input type="radio" name="{group}"{" checked" * (child is chosen[0])}>'
            f"{_text(title)}</label>{self._html(child)}"
            for title, child in pages
        )

    def _folds(self, box: stock.Accordion) -> str:
        return "".join(
            f"<details{' open' * (child is _selected(box))}><summary>{_text(title)}</summary>"
            f"{self._html(child)}</details>"
            for title, child in _inside(box)
        )


def _selected(box: stock.Tab | stock.Accordion) -> stock.Widget | None:
    return None if box.selected_index is None else box.children[box.selected_index]


def _text(words: str) -> str:
    return f'<span class="{NO_MATHS}">{escape(words)}</span>'


def _flat(widget: stock.Widget) -> Iterator[SyncedWidget | str]:
    """The viewers in `widget`, and the lines of text between them."""
    if isinstance(widget, SyncedWidget):
        yield widget
    elif isinstance(widget, stock.HTML | stock.HTMLMath):
        yield unescape(re.sub(r"<[^>]*>", "", widget.value))
    elif not isinstance(widget, stock.Box):
        yield widget.value if isinstance(widget, stock.Label) else _words(widget)
    for title, child in _inside(widget):
        yield title
        yield from _flat(child)
