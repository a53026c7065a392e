import numpy as np
import pandas as pd
import polars as pl
import pytest

import regwidgets as rw
from regwidgets import datasets
from regwidgets.data import read_like, read_table, read_targets_like

SALES = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "day": pd.to_datetime(["2024-01-02", "2024-01-01", "2024-01-05", "2024-01-09"]),
        "side": ["e", "w", "n", "e"],
        "area": [50.0, 60, 70, 80],
        "price": [1.0, 2, 3, 5],
    }
)
TABLE = read_table(SALES, "price")
ROW = {"area": 55, "side": "w", "day": "2024-01-11"}


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame([ROW]),
        pl.DataFrame([ROW]),
        pl.LazyFrame([ROW]),
        pd.DataFrame([ROW]).set_index("day"),
        pd.Series(ROW),
        ROW,
        [ROW],
        ["2024-01-11", "w", 55],
        [[9, "2024-01-11", "w", 55]],
        [[10, 0, 1, 55]],
    ],
)
def test_a_new_row_is_coded_like_the_old_ones(rows):
    assert read_like(TABLE, rows).tolist() == [[10, 0, 1, 55]]


def test_a_tables_own_rows_come_back_unchanged():
    for rows in (SALES, SALES.iloc[:, ::-1], TABLE.X):
        np.testing.assert_array_equal(read_like(TABLE, rows), TABLE.X)
    diabetes = datasets.diabetes()
    table = read_table(diabetes.select("s5", "bmi"))
    np.testing.assert_array_equal(read_like(table, diabetes), table.X)


def test_one_row_of_a_frame_is_not_taken_for_a_column():
    assert read_like(read_table("area", "price", SALES), SALES.iloc[1]).tolist() == [[60]]


def test_missing_values_are_nan():
    coded = read_like(TABLE, ROW | {"side": None})
    np.testing.assert_array_equal(coded, [[10, np.nan, np.nan, 55]])


def test_numbers_that_name_categories_are_not_taken_for_indicators():
    table = read_table(pd.Categorical([4, 6, 4]), [1, 2, 3])
    assert read_like(table, [6, 4]).tolist() == read_like(table, [1, 0]).tolist() == [[1], [0]]


def test_targets_follow_the_rows():
    assert read_targets_like(TABLE, SALES.iloc[::-1], SALES.price).tolist() == [5, 3, 2, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROW | {"side": "s"}, "'side' had no 's'"),
        (ROW | {"day": 3}, "'day' must hold dates, not 3"),
        (ROW | {"day": "2024-01-11T00:00+01:00"}, "no time zone"),
        (ROW | {"area": "large"}, "'area' must hold numbers"),
        ({"Area": 1, "side": "e", "day": "2024-01-11"}, "Did you mean 'Area'"),
        ([[1, 2]], "X has 2 columns but the fit has 4"),
    ],
)
def test_rows_of_another_kind_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        read_like(TABLE, rows)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_the_fitted_table_can_be_predicted_whatever_its_dropped_rows_hold(frame):
    data = {
        "side": ["e", "w", "e", "w", "n", "s", "e", None],
        "area": ["1", "2", "4", "7", None, "3", "5", "Source: a survey"],
        "age": [3.0, 1.0, 4.0, 9.0, 2.0, 6.0, np.inf, None],
        "price": [2.0, 5.0, 3.0, 9.0, 4.0, None, None, None],
    }
    fit = rw.LeastSquares(frame(data), "price").fit
    np.testing.assert_allclose(fit.predict(frame(data)), [2, 5, 3, 9] + [np.nan] * 4)
    assert fit.mse(frame(data), "price") == pytest.approx(0, abs=1e-20)
    with pytest.raises(ValueError, match="'side' had no 'x'"):
        fit.predict({"side": "x", "area": 1, "age": 1})
