import numpy as np
import pytest

from regwidgets.engine import glyphs, spread
from regwidgets.engine.axes import PlainNumbers
from regwidgets.engine.theme import DARK, LIGHT, contrast
from regwidgets.text import number, suggestion


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.012345, "0.0123"),
        (-0.0, "0"),
        (-4512.3, "−4512"),
        (999.9, "1000"),
        (2e9, "2e9"),
        (1.26e-7, "1.26e−7"),
        (np.inf, "∞"),
    ],
)
def test_numbers_read_plainly(value, text):
    assert number(value) == text


def test_ticks_far_from_zero_can_be_told_apart():
    assert len(set(PlainNumbers().format_ticks([1e9, 1e9 + 0.5, 1e9 + 1]))) == 3
    assert PlainNumbers().format_ticks([-0.1, 1e-17, 0.1]) == ["−0.1", "0", "0.1"]


def test_a_name_with_no_near_miss_gets_the_choices():
    assert suggestion("zzz", ["speed", 0]) == " Choose from 'speed', 0."


def test_shortened_names_fit_and_keep_their_ends():
    short = glyphs.shorten("a very long name of a column, number 17", 120)
    assert glyphs.width(short) <= 120
    assert short.startswith("a ver")
    assert short.endswith("17")


def test_spread_moves_labels_no_more_than_it_must():
    assert spread([50, 10, 50], 10, 0, 100).tolist() == [45, 10, 55]
    assert spread([99, 100, 100], 10, 0, 100).tolist() == [80, 90, 100]


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_in_any_colour_has_enough_contrast(theme):
    colors = [theme.ink, theme.muted, *map(theme.readable, (*theme.series, theme.grey))]
    assert min(contrast(color, theme.paper) for color in colors) >= 4.5
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
