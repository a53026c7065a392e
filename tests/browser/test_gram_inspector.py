import numpy as np
import pytest


def test_each_control_moves_the_picture_and_its_trait(notebook):
    viewer = notebook.show("w = rw.GramInspector([3, 0, 1, 7, 2, 5])\nw")
    for name in ("length_scale", "lam"):
        picture, value = viewer.pixels(), notebook.value(f"w.{name}")
        viewer.slide(name, 0.3)
        assert notebook.value(f"w.{name}") != value
        assert not np.array_equal(viewer.pixels(), picture)
    picture = viewer.pixels()
    viewer.control("order").select_option("x")
    assert not np.array_equal(viewer.settle().pixels(), picture)
    viewer.control("kernel").select_option("polynomial")
    viewer.settle().slide("degree", 0.01)
    assert notebook.value("w.spectrum.rank") == 2
    assert not viewer.alert


def test_pointing_at_a_cell_and_a_point_and_dragging_a_point(notebook):
    viewer = notebook.show("w = rw.GramInspector([0, 1, 3, 6, 10], length_scale=2)\nw")
    viewer.hover(notebook.point("gram", 2, 1))
    assert notebook.value("w.cell") == [1, 2]
    assert "κ(1, 3) = exp(−2² / (2·2²)) = 0.607" in viewer.readout
    viewer.hover(notebook.point("data", 10, 0))
    assert notebook.value("w.cell") == [4, 2]
    viewer.drag(notebook.point("data", 6, 0), notebook.point("data", 8, 0))
    assert notebook.value("w.X[:, 0]") == pytest.approx([0, 1, 3, 8, 10], abs=0.06)
    assert notebook.value("w.gram[3, 4]") == pytest.approx(0.607, abs=0.02)


def test_a_clicked_cell_stays_while_the_mouse_goes_to_drag_its_point(notebook):
    viewer = notebook.show("w = rw.GramInspector([0, 1, 3, 6, 10], length_scale=2)\nw")

    def walk_to(panel, x, y):
        notebook.page.mouse.move(*viewer.on_page(notebook.point(panel, x, y)), steps=30)

    def click():
        notebook.page.mouse.down()
        notebook.page.mouse.up()

    walk_to("gram", 3, 2)
    click()
    walk_to("data", 10, 0)  # across other cells, and over a point that is not the cell's
    walk_to("data", 6, 0)
    notebook.page.mouse.down()
    walk_to("data", 5, 0)
    notebook.page.mouse.up()
    assert "Pinned" in viewer.settle().readout
    assert notebook.value("w.cell") == [2, 3]
    assert notebook.value("w.gram[2, 3]") == pytest.approx(0.607, abs=0.02)
    walk_to("gram", 3, 2)
    click()
    walk_to("gram", 0, 4)
    assert "Pinned" not in viewer.settle().readout
    assert notebook.value("w.cell") == [4, 0]
