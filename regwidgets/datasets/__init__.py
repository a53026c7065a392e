"""Small real data sets that need no network. SOURCES.md, beside the files, has their terms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.text import count, suggestion

__all__ = [
    "Dataset",
    "camera",
    "cars",
    "co2",
    "coffee",
    "diabetes",
    "engel",
    "longley",
    "stackloss",
]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features `X` (N×d) and target `y`. For a picture, `X` holds the pixels and `y` is empty.

    Pass it as a viewer's first argument. The arrays are read-only: copy one to change it.

    Attributes
    ----------
    X, y : ndarray
        The features, with a row for each example, and the targets.
    feature_names : tuple of str
        A name for each column of `X`.
    target_name, citation : str
        What `y` measures, and where the data was published.

    Examples
    --------
    >>> import regwidgets as rw
    >>> cars = rw.datasets.cars()
    >>> cars.X.shape, cars.y.shape
    ((50, 1), (50,))
    """

    X: NDArray[Any]
    y: NDArray[np.float64]
    feature_names: tuple[str, ...]
    target_name: str
    citation: str
    call: str  # under `regwidgets.datasets`, the call that loads it

    def __post_init__(self) -> None:
        self.X.flags.writeable = self.y.flags.writeable = False

    def select(self, *names: str) -> Dataset:
        """The same rows with only these features.

        Parameters
        ----------
        *names : str
            The features to keep, in the order wanted.

        Returns
        -------
        Dataset
            A new data set with the same target.

        Examples
        --------
        >>> import regwidgets as rw
        >>> rw.datasets.diabetes().select("bmi", "s5").feature_names
        ('bmi', 's5')
        """
        known = self.feature_names
        for name in names:
            if name not in known:
                raise ValueError(f"There is no feature {name!r}.{suggestion(name, known)}")
        X = self.X[:, [known.index(name) for name in names]]
        call = f"{self.call}.select({', '.join(map(repr, names))})"
        return replace(self, X=X, feature_names=names, call=call)

    def __repr__(self) -> str:
        if not self.feature_names:
            return f"<{self.call}: a picture of {self.X.shape[0]} × {self.X.shape[1]} pixels>"
        features = ", ".join(self.feature_names)
        return f"<{self.call}: {self.target_name} against {features}; {count(len(self.y), 'row')}>"


def _table(name: str, citation: str) -> Dataset:
    header, *rows = (files(__name__) / f"{name}.csv").read_text("utf-8").splitlines()
    *features, target = header.split(",")
    values = np.loadtxt(rows, delimiter=",")
    X, y = values[:, :-1].copy(), values[:, -1].copy()
    return Dataset(X, y, tuple(features), target, citation, f"{name}()")


def _picture(name: str, citation: str) -> Dataset:
    from PIL import Image

    with (files(__name__) / f"{name}.png").open("rb") as file:
        return Dataset(np.array(Image.open(file)), np.empty(0), (), "", citation, f"{name}()")


def diabetes() -> Dataset:
    """The disease's progression over a year in 442 patients, against ten measurements.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.diabetes().X.shape
    (442, 10)
    """
    return _table(
        "diabetes",
        "Efron, Hastie, Johnstone and Tibshirani (2004). Least angle regression. "
        "Annals of Statistics 32, 407–499.",
    )


def cars() -> Dataset:
    """Stopping distance in feet against speed in miles an hour, for 50 cars of the 1920s.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.cars().X.shape
    (50, 1)
    """
    return _table("cars", "Ezekiel (1930). Methods of Correlation Analysis. Wiley.")


def longley() -> Dataset:
    """US employment from 1947 to 1962, against six nearly collinear series.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.longley().X.shape
    (16, 6)
    """
    return _table(
        "longley",
        "Longley (1967). An appraisal of least squares programs for the electronic computer from "
        "the point of view of the user. Journal of the American Statistical Association 62, "
        "819–841.",
    )


def stackloss() -> Dataset:
    """The ammonia that a chemical plant lost on 21 days, a few of them outliers.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.stackloss().X.shape
    (21, 3)
    """
    return _table(
        "stackloss",
        "Brownlee (1965). Statistical Theory and Methodology in Science and Engineering, "
        "2nd edition. Wiley.",
    )


def engel() -> Dataset:
    """Spending on food against income, in francs a year, for 235 Belgian households in 1857.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.engel().X.shape
    (235, 1)
    """
    return _table(
        "engel",
        "Engel (1857), as used by Koenker and Bassett (1982). Robust tests for heteroscedasticity "
        "based on regression quantiles. Econometrica 50, 43–61.",
    )


def co2() -> Dataset:
    """Weekly CO₂ at Mauna Loa in parts per million, against the year: 2,225 rows from 1958.

    Returns
    -------
    Dataset
        The features `X` and the target `y`, with their names and source.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.co2().X.shape
    (2225, 1)
    """
    return _table(
        "co2",
        "Keeling and Whorf (2004). Atmospheric CO2 concentrations derived from flask air samples "
        "at sites in the SIO network. Carbon Dioxide Information Analysis Center.",
    )


def camera() -> Dataset:
    """A grey photograph of a man with a camera, 320 × 320 pixels.

    Returns
    -------
    Dataset
        The pixels in `X`, from 0 to 255.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.camera().X.shape
    (320, 320)
    """
    return _picture("camera", "Photograph by Lav Varshney, CC0.")


def coffee() -> Dataset:
    """A colour photograph of a cup of coffee, 240 pixels high and 360 wide.

    Returns
    -------
    Dataset
        The pixels in `X`, from 0 to 255.

    Examples
    --------
    >>> import regwidgets as rw
    >>> rw.datasets.coffee().X.shape
    (240, 360, 3)
    """
    return _picture("coffee", "Photograph by Rachel Michetti, CC0.")
