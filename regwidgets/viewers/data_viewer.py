"""Class attributes that viewers use until their parameters are declared in full."""

from typing import Any, ClassVar

from regwidgets.engine import Changes, Viewer


class DataViewer(Viewer):
    PAIRS: ClassVar[tuple[tuple[str, ...], ...]] = ()
    TIED_TO_DATA: ClassVar[tuple[str, ...]] = ()
    TRANSIENT: ClassVar[tuple[str, ...]] = ()
    EXAMPLE_OPTIONS: ClassVar[Changes] = {}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for first, second in cls.PAIRS:
            getattr(cls, second).declaration["instead_of"] = first
        for name in cls.TIED_TO_DATA:
            getattr(cls, name).declaration["tied_to_data"] = True
        for name in cls.TRANSIENT:
            getattr(cls, name).declaration["transient"] = True

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        if changes.get("_is_example"):
            passed = {
                n for name in changes if name in self._values for n in self._store.equivalents(name)
            }
            unset = {n: v for n, v in self.EXAMPLE_OPTIONS.items() if n not in passed}
            before = {**(before or self._values), **unset}
        return super()._after(changes, before)
