import base64
import io

import ipywidgets as stock
import numpy as np
import pytest

import regwidgets as rw
from regwidgets.engine.export import links
from tests.engine.building import building
from tests.engine.test_export import WIDGET, pixels, table_in
from tests.engine.wave import Wave


def picture(data):
    return pixels(io.BytesIO(base64.b64decode(data["image/png"])))


def test_a_still_box_is_its_viewers_pictures_in_one_column(monkeypatch):
    output = building(monkeypatch, "still")
    a, b = Wave(), Wave(shape="cos")
    data = output(stock.VBox([stock.HBox([a]), b]))
    assert set(data) == {"text/plain", "image/png"}
    alone = np.concatenate([picture(output(a)), picture(output(b))])
    assert np.abs(picture(data) - alone).mean() < 0.1
    assert len(picture(output(stock.Tab([a, b])))) > len(alone)


def test_other_boxes_are_left_alone_and_a_live_one_keeps_its_widget(monkeypatch):
    output = building(monkeypatch, "live")
    box = stock.VBox([Wave()])
    assert "image/png" not in output(stock.VBox([stock.Label("a")]))
    output = building(monkeypatch, "still")
    Wave()
    assert WIDGET not in output(box)
    assert WIDGET in output(stock.VBox([stock.Label("no viewer")]))
    monkeypatch.setenv("REGWIDGETS_DISPLAY", "live")
    assert set(output(box)) == {"text/plain", "image/png", WIDGET}


def test_what_a_box_hides_stays_out_of_the_page(monkeypatch):
    output = building(monkeypatch, "offline")
    closed = Wave()
    parts = [
        Wave(controls=[]),
        closed,
        stock.Password("secret"),
        stock.Label("secret", layout={"display": "none"}),
        stock.Stack([stock.Label("secret"), stock.Label("chosen")], selected_index=1),
    ]
    box = stock.VBox(parts, layout={"max_width": '1px"><b>'})
    closed.close()
    html = output(box)["text/html"]
    assert html.count("data-table=") == 1
    assert "chosen" in html
    assert "secret" not in html
    assert "max-width:1px&#34;&#62;&#60;b&#62;" in html


def test_a_viewer_that_fails_says_so_in_its_box(monkeypatch):
    output = building(monkeypatch, "offline")
    broken = rw.live(lambda ax, a: 1 / a, a=(0, 0.5, 0.5), show=False)
    broken.a = 0
    assert "ZeroDivisionError" in output(stock.VBox([broken]))["text/html"]


def test_linked_viewers_share_their_stops(monkeypatch):
    output = building(monkeypatch, "offline")
    pair = rw.datasets.diabetes().select("bmi", "s6")
    path = rw.RegularizationPath(pair, lam=20, controls=["lam"], panels=["path"])
    geometry = rw.ConstraintGeometry(pair, lam=20, controls=[], panels=["ball"])
    stock.link((path, "lam"), (geometry, "lam"))
    a, b = (table_in(output(viewer)["text/html"]) for viewer in (path, geometry))
    assert a["tree"]["stops"] == b["tree"]["stops"]
    assert a["controls"][0]["channel"] == b["controls"][0]["channel"]
    assert not [frame for frame in b["frames"] if "error" in frame]


@pytest.mark.parametrize(
    "tie",
    [
        stock.dlink,
        lambda *ends: stock.link(*ends).unlink(),
        lambda *ends: stock.link(*ends, transform=(np.square, np.sqrt)),
    ],
)
def test_only_plain_links_are_followed(tie):
    a, b = Wave(frequency=1), Wave(frequency=1)
    tie((a, "frequency"), (b, "frequency"))
    assert not links.linked_sliders(a)
    stock.link((a, "frequency"), (b, "frequency"))
    assert (
        links.linked_sliders(a)["frequency"].channel == links.linked_sliders(b)["frequency"].channel
    )


@pytest.mark.parametrize("mode", ["still", "offline"])
def test_a_build_keeps_a_viewer_s_data_out_of_the_stored_widget_state(monkeypatch, mode):
    building(monkeypatch, mode)
    w, sent = Wave(frequency=2.345), []
    monkeypatch.setattr(Wave, "_send", lambda _, message, buffers: sent.append(message["state"]))
    w._repr_mimebundle_()
    w.rank = 2
    assert not {"frequency", "rank", "_status", "_poster", "_poster_assets"} & set(w.get_state())
    assert not sent

    monkeypatch.setenv("REGWIDGETS_DISPLAY", "live")
    w._repr_mimebundle_()
    assert (sent[0]["frequency"], sent[0]["rank"]) == (2.345, 2)
