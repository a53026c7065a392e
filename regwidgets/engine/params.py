"""Declaring a parameter. One declaration gives its trait, default, control, signature and help."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Self,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

import numpy as np
from traitlets import TraitType

from regwidgets.engine.controls import (
    Control,
    Menu,
    ParameterError,
    Place,
    Slider,
    Switch,
    to_wire,
)
from regwidgets.engine.snapshot import Params, same
from regwidgets.text import number, suggestion

T = TypeVar("T")
Varying: TypeAlias = T | Callable[[Params], T]  # a value, or a function of `p` that gives it

if TYPE_CHECKING:
    _Trait = TraitType[Any, Any]
else:
    _Trait = TraitType  # not generic in Colab's traitlets


class Declaration(TypedDict, total=False):
    """The keywords that every kind of parameter takes. `Param` explains them."""

    help: str
    auto: Callable[[Params], Any]
    label: Varying[str]
    place: Varying[Place | None]
    stops: Varying[Sequence[float]]
    show: Callable[[float], str]
    menu: Varying[Mapping[str, Any]]
    instead_of: str
    tied_to_data: bool
    transient: bool


class Param(_Trait, Generic[T]):
    """A viewer's parameter, of any type. Its values must never be changed in place.

    `Number`, `Integer`, `Flag`, `Choice` and `Point` take the same keywords. `label`, `place`,
    `stops` and `menu` may each be a function of the snapshot `p`.

    Parameters
    ----------
    default : object, optional
        The first value. Without one, None is allowed.
    check : callable, optional
        Turns what the user gave into the stored value, or raises.
    help : str, optional
        A sentence for the viewer's docstring. Only a parameter with help is in its signature.
    auto : callable, optional
        A function of `p` that gives the value until the user chooses one, and again once they
        set None. It runs at every change, so keep slow work under `memo`.
    label : str, optional
        The name on its control. Without one there is no control.
    place : {"more", "main", "off", None}, default "more"
        The control is folded away, in view, shown only if `controls` names it, or absent.
    stops : sequence of float, optional
        The values of its slider.
    show : callable, optional
        Writes a value beside the slider.
    menu : mapping, optional
        The value for each label of its menu.
    instead_of : str, optional
        Another parameter that states the same thing. The one set last counts as chosen.
    tied_to_data : bool, default False
        Whether new data makes a chosen value meaningless, as it does a row's number.
    transient : bool, default False
        Whether it is left out of the viewer's code, as the point under the pointer is.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> class Dial(e.Viewer):
    ...     top = e.Number(10.0, above=0, help="The end of the scale.")
    ...     level = e.Number(
    ...         help="Where the needle stands.",
    ...         auto=lambda p: p.top / 2,
    ...         label="level",
    ...         stops=lambda p: e.linear_stops(0, p.top),
    ...     )
    ...     def _draw(self, stage, p):
    ...         return lambda p: [f"{p.level:g} of {p.top:g}"]
    >>> Dial(top=4).readout
    '2 of 4'
    """

    name: str
    type_name = "object"

    def __init__(
        self,
        default: Any = None,
        check: Callable[[Any], T] | None = None,
        **declaration: Unpack[Declaration],
    ) -> None:
        for keyword in declaration.keys() - Declaration.__annotations__:
            known = suggestion(keyword, Declaration.__annotations__)
            raise TypeError(f"{type(self).__name__} has no keyword {keyword!r}.{known}")
        super().__init__(default, allow_none=default is None, help=declaration.get("help"))
        self._check, self.declaration = check, declaration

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
        """The error for a `value` that breaks a `rule` such as "at most 5"."""
        return ParameterError(f"{self.name} must be {rule}, not {value!r}.")

    @property
    def ends_with_data(self) -> bool:
        """Whether a chosen value is dropped when the data is replaced."""
        return bool(self.declaration.get("tied_to_data") or self.declaration.get("transient"))

    def automatic_value(self, p: Params) -> Any:
        """What `auto` gives, checked as a user's value would be."""
        value = self.declaration["auto"](p)
        return None if value is None else self.validate(None, value)

    def control(self, p: Params) -> Control | None:
        """The control that was declared, if there is one for these parameters."""

        def declared(keyword: str, otherwise: Any = None) -> Any:
            value = self.declaration.get(keyword, otherwise)
            return value(p) if callable(value) else value

        if "label" not in self.declaration or getattr(p, self.name) is None:
            return None
        if (place := declared("place", "more")) is None:
            return None
        label = declared("label")
        if "stops" in self.declaration:
            show = self.declaration.get("show", number)
            return Slider(self.name, label, declared("stops"), show, place=place)
        if "menu" in self.declaration:
            return Menu(self.name, label, declared("menu"), place=place)
        if isinstance(self, Flag):
            return Switch(self.name, label, place=place)
        raise TypeError(f"{self.name} has a label, so it needs stops or a menu.")

    def _share_with_browser(self) -> None:
        self.tag(sync=True, to_json=to_wire)


class _Bounded(Param[T]):
    def __init__(
        self,
        default: float | None = None,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        above: float | None = None,
        infinite: bool = False,
        **declaration: Unpack[Declaration],
    ) -> None:
        super().__init__(default, **declaration)
        self._share_with_browser()
        self.low, self.high, self.above, self.infinite = low, high, above, infinite

    def _within_bounds(self, value: Any, kind: str) -> float:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, Real) and not isinstance(value, bool):
            x = math.nan if isinstance(value, int) and value.bit_length() > 1023 else float(value)
            in_range = self.low <= x <= self.high and (self.above is None or x > self.above)
            if in_range and (self.infinite or math.isfinite(x)):
                return x
        raise self.refuse(value, self._rule(kind))

    def _rule(self, kind: str) -> str:
        bounds = []
        if self.above is not None:
            bounds.append(f"above {number(self.above)}")
        if self.low > -math.inf:
            bounds.append(f"at least {number(self.low)}")
        if self.high < math.inf:
            bounds.append(f"at most {number(self.high)}")
        return f"{kind} that is {' and '.join(bounds)}" if bounds else kind


class Number(_Bounded[float]):
    """A parameter that is a real number.

    Parameters
    ----------
    default : float, optional
        The first value. Without one, None is allowed.
    low, high : float, optional
        The least and the greatest value.
    above : float, optional
        A bound that the value must exceed.
    infinite : bool, default False
        Whether infinity is allowed.
    **declaration
        The keywords of `Param`, such as `help`, `label` and `stops`.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> lam = e.Number(0.1, low=0, help="The penalty.", label="λ", stops=e.log_stops(1e-3, 10))
    """

    type_name = "float"

    def validate(self, obj: Any, value: Any) -> float:
        return self._within_bounds(value, "a number" if self.infinite else "a finite number")


class Integer(_Bounded[int]):
    """A parameter that is a whole number. It takes the arguments of `Number`.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> degree = e.Integer(3, 0, 15, label="degree", stops=range(16), place="main")
    """

    type_name = "int"

    def validate(self, obj: Any, value: Any) -> int:
        if not self._within_bounds(value, "a whole number").is_integer():
            raise self.refuse(value, self._rule("a whole number"))
        return int(value)


class Flag(Param[bool]):
    """A parameter that is True or False. With a `label` it has a switch.

    Parameters
    ----------
    default : bool, optional
        The first value.
    **declaration
        The keywords of `Param`.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> intercept = e.Flag(True, help="Whether to fit b.", label="intercept")
    """

    type_name = "bool"

    def __init__(self, default: bool | None = None, **declaration: Unpack[Declaration]) -> None:
        super().__init__(default, **declaration)
        self._share_with_browser()

    def validate(self, obj: Any, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse(value, "True or False")
        return bool(value)


class Choice(Param[str]):
    """A parameter that is one of a few names. With a `label` it has a menu.

    Parameters
    ----------
    default : str or None
        The first value.
    options : iterable of str, or mapping
        The names, or a mapping from each name to its label in the menu.
    **declaration
        The keywords of `Param`.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> loss = e.Choice("l2", {"l2": "squared", "l1": "absolute"}, label="loss")
    """

    def __init__(
        self, default: str | None, options: Iterable[str], **declaration: Unpack[Declaration]
    ) -> None:
        self.options = tuple(options)
        labels = options.values() if isinstance(options, Mapping) else self.options
        declaration.setdefault("menu", dict(zip(labels, self.options, strict=True)))
        super().__init__(default, **declaration)
        self._share_with_browser()
        self.type_name = f"{{{', '.join(map(repr, self.options))}}}"

    def validate(self, obj: Any, value: Any) -> str:
        if not (isinstance(value, str) and value in self.options):
            raise ParameterError(
                f"{self.name} cannot be {value!r}.{suggestion(value, self.options)}"
            )
        return str(value)


class Point(Param[tuple[float, ...]]):
    """A parameter that is a few finite numbers, kept as a tuple.

    Parameters
    ----------
    default : tuple of float, optional
        The first value.
    size : int or None, default 2
        How many numbers it has. None allows any count.
    **declaration
        The keywords of `Param`.

    Examples
    --------
    >>> from regwidgets import engine as e
    >>> start = e.Point((0.0, 1.0), help="The first weights.")
    """

    type_name = "sequence of float"

    def __init__(
        self,
        default: tuple[float, ...] | None = None,
        size: int | None = 2,
        **declaration: Unpack[Declaration],
    ) -> None:
        super().__init__(default, **declaration)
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

    type_name = "list of str"

    def validate(self, obj: Any, value: Any) -> tuple[str, ...]:
        names = (value,) if isinstance(value, str) or not np.iterable(value) else tuple(value)
        if not all(isinstance(name, str) for name in names):
            raise self.refuse(value, "a list of names")
        return tuple(dict.fromkeys(names))


def declared_by(viewer_class: type) -> dict[str, Param[Any]]:
    """A class's parameters in the order of their declarations, its own before inherited ones."""
    members: dict[str, object] = {}
    for base in viewer_class.__mro__:
        for name, member in vars(base).items():
            members.setdefault(name, member)
    return {name: member for name, member in members.items() if isinstance(member, Param)}
