"""The catalogue as both packages present it: which class has each method, and under what name."""
from __future__ import annotations

import dataclasses
from typing import Any

Schema = dict[str, Any]

# Required params come first by themselves. These come after them; "?" marks one that may be left out.
POSITIONAL = {
    "run": ["command"],
    "patch": ["content"],
    "fs.write": ["content"],
    "fs.edit": ["old_text?", "new_text?"],
    "fs.find": ["path?"],
    "fs.apply": ["changes"],
    "fs.chmod": ["mode"],
    "stream.write": ["data"],
    "frames.write": ["data"],
    "port.connect": ["port?"],
    "port.check": ["port?"],
    "port.forward": ["port?"],
    "process.signal": ["signal"],
    "terminal.signal": ["signal"],
    "terminal.write": ["data"],
    "terminal.resize": ["rows", "columns"],
    "shell.resize": ["rows", "columns"],
    "shell.send": ["text?"],
    "lsp.request": ["params?"],
    "lsp.notify": ["params?"],
}

# A terminal is also a process, whose own `signal` it must not hide.
MEMBERS = {"terminal.signal": "signal_foreground"}

# The packages' own `open` and `close` stand for these.
BY_HAND = {"local.open", "remote.open", "delayed.open", "handle.close"}


@dataclasses.dataclass
class Field:
    name: str
    kind: str  # text, bytes, json, wide, boolean, integer, enum, or a struct's name
    description: str
    many: bool = False
    nullable: bool = False
    required: bool = False
    values: list[str] = dataclasses.field(default_factory=list)
    default: int = 0

    @property
    def gives_bytes(self) -> bool:
        """Bytes under any other name are text that may hold a NUL, such as a diff."""
        return self.kind == "bytes" and self.name in ("data", "input")

    @property
    def codec(self) -> str:
        if self.kind == "bytes" and not self.gives_bytes:
            return "text"
        return "plain" if self.kind in ("boolean", "integer", "enum") else self.kind


@dataclasses.dataclass
class Struct:
    name: str
    fields: list[Field]
    given: bool = False  # it can be a param, so its fields are optional

    @property
    def derives_text(self) -> bool:
        return not self.given and any(field.gives_bytes for field in self.fields)


@dataclasses.dataclass
class Method:
    name: str
    description: str
    owner: str  # the class
    member: str
    fields: list[Field]  # as the library has them
    positional: list[Field]
    options: list[Field]
    result: str | None
    publishes: str | None  # the class
    sends: str | None
    gets: str | None


def class_name(name: str) -> str:
    return "".join(word.capitalize() for word in name.replace(".", "_").split("_"))


def place_of(name: str, on: str) -> tuple[str, str]:
    family, _, last = name.partition(".")
    if name in MEMBERS:
        return family, MEMBERS[name]
    if not last or (last == "open" and family != on):
        return on, family
    if family == "terminal" or (on == "world" and family not in ("process", "world")):
        return family, last
    return on, last


class Catalogue:
    def __init__(self, schema: Schema) -> None:
        self.codes: list[str] = schema["codes"]
        self.structs: dict[str, Struct] = {}
        self.methods = [self.method(name, each) for name, each in schema["methods"].items()]
        self.kinds = sorted({method.publishes for method in self.methods if method.publishes})
        owners = {method.owner for method in self.methods if method.name not in BY_HAND}
        self.namespaces = sorted(owners - set(self.kinds))

    def members(self, owner: str) -> list[Method]:
        return [each for each in self.methods if each.owner == owner and each.name not in BY_HAND]

    def opener(self, name: str) -> Method:
        return next(method for method in self.methods if method.name == name)

    def info_of(self, kind: str) -> tuple[str | None, bool]:
        """The result that comes with such a handle, and whether it always does."""
        results = {method.result for method in self.methods if method.publishes == kind}
        named = results - {None}
        return (named.pop() if len(named) == 1 else None), len(results) == 1

    def fields(self, schema: Schema, given: bool) -> list[Field]:
        return [self.field(name, each, given and name in schema["required"], given)
                for name, each in schema["properties"].items() if name not in ("handle", "handles")]

    def field(self, name: str, schema: Schema, required: bool, given: bool) -> Field:
        item = schema.get("items", schema)
        kind = "enum" if "enum" in item else item.get("title") or item["type"]
        if "properties" in item and "base64" not in item["properties"]:
            self.struct(item, given)
        return Field(name, kind, schema["description"], "items" in schema,
                     "null" in schema.get("type", ""), required, item.get("enum", []),
                     schema.get("default", 0))

    def struct(self, schema: Schema, given: bool) -> str:
        name: str = schema["title"]
        if given or name not in self.structs:
            self.structs[name] = Struct(name, self.fields(schema, given), given)
        return name

    def presented(self, name: str, fields: list[Field]) -> list[Field]:
        """A tool's `spawn` is spread among its own params, and some pairs of params become one."""
        if any(field.name == "spawn" for field in fields):
            own = {field.name for field in fields}
            fields = [field for field in fields if field.name != "spawn"]
            fields += [field for field in self.structs["spawn_options"].fields if field.name not in own]
        if "content" in POSITIONAL.get(name, []):
            fields = [field for field in fields if field.name not in ("text", "data")]
            fields.append(Field("content", "bytes", "Text, or exact bytes."))
        if name == "run":
            fields = [field for field in fields if field.name not in ("command", "argv")]
            fields.append(Field("command", "command", "A line for /bin/sh, or a program and its arguments."))
            fields.append(Field("check", "boolean", "Fail unless the command exits with 0."))
        return fields

    def method(self, name: str, schema: Schema) -> Method:
        fields = self.fields(schema["params"], given=True)
        shown = {field.name: field for field in self.presented(name, fields)}
        positional = [shown.pop(field.name) for field in list(shown.values()) if field.required]
        for extra in POSITIONAL.get(name, []):
            if extra.rstrip("?") in shown:
                positional.append(dataclasses.replace(shown.pop(extra.rstrip("?")), required="?" not in extra))
        result = self.struct(schema["result"], given=False) if "title" in schema["result"] else None
        owner, member = place_of(name, schema["on"])
        publishes = "terminal" if name == "terminal.open" else schema["publishes"]
        return Method(name, schema["description"], owner, member, fields, positional, list(shown.values()),
                      result, publishes, schema["params_content"], schema["result_content"])

    def tables(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What the packages' codecs go by, for each struct and each method."""
        def codecs(fields: list[Field]) -> dict[str, str]:
            return {field.name: field.codec for field in fields}

        return ({name: codecs(struct.fields) for name, struct in self.structs.items()},
                {method.name: [codecs(method.fields), method.result, method.publishes, method.sends, method.gets]
                 for method in self.methods})
