"""What every viewer of users' data shares: it knows which options were chosen, so that it can
take new data and write the call that rebuilds it."""

from collections.abc import Collection
from typing import Any, ClassVar

from regwidgets.engine import Changes, Param, Params, Viewer
from regwidgets.engine.params import same
from regwidgets.viewers.source_code import Code, call, literal


class DataViewer(Viewer):
    """`p._chosen` names the options that the user set, oldest first. The rest follow the data."""

    PAIRS: ClassVar[tuple[tuple[str, ...], ...]] = ()  # of each, only the one set last is chosen
    TIED_TO_DATA: ClassVar[tuple[str, ...]] = ()  # choices that new data makes meaningless
    TRANSIENT: ClassVar[tuple[str, ...]] = ()  # options that `code` leaves out

    _chosen: Param[tuple[str, ...]] = Param(())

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
        with self._lock:
            p = self._params
            comment, arguments, keywords = self._data_code(p)
            options = {n: self._option_code(n, v) for n, v in self._needed_options(p).items()}
        return Code(comment + call(f"rw.{type(self).__name__}", arguments, keywords | options))

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        before = before or self._values
        implied = self._implied(Params({**before, **changes}), changes.keys())
        chosen = self._choose(before["_chosen"], changes)
        return super()._after({**changes, **implied, "_chosen": chosen}, before)

    def _choose(self, chosen: tuple[str, ...], changes: Changes) -> tuple[str, ...]:
        for name, value in changes.items():
            if not name.startswith("_"):
                others = (name,) if value is None else self._pair_of(name)
                chosen = tuple(n for n in chosen if n not in others) + (name,) * (value is not None)
        return chosen

    def _pair_of(self, name: str) -> tuple[str, ...]:
        return next((pair for pair in self.PAIRS if name in pair), (name,))

    def _as_new(self, given: Changes) -> Changes:
        """The values of a new viewer that was passed `given`."""
        defaults = {name: trait.default_value for name, trait in self._traits_by_name.items()}
        return self._after(given, defaults)

    def _replace_data(self, data: Changes, options: Changes) -> None:
        """Start again on `data` with the options chosen so far, or refuse and change nothing."""
        with self._lock:
            forgotten = {*self.TIED_TO_DATA, *self.TRANSIENT}
            forgotten.update(other for name in options for other in self._pair_of(name))
            kept = {name: self._values[name] for name in self._chosen if name not in forgotten}
            values = self._as_new({**data, **kept, **options})
            self._frame(values, self._server.look or self._look)
        try:
            self._change(values, settled=True)
        finally:  # even if an observer raises
            self._remember_as_initial()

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
