"""One `execworld rpc` child, and the calls that are pending on it.

One thread writes and another reads. A caller only puts its request in a queue, which never blocks
an event loop, is safe in a finalizer or a signal handler, and cannot be cut in half by
KeyboardInterrupt. An event loop writes a small request itself if it can, which spares waking a thread.
"""
from __future__ import annotations

import collections
import itertools
import json
import os
import queue
import select
import sys
import threading

from ._errors import error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Union

    Answer = dict[str, Any]
    # A request, its cancel, a notification, or the end.
    Outgoing = Union["Call", tuple["Call"], bytes, None]

_LAST_WORDS = 4000
_MOST_MIB = 128  # What `execworld rpc` takes in one request.

_to_json = json.JSONEncoder(allow_nan=False).encode
_connections: set[Connection] = set()
# Held while a child starts, so that a fork never sees descriptors that it cannot find and close.
_starting = threading.RLock()


def executable() -> str:
    """The `execworld` command that this package holds, or the one that EXECWORLD_EXECUTABLE names."""
    named = os.environ.get("EXECWORLD_EXECUTABLE")
    if not named and sys.platform != "linux":
        raise error(f"execworld runs on Linux, and this is {sys.platform}", "unsupported", "none")
    return named or os.path.join(os.path.dirname(__file__), "bin", f"execworld-linux-{os.uname().machine}")


def _failure(message: str, code: str, effect: str) -> Answer:
    return {"error": {"message": message, "data": {"code": code, "effect": effect}}}


class Call:
    """`settle` runs once, on any thread, with the answer."""

    def __init__(self, number: int, message: bytes, settle: Callable[[Answer], object]) -> None:
        self.number, self.message, self.settle = number, message, settle
        self.taken = False


class Connection:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._pending: dict[int, Call] = {}
        self._outgoing: collections.deque[Outgoing] = collections.deque()  # Each stays until it is written.
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._refusal: Answer | None = None
        self._words = b""
        self._on_exit: list[Callable[[Answer], object]] | None = []
        with _starting:
            self._start()
            _connections.add(self)
        self._listener = threading.Thread(target=self._listen, name="execworld stderr", daemon=True)
        self._listener.start()
        threading.Thread(target=self._read, name="execworld reader", daemon=True).start()
        threading.Thread(target=self._write, name="execworld writer", daemon=True).start()

    def _start(self) -> None:
        """In a process group of its own, the child is not reached by Ctrl-C at the host's terminal.
        It ends everything when the host's end of its pipes closes, however the host went."""
        path = executable()
        (its_in, self._in), (self._out, its_out), (self._err, its_err) = os.pipe(), os.pipe(), os.pipe()
        self._descriptors = {self._in, self._out, self._err}
        os.set_blocking(self._in, False)
        its_own = [its_in, its_out, its_err]
        try:
            actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(its_own)]
            self._pid = os.posix_spawn(path, [path, "rpc"], os.environ, file_actions=actions, setpgroup=0)
        except OSError as cause:
            its_own += self._descriptors
            raise error(f"cannot start execworld: {cause}", "exec_failed", "none") from cause
        finally:
            for descriptor in its_own:
                os.close(descriptor)

    @property
    def open(self) -> bool:
        return self._refusal is None

    def prepare(self, request: dict[str, Any], content: bytes | None, settle: Callable[[Answer], object]) -> Call:
        number = next(self._numbers)
        head = {"jsonrpc": "2.0", "id": number, **request, **({} if content is None else {"content": len(content)})}
        try:
            line = _to_json(head).encode() + b"\n"
        except (TypeError, ValueError) as cause:
            raise error(f"{request['method']}: {cause}", "invalid", "none") from None
        if (size := len(line) + len(content or b"")) > _MOST_MIB << 20:
            raise error(f"{request['method']}: {size} bytes are too many for one call, which takes {_MOST_MIB} MiB; "
                        "write them in pieces to a stream, from `fs.open_write` or a process's `stdin`", "too_large", "none")
        return Call(number, line + (content or b""), settle)

    def send(self, call: Call) -> None:
        self._queue(call)
        if self._refusal:
            self._refuse(call, self._refusal)

    def send_from_loop(self, call: Call) -> None:
        """A pipe takes so little whole or not at all. The lock keeps the writer from starting on more."""
        with self._lock:
            if not self._outgoing and not self._refusal and len(call.message) <= select.PIPE_BUF:
                self._pending[call.number] = call
                try:
                    os.write(self._in, call.message)
                    call.taken = True
                    return
                except OSError:
                    del self._pending[call.number]
        self.send(call)

    def cancel(self, call: Call) -> None:
        """The call still settles, also if it was never sent."""
        self._queue((call,))
        if self._refusal:
            self._refuse(call, self._refusal)

    def notify(self, method: str, params: dict[str, Any]) -> None:
        self._queue(_notification(method, params))

    def end(self) -> None:
        """Has the child end everything. It takes no lock, so a finalizer may call it."""
        self._refusal = self._refusal or _failure("the world is closed", "closed", "none")
        self._queue(None)

    def on_exit(self, settle: Callable[[Answer], object]) -> None:
        with self._lock:
            if self._on_exit is not None:
                self._on_exit.append(settle)
                return
        settle({})

    def _queue(self, item: Outgoing) -> None:
        self._outgoing.append(item)
        self._bell.put(None)

    def _refuse(self, call: Call, answer: Answer) -> None:
        with self._lock:
            taken, call.taken = call.taken, True
        if not taken:
            call.settle(answer)

    def _admit(self, call: Call) -> bytes:
        with self._lock:
            if not call.taken and not self._refusal:
                call.taken = True
                self._pending[call.number] = call
                message, call.message = call.message, b""
                return message
        self._refuse(call, self._refusal or {})
        return b""

    def _bytes_for(self, item: Call | tuple[Call] | bytes) -> bytes:
        if isinstance(item, bytes):
            return item
        if isinstance(item, Call):
            return self._admit(item)
        self._refuse(item[0], _failure("cancelled before it began", "cancelled", "none"))
        return _notification("$/cancelRequest", {"id": item[0].number})

    def _write(self) -> None:
        while True:
            while not self._outgoing:
                self._bell.get()
            if (item := self._outgoing[0]) is None:
                break
            self._write_whole(self._bytes_for(item))
            del item
            self._outgoing.popleft()
        with self._lock:
            pass  # An event loop that was writing has finished.
        self._close(self._in)

    def _write_whole(self, message: bytes) -> None:
        rest = memoryview(message)
        while rest:
            try:
                rest = rest[os.write(self._in, rest):]
            except BlockingIOError:
                room = select.poll()
                room.register(self._in, select.POLLOUT)
                room.poll()
            except OSError:
                return  # The child has gone, and the reader will say why.

    def _listen(self) -> None:
        while words := os.read(self._err, _LAST_WORDS):
            self._words = (self._words + words)[-_LAST_WORDS:]
        self._close(self._err)

    def _read(self) -> None:
        with open(self._out, "rb", buffering=1 << 16, closefd=False) as answers:
            while (line := answers.readline()).endswith(b"\n"):
                answer = json.loads(line)
                if (length := answer.get("content")) is not None:
                    answer["content"] = answers.read(length)
                    if len(answer["content"]) < length:
                        break
                if answer["id"] in self._pending:
                    self._pending.pop(answer["id"]).settle(answer)
        self._close(self._out)
        self._report_exit()

    def _report_exit(self) -> None:
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            how = f"exited with {status}" if status >= 0 else f"was ended by signal {-status}"
        except ChildProcessError:
            how = "exited"  # The host ignores SIGCHLD, or reaps every child itself.
        self._listener.join()
        words = self._words.decode(errors="replace").strip()
        message = f"execworld {how}" + (f": {words}" if words else "")
        with self._lock:
            self._refusal = self._refusal or _failure(message, "disconnected", "none")
            pending, waiting = list(self._pending.values()), self._on_exit or []
            self._pending, self._on_exit = {}, None
        self._queue(None)
        for call in pending:
            call.settle(_failure(message, "outcome_unknown", "unknown"))
        for settle in waiting:
            settle({})

    def _close(self, descriptor: int) -> None:
        with _starting:
            os.close(descriptor)
            self._descriptors.discard(descriptor)
            if not self._descriptors:
                _connections.discard(self)

    def _leave_to_parent(self) -> None:
        for descriptor in self._descriptors:
            os.close(descriptor)
        self._lock, self._on_exit = threading.Lock(), None
        self._refusal = _failure("the world belongs to the parent of this forked process; open another", "closed", "none")


def _notification(method: str, params: dict[str, Any]) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode() + b"\n"


def _after_fork_in_child() -> None:
    _starting.release()
    while _connections:
        _connections.pop()._leave_to_parent()


os.register_at_fork(before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_after_fork_in_child)
