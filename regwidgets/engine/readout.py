"""The few lines of page text that belong to a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from regwidgets.engine.theme import Theme


@dataclass(frozen=True)
class Tint:
    """Words of a read-out, in the colour of the mark that they name.

    Parameters
    ----------
    text : str
    color : str
        It is darkened, or lightened on dark paper, as far as is needed to be read.

    Examples
    --------
    A read-out of two lines, as an update returns it:

    >>> from regwidgets.engine import Tint
    >>> readout = [[Tint("ridge", "#0072B2"), " keeps all 10 features"], "λ = 0.1"]
    >>> readout[0][0].text
    'ridge'
    """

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
    """The lines without their colours."""
    return ["".join(text for text, _ in line) for line in lines]
