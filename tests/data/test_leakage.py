import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import regwidgets as rw
from regwidgets.data import read_table

both = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def houses(n, seed=0):
    rng = np.random.default_rng(seed)
    area = rng.uniform(40, 200, n).round(1)
    price = (3000 * area * rng.lognormal(0, 0.3, n)).round(2)
    return {"area": area, "rooms": rng.integers(1, 7, n), "price": price}


@both
@pytest.mark.parametrize("n", [6, 15, 200])
@pytest.mark.parametrize("noise", [10, 0.1, 1e-3, 1e-6, 1e-9, 1e-12])
@pytest.mark.parametrize("weight", [3, 1, -1000])
def test_a_simulated_target_keeps_its_predictor(frame, n, noise, weight):
    rng = np.random.default_rng(n)
    X = frame(dict(zip("abc", rng.normal(size=(3, n)), strict=True)))
    y = (X["a"] + noise * rng.normal(size=n)) * weight
    for target in (y, y.to_numpy()):
        assert read_table(X, target).feature_names == ("a", "b", "c")


def test_a_viewer_finds_the_simulated_weight():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"])
    viewer = rw.RegularizationPath(X, 3 * X["a"] + 0.1 * rng.normal(size=200), lam=1e-6)
    np.testing.assert_allclose(viewer.fit.coef, [3, 0, 0], atol=0.03)


TRANSFORMATIONS = {
    "copy": lambda p: p,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "root": np.sqrt,
    "thousands": lambda p: p / 1000,
    "log of thousands": lambda p: np.log(p / 1000),
    "rounded": lambda p: p.round(0),
    "rounded thousands": lambda p: (p / 1000).round(1),
    "whole thousands": lambda p: p // 1000,
    "rounded log": lambda p: np.log(p).round(2),
    "clipped": lambda p: p.clip(250_000, 500_000),
    "standardised": lambda p: (p - p.mean()) / p.std(),
    "centred": lambda p: p - p.mean(),
    "unit range": lambda p: (p - p.min()) / (p.max() - p.min()),
    "single precision": lambda p: np.log(p.to_numpy().astype(np.float32)),
}


@both
@pytest.mark.parametrize("n", [8, 300])
@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_a_transformed_target_is_not_its_own_feature(frame, n, name):
    df = frame(houses(n))
    y = TRANSFORMATIONS[name](df["price"])
    for table in (read_table(df, y), read_table(data=df, y=np.asarray(y))):
        assert table.feature_names == ("area", "rooms")
        assert table.note == "price left out (the target)"


def test_a_filtered_sorted_filled_or_corrected_target_is_not_its_own_feature():
    df = pd.DataFrame(houses(50))
    gappy = df.assign(price=df.price.mask(df.index % 3 == 0))
    filled = gappy.price.fillna(gappy.price.median())
    coded = df.assign(price=df.price.mask(df.index % 10 == 0, -999))
    for X, y in [
        (df[df.area > 80], df.price[df.area > 80]),
        (df, np.log(df.price).sort_values()),
        (df, df.price.where(df.area > 80)),
        (df, df.price.rename("target")),
        (gappy, filled),
        (gappy, filled.to_numpy()),
        (df, df.price > 300_000),
        (coded, coded.price.replace(-999, 300_000)),
        (df.to_dict("records"), df.price.tolist()),
        (df.assign(price=df.price.map("${:,}".format)), df.price),
    ]:
        assert read_table(X, y).feature_names == ("area", "rooms")


def test_a_category_mapped_to_numbers_is_the_target_unless_noise_is_added():
    df = pd.DataFrame({"sold": ["yes", "no", "no", "yes"], "area": [3, 1, 4, 8]})
    y = df.sold.map({"no": 0, "yes": 1})
    assert read_table(df, y).feature_names == ("area",)
    assert read_table(df, y + np.array([0.1, 0, 0.2, 0])).feature_names == ("sold = yes", "area")


@pytest.mark.parametrize(
    "make",
    [
        lambda p: 3 * p + 1,
        lambda p: 1.1 * p.to_numpy(),
        lambda p: p**0.3,
        lambda p: p.rank(),
        lambda p: pd.Series(stats.boxcox(p)[0], name="price"),
        lambda p: np.log(p).rename("log price"),
    ],
)
def test_another_function_with_no_noise_must_be_settled_by_the_user(make):
    df = pd.DataFrame(houses(100))
    with pytest.raises(ValueError, match=r"'price' with no noise.*X=\[...\]"):
        read_table(df, make(df.price))
    assert read_table(["area", "price"], make(df.price), df).feature_names == ("area", "price")


def test_a_target_sorted_apart_from_its_table_is_refused():
    df = pl.DataFrame(houses(30))
    for y in (df["price"].sort(), df["price"].log().reverse(), np.sort(df["price"].to_numpy())):
        with pytest.raises(ValueError, match="'price' in another order"):
            read_table(df, y)


def test_predictors_that_only_move_with_the_target_are_kept():
    year = np.arange(1990.0, 2020)
    X = pd.DataFrame({"year": year, "people": 1.02 ** (year - 1990) + np.sin(year) / 200})
    for y in (2 * year + 1, np.exp((year - 1990) / 10), np.sin(X.year), X.people.shift(-1) + 1):
        assert "year" in read_table(X, y).feature_names
    assert read_table(X, np.exp((year - 1990) / 10)).feature_names == ("year", "people")


def test_a_column_that_shares_a_few_values_with_the_target_is_kept():
    sizes = [11, 49, 62, 76, 96, 578]
    origin, goal = np.array([(a, b) for a in sizes for b in sizes if a != b]).T
    df = pd.DataFrame({"origin": origin, "km": np.sqrt(np.arange(30))})
    assert read_table(df, goal).feature_names == ("origin", "km")


def test_a_count_is_not_taken_for_a_rescaled_predictor():
    age = np.tile([-1, -0.75, -0.46, -0.16, 0, 0.25, 0.56, 0.78, 0.99], 2) + np.arange(18) / 1e4
    df = pd.DataFrame({"age": age, "height": np.sqrt(np.arange(18))})
    assert read_table(df, np.tile(np.arange(1, 10), 2)).feature_names == ("age", "height")
