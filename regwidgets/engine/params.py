"""A viewer's parameters: traits that check their values, and snapshots of them."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import numpy as np
from traitlets import TraitError, TraitType

from regwidgets.text import number, suggestion

T = TypeVar("T")
Changes = Mapping[str, Any]

if TYPE_CHECKING:
    _Trait = TraitType[Any, Any]
else:
    _Trait = TraitType  # not generic in Colab's traitlets


class ParameterError(TraitError, ValueError):
    """A value that a viewer refuses. The viewer stays as it was."""


class Params:
    """An unchanging snapshot of every parameter, read as attributes: `p.epsilon`.

    It notes which names were read; that is how the engine knows what shapes a backdrop.
    """

    def __init__(self, values: Changes) -> None:
        self._values = values
        self._read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise AttributeError(f"There is no parameter {name!r}.{suggestion(name, self._values)}")
        self._read.add(name)
        return self._values[name]

    def replace(self, **changes: Any) -> "Params":
        return Params({**self._values, **changes})


def same(a: object, b: object) -> bool:
    """Equality that never compares arrays, and tells 1 from True."""
    return a is b or (type(a) is type(b) and not isinstance(a, np.ndarray) and (a == b) is True)


def to_wire(value: Any, _widget: object = None) -> Any:
    """JSON has no infinity, so it travels by its JavaScript name."""
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def from_wire(value: Any) -> Any:
    return float(value) if value in ("Infinity", "-Infinity") else value


class Param(_Trait, Generic[T]):
    """A parameter that stays in Python. Its values must never be changed in place.

    `check` turns what the user gave into the stored value, or raises. A default of None means
    that None is allowed: either it has a meaning, or the viewer's `_settle` fills it in.
    """

    name: str

    def __init__(self, default: Any = None, check: Callable[[Any], T] | None = None) -> None:
        super().__init__(default, allow_none=default is None)
        self._check = check

    @overload
    def __get__(self, obj: None, cls: Any = None) -> Self: ...
    @overload
    def __get__(self, obj: object, cls: Any = None) -> T: ...
    def __get__(self, obj: Any, cls: Any = None) -> Self | T:
        return self if obj is None else self.get(obj)

    def get(self, obj: Any, cls: Any = None) -> T:
        value: T = obj._values.get(self.name, self.default_value)
        return value

    def set(self, obj: Any, value: Any) -> None:
        # hold_trait_notifications sets each value a second time, which is not a new choice.
        if not (obj._cross_validation_lock and same(value, self.get(obj))):
            obj._change({self.name: value})

    def validate(self, obj: Any, value: Any) -> Any:
        return self._check(value) if self._check else value

    def refuse(self, value: object, rule: str) -> ParameterError:
        return ParameterError(f"{self.name} must be {rule}, not {value!r}.")

    def _share_with_browser(self) -> None:
        self.tag(sync=True, to_json=to_wire)


class _Bounded(Param[T]):
    kind: str

    def __init__(
        self,
        default: float | None = None,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        above: float | None = None,
        infinite: bool = False,
    ) -> None:
        super().__init__(default)
        self._share_with_browser()
        self.low, self.high, self.above, self.infinite = low, high, above, infinite

    def _within_bounds(self, value: Any) -> float:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, Real) and not isinstance(value, bool):
            x = math.nan if isinstance(value, int) and value.bit_length() > 1023 else float(value)
            in_range = self.low <= x <= self.high and (self.above is None or x > self.above)
            if in_range and (self.infinite or math.isfinite(x)):
                return x
        raise self.refuse(value, self._rule())

    def _rule(self) -> str:
        bounds = [f"above {number(self.above)}"] if self.above is not None else []
        bounds += [f"at least {number(self.low)}"] if self.low > -math.inf else []
        bounds += [f"at most {number(self.high)}"] if self.high < math.inf else []
        return f"{self.kind} that is {' and '.join(bounds)}" if bounds else self.kind


class Number(_Bounded[float]):
    """A real number from `low` to `high`, or strictly `above` a bound; finite unless `infinite`."""

    @property
    def kind(self) -> str:  # type: ignore[override]
        return "a number" if self.infinite else "a finite number"

    def validate(self, obj: Any, value: Any) -> float:
        return self._within_bounds(value)


class Integer(_Bounded[int]):
    """A whole number from `low` to `high`."""

    kind = "a whole number"

    def validate(self, obj: Any, value: Any) -> int:
        if not self._within_bounds(value).is_integer():
            raise self.refuse(value, self._rule())
        return int(value)


class Flag(Param[bool]):
    """True or False."""

    def __init__(self, default: bool | None = None) -> None:
        super().__init__(default)
        self._share_with_browser()

    def validate(self, obj: Any, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse(value, "True or False")
        return bool(value)


class Choice(Param[str]):
    """One of a few names."""

    def __init__(self, default: str | None, options: Iterable[str]) -> None:
        super().__init__(default)
        self._share_with_browser()
        self.options = tuple(options)

    def validate(self, obj: Any, value: Any) -> str:
        if not (isinstance(value, str) and value in self.options):
            raise ParameterError(
                f"{self.name} cannot be {value!r}.{suggestion(value, self.options)}"
            )
        return str(value)


class Point(Param[tuple[float, ...]]):
    """`size` finite numbers (any count if None), kept as a tuple."""

    def __init__(self, default: tuple[float, ...] | None = None, size: int | None = 2) -> None:
        super().__init__(default)
        self._share_with_browser()
        self.size = size

    def validate(self, obj: Any, value: Any) -> tuple[float, ...]:
        refusal = self.refuse(value, f"a sequence of {self.size or 'some'} finite numbers")
        try:
            numbers = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            raise refusal from None
        if numbers.shape != (self.size or numbers.size,) or not np.isfinite(numbers).all():
            raise refusal
        return tuple(numbers.tolist())


class Names(Param[tuple[str, ...] | None]):
    """A list of names, or None for the viewer's own choice."""

    def validate(self, obj: Any, value: Any) -> tuple[str, ...]:
        names = (value,) if isinstance(value, str) or not np.iterable(value) else tuple(value)
        if not all(isinstance(name, str) for name in names):
            raise self.refuse(value, "a list of names")
        return tuple(dict.fromkeys(names))
