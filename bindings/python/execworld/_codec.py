"""Between this package's values and the library's JSON, as the generated tables say.

A name that is not UTF-8 has lone surrogates for its stray bytes, as in `os.listdir`.
"""
from __future__ import annotations

import binascii
import functools
import json
import os
from collections.abc import Mapping

from . import types
from ._errors import error
from ._record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Union

    Buffer = Union[bytes, bytearray, memoryview]
    Text = Union[str, bytes, os.PathLike[str], os.PathLike[bytes]]
    # A method's params, its result, the class that it opens, and its raw field in each direction.
    Signature = tuple[dict[str, str], Union[str, None], Union[str, None], Union[str, None], Union[str, None]]

STRUCTS = types._STRUCTS
SIGNATURES = types._SIGNATURES


def bytes_of(value: str | Buffer) -> bytes:
    return value.encode(errors="surrogateescape") if isinstance(value, str) else bytes(value)


def _encode_value(kind: str, value: Any) -> Any:
    if kind == "json":
        return json.dumps(value)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, (list, tuple)):
        return [_encode_value(kind, item) for item in value]
    if isinstance(value, str) and value.isascii():
        return value
    if isinstance(value, (str, bytes, bytearray, memoryview)):
        return {"base64": binascii.b2a_base64(bytes_of(value), newline=False).decode()}
    if kind in STRUCTS and isinstance(value, (Record, Mapping)):
        return encode(STRUCTS[kind], vars(value) if isinstance(value, Record) else value)
    return str(value) if kind == "wide" else value


def milliseconds(name: str, seconds: Any) -> int:
    """To the library 0 is the default, and -1 is none at all."""
    if not isinstance(seconds, (int, float)) or not abs(seconds) < 1e15:
        raise error(f"`{name}` must be a finite number of seconds, not {seconds!r}", "invalid", "none")
    return -1 if seconds < 0 else max(1, round(seconds * 1000))


def encode(table: dict[str, str], given: Mapping[str, Any]) -> dict[str, Any]:
    """The library names whatever is unknown or of the wrong type, so that is passed on as it is."""
    params: dict[str, Any] = {}
    spread = STRUCTS.get(table.get("spawn", ""), {})
    for key, value in given.items():
        if value is None:
            continue
        name = key.rstrip("_")
        if f"{name}_ms" in table or f"{name}_ms" in spread:
            name, value = f"{name}_ms", milliseconds(name, value)
        elif name == "env" and isinstance(value, Mapping):
            value = [f"{variable}={os.fsdecode(text)}" for variable, text in value.items()]
        if name in spread and name not in table:
            params.setdefault("spawn", {})[name] = _encode_value(spread[name], value)
        else:
            params[name] = _encode_value(table.get(name, "plain"), value)
    return params


def _decode_value(kind: str, value: Any) -> Any:
    if kind == "plain" or value is None:
        return value
    if isinstance(value, list):
        return [_decode_value(kind, item) for item in value]
    if kind in STRUCTS:
        return decode(kind, value)
    if kind == "wide":
        return int(value)
    if isinstance(value, dict):
        value = binascii.a2b_base64(value["base64"])
    if kind == "bytes":
        return bytes_of(value)
    text = value if isinstance(value, str) else value.decode(errors="surrogateescape")
    return json.loads(text) if kind == "json" else text


@functools.cache
def _layout(struct: str) -> tuple[type, list[str], list[tuple[str, str]]]:
    """Its class, the fields that are taken as they come, and the others with their kinds."""
    table = STRUCTS[struct]
    plain = [name for name, kind in table.items() if kind == "plain" and name != "from" and not name.endswith("_ms")]
    others = [(name, kind) for name, kind in table.items() if name not in plain]
    return getattr(types, struct.title().replace("_", "")), plain, others


def decode(struct: str, sent: dict[str, Any]) -> Any:
    record, plain, others = _layout(struct)
    result: Any = object.__new__(record)
    fields = vars(result)
    fields.update(zip(plain, map(sent.get, plain)))
    for name, kind in others:
        if name.endswith("_ms"):
            fields[name[:-3]] = sent.get(name, 0) / 1000
        else:
            fields["from_" if name == "from" else name] = _decode_value(kind, sent.get(name))
    return result
