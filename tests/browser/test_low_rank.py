import numpy as np
from PIL import Image

from regwidgets import datasets


def panel_pixels(notebook, viewer, panel, side=320):
    (left, top), (right, bottom) = (notebook.point(panel, at, at) for at in (-0.5, side - 0.5))
    pixels = viewer.pixels()[::-1, :, 0]
    return pixels[round(bottom) : round(top), round(left) : round(right)][::-1]


def coarse(pixels):
    image = Image.fromarray(np.clip(pixels, 0, 255).astype(np.float32))
    return np.asarray(image.resize((40, 40), Image.Resampling.BOX))


def test_the_sliders_paint_the_exact_approximation(notebook):
    viewer = notebook.show("w = rw.LowRank()\nw")
    for name, fraction in (("rank", 0.05), ("noise", 0.8), ("rank", 0.3)):
        before = notebook.value(f"w.{name}")
        viewer.slide(name, fraction)
        assert notebook.value(f"w.{name}") != before
        for panel, result in (("approximation", "w.approximation"), ("original", "w.noisy")):
            painted = coarse(panel_pixels(notebook, viewer, panel))
            assert np.abs(painted - coarse(np.array(notebook.value(result)))).mean() < 3
    viewer.control("best_rank").click()
    assert "no rank does better" in viewer.settle().readout


def test_the_cut_can_be_dragged_in_both_plots(notebook):
    viewer = notebook.show("w = rw.LowRank()\nw")
    start, end = 16.5, 4.5
    viewer.drag(notebook.point("spectrum", start, 100), notebook.point("spectrum", end, 100))
    assert notebook.value("w.rank") == 4
    viewer.control("view").select_option("errors")
    viewer.settle()
    start, end = 4, 9
    viewer.drag(notebook.point("errors", start, 50), notebook.point("errors", end, 50))
    assert notebook.value("w.rank") == 9
    assert "σ₁₀" in viewer.readout


def test_the_slider_stops_at_the_ranks_that_are_marked(notebook):
    viewer = notebook.show("w = rw.LowRank(rank=159, noise=0.05)\nw")
    best, visited = notebook.value("w.best_rank"), set()
    assert best > 30  # where the slider does not stop at every rank
    viewer.control("rank").press("ArrowRight")
    while min(visited, default=best + 1) > best:
        viewer.control("rank").press("ArrowLeft")
        visited.add(int(viewer.settle().control("rank").get_attribute("aria-valuetext")))
    assert {159, best} <= visited
    assert "no rank does better" in viewer.readout


def test_a_picture_can_be_chosen_in_the_browser(notebook, tmp_path):
    viewer = notebook.show("w = rw.LowRank([[1, 2], [3, 4]])\nw")
    Image.fromarray(datasets.coffee().X).save(tmp_path / "cup.jpg")
    assert viewer.root.get_by_text("Your own picture").is_visible()
    viewer.root.locator("[name=picture]").set_input_files(tmp_path / "cup.jpg")
    viewer.root.get_by_text("240 × 360 pixels").wait_for()
    assert "259,200" in viewer.settle().readout
    assert notebook.value("w.A.shape") == [240, 360, 3]
