"""Every viewer leaves the session as it found it, and is not upset by the user's own settings."""

import gc
import json
import subprocess
import sys
import tracemalloc
import weakref
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import regwidgets as rw
from tests.engine.leftovers import open_widgets
from tests.viewers.everyone import (
    NAMES,
    TABLES,
    constructor,
    every_viewer,
    make,
    on_screen,
    picture,
    rebuilt,
    texts,
)

ODD_NAMES = ["cost ($) in $", "_x", "<b>", "größe", 0, "'\"\\{}&"]

WITNESS = """
import json, random, sys, warnings
import anywidget, matplotlib, numpy as np, PIL.Image, scipy.linalg, scipy.optimize, scipy.spatial
import sklearn.tree

def state():
    return {
        "rcParams": repr(dict.items(matplotlib.rcParams)),
        "warnings": repr(warnings.filters),
        "random": repr((np.random.get_state()[1].tolist(), np.random.get_state()[2])),
        "python's random": random.getstate(),
        "numpy": (np.geterr(), np.get_printoptions()),
        "pillow": PIL.Image.MAX_IMAGE_PIXELS,
        "pyplot": "matplotlib.pyplot" in sys.modules,
    }

before = state()
import regwidgets as rw
for name in sys.argv[2:]:
    w = getattr(rw, name)()
    w._repr_mimebundle_()
w.save(sys.argv[1] + ".svg")
w.save(sys.argv[1] + ".pdf")
print(json.dumps([key for key, value in state().items() if value != before[key]]))
"""


def test_importing_showing_and_saving_change_no_global_state(tmp_path):
    command = [sys.executable, "-c", WITNESS, tmp_path / "last", *NAMES]
    done = subprocess.run(command, cwd=Path(rw.__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == []


def looks(name, path):
    w = make(name, "plain")
    w.save(path, dpi=72)
    return picture(w._server.frame("", None, w._look)), np.asarray(Image.open(path))


@every_viewer
def test_the_users_style_leaves_the_picture_as_it_is(name, tmp_path):
    frame, pixels = looks(name, tmp_path / "plain.png")
    hostile = {"font.size": 30, "figure.autolayout": True, "savefig.bbox": "tight"}
    with plt.style.context(["ggplot", "dark_background", hostile]), plt.xkcd():
        mpl.rcParams["text.usetex"] = True
        style = dict(dict.items(mpl.rcParams))
        styled_frame, styled_pixels = looks(name, tmp_path / "styled.png")
        assert dict(dict.items(mpl.rcParams)) == style
    np.testing.assert_array_equal(styled_pixels, pixels)
    assert styled_frame == frame


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags = []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


@every_viewer
def test_odd_names_stay_as_typed(name, tmp_path):
    first, second = np.roll(np.array(ODD_NAMES, object), NAMES.index(name))[:2]
    table = TABLES["plain"].head(6).set_axis([f"<b>$a$ {first}", second, "<i>$y$"], axis=1)
    one_column = name in (
        "GramInspector",
        "SVRTube",
        "KernelRegression",
        "LeastSquares",
        "ModelFit",
    )
    w = make(name, table.iloc[:, [0, 2]] if one_column else table)
    typed = "<b>$a$"
    assert any(typed in text for text in texts(on_screen(w)))

    with mpl.rc_context({"svg.fonttype": "none"}):
        w.save(tmp_path / "odd.svg", caption=True)
    assert typed in "".join(ElementTree.parse(tmp_path / "odd.svg").getroot().itertext())

    w.save(tmp_path / "odd.html", stops=2)
    tags = Page((tmp_path / "odd.html").read_text("utf-8")).tags
    assert not {"b", "i"} & {tag for tag, _ in tags}
    assert w.readout.splitlines()[0] in next(attrs["alt"] for tag, attrs in tags if tag == "img")

    assert texts(on_screen(rebuilt(w))) == texts(on_screen(w))


@pytest.mark.parametrize("name", ["RegularizationPath", "LowRank"])
def test_characters_that_no_font_has_are_shown_by_their_codes(name, tmp_path):
    table = (
        TABLES["plain"].head(6).set_axis(pd.Index(["a\x01", "\ud800\tb", "y\x7f"], object), axis=1)
    )
    table.insert(0, "k", ["u\x02", "v\x03"] * 3)
    table.index = [f"r\x04{row}" for row in range(6)]
    w = make(name, table)
    also = r"r\x040" if name == "LowRank" else r"k = v\x03"
    assert {r"a\x01", r"\ud800 b", also} <= set(texts(on_screen(w)))
    for kind in ("png", "svg", "pdf"):
        w.save(tmp_path / f"odd.{kind}", caption=True)
    if name != "LowRank":
        np.testing.assert_allclose(w.fit.predict(table), w.fit.predict(w.X))


def test_every_odd_name_is_a_label():
    table = TABLES["wide"].iloc[:, :7].set_axis([*ODD_NAMES, "y"], axis=1)
    for name in ("RegularizationPath", "LeastSquares", "LowRank"):
        w = make(name, table)
        shown = texts(on_screen(w))
        assert {"_x", "<b>", "größe", "0", "'\"\\{}&"} <= set(shown), name
        assert any(text.startswith("cost ($)") for text in shown), name


def test_closed_viewers_leave_no_widget_figure_or_memory():
    def make_and_close(name):
        w = make(name, "plain")
        figure = on_screen(w)
        data = w._values["_matrix" if name == "LowRank" else "_table"]
        w.close()
        return [weakref.ref(thing) for thing in (w, figure, data)]

    widgets, figures = open_widgets(), plt.get_fignums()
    remains = [ref for name in NAMES for ref in make_and_close(name)]
    assert open_widgets() == widgets
    gc.collect()
    assert [ref() for ref in remains] == [None] * len(remains)
    assert plt.get_fignums() == figures


def hollow(*shape):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(np.float32(1), shape)


def too_large(name):
    if name == "LowRank":
        return [(hollow(2_001, 2_000),), (hollow(8_001, 8_000, 3),), (hollow(10**6, 10**5),)]
    limits = getattr(rw, name).LIMITS
    rows, columns = limits.max_rows, limits.max_columns
    shapes = [(rows + 1, min(columns, 20)), (10**9, 1), (10, 10**6), (2_000, columns + 1)]
    return [(hollow(*shape), hollow(shape[0])) for shape in [*shapes, (rows, 20_000)]]


@every_viewer
def test_past_a_limit_the_refusal_comes_before_any_copy(name):
    make(name)  # so that no import is measured
    for arguments in too_large(name):
        tracemalloc.start()
        try:
            with pytest.raises(ValueError, match=r"(at most|exactly) [\d,]+ "):
                constructor(name)(*arguments)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 2e6, arguments[0].shape
