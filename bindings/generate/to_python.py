"""Writes the Python package's types and plain methods.

The asyncio API is the definition: the generated methods and `_async.py` beside them. The blocking
one is the same text without its `async` and `await`.
"""
import keyword
import pathlib
import re
import textwrap

from model import Catalogue, Field, Method, Struct, class_name

PACKAGE = pathlib.Path(__file__).resolve().parents[1] / "python/execworld"
NOTICE = "# Generated from `execworld schema` by scripts/generate. Do not edit.\n# flake8: noqa: E501\n"

# The hand-written stream has the `read` that Python expects.
MEMBERS = {"stream.read": "read_chunk"}

TYPES_HEADER = NOTICE + '''"""The results, and the params that nest."""
from __future__ import annotations

from ._record import HasText, Record, RunConveniences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from ._codec import Signature, Text
'''

API_HEADER = NOTICE + '''"""Every plain method."""
from __future__ import annotations

from ._handle import AsyncHandle, AsyncNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from . import _async as native, types
    from ._codec import Buffer, Text
'''


def name_of(field: Field) -> str:
    name = field.name.removesuffix("_ms")
    return f"{name}_" if keyword.iskeyword(name) else name


def type_of(field: Field, given: bool, prefix: str) -> str:
    name = {
        "text": "Text" if given else "str",
        "bytes": "str | Buffer" if given and prefix else "str | bytes" if given else "bytes" if field.gives_bytes else "str",
        "enum": f"Literal[{', '.join(map(repr, field.values))}]",
        "integer": "float" if field.name.endswith("_ms") else "int",
        "command": "str | Sequence[Text]",
        "boolean": "bool", "wide": "int", "json": "Any",
    }.get(field.kind) or prefix + class_name(field.kind) + (" | Mapping[str, Any]" if given else "")
    if field.many:
        name = f"Sequence[{name}]" if given else f"list[{name}]"
    if given and field.name == "env":
        name = "Mapping[str, Text] | Sequence[str]"
    optional = not field.required if given else field.nullable
    return f"{name} | None" if optional and name != "Any" else name


def meaning(field: Field) -> str:
    seconds = field.name.endswith("_ms")
    default = f"{field.default / 1000:g}" if seconds else f"0o{field.default:o}" if field.name == "mode" else f"{field.default:,}"
    text = field.description + (" In seconds." if seconds else "") + (f" By default {default}." if field.default else "")
    return text.replace("\\", "\\\\").replace('"', "'")


def record(struct: Struct, catalogue: Catalogue) -> str:
    base = "HasText" if struct.derives_text else "RunConveniences" if struct.name == "run_result" else "Record"
    lines = [f"class {class_name(struct.name)}({base}):"]
    for field in sorted(struct.fields, key=lambda field: not field.required):
        default = " = None" if struct.given and not field.required else ""
        lines += [f"    {name_of(field)}: {type_of(field, struct.given, '')}{default}", f'    """{meaning(field)}"""']
    for field in catalogue.structs["status"].fields if struct.name == "run_result" else []:
        if all(field.name != own.name for own in struct.fields):
            lines += ["", "    @property", f"    def {name_of(field)}(self) -> {type_of(field, False, '')}:",
                      f'        """{meaning(field)}"""', f"        return self.status.{name_of(field)}"]
    return "\n".join(lines)


def types(catalogue: Catalogue) -> str:
    structs, methods = catalogue.tables()

    def table(heading: str, rows: dict[str, object]) -> str:
        return "\n".join([f"{heading} = {{", *(f"    {key!r}: {value!r}," for key, value in rows.items()), "}"])

    return "\n\n\n".join([
        TYPES_HEADER.rstrip(), *(record(struct, catalogue) for struct in catalogue.structs.values()),
        table("_STRUCTS: dict[str, dict[str, str]]", structs),
        table("_SIGNATURES: dict[str, Signature]", {name: tuple(row) for name, row in methods.items()}),
    ])


def member(method: Method) -> str:
    fields = method.positional + method.options
    if all(name_of(field) != "timeout" for field in fields):
        fields.append(Field("timeout_ms", "integer", "Cancel the call after this time, and raise TimeoutError."))
    params = [f"{name_of(field)}: {type_of(field, True, 'types.')}{'' if field.required else ' = None'}" for field in fields]
    params.insert(len(method.positional), "*")
    returned = f"types.{class_name(method.result)}" if method.result else "None"
    if method.publishes:
        returned = f"native.Async{class_name(method.publishes)}"
    call = f"await self.call({method.name!r}, {', '.join(f'{name_of(field)}={name_of(field)}' for field in fields)})"
    body = [call] if returned == "None" else [f"answer: {returned} = {call}", "return answer"]
    meanings = [f"    {name_of(field)}: {meaning(field)}" for field in fields]
    description = [f'"""{method.description}', "", "Args:", *meanings, '"""']
    return "\n".join([f"async def {MEMBERS.get(method.name, method.member)}(", "    self,",
                      *(f"    {param}," for param in params), f") -> {returned}:",
                      textwrap.indent("\n".join(description + body), "    ")])


def class_of(heading: str, members: list[str]) -> str:
    return f"class {heading}:\n" + textwrap.indent("\n\n".join(members), "    ")


def handle_class(catalogue: Catalogue, kind: str) -> str:
    info, always = catalogue.info_of(kind)
    members = []
    if info:
        members.append(f"info: types.{class_name(info)}{'' if always else ' | None'}\n" + '"""What opening it gave."""')
    for space in catalogue.namespaces if kind == "world" else []:
        members.append(f"@property\ndef {space}(self) -> Async{class_name(space)}:\n    return Async{class_name(space)}(self)")
    base = "AsyncProcessMethods" if kind == "terminal" else "AsyncHandle"
    return class_of(f"Async{class_name(kind)}Methods({base})", members + [member(each) for each in catalogue.members(kind)])


def async_api(catalogue: Catalogue) -> str:
    spaces = [class_of(f"Async{class_name(space)}(AsyncNamespace)", [member(each) for each in catalogue.members(space)])
              for space in catalogue.namespaces]
    return "\n\n\n".join([API_HEADER.rstrip(), *spaces, *(handle_class(catalogue, kind) for kind in catalogue.kinds)])


def blocking(text: str) -> str:
    for pattern, replacement in [(r"\b(async|await) ", ""), (r"\bAsync(?=[A-Z])", ""), (r"\b_async", "_sync"),
                                 (r"__a(iter|enter|exit)__", r"__\1__")]:
        text = re.sub(pattern, replacement, text)
    return text


def sync_api(catalogue: Catalogue) -> str:
    return blocking(async_api(catalogue))


def sync_native(_: Catalogue) -> str:
    notice = "# Generated from the asyncio twin of this file by scripts/generate. Do not edit.\n"
    return notice + blocking((PACKAGE / "_async.py").read_text()).rstrip()
