"""Files, processes, terminals and a persistent shell: local, sandboxed or over SSH.

    with execworld.open(workspace=".") as world:
        print(world.run("make", timeout=60).stdout)

`open_async` gives the same for asyncio. The results' classes are in `execworld.types`.
"""
from __future__ import annotations

from . import types
from ._connection import executable
from ._errors import CommandError, ExecworldError
from ._open import open, open_async
from ._sync import Forward, Frames, Lsp, Process, Shell, Stream, Terminal, Watch, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._async import (AsyncForward, AsyncFrames, AsyncLsp, AsyncProcess, AsyncShell, AsyncStream,
                         AsyncTerminal, AsyncWatch, AsyncWorld)
else:
    def __getattr__(name):
        """A blocking script does not pay for importing the asyncio half."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _async
        return getattr(_async, name)

__all__ = [
    "open", "open_async", "executable", "types", "ExecworldError", "CommandError",
    "Forward", "Frames", "Lsp", "Process", "Shell", "Stream", "Terminal", "Watch", "World",
    "AsyncForward", "AsyncFrames", "AsyncLsp", "AsyncProcess", "AsyncShell", "AsyncStream",
    "AsyncTerminal", "AsyncWatch", "AsyncWorld",
]
