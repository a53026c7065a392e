import numpy as np
import pytest

from regwidgets.engine import Stage, glyphs
from regwidgets.engine.axes import PlainNumbers
from regwidgets.engine.recorder import Recorder
from regwidgets.engine.theme import DARK, LIGHT, Look, contrast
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


@pytest.mark.parametrize(
    ("name", "room", "short"),
    [
        ("Age of the mother in years", 300, "Age of the mother in years"),
        ("Age of the mother in years", 80, "Age of…"),
        ("flipper_length_mm", 125, "flipper_length…"),
        ("bodyMassIndexAtBirth", 95, "bodyMass…"),
        ("Donaudampfschifffahrt", 80, "Donauda…"),
        ("a Donaudampfschifffahrt", 80, "a Donau…"),
        ("species of penguin = Chinstrap", 160, "species… = Chinstrap"),
        ("species = Chinstrap", 130, "Chinstrap"),
        ("species = Chinstrap", 80, "Chinstrap"),
        ("species = Chinstrap", 50, "Chin…"),
        ("number of cylinders = 4", 100, "number… = 4"),
        ("smoker = yes", 80, "sm… = yes"),
        ("", 0, ""),
    ],
)
def test_a_long_name_loses_its_end_but_an_indicator_keeps_its_level(name, room, short):
    assert glyphs.shorten(name, room) == short
    assert glyphs.width(short) <= room


@pytest.mark.parametrize("room", [50, 80, 110, 170])
@pytest.mark.parametrize(
    "names",
    [
        [f"measurement_of_sensor_{i}" for i in range(120)],
        [
            f"{what}_of_the_{side}_arm"
            for what in ("height", "weight")
            for side in ("left", "right")
        ],
        [f"{end} = United {land}" for end in ("origin", "goal") for land in ("States", "Kingdom")],
        ["a" * 40, "a" * 41, "a" * 40 + "b", "a", ""],
        ["价格" * 10 + "一", "价格" * 10 + "二"],
    ],
)
def test_shortened_names_fit_and_are_told_apart(names, room):
    short = glyphs.shorten_all(names, room)
    assert len(set(short)) == len(names)
    for name, text in zip(names, short, strict=True):
        assert glyphs.width(text) <= room + 0.5  # the parts are measured one by one
        assert text == name or glyphs.width(name) > room


def test_names_that_begin_alike_show_where_they_differ():
    months = ["Temperature in May", "Temperature in September"]
    assert glyphs.shorten_all(months, 150) == ["Temperature in May", "Temper…September"]
    sensors = ["measurement_of_sensor_1", "measurement_of_sensor_12", "measurement_of_sensor_1"]
    assert glyphs.shorten_all(sensors, 80) == ["measu…1", "measu…12", "measu…1"]


@pytest.mark.parametrize(("words", "is_whole"), [(1, True), (7, True), (40, False)])
def test_a_long_label_takes_two_lines_before_it_is_cut(words, is_whole):
    text = " ".join(["length"] * words)
    stage = Stage(Look(600))
    ax = stage.panels("left", "right")["left"]
    ax.set(xlabel=text, ylabel=text, title=text)
    stage.finish()
    for label in (ax.xaxis.label, ax.yaxis.label, ax.title):
        assert (label.get_text().replace("\n", " ") == text) == is_whole
        box = label.get_window_extent(Recorder(stage.figure))
        assert 0 <= box.x0 < box.x1 <= 300
        assert 0 <= box.y0 < box.y1 <= stage.figure.bbox.height


def test_a_label_that_fits_once_the_panel_is_placed_stays_on_one_line():
    stage = Stage(Look(600))
    ax = stage.panels("low", height=110)["low"]
    ax.set(ylabel="held-out error", xticks=[])
    stage.finish()
    assert ax.get_ylabel() == "held-out error"


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_in_any_colour_has_enough_contrast(theme):
    colors = [theme.ink, theme.muted, *map(theme.readable, (*theme.series, theme.grey))]
    assert min(contrast(color, theme.paper) for color in colors) >= 4.5
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
