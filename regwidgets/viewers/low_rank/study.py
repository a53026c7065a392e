"""One matrix at one level of noise, with all that the panels need to know about it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.matrices import Matrix
from regwidgets.engine import Factors
from regwidgets.engine.images import average_down
from regwidgets.viewers.low_rank.truncation import Truncations

_CELLS_ON_SCREEN = 300  # along one side of a panel
_LEADING = 32  # layers


def value_range(matrix: Matrix) -> float:
    """What `noise` is a share of."""
    low, high = matrix.black_and_white or (matrix.values.min(), matrix.values.max())
    return float(high - low or abs(high) or 1.0)


class Study(Truncations):
    def __init__(self, matrix: Matrix, noise: float) -> None:
        self.matrix, self.noise = matrix, noise
        values = matrix.values
        if noise:
            # The same draw at every level, so that the slider only turns it up.
            draw = np.random.default_rng(0).standard_normal(values.shape)
            values = values + noise * value_range(matrix) * draw
        super().__init__(values)
        self._measured: dict[tuple[int, bool], tuple[float, float]] = {}

    def measured(self, k: int, spectral: bool) -> tuple[float, float]:
        """The Frobenius and spectral norms of A − approx(k); the dearer second only if asked."""
        if (k, spectral) not in self._measured:
            largest = self.measured_spectral_error(k) if spectral else np.nan
            self._measured[k, spectral] = self.measured_frobenius_error(k), largest
        return self._measured[k, spectral]

    @cached_property
    def factors(self) -> Factors:
        """The layers for display. Averaging a layer's vectors averages the layer, exactly."""
        left = np.array([(parts.U * parts.s).T for parts in self.channels])
        right = np.array([parts.Vt for parts in self.channels])
        return Factors(*(average_down(side, 2, _CELLS_ON_SCREEN) for side in (left, right)))

    def factors_for(self, rank: int) -> Factors:
        """Layers enough for this rank. A low one need not wait until all have reached the view."""
        return self._leading_factors if rank <= _LEADING < self.s.shape[1] else self.factors

    @cached_property
    def _leading_factors(self) -> Factors:
        return Factors(self.factors.left[:, :_LEADING], self.factors.right[:, :_LEADING])

    def share(self, error: float | NDArray[np.float64]) -> NDArray[np.float64]:
        """A Frobenius error as a percentage of ‖A‖."""
        return percent(error, self.frobenius_errors[0])

    @cached_property
    def clean_errors(self) -> NDArray[np.float64]:
        """The error at each rank against the matrix without noise."""
        return self.errors_against(self.matrix.values) if self.noise else self.frobenius_errors

    @cached_property
    def clean_shares(self) -> NDArray[np.float64]:
        return percent(self.clean_errors, self.clean_errors[0] or self.frobenius_errors[0])

    @property
    def best_rank(self) -> int:
        return int(self.clean_errors.argmin()) if self.noise else self.rank


def percent(part: float | NDArray[np.float64], whole: float) -> NDArray[np.float64]:
    return np.asarray(100 * (part / (whole or 1.0)))
