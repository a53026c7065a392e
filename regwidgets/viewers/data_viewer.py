"""What every viewer of users' data shares: it knows which options were chosen, so that it can
take new data and write the call that rebuilds it."""

from collections.abc import Collection
from typing import Any, ClassVar

from regwidgets.engine import Changes, Params, Viewer
from regwidgets.engine.snapshot import same
from regwidgets.viewers.source_code import Code, call, literal


class DataViewer(Viewer):
    """`p._chosen` names the options that the user set, oldest first. The rest follow the data."""

    PAIRS: ClassVar[tuple[tuple[str, ...], ...]] = ()  # of each, only the one set last is chosen
    TIED_TO_DATA: ClassVar[tuple[str, ...]] = ()  # choices that new data makes meaningless
    TRANSIENT: ClassVar[tuple[str, ...]] = ()  # options that `code` leaves out

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for first, second in cls.PAIRS:
            getattr(cls, second).declaration["instead_of"] = first
        for name in cls.TIED_TO_DATA:
            getattr(cls, name).declaration["tied_to_data"] = True
        for name in cls.TRANSIENT:
            getattr(cls, name).declaration["transient"] = True

    def _implied(self, p: Params, changed: Collection[str]) -> Changes:
        """Defaults that a base class fills in before `_settle` runs."""
        return {}

    def _data_code(self, p: Params) -> tuple[str, list[str], dict[str, str]]:
        """A comment, and the positional and keyword arguments that pass the current data."""
        raise NotImplementedError

    def _data_values(self, p: Params) -> Changes:
        """The hidden parameters that those arguments would give a new viewer."""
        raise NotImplementedError

    def _option_code(self, name: str, value: Any) -> str:
        return literal(value, name)

    def code(self) -> Code:
        """The call that rebuilds this viewer as it is now, given `import regwidgets as rw`."""
        with self._store.lock:
            p = self._params
            comment, arguments, keywords = self._data_code(p)
            options = {n: self._option_code(n, v) for n, v in self._needed_options(p).items()}
        return Code(comment + call(f"rw.{type(self).__name__}", arguments, keywords | options))

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        before = before or self._values
        implied = self._implied(Params({**before, **changes}), changes.keys())
        chosen = tuple(name for name in before["_chosen"] if name not in implied)
        given = {name: value for name, value in changes.items() if name not in implied}
        return super()._after(given, {**before, **implied, "_chosen": chosen})

    def _pair_of(self, name: str) -> list[str]:
        return self._store.equivalents(name) if name in self._store.declared else [name]

    def _as_new(self, given: Changes) -> Changes:
        """The values of a new viewer that was passed `given`."""
        return self._after(given, self._store.defaults)

    def _replace_data(self, data: Changes, options: Changes) -> None:
        self._start_again(data, options)

    def _needed_options(self, p: Params) -> dict[str, Any]:
        """The fewest options with which a new viewer ends up in this state."""
        values, data = self._values, self._data_values(p)
        public = [n for n in values if not n.startswith("_") and n not in self.TRANSIENT]

        def unmatched(names: list[str]) -> list[str]:
            """What comes out differently when only `names` are passed."""
            rebuilt = self._as_new({**data, **{name: values[name] for name in names}})
            passed = {other for name in names for other in self._pair_of(name)}
            return [n for n in public if n not in passed and not same(rebuilt[n], values[n])]

        # Defaults came from the data as first given, so after edits they may have to be spelt out.
        names = [name for name in p._chosen if name in public and values[name] is not None]
        while missing := unmatched(names):
            names.append(missing[0])
        for name in names[::-1]:
            fewer = [other for other in names if other != name]
            try:
                names = names if unmatched(fewer) else fewer
            except ValueError:
                continue  # the others make no sense without it
        return {name: values[name] for name in names}
