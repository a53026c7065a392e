import base64
import io
import json
import re
import struct
import threading
import zlib
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import regwidgets as rw
from regwidgets.engine import glyphs
from regwidgets.engine.export import caption, frame_tree, progress, raster, stills
from regwidgets.engine.labels import Labels
from tests.browser.likeness import difference
from tests.engine.wave import Wave

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def w():
    viewer = Wave()
    yield viewer
    viewer.close()


def pixels(source):
    with Image.open(source) as image:
        return np.asarray(image.convert("RGB"), int)


def table_in(html):
    packet = zlib.decompress(base64.b64decode(re.search(r'data-table="([^"]+)"', html)[1]))
    return json.loads(packet[8 : 8 + struct.unpack_from("<Q", packet)[0]])["content"]


def test_a_figure_is_fresh_and_shows_without_pyplot(w):
    figure = w.figure
    before = figure.axes[0].lines[0].get_ydata().copy()
    w.frequency = 3
    assert w.figure is not figure
    assert (figure.axes[0].lines[0].get_ydata() == before).all()
    data, metadata = DisplayFormatter().format(figure)
    assert pixels(io.BytesIO(data["image/png"])).shape[1] == 2 * metadata["image/png"]["width"]


@pytest.mark.parametrize(("suffix", "mark"), [("PNG", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_each_format_is_what_its_name_says(w, tmp_path, suffix, mark):
    w.save(tmp_path / f"a.{suffix}", caption=True)
    assert mark in (tmp_path / f"a.{suffix}").read_bytes()[:300]


def test_the_users_savefig_settings_change_nothing(w, tmp_path):
    w.save(tmp_path / "a.png")
    settings = {
        "bbox": "tight",
        "transparent": True,
        "dpi": 30,
        "facecolor": "red",
        "format": "pdf",
    }
    with mpl.rc_context({f"savefig.{name}": value for name, value in settings.items()}):
        w.save(tmp_path / "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_the_users_settings_cannot_spoil_an_svg_or_a_pdf(w, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mpl.rc_context({"svg.image_inline": False, "pdf.use14corefonts": True}):
        w.save("a.svg")
        w.save("a.pdf")
        assert mpl.rcParams["pdf.use14corefonts"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.pdf", "a.svg"]
    assert b"data:image/png" in (tmp_path / "a.svg").read_bytes()
    assert b"DejaVuSans" in (tmp_path / "a.pdf").read_bytes()


def test_another_thread_neither_draws_with_our_setting_nor_loses_its_own(w, tmp_path, monkeypatch):
    seen, savefig = [], Figure.savefig
    users = Figure()
    users.patch.draw = lambda _: seen.append(mpl.rcParams["svg.image_inline"])
    other = threading.Thread(target=FigureCanvasAgg(users).draw)

    def save_while_another_thread_works(*arguments, **options):
        mpl.rcParams["lines.linewidth"] = 9
        other.start()
        other.join(0.2)
        savefig(*arguments, **options)

    monkeypatch.setattr(Figure, "savefig", save_while_another_thread_works)
    with mpl.rc_context({"svg.image_inline": False}):
        w.save(tmp_path / "a.svg")
        other.join()
        assert (seen, mpl.rcParams["lines.linewidth"]) == ([False], 9)


@pytest.fixture
def with_gaps():
    """A viewer that has left rows out, and its note."""
    x = np.arange(12.0)
    viewer = rw.SVRTube(x, np.where(x % 4 == 0, np.nan, x))
    note = viewer._renderer.note(viewer._params)
    assert "3 " in note
    yield viewer, note
    viewer.close()


@pytest.mark.parametrize("option", [None, True, False])
@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "gif"])
def test_a_file_says_what_was_left_out_unless_told_not_to(
    with_gaps, tmp_path, monkeypatch, kind, option
):
    viewer, note = with_gaps
    captions, draw = [], Labels.draw

    def spy(labels, backend):
        if labels.get_gid() == "caption" and labels.texts:
            captions.append("".join(labels.texts))
        draw(labels, backend)

    monkeypatch.setattr(Labels, "draw", spy)
    stops = 2 if kind == "gif" else None
    viewer.save(tmp_path / f"a.{kind}", caption=option, dpi=36, stops=stops)
    assert bool(captions) == (option is not False)
    assert all(text.endswith(note) for text in captions)
    if kind != "gif":
        assert (captions[-1:] == [note]) == (option is None)


def test_a_picture_gains_a_line_only_if_data_was_left_out(with_gaps, tmp_path):
    def extra_rows(viewer):
        viewer.save(tmp_path / "default.png")
        viewer.save(tmp_path / "bare.png", caption=False)
        return pixels(tmp_path / "default.png")[len(pixels(tmp_path / "bare.png")) :]

    assert extra_rows(with_gaps[0]).min() < 100
    assert (
        extra_rows(rw.LowRank(pd.DataFrame({"a": [1, 2, None, 4], "b": [5, 1, 7, 2]}))).min() < 100
    )
    assert not len(extra_rows(rw.RegularizationPath()))  # its note says only that it standardises


def test_an_svg_a_still_and_a_page_say_what_was_left_out(with_gaps, tmp_path):
    viewer, note = with_gaps
    with mpl.rc_context({"svg.fonttype": "none"}):
        viewer.save(tmp_path / "a.svg")
    assert note in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert note in stills.still(viewer._renderer).alt
    viewer.save(tmp_path / "a.html", stops=2)
    leaves = table_in((tmp_path / "a.html").read_text())["tree"]["children"]
    assert {leaf["note"] for leaf in leaves} == {note}


def test_a_caption_goes_under_the_same_picture(w, tmp_path):
    w.save(tmp_path / "a.png", caption=False)
    w.save(tmp_path / "b.png", caption=True)
    bare, captioned = pixels(tmp_path / "a.png"), pixels(tmp_path / "b.png")
    assert np.abs(captioned[: len(bare)] - bare).mean() < 0.05
    assert captioned[len(bare) :].min() < 50


def test_labels_filled_from_outlines_look_like_text():
    figure = Figure((4, 1), 72, facecolor="grey")
    labels = figure.add_artist(Labels("blue", size=30, halo="white"))
    labels.set_labels(["λ = 12.5 of 300"], 0.5, 0.5)
    filled = raster.pixels(figure, 72)[..., :3]
    assert difference(filled, figure) < 0.001 < difference(np.full_like(filled, 128), figure)
    assert {(0, 0, 255), (255, 255, 255)} <= set(map(tuple, filled.reshape(-1, 3)))


def test_a_long_caption_is_wrapped_and_loses_nothing():
    line = [("words " * 30, None), ("x" * 90, "#000000"), (" end", None)]
    rows = caption.wrap([line], 300)
    texts = ["".join(text for text, _ in row) for row in rows]
    assert "".join(texts) == "".join(text for text, _ in line)
    assert all(glyphs.width(text.strip()) < 300 for text in texts)


def test_a_gif_shows_each_stop_as_a_png_would(w, tmp_path):
    w.set(frequency=0.5)
    w.save(tmp_path / "a.gif", over=["frequency", "shape"], stops=3, dpi=72, seconds=3)
    assert (w.frequency, w.shape) == (0.5, "sin")
    visits = [(0.1, "sin"), (0.5, "sin"), (1, "sin"), (10, "sin"), (0.5, "sin"), (0.5, "cos")]
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (len(visits), 0)
        for index, (frequency, shape) in enumerate(visits):
            gif.seek(index)
            w.set(frequency=frequency, shape=shape)
            w.save(tmp_path / "a.png", dpi=72, caption=False)
            frame, exact = np.asarray(gif.convert("RGB"), int), pixels(tmp_path / "a.png")
            assert np.abs(frame[: len(exact)] - exact).max() < 48
            assert (frame[0] == 255).all()
            assert frame[len(exact) :].min() < 50


def test_seconds_are_for_all_controls_together(w, tmp_path):
    w.save(tmp_path / "a.gif", over=["frequency", "shape"], seconds=0.4, dpi=18)
    with Image.open(tmp_path / "a.gif") as gif:
        assert 10 <= gif.n_frames <= 13


def test_a_failure_part_way_names_the_stop_and_keeps_the_old_file(tmp_path):
    viewer = rw.live(lambda ax, a: ax.plot([0, 1 / (a - 2)]), a=(0, 3), show=False)
    (tmp_path / "a.gif").write_text("old")
    with pytest.raises(ValueError, match=r"(?s)At a = 2: .*ZeroDivisionError"):
        viewer.save(tmp_path / "a.gif")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_only_a_slow_export_shows_progress(w, tmp_path, monkeypatch, capsys):
    for patience, shown in ((1e9, False), (0, True)):
        monkeypatch.setattr(progress, "PATIENCE_SECONDS", patience)
        w.save(tmp_path / "a.gif", over="filled", dpi=36)
        assert ("Saving [#" in capsys.readouterr().err) == shown


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"one of \.png, \.svg, \.pdf, \.gif, \.html"),
        ("a.png", {"over": "rank"}, "is one picture"),
        ("a.png", {"captoin": True}, "Did you mean 'caption'"),
        ("a.png", {"dpi": 1e6}, "dpi must be"),
        ("a.gif", {"over": "frequncy"}, "Did you mean 'frequency'"),
        ("a.gif", {"over": "rank", "stops": 2}, "At rank = 24: Rank 24"),
        ("a.gif", {"dpi": 400}, "megapixels"),
        ("a.html", {"over": "double"}, "slider, menu or switch"),
        ("a.html", {"over": []}, "over is empty"),
        ("a.html", {"over": 3}, "not 3"),
        ("a.html", {"stops": 1}, "at least 2"),
        ("a.html", {"over": ["frequency", "rank", "shape"], "stops": 200}, "6,050 frames"),
        ("missing/a.gif", {}, "there is no folder"),
    ],
)
def test_a_refused_export_says_why_and_writes_nothing(w, tmp_path, name, options, message):
    with pytest.raises((ValueError, OSError), match=message):
        w.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_heavy_frames_are_refused_after_a_few(w, tmp_path, monkeypatch):
    drawn, frame = [], frame_tree._FrameTree._frame
    monkeypatch.setattr(frame_tree._FrameTree, "_frame", lambda *a: drawn.append(a) or frame(*a))
    monkeypatch.setattr(frame_tree, "MAX_BYTES", 5e5)
    with pytest.raises(ValueError, match="MB of drawing"):
        w.save(tmp_path / "a.html")
    assert len(drawn) < 40


def test_a_page_holds_the_grid_with_the_current_values(w, tmp_path):
    w.set(frequency=1.234, controls=["rank"])
    w.save(tmp_path / "a.html", over=["frequency", "shape"], stops=3)
    content = table_in((tmp_path / "a.html").read_text())
    assert content["tree"]["stops"] == ["sin", "cos"]
    branch = content["tree"]["children"][1]
    assert (branch["stops"], branch["start"]) == ([0.1, 1, 1.234, 10], 2)
    assert branch["children"][3]["values"]["period"] == 0.1
    assert [c.get("needsKernel") for c in content["controls"]] == [None, None, True]


def test_each_display_mode_gives_one_output_with_a_picture(w, monkeypatch):
    kinds = {"live": {WIDGET}, "still": set(), "offline": {"text/html"}}
    w.controls = ["shape"]
    for mode, kind in kinds.items():
        monkeypatch.setenv("REGWIDGETS_DISPLAY", mode)
        data, metadata = DisplayFormatter().format(w)
        assert set(data) == {"text/plain", "image/png"} | kind
        assert data["text/plain"] == "<Wave>"
        assert w.readout in metadata["image/png"]["alt"]
        png = base64.b64decode(data["image/png"])
        assert len(png) < (60_000 if mode == "live" else 30_000)
        assert pixels(io.BytesIO(png))[-40:].min() < 100
    assert table_in(data["text/html"])["tree"]["name"] == "shape"
    monkeypatch.setenv("REGWIDGETS_DISPLAY", "ofline")
    with pytest.raises(ValueError, match="Did you mean 'offline'"):
        w._repr_mimebundle_()


def test_a_still_leaves_the_live_frames_as_they_were(w, monkeypatch):
    before = w._server.frame("rank", 5, w._look).content
    monkeypatch.setenv("REGWIDGETS_DISPLAY", "still")
    w._repr_mimebundle_()
    assert w._server.frame("rank", 5, w._look).content["ops"] == before["ops"]


def test_letters_that_no_font_has_raise_no_warning_on_display(w):
    w.label = "价格 ค่า"
    assert "image/png" in w._repr_mimebundle_()[0]


def test_a_closed_viewer_says_so(w):
    w.close()
    assert DisplayFormatter().format(w)[0] == {
        "text/plain": "<Wave> is closed. Run the cell that made it again."
    }
