"""The read-out and the note as part of a picture, for places that have no page to hold it."""

import re

from matplotlib.figure import Figure

from regwidgets.engine import glyphs
from regwidgets.engine.labels import Labels
from regwidgets.engine.readout import Spans
from regwidgets.engine.theme import DPI, Theme

_LINE, _MARGIN = 21, 8
_RUN = re.compile(r"(?:\s*\S+\s*){1,3}|\s+")
_WORD = re.compile(r"\S+\s*|\s+")


def note_lines(note: str, theme: Theme) -> Spans:
    """The viewer's note, which says what was left out of the data, as a quiet line if any."""
    return [[(note, theme.muted)]] if note else []


def wrap(lines: Spans, width: float) -> Spans:
    """`lines`, broken to fit a picture `width` pixels wide."""
    room = 0.98 * width - 2 * _MARGIN
    rows: Spans = []
    for line in lines:
        rows.append([])
        used = 0.0
        for text, color in line:
            for piece in _pieces(text, room - used, room):
                if used and used + _advance(piece.rstrip()) > room:
                    rows.append([])
                    used = 0.0
                row = rows[-1]
                joined = row.pop()[0] if row and row[-1][1] == color else ""
                row.append((joined + piece, color))
                used += _advance(piece)
                if piece.endswith("\n"):
                    rows.append([])
                    used = 0.0
    return rows


def _pieces(text: str, left: float, room: float) -> list[str]:
    """The parts of `text` that a break may come between."""
    if "\n" not in text and _advance(text) <= left:
        return [text]
    words = _WORD.findall(text)
    return [piece for word in words for piece in (word if _advance(word) > room else [word])]


def _advance(text: str) -> float:
    # Between two bars, so that spaces at either end count.
    return glyphs.width(f"|{' '.join(text.splitlines())}|") - glyphs.width("||")


def height(rows: Spans) -> int:
    """The pixels that `rows` take under a picture."""
    return _LINE * len(rows) + _MARGIN if rows else 0


def write(figure: Figure, rows: Spans, theme: Theme, top: float) -> None:
    """Add `rows` to `figure`, downwards from `top` pixels above its lower edge."""
    texts, across, up, colors = [], [], [], []
    for index, row in enumerate(rows):
        left = float(_MARGIN)
        # Letters fitted to pixels run a little wide or narrow, which must not add up to a gap.
        runs = [(run, color) for text, color in row[:-1] for run in _RUN.findall(text)]
        for text, color in runs + row[-1:]:
            texts.append(text)
            across.append(left / DPI / figure.get_figwidth())
            up.append((top - _LINE * (index + 0.6)) / DPI / figure.get_figheight())
            colors.append(color or theme.ink)
            left += _advance(text)
    labels = Labels(theme.ink, ha="left")
    labels.set_labels(texts, across, up, colors)
    labels.set_gid("caption")
    figure.add_artist(labels)
