"""Principal components, the residual plot and coloured points, in JupyterLab."""


def test_the_number_of_components_is_dragged_and_chosen(notebook):
    panels = "['path', 'cv', 'shrinkage']"
    shown = notebook.show(f"w = rw.RegularizationPath(rank=3, panels={panels})\nw")
    shown.drag(notebook.point("path", 3, 0), notebook.point("path", 7, 0))
    assert "keeps 7 of 10" in shown.readout
    shown.drag(notebook.point("shrinkage", 7.5, 0.5), notebook.point("shrinkage", 2.5, 0.5))
    assert notebook.value("w.rank") == 2
    shown.control("one_se").click()
    assert "keeps 4 of 10" in shown.settle().readout


def test_a_picture_and_a_table_are_standardised(notebook):
    shown = notebook.show("w = rw.LowRank(rw.datasets.coffee(), view='loadings')\nw")
    shown.control("standardize").click()
    before = shown.settle().pixels()
    assert "of the variance" in shown.slide("rank", 0.05).readout
    assert (shown.pixels() != before).any()
    notebook.execute("w.set_data(rw.datasets.diabetes(), rank=2)")
    assert "55.2% of the variance" in shown.settle().readout


def test_coloured_points_are_added_beside_the_residual_plot(notebook):
    shown = notebook.show("w = rw.LeastSquares(color='speed', reveal=True)\nw")
    shown.control("residual_plot").click()
    shown.settle().double_click(notebook.point("data", 10, 110))
    assert notebook.value("w.color[-2:] == [25, None]")
