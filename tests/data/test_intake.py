import datetime as dt
import io
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import regwidgets as rw
from regwidgets import datasets
from regwidgets.data import Limits, read_table
from regwidgets.data.matrices import read_matrix

Y = [0.0, 2.0, 4.0]
DAYS = ["2024-02-28", "2024-02-29", "2024-03-01"]
both = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, dict])


def column(values, y=Y):
    return read_table(values, y).X.T.tolist()


@pytest.mark.parametrize(
    "x",
    [
        [1, 2, 200],
        (1, 2, 200),
        [[1], [2], [200]],
        {"a": 1, "b": 2, "c": 200}.values(),
        np.array([1, 2, 200], np.uint8),
        np.array([1, 2, 200], np.float16),
        np.array([1, 2, 200], ">f8"),
        np.array([1, 2, 200], object),
        np.array([(1,), (2,), (200,)], [("a", int)]),
        sparse.csr_array([[1], [2], [200]]),
        [Decimal(1), Fraction(2), 200],
        ["1", " 2.0 ", "2e2"],
        [{"a": 1}, {"a": 2}, {"a": 200}],
        pd.Index([1, 2, 200]),
        pd.array([1, 2, 200]),
        pd.Series([1, 2, 200], dtype="UInt8"),
        pd.Series([1, 2, 200], dtype="Sparse[int]"),
        pl.Series([1, 2, 200], dtype=pl.Int128),
        pl.Series([Decimal("1.0"), Decimal("2.0"), Decimal("200.0")]),
        pl.LazyFrame({"a": [1, 2, 200]}),
    ],
    ids=lambda x: type(x).__name__,
)
def test_numbers_in_any_container(x):
    assert column(x) == [[1, 2, 200]]
    assert read_table(Y, x).y.tolist() == [1, 2, 200]


@pytest.mark.parametrize(
    "x",
    [
        [1, np.nan, 3],
        [1, None, 3],
        [1, pd.NA, 3],
        ["1", " ", "3"],
        [Decimal(1), Decimal("nan"), Decimal(3)],
        np.ma.array([1, -999, 3], mask=[0, 1, 0]),
        np.ma.array([[1.0], [np.inf], [3]], mask=[0, 1, 0]),
        list(np.ma.array([1, -999, 3], mask=[0, 1, 0])),
        list(np.ma.array([[1], [-999], [3]], mask=[0, 1, 0])),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype="Float32"),
        pl.Series([1, None, 3]),
        pl.Series([1.0, np.nan, 3.0]),
    ],
    ids=lambda x: type(x).__name__,
)
def test_rows_with_missing_values_are_left_out_and_counted(x):
    table = read_table(x, Y)
    assert (table.X.ravel().tolist(), table.y.tolist()) == ([1, 3], [0, 4])
    assert table.note == "1 row with missing values left out"
    assert read_table(Y, x).y.tolist() == [1, 3]


def test_a_column_asked_for_by_name_stays_and_is_named_if_it_costs_most_rows():
    data = {"a": range(7), "b": [1, 2] + [None] * 5, "y": range(7)}
    assert read_table(["a", "b"], "y", data).note == "5 rows with missing values left out (5 in b)"
    with pytest.raises(ValueError, match="'b' is missing in 6 of 7 rows"):
        read_table(["a", "b"], "y", data | {"b": [1] + [None] * 6})


@pytest.mark.parametrize(
    "x",
    [
        DAYS,
        [day.replace("-", "/") for day in DAYS],
        [dt.date.fromisoformat(day) for day in DAYS],
        np.array(DAYS, "datetime64[D]"),
        np.array(DAYS, "datetime64[ns]"),
        pd.to_datetime(DAYS),
        pd.to_datetime(DAYS).tz_localize("Asia/Tokyo"),
        pd.PeriodIndex(DAYS, freq="D"),
        pl.Series(DAYS).str.to_date(),
        pl.Series(DAYS).str.to_datetime().dt.replace_time_zone("America/Lima"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_dates_are_days_since_the_first(x):
    table = read_table(x, Y)
    assert table.X.ravel().tolist() == [0, 1, 2]
    assert table.note == "x in days since 2024-02-28"


def test_time_across_a_change_of_clocks_is_elapsed_time():
    x = pd.date_range("2024-03-31", periods=3, freq="2h", tz="Europe/Oslo")
    np.testing.assert_allclose(column(x), [[0, 2 / 24, 4 / 24]])


@pytest.mark.parametrize(
    "x",
    [
        pd.to_timedelta([1, None, 3], "h"),
        pl.Series([dt.timedelta(hours=1), None, dt.timedelta(hours=3)]),
        [dt.time(1), None, dt.time(3)],
        pl.Series([dt.time(1), None, dt.time(3)]),
    ],
)
def test_durations_get_a_unit_that_is_stated(x):
    assert column(x) == [[1, 3]]
    assert read_table(x, Y).note.endswith("x in hours")


@both
def test_categories_become_indicators(frame):
    data = {"side": ["w", "e ", None, "n", "e"], "new": [True, False, True, None, True]}
    table = read_table(data=frame(data | {"y": range(5)}), y="y")
    assert table.feature_names == ("side = w", "new")
    assert table.X.tolist() == [[1, 1], [0, 0], [0, 1]]
    assert "side as indicators against e, new as 0 or 1" in table.note


@pytest.mark.parametrize(
    "x",
    [
        pd.Categorical(["8", "4", "10"], ["2", "10", "4", "8"]),
        pd.Series(pd.Categorical([8, 4, 10], [2, 10, 4, 8])),
        pl.Series(["8", "4", "10"], dtype=pl.Enum(["2", "10", "4", "8"])),
    ],
)
def test_a_categorical_type_is_obeyed_with_its_order(x):
    assert read_table(x, Y).feature_names == ("x = 4", "x = 8")


@pytest.mark.parametrize(
    "words", [["1st", "2nd", "3rd"], ["18-24", "25-34", "65+"], ["A1", "A2", "B1"], ["Jan", "May"]]
)
def test_categories_may_have_digits(words):
    assert read_table(words * 2, range(2 * len(words))).n_columns == len(words) - 1


@both
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("name", ["Ann", "Bo", "Cy"]),
        ("id", [1, 2, 3]),
        ("id", ["007", "008", "011"]),
        ("PassengerId", [9, 2, 4]),
        ("rownames", [1, 5, 6]),
        ("Unnamed: 0", [0, 1, 0]),
        ("index", [0, 1, 2]),
    ],
)
def test_row_labels_are_left_out_and_named(frame, name, values):
    table = read_table(data=frame({name: values, "x": [1, 2, 3], "y": Y}), y="y")
    assert (table.feature_names, table.note) == (("x",), f"{name} left out (row labels)")


def test_columns_that_only_look_like_labels_are_kept():
    data = {"id": [0.5, 1.5, 2.25], "year": [1, 2, 3], "acid": [3, 1, 2], "index": [9, 90, 95]}
    assert read_table(data, Y).feature_names == tuple(data)
    assert read_table("id", "y", {"id": [1, 2, 3], "y": Y}).feature_names == ("id",)


@both
def test_empty_and_nested_columns_are_left_out_and_named(frame):
    data = {"gap": [None] * 3, "tags": [[1], [2], [3]], "x": [1, 2, 3], "y": Y}
    if frame is dict:
        data["tags"] = pd.Series(data["tags"])
    table = read_table(frame(data), "y")
    assert table.note == "gap left out (empty); tags left out (not numbers or text)"


@both
@pytest.mark.parametrize(
    ("values", "odd"),
    [
        (["130", "165", "?"], "?"),
        (["?", "n/a", "130"], "?"),
        (["3,5", "4,1", "3,5"], "3,5"),
        (["900", "1,200", "950"], "1,200"),
        (["1 200", "1 300", "1 200"], "1 200"),
        (["$4.10", "$5", "$6"], "$4.10"),
        (["4,10 €", "5 €", "5 €"], "4,10 €"),
        (["45%", "50%", "45%"], "45%"),
        (["(12)", "−3", "4"], "(12)"),
        (["<0.1", "0.4", "0.4"], "<0.1"),
        (["12 kg", "9 kg", "9 kg"], "12 kg"),
        (["12kg", "9kg", "9kg"], "12kg"),
        (["5years", "10years", "5years"], "5years"),
        (["1.5K", "2K", "3M"], "1.5K"),
        (["02134", "02134", "10001"], "02134"),
        (["01/02/2024", "03/02/2024", "04/02/2024"], "01/02/2024"),
        (["5 Jan 2024", "6 Jan 2024", "6 Jan 2024"], "5 Jan 2024"),
        (["2024-02-28", "2024-02-30", "2024-03-01"], "2024-02-30"),
        (["13:35", "14:40", "13:35"], "13:35"),
    ],
)
def test_numbers_and_dates_read_as_text_are_refused(frame, values, odd):
    with pytest.raises(ValueError, match="Column 'power'") as refusal:
        read_table(data=frame({"power": values, "x": [1, 2, 3], "y": Y}), y="y")
    assert repr(odd) in str(refusal.value)


def test_series_are_matched_by_index():
    df = pd.DataFrame({"x": [1.0, 2, 3], "y": Y}, index=["a", "b", "c"])
    shuffled = df.y.iloc[[2, 0, 1]]
    for table in (
        read_table(df.x, shuffled),
        read_table(df[["x"]], shuffled.to_frame()),
        read_table("x", shuffled, df),
        read_table(df.x.iloc[::-1], "y", df),
        read_table({"x": df.x, "y": shuffled}, "y"),
    ):
        assert np.c_[table.X, table.y].tolist() == df.to_numpy().tolist()


@pytest.mark.parametrize(("first", "second"), [([0, 1, 2], [0, 1, 5]), ([0, 0, 1], [1, 0, 0])])
def test_indexes_that_cannot_be_matched_are_refused(first, second):
    with pytest.raises(ValueError, match="indexes of y and X differ"):
        read_table(pd.Series(Y, first), pd.Series(Y, second))


def test_a_named_index_can_be_x():
    df = pd.DataFrame({"y": Y}, index=pd.to_datetime(DAYS).rename("day"))
    assert read_table("day", "y", df).X.ravel().tolist() == [0, 1, 2]


def test_the_target_is_never_its_own_feature():
    df = pd.DataFrame({"x": [1.0, 5, 3], "y": [1.0, 2, 4]})
    for table in (read_table(df, df.y), read_table(df, df.y.values), read_table(df, np.log(df.y))):
        assert (table.feature_names, table.note) == (("x",), "y left out (the target)")


def test_odd_names_are_kept_as_typed():
    names = ["cost ($) in $", "_x", "<b>", "größe", 0, ("a", "b")]
    df = pd.DataFrame(np.arange(18).reshape(3, 6) ** 2, columns=names)
    assert read_table(df, Y).feature_names == (*names[:4], "0", "a b")
    table = read_table([0, "_x"], ("a", "b"), df)
    assert (table.feature_names, table.y.tolist()) == (("0", "_x"), [25, 121, 289])
    assert read_table(df.columns[:3], 0, df).feature_names == tuple(names[:3])


def test_repeated_names_are_numbered_but_cannot_be_asked_for():
    df = pd.DataFrame([[1, 2, 3], [4, 6, 9]], columns=["a", "a", "y"])
    assert read_table(df, "y").feature_names == ("a", "a (2)")
    with pytest.raises(ValueError, match="2 columns are called 'a'"):
        read_table("a", "y", df)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_spreadsheets_row_of_totals_is_left_out(read):
    text = "town,x,y\nA,1,10\nB,2,30\nC,4,20\nTotal,7,{}\n"
    table = read_table("x", "y", read(io.StringIO(text.format(60))))
    assert (table.y.tolist(), "last row" in table.note) == ([10, 30, 20], True)
    with pytest.raises(ValueError, match="'Total' seem to add up"):
        read_table("x", "y", read(io.StringIO(text.format(45))))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [1, 2]), "y has 2 values but X has 3 rows"),
        ((np.ones((2, 3)), Y), "transpose"),
        (([1, 2, 3],), "y is missing"),
        ((None, Y), "X is missing"),
        (([], []), "no rows"),
        (([1], [1]), "at least 2 rows"),
        (([[1, 2], [3], [4, 5]], Y), "row 1 has 1"),
        ((np.ones((3, 2, 2)), Y), r"shape \(3, 2, 2\)"),
        ((Y, np.ones((3, 2))), "y has 2 columns"),
        (([1, np.inf, 3], Y), "'x' holds inf"),
        ((Y, [1, -np.inf, 3]), "'y' holds -inf"),
        (([1j, 2, 3], Y), "complex"),
        (({1, 2, 3}, Y), "cannot be of type set"),
        ((Y, ["a", "b", "a"]), "regression predicts a number"),
        (("cars.csv", "dist"), "read it first"),
        (("sped", "y", {"speed": Y, "y": Y}), "Did you mean 'speed'"),
        ((["speed", "z", "w"], "y", {"speed": Y, "y": Y}), "no column 'z'"),
        (({"x;y": ["1;2", "3;4"]}, "y"), "wrong separator"),
        (({"name": ["a", "b", "c"], "y": Y}, "y"), "No feature is left"),
        ((datasets.camera(),), "LowRank"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        read_table(*arguments)


def test_limits_are_checked_before_the_data_is_read():
    huge = np.broadcast_to(1.0, (10**9, 50))  # would be 400 GB
    with pytest.raises(ValueError, match=r"at most 100,000 rows.*sample"):
        read_table(huge, huge[:, 0])
    wide = np.broadcast_to(1.0, (100_000, 5_000))
    with pytest.raises(ValueError, match="at most 25,000,000 values"):
        read_table(wide, wide[:, 0])
    with pytest.raises(ValueError, match="at most 2 rows"):
        read_table(pl.LazyFrame({"x": Y, "y": Y}), "y", limits=Limits(max_rows=2))
    with pytest.raises(ValueError, match="exactly 1 feature, and X has 10: age, sex"):
        read_table(datasets.diabetes(), limits=Limits(max_columns=1))


def test_a_viewer_without_a_target_needs_no_y():
    table = read_table({"a": Y, "b": Y}, limits=Limits(target=False))
    assert (table.feature_names, table.y.tolist()) == (("a", "b"), [0, 0, 0])


@pytest.mark.parametrize(
    "labels",
    [
        ["1.SP", "3.NL", "5.NL", "5.SP"],
        ["0blanks", "1blank", "2blanks"],
        ["3rd", "4th", "5th", "6th"],
    ],
)
def test_labels_that_begin_with_a_number_are_categories(labels):
    table = read_table({"group": 2 * labels}, np.arange(2.0 * len(labels)))
    assert table.feature_names == tuple(f"group = {label}" for label in labels[1:])


@both
@pytest.mark.parametrize(
    "odd", ["East", "east.", "EAST", "e ast", "éast", "east\u200b", "?", "-", "n/a", "NA", "#N/A"]
)
def test_look_alike_categories_and_marks_for_missing_values_are_refused(frame, odd):
    data = {"side": ["east", "west", odd] * 2, "x": [3, 1, 4, 1, 5, 9], "y": [2, 7, 1, 8, 2, 8]}
    with pytest.raises(ValueError, match=r"'side'.*categorical type") as refusal:
        read_table(frame(data), "y")
    assert repr(odd) in str(refusal.value)
    assert read_table("x", "y", frame(data)).n_rows == 6
    for typed in (pd.Categorical(data["side"]), pl.Series(data["side"], dtype=pl.Categorical)):
        assert read_table(typed, data["y"]).n_columns == 2


@pytest.mark.parametrize(
    "levels",
    [["A+", "A-", "A"], ["+", "-"], ["C", "C#", "C++"], ["none", "some"], ["v1.5", "v15", "v1-5"]],
)
def test_categories_that_differ_by_a_meaningful_mark_are_kept(levels):
    assert read_table(levels * 2, range(2 * len(levels))).n_columns == len(levels) - 1


@both
@pytest.mark.parametrize("notes", [["late", "ok"] * 3, [1.5, 2.0, 3.0] * 2, ["3,5", "?", "4"] * 2])
def test_a_mostly_empty_column_goes_and_the_rows_stay(frame, notes):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    data = frame({"x": x, "notes": notes + [None] * 194, "y": y})
    table = read_table(data, "y")
    assert (table.X.shape, table.note) == ((200, 1), "notes left out (mostly empty)")
    assert read_matrix(data).shape == (200, 2)


def test_sparse_columns_that_together_cost_most_rows_go():
    df = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 5)), columns=list("xabcy"))
    df.loc[:29, "a"] = df.loc[30:64, "b"] = df.loc[60:, "c"] = np.nan
    table = read_table(df, "y")
    assert (table.feature_names, table.n_rows) == (("x", "a"), 70)
    assert "b, c left out (too many missing values)" in table.note


def test_columns_that_are_missing_together_or_with_the_target_stay():
    df = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("aby"))
    for gaps in (["a", "b"], ["b", "y"]):
        gappy = df.copy()
        gappy.loc[:69, gaps] = np.nan
        assert read_table(gappy, "y").X.shape == (30, 2)


@pytest.mark.parametrize("viewer", [rw.LeastSquares, rw.SVRTube, rw.GramInspector])
def test_a_file_must_be_read_first(viewer, tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("x,y\n1,2\n3,5\n")
    with path.open() as text, path.open("rb") as binary:
        for file in (str(path), path, text, binary, io.StringIO("x,y"), path.read_bytes()):
            for arguments in ({"X": file}, {"data": file}, {"X": file, "y": "y"}):
                with pytest.raises(ValueError, match="read it first"):
                    viewer(**arguments)
        assert text.tell() == 0


def test_what_was_left_out_is_kept_apart_from_the_rest_of_the_note():
    data = {"id": [1, 2, 3, 4], "side": list("ewew"), "x": [3, 1, 4, 1], "y": [5, 9, 2, None]}
    table = read_table(data, "y")
    assert table.left_out == "1 row with missing values left out; id left out (row labels)"
    assert table.note == f"{table.left_out}; side as indicators against e"
    assert read_table("side", "x", data).left_out == ""
