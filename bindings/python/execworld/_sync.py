# Generated from the asyncio twin of this file by scripts/generate. Do not edit.
"""What makes the handles feel native. All their other methods are generated."""
from __future__ import annotations

from . import _sync_methods as methods
from ._errors import ExecworldError
from ._handle import Handle, BaseHandle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypeVar

    from ._connection import Connection
    from .types import ForwardFailure, LspEvent, WatchEvents

    Self = TypeVar("Self", bound="Closable")

_CHUNK_BYTES = 1 << 20


class Closable(Handle):
    # What to wait for before the handle is given up, so that its close means that it is gone.
    _ending: str | None = None

    def close(self) -> None:
        """Ends what it stands for, and returns when that is gone. It may be repeated."""
        try:
            if self._ending:
                self._unless_closed(self._ending)
        finally:
            self._give_up()

    def _give_up(self) -> None:
        self._lease.number = None
        self._unless_closed("handle.close")

    def _unless_closed(self, method: str) -> Any:
        try:
            return self.call(method) if self._connection.open else None
        except ExecworldError as failure:
            if failure.code != "closed":
                raise
            return None

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class World(methods.WorldMethods, Closable):
    """Files and processes over one path namespace."""

    _ending = "world.shutdown"

    def _give_up(self) -> None:
        self._connection.end()
        self._wait_for_exit()


class Stream(methods.StreamMethods, Closable):
    """A pipe, a terminal's output, a file or a connection. Iterate over it for its lines.

    A streamed file is published by `end`, or by leaving its `with` block without an exception.
    """

    def __init__(self, connection: Connection, number: int | None, keeps: object = None) -> None:
        super().__init__(connection, number, keeps)
        self._unread = bytearray()
        self._ends_on_exit = False

    def _read_more(self, timeout: float | None) -> bool:
        chunk = self.read_chunk(max_bytes=_CHUNK_BYTES, timeout=timeout)
        self._unread += chunk.data
        return not chunk.eof

    def _take(self, count: int) -> bytes:
        taken = bytes(self._unread[:count])
        del self._unread[:count]
        return taken

    def read(self, size: int = -1, *, timeout: float | None = None) -> bytes:
        """Up to `size` bytes as soon as there are any, or by default all the rest. At the end, b"".

        The timeout is for each wait for more. A timeout or a cancel loses nothing.
        """
        while (size < 0 or (size > 0 and not self._unread)) and self._read_more(timeout):
            pass
        return self._take(len(self._unread) if size < 0 else size)

    def read_until(self, ending: str | bytes, *, timeout: float | None = None) -> bytes:
        """Up to and including `ending`, or all the rest if that never comes."""
        wanted = ending.encode() if isinstance(ending, str) else ending
        searched = 0
        while (found := self._unread.find(wanted, searched)) < 0:
            searched = max(0, len(self._unread) - len(wanted))
            if not self._read_more(timeout):
                return self._take(len(self._unread))
        return self._take(found + len(wanted))

    def readline(self, *, timeout: float | None = None) -> bytes:
        return self.read_until(b"\n", timeout=timeout)

    def __iter__(self) -> Iterator[bytes]:
        while line := self.readline():
            yield line

    def __exit__(self, *failure: object) -> None:
        try:
            if self._ends_on_exit and failure[0] is None:
                self.end()
        finally:
            self.close()

    def call(self, method: str, /, **params: Any) -> Any:
        if method in ("stream.end", "handle.close"):
            self._ends_on_exit = False
        return super().call(method, **params)


class Process(methods.ProcessMethods, Closable):
    """A program and all that descends from it. It has a stream if that mode was "stream"."""

    _ending = "process.terminate"
    stdin: Stream
    stdout: Stream
    stderr: Stream
    control: Stream

    @property
    def pid(self) -> int:
        """The root's process id, in the world."""
        return self.info.pid

    def _give_up(self) -> None:
        for stream in list(vars(self).values()):
            if isinstance(stream, Stream):
                stream.close()
        super()._give_up()


class Terminal(methods.TerminalMethods, Process):
    """A process on a terminal. Type with `write`, and read what it shows from `stdout`."""


class Shell(methods.ShellMethods, Closable):
    """A persistent bash."""

    _ending = "shell.terminate"


class Watch(methods.WatchMethods, Closable):
    """Changes to files. Iterate over it until it is closed."""

    def __iter__(self) -> Iterator[WatchEvents]:
        while events := self._unless_closed("watch.next"):
            yield events


class Lsp(methods.LspMethods, Closable):
    """A language server. Iterate over it for its events."""

    _ending = "lsp.shutdown"

    def __iter__(self) -> Iterator[LspEvent]:
        while event := self._unless_closed("lsp.next"):
            yield event


class Frames(methods.FramesMethods, Closable):
    """Messages on a control channel. Iterate over it for their payloads."""

    def __iter__(self) -> Iterator[bytes]:
        while (frame := self._unless_closed("frames.read")) and not frame.eof:
            yield frame.data


class Forward(methods.ForwardMethods, Closable):
    """A port of this machine that leads into the world. Iterate over it for the clients that it failed."""

    @property
    def port(self) -> int:
        """The port on this machine's 127.0.0.1."""
        return self.info.port

    def __iter__(self) -> Iterator[ForwardFailure]:
        while failure := self._unless_closed("forward.next"):
            yield failure


CLASSES: dict[str, type[BaseHandle]] = {
    "world": World, "stream": Stream, "process": Process, "terminal": Terminal,
    "shell": Shell, "watch": Watch, "lsp": Lsp, "frames": Frames,
    "forward": Forward,
}


def open_world(connection: Connection, method: str, params: dict[str, Any], delay: dict[str, Any] | None) -> World:
    runtime = World(connection, None)
    try:
        world: World = runtime.call(method, **params)
        if delay is not None:
            world = world.call("delayed.open", **delay)
        return world
    except BaseException:
        runtime._give_up()
        raise
