"""What is known about one kernel on one table. Each fact is worked out when it is first needed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.data import Table
from regwidgets.kernels import Kernel, Spectrum, Verdict, check_semidefinite, spectrum
from regwidgets.plotting.scales import ceiling
from regwidgets.solvers.numerics.scaling import Scaling, scale_columns
from regwidgets.viewers.gram_inspector.precomputed import Precomputed

MOST_PARTS = 3
MOST_FEATURES = 1_000


@dataclass(frozen=True, eq=False)
class Inspection:
    table: Table
    kernel: Kernel
    standardize: bool

    @cached_property
    def _scaled(self) -> tuple[Array, Scaling]:
        return scale_columns(self.table.X, self.standardize, self.standardize)

    @property
    def inputs(self) -> Array:
        """The rows as the kernel sees them."""
        return self._scaled[0]

    @property
    def is_precomputed(self) -> bool:
        return isinstance(self.kernel, Precomputed)

    @cached_property
    def K(self) -> Array:
        if isinstance(self.kernel, Precomputed):
            return np.asarray(self.kernel.values, float)
        return self.kernel(self.inputs)

    @cached_property
    def top(self) -> float:
        return ceiling(self.K)

    @cached_property
    def verdict(self) -> Verdict:
        if self.kernel.always_semidefinite:
            return Verdict(semidefinite=True, symmetric=True)
        kernel = self.kernel
        return check_semidefinite(kernel.values if isinstance(kernel, Precomputed) else self.K)

    @cached_property
    def spectrum(self) -> Spectrum:
        found = spectrum(self.K)
        # What the verdict has put down to rounding must not show as a negative eigenvalue.
        forgiven = -found.eigenvalues[-1] if self.verdict else 0
        return replace(found, tolerance=float(max(found.tolerance, forgiven)))

    @cached_property
    def parts(self) -> list[Kernel]:
        """The terms or factors. Past `MOST_PARTS`, the last holds the rest."""
        kernels = list(self.kernel.parts)
        while len(kernels) > MOST_PARTS:
            kernels[-2:] = [type(self.kernel)(*kernels[-2:])]
        return kernels

    @property
    def n_features(self) -> int | None:
        return self.kernel.n_features(self.table.n_columns)

    @cached_property
    def features(self) -> Array | None:
        """Φ, if there is one of a size to draw."""
        drawable = self.n_features is not None and self.n_features <= MOST_FEATURES
        return self.kernel.features(self.inputs) if drawable else None

    def bump(self, row: int, at: Array) -> Array:
        """κ(xᵢ, x) for each x of `at`, which is in the data's own units."""
        return np.asarray(self.kernel(self.inputs[[row]], self._scaled[1](at))[0])


@dataclass(frozen=True, eq=False)
class Arrangement:
    """An inspection's matrices with their rows in the order in which they are drawn."""

    found: Inspection
    rows: Indices

    @cached_property
    def places(self) -> Indices:
        """Where each row of the data is drawn."""
        return np.argsort(self.rows)

    @cached_property
    def K(self) -> Array:
        as_given = (np.diff(self.rows) > 0).all()
        return self.found.K if as_given else self.found.K.take(self.rows, 0).take(self.rows, 1)

    @cached_property
    def parts(self) -> list[tuple[Array, float]]:
        """Each part's matrix, and the end of its own colour scale."""
        matrices = (part(self.found.inputs[self.rows]) for part in self.found.parts)
        return [(matrix, ceiling(matrix)) for matrix in matrices]

    @cached_property
    def features(self) -> Array | None:
        return None if self.found.features is None else self.found.features[self.rows]


def by_similarity(K: Array, position: Array) -> Indices:
    """Rows in an order that keeps clusters together, by their distances in the feature space.

    Of two clusters that merge, the one of lower mean `position` goes first. That keeps the picture
    from flipping while a slider moves.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    squares = np.add.outer(K.diagonal(), K.diagonal()) - K - K.T
    # An invalid kernel has negative squares; shifting them all keeps their order.
    squares = squareform(squares, checks=False)
    distances = np.sqrt(squares - min(squares.min(), 0))
    clusters = {row: (total, [row]) for row, total in enumerate(position.tolist())}
    for merged, pair in enumerate(linkage(distances, "average")[:, :2].astype(int), len(K)):
        halves = sorted(map(clusters.pop, pair.tolist()), key=lambda c: c[0] / len(c[1]))
        clusters[merged] = (halves[0][0] + halves[1][0], halves[0][1] + halves[1][1])
    return np.array(clusters.popitem()[1][1])
