"""The values of a viewer's parameters, and what a change to some of them leads to."""

from collections.abc import Callable, Collection

from traitlets import HasTraits

from regwidgets.engine.controls import ParameterError
from regwidgets.engine.params import declared_by
from regwidgets.engine.snapshot import Changes, Memos, Params, Pending
from regwidgets.text import suggestion

Settle = Callable[[Params, Collection[str]], Changes]


class Store:
    """`values` is replaced whole and never changed in place, so any thread may read it.

    Among the values, `_chosen` names the parameters that the user has set, oldest first.
    """

    def __init__(self, owner: HasTraits, settle: Settle) -> None:
        self._owner, self._settle = owner, settle
        self.declared = declared_by(type(owner))
        self.defaults: Changes = {name: owner.trait_defaults(name) for name in self.declared}
        self.values: Changes = self.defaults
        self.memos = Memos()
        self.lock = self.memos.lock

    def params(self, values: Changes | None = None) -> Params:
        """A snapshot of `values`, or of the present ones."""
        return Params(self.values if values is None else values, self.memos)

    def after(self, changes: Changes, before: Changes | None = None) -> Changes:
        """The values that `changes` would lead to, from `before` or from the present ones."""
        values = dict(self.values if before is None else before)
        for name, value in changes.items():
            if name not in self.declared:
                public = [known for known in self.declared if not known.startswith("_")]
                raise ParameterError(
                    f"{type(self._owner).__name__} has no option {name!r}."
                    f"{suggestion(name, public)}"
                )
            values[name] = self.declared[name]._validate(self._owner, value)
        chosen = values["_chosen"] = self._chosen_after(values["_chosen"], changes)
        for name, param in self.declared.items():
            if "auto" in param.declaration and {*self.equivalents(name)}.isdisjoint(chosen):
                values[name] = Pending(param.automatic_value)
        p = self.params(values | dict(self._settle(self.params(values), changes.keys())))
        return {name: getattr(p, name) for name in values}

    def equivalents(self, name: str) -> list[str]:
        """`name`, and the parameter that states the same thing, if there is one."""
        partner = self.declared[name].declaration.get("instead_of")
        return [name] + [
            other
            for other, param in self.declared.items()
            if other == partner or param.declaration.get("instead_of") == name
        ]

    def _chosen_after(self, chosen: tuple[str, ...], changes: Changes) -> tuple[str, ...]:
        for name, value in changes.items():
            if name.startswith("_"):
                continue
            if value is None:
                chosen = tuple(other for other in chosen if other != name)
            else:
                replaced = self.equivalents(name)
                chosen = (*(other for other in chosen if other not in replaced), name)
        return chosen
