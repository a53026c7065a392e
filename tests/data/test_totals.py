import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regwidgets as rw
from regwidgets.data import read_table
from regwidgets.data.matrices import read_matrix

SHOPS = ["A,3,52", "B,5,48", "C,4,55", "D,6,47", "E,2,58", "F,7,41"]
ROWS = [[3, 52], [5, 48], [4, 55], [6, 47], [2, 58], [7, 41]]
LAYOUTS = {
    "last": [*SHOPS, "Total,27,301"],
    "blank row": [*SHOPS, ",,", "Total,27,301", ",,"],
    "footer": [*SHOPS, "Total,27,301", "Source: annual report,,"],
    "footer among numbers": [*SHOPS, "Total,27,301", "Source:,annual report,"],
    "average": [*SHOPS, "Total,27,301", "Average,4.5,50.17"],
    "average alone": [*SHOPS, "Average,4.5,50"],
    "first": ["Total,27,301", *SHOPS],
    "both ends": ["Σ,27,301", *SHOPS, "Σ,27,301"],
    "foreign": [*SHOPS, "Durchschnitt,4.5,50.2", "Gesamt,27,301"],
    "a stale target": [*SHOPS, "Total,27,260"],
    "no label": [*SHOPS, ",27,301"],
    "rounded": [*SHOPS, "合計,27,300"],
    "sorted": [*SHOPS[:2], "Kaikki,27,301", *SHOPS[2:4], "Keskiarvo,4.5,50.2", *SHOPS[4:]],
    "a total and a mean in one": [*SHOPS, "Total,4.5,301"],
}
DOUBTFUL = {
    "foreign average alone": [*SHOPS, "Moyenne,4.5,50.2"],
    "many": [*SHOPS, "Sum,27,301", "Mean,4.5,50.2", "Median,4.5,50", "Min,2,41", "Max,7,58"],
    "subtotals": [*SHOPS[:3], "Nord,12,155", *SHOPS[3:], "Süd,15,146"],
    "and their total": [*SHOPS[:2], "N,8,100", *SHOPS[2:], "S,19,201", "Alle,27,301"],
    "subtotals on top": ["Alle,27,301", "N,12,155", *SHOPS[:3], "S,15,146", *SHOPS[3:]],
    "scattered subtotals": [*SHOPS, "Teil,12,155", "Teil,15,146", "Ganz,27,301"],
    "a group of one": [SHOPS[0], "Subtotal,3,52", *SHOPS[1:], "Subtotal,24,249", "Total,27,301"],
    "means of groups": [*SHOPS[:3], "Mean,4,51.7", *SHOPS[3:], "Mean,5,48.7"],
    "one column": [*SHOPS, "G,5,301"],
    "last year": [*SHOPS, "Total,27,301", "Last year,25,280"],
    "shuffled subtotals": ["N,12,155", *SHOPS[::2], "Alle,27,301", *SHOPS[1::2], "S,15,146"],
    "a stale total of a year": [*SHOPS, "2024 total,40,512"],
    "a stale total": [*SHOPS, "Total,25,260"],
    "the total of a longer table": [*SHOPS, "Total,40,512"],
    "a mean in whole numbers": [*SHOPS, "Snitt,4.5,50"],
    "statistics on top": ["Gesamt,27,301", "Tief,2,41", "Hoch,7,58", *SHOPS],
}


def csv(lines, header="shop,staff,sales"):
    return io.StringIO("\n".join([header, *lines]))


def rows(table):
    return np.c_[table.X, table.y].tolist()


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_summary_rows_are_left_out_and_named(read, layout):
    df = read(csv(LAYOUTS[layout]))
    columns = {name: df[name].to_list() for name in df.columns}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for table in (
        read_table(df, "sales"),
        read_table("staff", "sales", df),
        read_table(df, df["sales"]),
        read_table(columns, "sales"),
        read_table(records, "sales"),
    ):
        assert rows(table) == ROWS
        assert "total or mean" in table.note
    assert read_matrix(df).values.tolist() == read_matrix(records).values.tolist() == ROWS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_label_may_be_in_the_index(layout):
    df = pd.read_csv(csv(LAYOUTS[layout]), index_col=0)
    assert rows(read_table(df, "sales")) == rows(read_table(df.staff, df.sales)) == ROWS


@pytest.mark.parametrize("layout", ["blank row", "average", "first", "sorted"])
def test_series_with_no_labels_lose_their_totals(layout):
    df = pl.read_csv(csv(LAYOUTS[layout]))
    assert rows(read_table(df["staff"], df["sales"])) == ROWS


def test_viewers_fit_and_score_without_the_total():
    df = pd.read_csv(csv(LAYOUTS["footer"]))
    viewer = rw.LeastSquares([1, 2, 3], [1, 2, 4])
    viewer.set_data(df, "sales")
    x, y = np.transpose(ROWS)
    line = np.polyfit(x, y, 1)
    assert viewer.fit.coef[0] == pytest.approx(-3.057, abs=1e-3)
    assert viewer.fit.mse(df, "sales") == pytest.approx(np.mean((np.polyval(line, x) - y) ** 2))
    assert rw.GramInspector(df).X.tolist() == rw.LowRank(df).A.tolist() == ROWS


@pytest.mark.parametrize("label", ["Total", "Yhteensä"])
def test_a_label_may_stand_among_numbers_or_dates(label):
    years = pd.read_csv(csv(["2019,52", "2020,48", "2021,55", f"{label},155"], "year,sales"))
    assert rows(read_table(years, "sales")) == [[2019, 52], [2020, 48], [2021, 55]]
    days = [f"2024-01-0{day + 1},{x},{y}" for day, (x, y) in enumerate(ROWS)]
    df = pd.read_csv(csv([*days, f"{label},27,301", "Source: us,,"], "day,staff,sales"))
    assert read_table(df, "sales").X[:, 0].tolist() == [0, 1, 2, 3, 4, 5]


def test_pandas_own_margins_are_left_out():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.uniform(1, 9, (60, 2)), columns=["x", "y"]).assign(g=list("abcdef") * 10)
    for how, name in [("sum", "Ω"), ("sum", "All"), ("mean", "All")]:
        table = df.pivot_table(index="g", aggfunc=how, margins=True, margins_name=name)
        assert read_table(table, "y").y.tolist() == table.y.tolist()[:-1]
    with pytest.raises(ValueError, match="'Ω' seem to add up"):
        read_table(table.rename({"All": "Ω"}), "y")


def test_plain_arrays_never_lose_a_row():
    x, y = np.transpose([*ROWS, [27, 301]])
    assert read_table(x, y).n_rows == read_table(list(x), list(y)).n_rows == 7
    assert read_table(x, y, feature_names=["staff"]).n_rows == 7
    assert read_matrix(np.c_[x, y]).shape == (7, 2)


@pytest.mark.parametrize(
    "data",
    [
        {"x": [1, 2, 3], "y": [2, 4, 6]},
        {"x": [1, 5, 5, 2, 8, 8], "y": [3, 9, 9, 4, 7, 7], "who": ["Al", "Bo", "Max"] * 2},
        {"x": [1, 2, 3], "y": [2.1, 3.9, 6.0]},
        {"x": [1, 2, 3, 6], "y": [2, 4, 6, 12]},
        {"x": [1, 2, 3, 4, 5], "y": [3, 5, 7, 9, 11]},
        {"x": np.linspace(-1, 1, 9), "y": np.sin(np.linspace(-1, 1, 9))},
        {"x": 2 ** np.arange(12), "y": 3 * 2 ** np.arange(12) + 1},
        {"x": [1, 1, 2, 3, 5, 8], "y": [2, 3, 5, 8, 13, 21]},
        {"x": [4, 4, 7, 7, 9, 9], "y": [1, 1, 5, 5, 3, 3]},
        {"x": [3, 5, 4, 9], "y": [40, 60, 50, 50], "rating": ["poor", "good", "good", "average"]},
        {
            "x": [3, 5, 2, 6, 4],
            "y": [4, 7, 3, 6, 5],
            "rating": ["average", "good"] * 2 + ["average"],
        },
        {"x": [3, 5, 4, 6], "y": [40, 60, 55, 70], "firm": ["BP", "Eni", "Shell", "Total"]},
    ],
)
def test_ordinary_rows_that_happen_to_add_up_are_kept(data):
    assert read_table("x", "y", data).y.tolist() == list(data["y"])


def test_small_random_tables_keep_their_rows():
    rng = np.random.default_rng(0)
    for _ in range(150):
        values = rng.integers(1, rng.choice([10, 100]), (rng.integers(4, 12), rng.integers(2, 5)))
        assert read_table(pd.DataFrame(values), 0).n_rows == len(values)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("layout", DOUBTFUL)
def test_a_doubtful_summary_must_be_settled_by_the_user(read, layout):
    df = read(csv(DOUBTFUL[layout]))
    added = "|".join(line.split(",")[0] for line in DOUBTFUL[layout] if line not in SHOPS)
    for attempt in (lambda: read_table(df, "sales"), lambda: read_matrix(df)):
        with pytest.raises(ValueError, match=rf"'({added})'.*add up other rows.*plain arrays"):
            attempt()
    assert read_table(df["staff"].to_numpy(), df["sales"].to_numpy()).n_rows == len(df)


@pytest.mark.parametrize("label", ["Total", "Gesamt", ""])
@pytest.mark.parametrize("place", [0, 3, 6])
def test_one_column_of_numbers_is_enough(label, place):
    lines = [f"{'ew'[k % 2]},{y}" for k, (_, y) in enumerate(ROWS)]
    lines.insert(place, f"{label},301")
    table = read_table(pd.read_csv(csv(lines, "side,sales")), "sales")
    assert table.y.tolist() == [y for _, y in ROWS]
    assert (label or f"row {place + 1}") in table.left_out


def test_subtotals_are_noticed_in_one_column_of_numbers():
    lines = ["e,52", "w,48", "e,55", "Nord,155", "w,47", "e,58", "w,41", "Süd,146"]
    with pytest.raises(ValueError, match="'Nord', 'Süd' seem to add up"):
        read_table(pd.read_csv(csv(lines, "side,sales")), "sales")


def test_a_row_that_is_only_called_total_is_kept_and_named():
    df = pd.read_csv(csv([*SHOPS, "Total,4,53"]))
    table = read_table("staff", "sales", df)
    assert (table.n_rows, table.left_out) == (7, "")
    assert table.note.startswith("'Total' kept as data")
    assert "'Total' kept as data" in read_matrix(df).note


def test_gains_and_losses_add_up_too():
    lines = ["A,12.5,-3", "B,-9.25,8", "C,4,-6", "D,-6,3", "Total,1.25,2"]
    assert read_table(pd.read_csv(csv(lines)), "sales").y.tolist() == [-3, 8, -6, 3]


def test_a_rating_of_average_is_kept_even_where_its_row_is_the_rounded_mean():
    table = pd.DataFrame(
        {
            "staff": [3, 5, 4, 6, 2, 7, 4],
            "sales": [52, 48, 55, 47, 58, 41, 50],
            "rating": ["good", "poor"] * 3 + ["average"],
        }
    )
    w = rw.LeastSquares("staff", "sales", data=table)
    assert w.y.tolist() == table["sales"].tolist()
