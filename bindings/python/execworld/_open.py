"""Opening a world of any kind from one set of options."""
from __future__ import annotations

from . import _sync
from ._codec import STRUCTS
from ._connection import Connection
from ._errors import error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Mapping, Sequence
    from typing import Any, Literal

    from ._async import AsyncWorld
    from ._codec import Text

    Sandbox = Literal["full", "workspace-write", "read-only"]
    Plan = tuple[str, dict[str, Any], dict[str, Any] | None]


def _plan(workspace: Text | None, sandbox: str | None, ssh: str | None, via: str | Sequence[Text] | None,
          via_sh: str | Sequence[Text] | None, delay: float | Mapping[str, Any] | None, options: dict[str, Any]) -> Plan:
    options = {name: value for name, value in options.items() if value is not None}
    given = options.pop("policy", {})
    rules = dict(given if hasattr(given, "keys") else vars(given))
    rules.update({name: options.pop(name) for name in list(options) if name in STRUCTS["policy"]})
    rules["workspace"] = workspace or rules.get("workspace")
    rules["mode"] = sandbox.replace("-", "_") if sandbox else rules.get("mode")
    params: dict[str, Any] = {**options, "policy": rules}
    waits = {"before": delay, "after": delay} if isinstance(delay, (int, float)) else delay
    delayed = None if waits is None else dict(waits)
    routes = [route for route in (ssh, via, via_sh) if route is not None]
    if len(routes) > 1:
        raise error("give only one of `ssh`, `via` and `via_sh`", "invalid", "none")
    if not routes:
        return "local.open", params, delayed
    # A relative workspace would start from the cwd, which only the far side can resolve.
    if params.get("cwd") is None:
        params["cwd"] = rules.pop("workspace")
    line = via if via_sh is None else via_sh
    params.setdefault("upload", via is None)
    params.update(host=ssh, carrier=["/bin/sh", "-c", line] if isinstance(line, str) else line)
    return "remote.open", params, delayed


def open(*, workspace: Text | None = None, sandbox: Sandbox | None = None, ssh: str | None = None,
         via: str | Sequence[Text] | None = None, via_sh: str | Sequence[Text] | None = None,
         delay: float | Mapping[str, Any] | None = None, **options: Any) -> _sync.World:
    """Opens a world: on this machine, unless `ssh`, `via` or `via_sh` says otherwise.

    Args:
        workspace: The world's directory, which a sandbox lets it change. By default the current one.
        sandbox: What may be changed. By default anything.
        ssh: Open the world on this destination of the user's ssh. It needs nothing installed.
        via: Open it through a command whose stdin and stdout lead to `execworld serve`.
        via_sh: Open it through a command that leads to a POSIX sh, such as `docker exec -i box sh`.
        delay: For tests: hold every call back by this many seconds, or as the params of `delayed.open` say.
        options: Any field of a policy, such as `no_network`, and any param of `local.open` or `remote.open`.
    """
    plan = _plan(workspace, sandbox, ssh, via, via_sh, delay, options)
    return _sync.open_world(Connection(), *plan)


class Opening:
    """A world that is yet to open: await it, or use it in `async with`."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    async def __aenter__(self) -> AsyncWorld:
        from . import _async
        self._world = await _async.open_world(Connection(), *self._plan)
        return self._world

    async def __aexit__(self, *_: object) -> None:
        await self._world.close()

    def __await__(self) -> Generator[Any, None, AsyncWorld]:
        return self.__aenter__().__await__()


def open_async(*, workspace: Text | None = None, sandbox: Sandbox | None = None, ssh: str | None = None,
               via: str | Sequence[Text] | None = None, via_sh: str | Sequence[Text] | None = None,
               delay: float | Mapping[str, Any] | None = None, **options: Any) -> Opening:
    """The same as `open`, for asyncio."""
    return Opening(_plan(workspace, sandbox, ssh, via, via_sh, delay, options))
