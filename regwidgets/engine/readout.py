"""The few lines of page text that belong to a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from regwidgets.engine.theme import Theme


@dataclass(frozen=True)
class Tint:
    """Words in the colour of the mark that they name."""

    text: str
    color: str


Readout = Sequence[str | Sequence[str | Tint]]
Spans = list[list[tuple[str, str | None]]]


def spans(readout: Readout, theme: Theme) -> Spans:
    """Each line that is not empty, as (text, colour) pairs."""
    return [
        [
            (part, None) if isinstance(part, str) else (part.text, theme.readable(part.color))
            for part in ([line] if isinstance(line, str) else line)
        ]
        for line in readout
        if line
    ]


def plain(lines: Spans) -> list[str]:
    return ["".join(text for text, _ in line) for line in lines]
