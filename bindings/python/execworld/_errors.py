"""The errors. Each also derives from the builtin that fits its code."""
from __future__ import annotations

import errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .types import Denial, RunResult

_QUOTED_CHARACTERS = 2000


class ExecworldError(Exception):
    """Every failure of a call."""

    code: str
    """Why it failed, such as "not_found"."""
    effect: str
    """What became of the work: "none", "partial", "done" or "unknown". Retry only after "none"."""
    denial: Denial | None = None
    """What the sandbox refused, if that is why it failed."""
    result: Any = None
    """What the call had to tell despite the failure, such as a cancelled run's output."""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""

    def __reduce__(self) -> tuple[Any, ...]:
        """An OSError keeps `errno` outside its dict, and would take it only from its arguments."""
        system = {"errno": self.errno} if isinstance(self, OSError) else {}
        return type(self), self.args, {**vars(self), **system}


class CommandError(ExecworldError):
    """A command that was run with `check` did not exit with 0. `result` has its output."""

    result: RunResult


class InvalidError(ExecworldError, ValueError):
    pass


class NotFoundError(ExecworldError, FileNotFoundError):
    pass


class ExistsError(ExecworldError, FileExistsError):
    pass


class NotDirectoryError(ExecworldError, NotADirectoryError):
    pass


class DirectoryError(ExecworldError, IsADirectoryError):
    pass


class DeniedError(ExecworldError, PermissionError):
    pass


class TimedOutError(ExecworldError, TimeoutError):
    pass


class LostError(ExecworldError, ConnectionError):
    pass


class RefusedError(ExecworldError, ConnectionRefusedError):
    pass


class SystemFailure(ExecworldError, OSError):
    pass


_BY_CODE: dict[str, type[ExecworldError]] = {
    "invalid": InvalidError, "not_text": InvalidError,
    "not_found": NotFoundError, "exec_not_found": NotFoundError,
    "exists": ExistsError, "not_directory": NotDirectoryError, "refused": RefusedError,
    "permission_denied": DeniedError, "policy_denied": DeniedError,
    "timed_out": TimedOutError, "disconnected": LostError, "outcome_unknown": LostError,
    "io": SystemFailure, "no_space": SystemFailure, "not_empty": SystemFailure,
    "not_regular": SystemFailure, "exec_failed": SystemFailure, "command_failed": CommandError,
}


def error(message: str, code: str, effect: str, errno_name: str = "", result: Any = None) -> ExecworldError:
    made = DirectoryError(message) if errno_name == "EISDIR" else _BY_CODE.get(code, ExecworldError)(message)
    made.code, made.effect, made.result = code, effect, result
    if isinstance(made, OSError):
        setattr(made, "errno", getattr(errno, errno_name, None))
    return made


def command_failed(command: object, result: RunResult) -> ExecworldError:
    ending = f"exited with {result.exit_code}"
    if result.timed_out:
        ending = "timed out"
    elif result.signal:
        ending = f"was ended by signal {result.signal}"
    words = (result.stderr or result.stdout)[-_QUOTED_CHARACTERS:].rstrip()
    message = f"{command!r} {ending}" + (f":\n{words}" if words else "")
    return error(message, "command_failed", "done", result=result)
