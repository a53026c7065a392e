"""The sizes of table that a viewer takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from regwidgets.text import count

MAX_CELLS = 25_000_000


@dataclass(frozen=True)
class Limits:
    """Columns are counted after coding. With `target` False, y may be left out."""

    max_rows: int = 100_000
    max_columns: int = 5_000
    min_columns: int = 1
    min_rows: int = 2
    target: bool = True

    def check_size(self, rows: int, columns: int = 1) -> None:
        """Refuse a table that is too large to be worth reading."""
        if rows > self.max_rows:
            raise ValueError(
                f"This viewer takes at most {count(self.max_rows, 'row')}, and the data has "
                f"{rows:,}. Pass a sample, such as df.sample({self.max_rows})."
            )
        if rows * columns > MAX_CELLS:
            raise ValueError(
                f"This viewer takes at most {MAX_CELLS:,} values, and X has {count(rows, 'row')} "
                f"of {columns:,}. Pass fewer columns, or a sample such as "
                f"df.sample({MAX_CELLS // columns})."
            )

    def check_columns(self, columns: int, names: Sequence[str] = ()) -> None:
        if self.min_columns <= columns <= self.max_columns:
            return
        too_many = columns > self.max_columns
        bound = "at most" if too_many else "at least"
        if self.min_columns == self.max_columns:
            bound = "exactly"
        wanted = count(self.max_columns if too_many else self.min_columns, "feature")
        which = f": {listed(names)}" if names else ""
        raise ValueError(
            f"This viewer takes {bound} {wanted}, and X has {columns:,}{which}. "
            "Choose the columns by name, as in X=[...] with data=df, or pass just those."
        )


def listed(names: Sequence[str], most: int = 4) -> str:
    """'a, b, c, d and 6 more'."""
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"
