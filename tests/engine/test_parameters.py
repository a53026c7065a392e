import math
import threading
import weakref

import ipywidgets
import numpy as np
import pytest
from traitlets import TraitError

from regwidgets import engine
from tests.engine.leftovers import open_widgets
from tests.engine.wave import Wave


@pytest.fixture
def wave():
    viewer = Wave()
    yield viewer
    viewer.close()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("frequency", 0, "frequency must be a finite number that is above 0, not 0."),
        ("frequency", math.nan, "not nan"),
        ("frequency", math.inf, "finite"),
        ("frequency", "2", "not '2'"),
        ("frequency", True, "not True"),
        ("rank", 2.5, "rank must be a whole number that is at least 0 and at most 24"),
        ("rank", None, "whole number"),
        pytest.param("rank", 10**400, "whole number", id="huge"),
        ("shape", "coss", "Did you mean 'cos'"),
        ("filled", 1, "True or False"),
        ("peak", (1, 2, 3), "a sequence of 2 finite numbers"),
        ("controls", ["frequncy"], "Did you mean 'frequency'"),
        ("panels", ["wav"], "Did you mean 'wave'"),
        ("panels", [], "at least one"),
        ("frequncy", 2, "Did you mean 'frequency'"),
    ],
)
def test_a_refused_value_changes_nothing(wave, name, value, message):
    values, status = wave._values, wave._status
    with pytest.raises(ValueError, match=message) as refusal:
        setattr(wave, name, value)
    assert isinstance(refusal.value, TraitError)
    assert wave._values is values
    assert wave._status is status


def test_numpy_scalars_become_plain_numbers(wave):
    wave.set(frequency=np.float32(0.5), rank=np.int64(4), filled=np.False_, peak=np.ones(2))
    values = wave.frequency, wave.rank, wave.filled, wave.peak
    assert values == (0.5, 4, False, (1, 1))
    assert list(map(type, values)) == [float, int, bool, tuple]


def test_several_values_change_together_or_not_at_all(wave):
    with pytest.raises(ValueError, match="rank"):
        wave.set(frequency=3, rank=-1)
    assert wave.frequency == 1


def test_an_observer_sees_both_of_a_pair_in_place(wave):
    seen = []
    wave.observe(lambda change: seen.append((wave.frequency, wave.period)), "frequency")
    wave.period = 4
    assert seen == [(0.25, 4)]


def test_held_notifications_arrive_once(wave):
    seen = []
    wave.observe(lambda change: seen.append((change.old, change.new)), "rank")
    with wave.hold_trait_notifications():
        wave.rank = 5
        wave.rank = 6
        assert not seen
    assert seen == [(3, 6)]


def test_links_to_stock_widgets_work_both_ways(wave):
    slider = ipywidgets.FloatSlider(min=0.1)
    ipywidgets.link((wave, "frequency"), (slider, "value"))
    slider.value = 4
    assert wave.period == 0.25
    wave.period = 0.5
    assert slider.value == 2


def test_a_value_refused_from_the_browser_is_put_right_there(wave):
    sent = []
    wave._send = lambda message, buffers=None: sent.append(message)
    wave.set_state({"frequency": -1, "_status": {"revision": 99}})
    assert (wave.frequency, wave._status["revision"]) == (1, 0)
    assert [message["state"] for message in sent] == [{"frequency": 1}]


def test_reset_restores_the_start_but_not_the_presentation():
    wave = Wave(rank=7)
    wave.set(rank=1, frequency=3, projector=True)
    wave.reset()
    assert (wave.rank, wave.frequency, wave.period, wave.projector) == (7, 1, 1, True)


def test_controls_picks_and_orders_what_is_shown():
    specs = Wave(controls=["period", "filled"])._control_specs
    assert [(s["name"], s["place"]) for s in specs] == [("period", "main"), ("filled", "main")]
    assert "period" not in [spec["name"] for spec in Wave()._control_specs]


def test_panels_leaves_the_whole_width_to_those_named():
    shown = [ax for ax in Wave(panels="wave").figure.axes if ax.get_visible()]
    assert [ax.get_label() for ax in shown] == ["wave"]
    assert shown[0].bbox.width > 800


def test_a_viewer_that_cannot_be_drawn_leaves_no_widget():
    before = open_widgets()
    with pytest.raises(ValueError, match="unlucky"):
        Wave(rank=24)
    assert open_widgets() == before


def test_closed_viewers_leave_nothing_behind():
    before = open_widgets()
    viewers = [Wave() for _ in range(3)]
    references = [weakref.ref(viewer) for viewer in viewers]
    references += [weakref.ref(v._renderer.scene(v._values, v._look).stage.figure) for v in viewers]
    while viewers:
        viewers.pop().close()
    assert open_widgets() == before
    assert [reference() for reference in references] == [None] * 6


def test_frames_drawn_while_another_thread_sets_values_are_whole(wave):
    expected = {rank: Wave(rank=rank, frequency=2).readout for rank in range(4)}
    stop = threading.Event()

    def keep_setting():
        while not stop.is_set():
            for rank in expected:
                wave.rank = rank

    thread = threading.Thread(target=keep_setting)
    thread.start()
    try:
        frames = [wave._server.frame("frequency", 2, wave._look, strict=True) for _ in range(40)]
    finally:
        stop.set()
        thread.join()
    texts = {"".join(text for text, _ in frame.content["readout"][0]) for frame in frames}
    assert texts <= set(expected.values())


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-3.7, 12.2), (1e-7, 3e-6), (1e9, 1e9 + 5)])
def test_linear_stops_rise_from_end_to_end(low, high):
    stops = engine.linear_stops(low, high)
    assert (stops[0], stops[-1]) == (low, high)
    assert (np.diff(stops) > 0).all()
    assert 80 < len(stops) < 180


def test_log_stops_are_round_and_keep_their_ends():
    assert engine.log_stops(1, 100.5, 5) == (1, 3.17, 10, 31.7, 100.5)
