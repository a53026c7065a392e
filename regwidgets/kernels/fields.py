"""Listing and changing the numbers in a kernel, however deep in a sum or product they lie."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterator
from numbers import Real
from typing import Any, Self

from regwidgets.text import suggestion


@dataclasses.dataclass(frozen=True)
class Fields:
    """A tree of dataclasses, each of whose fields is a number or an operand of the same kind."""

    def fields(self) -> dict[str, float]:
        """The numbers in the kernel, under the names that viewers give their sliders.

        Returns
        -------
        dict
            Each value by name. A repeated name counts up, as in `length_scale_2`.

        Examples
        --------
        >>> from regwidgets.kernels import RBF
        >>> (RBF(1.0) + 3 * RBF(5.0)).fields()
        {'length_scale': 1.0, 'length_scale_2': 5.0, 'weight': 3.0}
        """
        return {name: getattr(*owner) for name, owner in self.field_owners().items()}

    def field_owners(self) -> dict[str, tuple[Any, str]]:
        """Where each of `fields()` is held.

        Returns
        -------
        dict
            For each name, the kernel that holds the number, and the number's name there.

        Examples
        --------
        >>> from regwidgets.kernels import RBF
        >>> (RBF(1.0) + RBF(5.0)).field_owners()["length_scale_2"]
        (RBF(length_scale=5.0), 'length_scale')
        """
        seen: Counter[str] = Counter()
        owners = {}
        for kernel in self._walk():
            for name in kernel._fields_of_type(Real):
                seen[name] += 1
                owners[name if seen[name] == 1 else f"{name}_{seen[name]}"] = (kernel, name)
        return owners

    def replace(self, **changes: float) -> Self:
        """Change some of the kernel's numbers.

        Parameters
        ----------
        **changes : float
            New values, under the names that `fields()` lists.

        Returns
        -------
        Kernel
            A new kernel. This one stays as it is.

        Examples
        --------
        >>> from regwidgets.kernels import RBF
        >>> (RBF(1.0) + RBF(5.0)).replace(length_scale_2=9)
        RBF(length_scale=1.0) + RBF(length_scale=9.0)
        """
        values = self.fields()
        for name in changes.keys() - values.keys():
            raise ValueError(f"{self!r} has no field {name!r}.{suggestion(name, values)}")
        return self._rebuilt(iter((values | changes).values()))

    def _fields_of_type(self, kind: type) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, kind)}

    def _operands(self) -> dict[str, Any]:
        return self._fields_of_type(Fields)

    def _walk(self) -> Iterator[Any]:
        for operand in self._operands().values():
            yield from operand._walk()
        yield self

    def _rebuilt(self, values: Iterator[float]) -> Self:
        # Takes the values in the order of _walk: the operands' first.
        changes: dict[str, Any] = {
            name: operand._rebuilt(values) for name, operand in self._operands().items()
        }
        changes |= {name: next(values) for name in self._fields_of_type(Real)}
        return dataclasses.replace(self, **changes) if changes else self
