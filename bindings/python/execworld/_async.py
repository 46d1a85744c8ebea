"""What makes the handles feel native. All their other methods are generated."""
from __future__ import annotations

from . import _async_methods as methods
from ._errors import ExecworldError
from ._handle import AsyncHandle, BaseHandle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator
    from typing import Any, TypeVar

    from ._connection import Connection
    from .types import ForwardFailure, LspEvent, WatchEvents

    Self = TypeVar("Self", bound="AsyncClosable")

_CHUNK_BYTES = 1 << 20


class AsyncClosable(AsyncHandle):
    # What to wait for before the handle is given up, so that its close means that it is gone.
    _ending: str | None = None

    async def close(self) -> None:
        """Ends what it stands for, and returns when that is gone. It may be repeated."""
        try:
            if self._ending:
                await self._unless_closed(self._ending)
        finally:
            await self._give_up()

    async def _give_up(self) -> None:
        self._lease.number = None
        await self._unless_closed("handle.close")

    async def _unless_closed(self, method: str) -> Any:
        try:
            return await self.call(method) if self._connection.open else None
        except ExecworldError as failure:
            if failure.code != "closed":
                raise
            return None

    async def __aenter__(self: Self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncWorld(methods.AsyncWorldMethods, AsyncClosable):
    """Files and processes over one path namespace."""

    _ending = "world.shutdown"

    async def _give_up(self) -> None:
        self._connection.end()
        await self._wait_for_exit()


class AsyncStream(methods.AsyncStreamMethods, AsyncClosable):
    """A pipe, a terminal's output, a file or a connection. Iterate over it for its lines.

    A streamed file is published by `end`, or by leaving its `with` block without an exception.
    """

    def __init__(self, connection: Connection, number: int | None, keeps: object = None) -> None:
        super().__init__(connection, number, keeps)
        self._unread = bytearray()
        self._ends_on_exit = False

    async def _read_more(self, timeout: float | None) -> bool:
        chunk = await self.read_chunk(max_bytes=_CHUNK_BYTES, timeout=timeout)
        self._unread += chunk.data
        return not chunk.eof

    def _take(self, count: int) -> bytes:
        taken = bytes(self._unread[:count])
        del self._unread[:count]
        return taken

    async def read(self, size: int = -1, *, timeout: float | None = None) -> bytes:
        """Up to `size` bytes as soon as there are any, or by default all the rest. At the end, b"".

        The timeout is for each wait for more. A timeout or a cancel loses nothing.
        """
        while (size < 0 or (size > 0 and not self._unread)) and await self._read_more(timeout):
            pass
        return self._take(len(self._unread) if size < 0 else size)

    async def read_until(self, ending: str | bytes, *, timeout: float | None = None) -> bytes:
        """Up to and including `ending`, or all the rest if that never comes."""
        wanted = ending.encode() if isinstance(ending, str) else ending
        searched = 0
        while (found := self._unread.find(wanted, searched)) < 0:
            searched = max(0, len(self._unread) - len(wanted))
            if not await self._read_more(timeout):
                return self._take(len(self._unread))
        return self._take(found + len(wanted))

    async def readline(self, *, timeout: float | None = None) -> bytes:
        return await self.read_until(b"\n", timeout=timeout)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while line := await self.readline():
            yield line

    async def __aexit__(self, *failure: object) -> None:
        try:
            if self._ends_on_exit and failure[0] is None:
                await self.end()
        finally:
            await self.close()

    async def call(self, method: str, /, **params: Any) -> Any:
        if method in ("stream.end", "handle.close"):
            self._ends_on_exit = False
        return await super().call(method, **params)


class AsyncProcess(methods.AsyncProcessMethods, AsyncClosable):
    """A program and all that descends from it. It has a stream if that mode was "stream"."""

    _ending = "process.terminate"
    stdin: AsyncStream
    stdout: AsyncStream
    stderr: AsyncStream
    control: AsyncStream

    @property
    def pid(self) -> int:
        """The root's process id, in the world."""
        return self.info.pid

    async def _give_up(self) -> None:
        for stream in list(vars(self).values()):
            if isinstance(stream, AsyncStream):
                await stream.close()
        await super()._give_up()


class AsyncTerminal(methods.AsyncTerminalMethods, AsyncProcess):
    """A process on a terminal. Type with `write`, and read what it shows from `stdout`."""


class AsyncShell(methods.AsyncShellMethods, AsyncClosable):
    """A persistent bash."""

    _ending = "shell.terminate"


class AsyncWatch(methods.AsyncWatchMethods, AsyncClosable):
    """Changes to files. Iterate over it until it is closed."""

    async def __aiter__(self) -> AsyncIterator[WatchEvents]:
        while events := await self._unless_closed("watch.next"):
            yield events


class AsyncLsp(methods.AsyncLspMethods, AsyncClosable):
    """A language server. Iterate over it for its events."""

    _ending = "lsp.shutdown"

    async def __aiter__(self) -> AsyncIterator[LspEvent]:
        while event := await self._unless_closed("lsp.next"):
            yield event


class AsyncFrames(methods.AsyncFramesMethods, AsyncClosable):
    """Messages on a control channel. Iterate over it for their payloads."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while (frame := await self._unless_closed("frames.read")) and not frame.eof:
            yield frame.data


class AsyncForward(methods.AsyncForwardMethods, AsyncClosable):
    """A port of this machine that leads into the world. Iterate over it for the clients that it failed."""

    @property
    def port(self) -> int:
        """The port on this machine's 127.0.0.1."""
        return self.info.port

    async def __aiter__(self) -> AsyncIterator[ForwardFailure]:
        while failure := await self._unless_closed("forward.next"):
            yield failure


CLASSES: dict[str, type[BaseHandle]] = {
    "world": AsyncWorld, "stream": AsyncStream, "process": AsyncProcess, "terminal": AsyncTerminal,
    "shell": AsyncShell, "watch": AsyncWatch, "lsp": AsyncLsp, "frames": AsyncFrames,
    "forward": AsyncForward,
}


async def open_world(connection: Connection, method: str, params: dict[str, Any], delay: dict[str, Any] | None) -> AsyncWorld:
    runtime = AsyncWorld(connection, None)
    try:
        world: AsyncWorld = await runtime.call(method, **params)
        if delay is not None:
            world = await world.call("delayed.open", **delay)
        return world
    except BaseException:
        await runtime._give_up()
        raise
