"""The base of the results, which are dataclasses.

Importing `dataclasses` and applying it to every class takes longer than opening a world and running
a command. So a class becomes a dataclass only when something asks for one of a dataclass's members.
"""
from __future__ import annotations

import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from typing_extensions import dataclass_transform

    from .types import Output

    @dataclass_transform()
    class Record:
        __dataclass_fields__: ClassVar[dict[str, Any]]
else:
    _completing = threading.RLock()

    class _DataclassMember:
        def __set_name__(self, owner, name):
            self.name = name

        def __get__(self, instance, owner):
            if owner.__module__ == __name__:
                return getattr(object, self.name).__get__(instance, owner)
            import dataclasses
            with _completing:
                if "__dataclass_params__" not in vars(owner):
                    dataclasses.dataclass(owner)
            return getattr(owner if instance is None else instance, self.name)

    class Record:
        __init__ = _DataclassMember()
        __repr__ = _DataclassMember()
        __eq__ = _DataclassMember()
        __match_args__ = _DataclassMember()
        __dataclass_fields__ = _DataclassMember()


class HasText(Record):
    @property
    def text(self) -> str:
        """The data as text. What is not UTF-8 shows as U+FFFD."""
        data: bytes | None = vars(self)["data"]
        return (data or b"").decode(errors="replace")


class RunConveniences(Record):
    def _outputs(self) -> list[Output]:
        return [vars(self)["out"], vars(self)["err"]]

    @property
    def stdout(self) -> str:
        """Its stdout as text. `out.data` has the exact bytes."""
        out = self._outputs()[0]
        return out.text if out else ""

    @property
    def stderr(self) -> str:
        """Its stderr as text."""
        err = self._outputs()[1]
        return err.text if err else ""

    @property
    def dropped(self) -> int:
        """How many bytes were dropped from the middle of both."""
        counts = [output.dropped for output in self._outputs() if output]
        return sum(counts)
