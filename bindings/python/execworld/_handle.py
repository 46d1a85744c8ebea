"""What every handle has, and the only code in which blocking and asyncio differ: how to wait."""
from __future__ import annotations

import functools
import threading

from . import _codec, _errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable
    from typing import Any

    from ._connection import Answer, Call, Connection

# These take something away from the world. An answer that crosses a cancel is kept for the next call.
_TAKING = {"stream.read", "watch.next", "lsp.next", "frames.read"}
_UNKNOWN: _codec.Signature = ({}, None, None, None, None)


def _adapt(method: str, params: dict[str, Any]) -> None:
    """Where this package's params are not the library's own."""
    if "content" in params and params["content"] is None:
        # To the library no content is an empty file, so a slip would wipe one.
        raise _errors.error(f"{method}: the content must be a string or bytes, not None", "invalid", "none")
    content = params.pop("content", None)
    if content is not None:
        params["text" if isinstance(content, str) else "data"] = content
    if method == "run" and isinstance(params.get("command"), (list, tuple)):
        params["argv"] = params.pop("command")
    if method == "process.spawn":
        for mode in ("stdout_mode", "stderr_mode", *(["stdin_mode"] if params.get("input") is None else [])):
            params[mode] = params.get(mode) or "stream"


class Exchange:
    """One call, from its params to its result or error."""

    def __init__(self, handle: BaseHandle, method: str, params: dict[str, Any], settle: Callable[[Answer], object]) -> None:
        self.handle, self.method = handle, method
        table, self.struct, self.opens, sends, self.gets = _codec.SIGNATURES.get(method, _UNKNOWN)
        self.checked = params.get("command") if method == "run" and params.pop("check", None) else None
        self.timeout: float | None = None if "timeout_ms" in table else params.pop("timeout", None)
        if self.timeout is not None:
            _codec.milliseconds("timeout", self.timeout)  # Refused now, while the call has had no effect.
        self.timed_out = False
        _adapt(method, params)
        content = None
        if sends and isinstance(params.get(sends), (str, bytes, bytearray, memoryview)):
            content = _codec.bytes_of(params.pop(sends))
        request = {"method": method, "raw": self.gets is not None,
                   "params": {"handle": handle._number, **_codec.encode(table, params)}}
        self.call: Call = handle._connection.prepare(request, content, settle)

    def start(self, send: Callable[[Call], None]) -> None:
        try:
            self.call.settle(self.handle._unclaimed[self.method].pop(0))
            self.call.taken = True
        except (KeyError, IndexError):
            send(self.call)

    def cancel(self) -> None:
        self.handle._connection.cancel(self.call)

    def time_out(self) -> None:
        self.timed_out = True
        self.cancel()

    def failure(self, answer: Answer) -> _errors.ExecworldError:
        message, data = answer["error"]["message"], answer["error"]["data"]
        code = data["code"]
        if self.timed_out and code == "cancelled":
            message, code = f"{self.method}: timed out after {self.timeout} s", "timed_out"
        result = _codec.decode(self.struct, data["result"]) if self.struct and "result" in data else None
        made = _errors.error(message, code, data["effect"], data.get("errno", ""), result)
        if data.get("denial"):
            made.denial = _codec.decode("denial", data["denial"])
        return made

    def outcome(self, answer: Answer) -> Any:
        if "error" in answer:
            raise self.failure(answer)
        sent = answer["result"]
        if "content" in answer:
            sent[self.gets] = answer["content"]
        result = _codec.decode(self.struct, sent) if self.struct else None
        if self.opens:
            return self.handle._opened(self.method, self.opens, sent["handles"], result)
        if self.checked and result and (result.exit_code or result.timed_out):
            raise _errors.command_failed(self.checked, result)
        return result

    def abandon(self, answer: Answer) -> BaseException | None:
        """The caller was interrupted, and will not take the answer. Returns the failure, if it is one."""
        if "error" in answer:
            return self.failure(answer)
        if self.method in _TAKING:
            self.handle._unclaimed.setdefault(self.method, []).append(answer)
        for number in answer["result"].get("handles", {}).values():
            self.handle._connection.notify("handle.close", {"handle": number})
        return None


class BaseHandle:
    """Something that is open in a world. If it is dropped without being closed, it closes then."""

    def __init__(self, connection: Connection, number: int | None, keeps: object = None) -> None:
        self._connection, self._number = connection, number
        self._unclaimed: dict[str, list[Answer]] = {}
        self._lease = _Lease(connection, number, keeps)

    def _class(self, kind: str) -> type[BaseHandle]:
        raise NotImplementedError

    def _opened(self, method: str, kind: str, numbers: dict[str, int], info: object) -> BaseHandle:
        made = self._class(kind)(self._connection, numbers.pop("process" if kind == "terminal" else kind), self._lease)
        if kind != "world":
            vars(made)["info"] = info
        if method == "fs.open_write":
            vars(made)["_ends_on_exit"] = True
        for channel, number in numbers.items():
            setattr(made, channel, self._class("stream")(self._connection, number, made._lease))
        return made

    def __reduce__(self) -> str:
        raise TypeError("a world and its handles cannot be copied or sent to another process; open another there")


class _Lease:
    """Closes a handle once nothing uses it. A stream keeps its process's lease and not the process
    itself, so there is no cycle, and what is dropped closes at once."""

    def __init__(self, connection: Connection, number: int | None, keeps: object) -> None:
        self.connection, self.number, self.keeps = connection, number, keeps

    def __del__(self) -> None:
        if self.keeps is None:
            self.connection.end()
        elif self.number:
            self.connection.notify("handle.close", {"handle": self.number})


class Handle(BaseHandle):
    def _class(self, kind: str) -> type[BaseHandle]:
        from . import _sync
        return _sync.CLASSES[kind]

    def call(self, method: str, /, **params: Any) -> Any:
        """Calls any method on this handle by its name, such as "fs.read"."""
        waiter = _Waiter()
        exchange = Exchange(self, method, params, waiter.settle)
        try:
            exchange.start(self._connection.send)
            if not waiter.wait(exchange.timeout):
                exchange.time_out()
                waiter.wait(None)
        except BaseException as interruption:
            exchange.cancel()
            waiter.wait(None)
            raise interruption from exchange.abandon(waiter.answers[0])
        return exchange.outcome(waiter.answers[0])

    def _wait_for_exit(self) -> None:
        waiter = _Waiter()
        self._connection.on_exit(waiter.settle)
        waiter.wait(None)


class _Waiter:
    def __init__(self) -> None:
        self.answers: list[Answer] = []
        self._unanswered = threading.Lock()
        self._unanswered.acquire()

    def settle(self, answer: Answer) -> None:
        self.answers.append(answer)
        self._unanswered.release()

    def wait(self, timeout: float | None) -> bool:
        seconds = -1 if timeout is None else min(max(timeout, 0), threading.TIMEOUT_MAX)
        return bool(self.answers) or self._unanswered.acquire(timeout=seconds)


class _AsyncWaiter:
    """A task awaits `first`, which is cancelled with it. `last` gets the answer all the same.
    That is what asyncio.shield does, but it takes another turn of the loop."""

    def __init__(self) -> None:
        import asyncio
        self.loop = asyncio.get_running_loop()
        self.first: asyncio.Future[Answer] = self.loop.create_future()
        self.last: asyncio.Future[Answer] = self.loop.create_future()

    def settle(self, answer: Answer) -> None:
        try:
            self.loop.call_soon_threadsafe(self._deliver, answer)
        except RuntimeError:
            pass  # The loop has closed, so nobody waits.

    def _deliver(self, answer: Answer) -> None:
        self.last.set_result(answer)
        if not self.first.cancelled():
            self.first.set_result(answer)


def _abandon(exchange: Exchange, interruption: BaseException, future: asyncio.Future[Answer]) -> None:
    interruption.__cause__ = exchange.abandon(future.result())


class AsyncHandle(BaseHandle):
    def _class(self, kind: str) -> type[BaseHandle]:
        from . import _async
        return _async.CLASSES[kind]

    async def call(self, method: str, /, **params: Any) -> Any:
        """Calls any method on this handle by its name, such as "fs.read"."""
        import asyncio
        waiter = _AsyncWaiter()
        exchange = Exchange(self, method, params, waiter.settle)
        exchange.start(self._connection.send_from_loop)
        timer = None if exchange.timeout is None else waiter.loop.call_later(exchange.timeout, exchange.time_out)
        try:
            return exchange.outcome(await waiter.first)
        except asyncio.CancelledError as interruption:
            exchange.cancel()
            # A second cancel stops the waiting. The answer is dealt with all the same.
            waiter.last.add_done_callback(functools.partial(_abandon, exchange, interruption))
            await asyncio.wait([waiter.last])
            raise
        finally:
            if timer:
                timer.cancel()

    async def _wait_for_exit(self) -> None:
        waiter = _AsyncWaiter()
        self._connection.on_exit(waiter.settle)
        await waiter.first


class Namespace:
    """A family of a world's methods, such as `world.fs`."""

    def __init__(self, world: Handle) -> None:
        self.call = world.call


class AsyncNamespace:
    """A family of a world's methods, such as `world.fs`."""

    def __init__(self, world: AsyncHandle) -> None:
        self.call = world.call
