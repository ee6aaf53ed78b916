"""Pickling in mid-stream."""

from typing import Any, Generic, Protocol, TypeVar

from . import _native


class Saved(Protocol):
    def save(self) -> str: ...
    def load(self, saved: str) -> None: ...


Native = TypeVar("Native", bound=Saved)


class Stream(Generic[Native]):
    """Pickles as the arguments that built it and the library's saved state. Both are a stored format."""

    def __init__(self, kind: type[Native], *arguments: Any) -> None:
        self._recipe = kind.__name__, arguments
        self._native = kind(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        kind, arguments = self._recipe
        self._native = getattr(_native, kind)(*arguments)
        self._native.load(state["_native"])
