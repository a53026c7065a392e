import io
import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image

import regwidgets as rw
from regwidgets.engine.theme import Look
from tests.viewers.driving import control

RATINGS = pd.DataFrame(
    [[5, 4, 0], [4, 5, 1], [0, 1, 5], [1, 0, 4]],
    index=["Ann", "Bo", "<b>", "Di"],
    columns=["cost ($) in $", "größe", 0],
)
PICTURE = rw.datasets.coffee().X[::4, ::4]


def drawn(figure, panel, gid):
    ax = next(ax for ax in figure.axes if ax.get_label() == panel)
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def truncated(A, k):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return U[:, :k] * s[:k] @ Vt[:k]


def test_the_approximation_is_exact_and_unclipped():
    w = rw.LowRank(rank=8)
    np.testing.assert_allclose(w.approximation, truncated(rw.datasets.camera().X, 8), atol=1e-8)
    assert w.approximation.min() < 0


def test_a_colour_picture_is_cut_channel_by_channel():
    w = rw.LowRank(PICTURE, rank=5)
    expected = np.dstack([truncated(PICTURE[..., c], 5) for c in range(3)])
    np.testing.assert_allclose(w.approximation, expected, atol=1e-8)
    assert f"{3 * 5 * (60 + 90 + 1):,} numbers in place of {PICTURE.size:,}" in w.readout


@pytest.mark.parametrize("noise", [0, 0.1])
def test_every_panel_draws_the_decomposition(noise):
    w = rw.LowRank(PICTURE[..., 0], rank=4, noise=noise, panels=rw.LowRank.PANELS)
    figure, A = w.figure, w.noisy
    U, s, Vt = np.linalg.svd(A)
    layer = s[3] * np.outer(U[:, 3], Vt[3])
    images = {"original": A, "approximation": truncated(A, 4), "layer": layer}
    for name, expected in (images | {"remainder": A - truncated(A, 4)}).items():
        np.testing.assert_allclose(drawn(figure, name, name)[0].get_values(), expected, atol=1e-8)
    np.testing.assert_allclose(drawn(figure, "spectrum", "kept")[0].get_ydata(), s[:4])
    u, v = drawn(figure, "layer", "u")[0].get_xdata(), drawn(figure, "layer", "v")[0].get_ydata()
    assert np.corrcoef(u, U[:, 3])[0, 1] * np.corrcoef(-v, Vt[3])[0, 1] == pytest.approx(1)
    errors = [100 * np.linalg.norm(s[4:]) / np.linalg.norm(s), 100 * s[4] / s[0]]
    np.testing.assert_allclose(drawn(figure, "errors", "measured")[0].get_ydata(), errors)
    curves = [drawn(figure, "errors", gid)[0].get_ydata()[4] for gid in ("frobenius", "spectral")]
    np.testing.assert_allclose(curves, errors)


def test_noise_has_the_stated_size_and_a_best_rank():
    w = rw.LowRank(PICTURE, noise=0.2)
    assert np.std(w.noisy - w.A) == pytest.approx(0.2 * 255, rel=0.02)
    errors = []
    for rank in range(61):
        w.rank = rank
        errors.append(np.linalg.norm(w.approximation - PICTURE))
    assert 0 < w.best_rank == np.argmin(errors) < 60
    share = 100 * min(errors) / np.linalg.norm(PICTURE.astype(float))
    assert f"rank {w.best_rank} does best, with {share:.1f}%" in w.readout


def test_a_low_rank_sends_only_the_leading_layers():
    w = rw.LowRank()
    for rank, terms in ((1, 32), (32, 32), (34, 320)):
        _, factors = w._server.frame("rank", rank, w._look, strict=True).assets
        assert factors.content["terms"] == terms
        w.rank = rank
        image = drawn(w.figure, "approximation", "approximation")[0]
        np.testing.assert_allclose(image.get_values(), truncated(w.A, rank), atol=1e-8)


def test_a_frame_does_not_depend_on_the_frames_before_it():
    w = rw.LowRank(PICTURE, noise=0.1)
    first = w._server.frame("rank", 3, w._look, strict=True).content
    w._server.frame("noise", 0.3, w._look, strict=True)
    again = w._server.frame("rank", 3, w._look, strict=True).content
    assert (again["backdrop"], again["ops"]) == (first["backdrop"], first["ops"])


@pytest.mark.parametrize("projector", [False, True])
def test_a_small_matrix_shows_its_numbers_and_labels(projector):
    w = rw.LowRank(RATINGS, rank=2, projector=projector)
    figure = w.figure
    assert drawn(figure, "original", "numbers")[0].texts == list(map(str, RATINGS.values.flat))
    texts = drawn(figure, "approximation", "numbers")[0].texts
    shown = [float(text.replace("−", "-")) for text in texts]
    np.testing.assert_allclose(shown, w.approximation.ravel(), atol=0.05)
    assert {"<b>", "cost ($) in $", "größe", "0"} <= {t.get_text() for t in figure.findobj(Text)}


def test_the_slider_starts_at_zero_and_is_finest_at_low_ranks():
    stops = rw.LowRank()._offered[0].stops
    assert (stops[:30], stops[-1]) == (tuple(range(30)), 320)
    assert len(stops) < 121


@pytest.mark.parametrize("view", ["spectrum", "errors"])
def test_the_slider_and_the_cut_reach_the_marked_ranks_at_every_noise(view):
    w = rw.LowRank(rw.datasets.camera().X[::2, ::2], view=view)
    for noise in (*control(w, "noise").stops, 0.033):
        w.noise = noise
        marked = {79, w.best_rank}  # 79·321 < 160² < 80·321
        [cut] = w._server.frame("", None, w._look, strict=True).content["gestures"]
        assert marked <= set(control(w, "rank").stops) == set(np.frombuffer(cut["stops"]))


def test_ones_own_picture_is_offered_in_the_first_view():
    main = [c.name for c in rw.LowRank(RATINGS)._offered if c.place == "main"]
    assert main == ["rank", "noise", "view", "picture"]


def test_names_that_begin_alike_are_told_apart():
    months = [f"Mean temperature in {month}" for month in ("January", "February", "March")]
    figure = rw.LowRank(np.eye(3), row_labels=months, column_labels=months).figure
    assert len({text.get_text() for text in drawn(figure, "original", "column")}) == 3
    assert len(set(drawn(figure, "original", "rows")[0].texts)) == 3


@pytest.mark.parametrize(
    ("A", "rank", "sentence"),
    [
        (np.zeros((3, 3)), 1, "nothing to approximate"),
        (RATINGS, 0, "every entry is 0"),
        ([[1, 2], [2, 4]], 2, "but for rounding has rank 1: the error is 0"),
        (RATINGS, 2, "past rank 1 nothing is saved"),
    ],
)
def test_degenerate_states_get_a_sentence(A, rank, sentence):
    assert sentence in rw.LowRank(A, rank=rank).readout


@pytest.mark.parametrize(
    "A",
    [
        [[7]],
        np.zeros((20, 30)),
        np.full((40, 30), -1e9),
        np.eye(17) * 1e-80,
        np.arange(3000.0).reshape(1000, 3),
        np.zeros((1, 50, 3)),
    ],
    ids=np.shape,
)
def test_odd_matrices_draw_at_the_ends_of_every_slider(A):
    w = rw.LowRank(A, panels=rw.LowRank.PANELS)
    for noise, rank in itertools.product((0, 0.5), (0, min(w.A.shape[:2]))):
        w.set(noise=noise, rank=rank)
        frame = w._server.frame("", None, Look(600, dark=True), strict=True)
        assert "nan" not in str(frame.content["readout"])


def test_a_rank_too_high_is_refused_but_carries_over_to_new_data():
    w = rw.LowRank(PICTURE, rank=50, noise=0.1)
    with pytest.raises(ValueError, match="at most 60 for a 60 × 90 matrix"):
        w.rank = 61
    w.set_data(RATINGS)
    w.rank = 1
    w.reset()
    assert (w.rank, w.noise, w.A.shape) == (3, 0.1, (4, 3))


def test_a_bad_upload_changes_nothing_and_reset_undoes_a_good_one():
    w, file = rw.LowRank(RATINGS), io.BytesIO()
    Image.fromarray(PICTURE).save(file, "PNG")
    assert "cannot be read as a picture" in w._server._set("picture", b"text", True, w._look)
    w._server._set("picture", file.getvalue(), True, w._look)
    np.testing.assert_array_equal(w.A, PICTURE)
    w.reset()
    assert w.A.shape == (4, 3)


def test_code_rebuilds_the_viewer(tmp_path):
    assert rw.LowRank(view="spectrum").code() == "rw.LowRank()"
    path = tmp_path / "it's.png"
    Image.fromarray(PICTURE).save(path)
    for A in (
        RATINGS,
        path,
        rw.datasets.longley(),
        Image.fromarray(PICTURE[..., 0]),
        PICTURE[:3, :3],
    ):
        w = rw.LowRank(A, rank=2, noise=0.1)
        twin = eval(w.code(), {"rw": rw, "A": w.A})
        np.testing.assert_array_equal(twin.approximation, w.approximation)
        assert twin._matrix.column_labels == w._matrix.column_labels


def test_the_offline_page_is_under_five_megabytes(tmp_path):
    rw.LowRank().save(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 5e6


def test_a_menu_s_frame_is_the_very_frame_that_then_stays():
    w = rw.LowRank()
    ahead = w._server.frame("view", "errors", w._look, strict=True)
    assert ahead.content["ops"] == rw.LowRank(view="errors")._renderer._last_frame[2].content["ops"]
