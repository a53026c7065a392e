"""A table of numbers with its names and its source."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.text import count, suggestion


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
        call = f"{self.call}.select({', '.join(map(repr, names))})" if self.call else ""
        return replace(self, X=X, feature_names=names, call=call)

    def __repr__(self) -> str:
        if not self.feature_names:
            return f"<{self.call}: a picture of {self.X.shape[0]} × {self.X.shape[1]} pixels>"
        features = ", ".join(self.feature_names)
        return f"<{self.call}: {self.target_name} against {features}; {count(len(self.y), 'row')}>"
