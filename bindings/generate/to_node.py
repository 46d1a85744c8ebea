"""Writes the Node package's types and plain methods, in TypeScript."""
import json
import re

from model import Catalogue, Field, Method, Struct, class_name

# These classes have a hand-written subclass, and a stream is handed out as a Node stream.
NATIVE = {"world", "process", "terminal", "watch", "shell", "lsp", "frames", "forward"}
SCALARS = {"text": "string", "boolean": "boolean", "integer": "number", "json": "unknown",
           "command": "string | readonly string[]"}

HEADER = """// Generated from `execworld schema` by scripts/generate. Do not edit.
import { type CallOptions, Handle, Namespace, bind } from './handle.js'
import type { Signature } from './codec.js'
import type { Forward, Frames, Lsp, Process, Shell, Terminal, Watch } from './handles.js'
import type { WorldStream } from './stream.js'
"""


def camel(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def comment(text: str, indent: str = "") -> str:
    safe = re.sub(r"\b[a-z]+(?:_[a-z]+)+\b", lambda match: f"`{match[0]}`", text).replace("*/", "*\\/")
    return f"{indent}/** {safe} */"


def type_of(field: Field, given: bool) -> str:
    if given and field.name == "env" and field.many:
        return "Readonly<Record<string, string | undefined>> | readonly string[]"
    if given and field.name == "signal":
        return "NodeJS.Signals | number"
    name = SCALARS.get(field.kind) or class_name(field.kind)
    if field.kind == "enum":
        name = " | ".join(f"'{value}'" for value in field.values)
    elif field.kind == "wide":
        name = "bigint | number" if given else "bigint"
    elif field.kind == "bytes":
        name = "string | Uint8Array" if given else "Buffer" if field.gives_bytes else "string"
    if field.many:
        name = f"readonly {name}[]" if given else f"{name}[]"
    return f"{name} | null" if field.nullable and not field.required and name != "unknown" else name


def interface(heading: str, fields: list[Field], given: bool, extra: str = "") -> str:
    lines = [f"export interface {heading} {{"]
    for field in fields:
        default = f"0o{field.default:o}" if field.name == "mode" else f"{field.default:,}"
        lines.append(comment(field.description + (f" By default {default}." if field.default else ""), "  "))
        optional = given and not field.required
        kind = type_of(field, given) + (" | undefined" if optional and field.kind != "json" else "")
        lines.append(f"  {camel(field.name)}{'?' if optional else ''}: {kind}")
    return "\n".join([*lines, *([extra] if extra else []), "}"])


def struct(each: Struct) -> str:
    heading, extra = class_name(each.name), ""
    if each.derives_text:
        extra = "  /** The data as text. What is not UTF-8 shows as U+FFFD. */\n  readonly text: string"
    if each.name == "run_result":
        heading += " extends Status"
        extra = ("  /** Its stdout as text. `out.data` has the exact bytes. */\n  stdout: string\n"
                 "  /** Its stderr as text. */\n  stderr: string\n"
                 "  /** How many bytes were dropped from the middle of both. */\n  dropped: number")
    return interface(heading, each.fields, each.given, extra)


def options_name(method: Method) -> str:
    return f"{class_name(method.name)}Options"


def member(method: Method) -> str:
    returned = "WorldStream" if method.publishes == "stream" else method.publishes or method.result
    promise = f"Promise<{returned if returned == 'WorldStream' else class_name(returned) if returned else 'void'}>"
    name = camel(method.member)

    def signature(fields: list[Field], options: str) -> str:
        params = [f"{camel(field.name)}{'?' if field.kind == 'json' else ''}: {type_of(field, True)}"
                  for field in fields]
        return f"{comment(method.description, '  ')}\n  {name}({', '.join([*params, f'options?: {options}'])}): {promise}"

    options = options_name(method) if takes_options(method) else "CallOptions"
    names = [camel(field.name) for field in method.positional]
    whole = signature(method.positional, options)
    fixed = [field for field in method.positional if field.required or field.kind == "json"]
    if fixed == method.positional:
        given = f"{{ {', '.join(names)} }}" if names else "{}"
        return f"{whole} {{\n    return this.call('{method.name}', {given}, options)\n  }}"
    return (f"{whole}\n{signature(fixed, options)}\n  {name}(...args: unknown[]): {promise} {{\n"
            f"    return this.call('{method.name}', ...bind({json.dumps(names)}, args))\n  }}")


def optional_fields(method: Method) -> list[Field]:
    return [field for field in method.positional if not field.required and field.kind != "json"] + method.options


def takes_options(method: Method) -> bool:
    return bool(optional_fields(method))


def handle_class(catalogue: Catalogue, kind: str) -> str:
    name = class_name(kind) + ("Methods" if kind in NATIVE else "")
    info, always = catalogue.info_of(kind)
    lines = []
    if info:
        lines.append("  /** What opening it gave. */\n"
                     f"  declare readonly info: {class_name(info)}{'' if always else ' | undefined'}")
    for space in catalogue.namespaces if kind == "world" else []:
        lines.append(f"  readonly {camel(space)} = new {class_name(space)}(this)")
    # A terminal has the methods of a process too.
    methods = (catalogue.members("process") if kind == "terminal" else []) + catalogue.members(kind)
    return "\n".join([f"export class {name} extends Handle {{", "\n\n".join(lines + [member(each) for each in methods]), "}"])


def table(name: str, kind: str, rows: dict[str, object]) -> str:
    body = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in rows.items())
    return f"/** @internal */\nexport const {name}: Record<string, {kind} | undefined> = {{\n{body}}}"


def module(catalogue: Catalogue) -> str:
    codes = " | ".join(f"'{code}'" for code in catalogue.codes)
    structs, methods = catalogue.tables()
    parts = [HEADER.rstrip(), f"/** Why a call failed. */\nexport type LibraryCode = {codes}"]
    parts += [struct(each) for each in catalogue.structs.values()]
    parts += [interface(f"{options_name(each)} extends CallOptions", optional_fields(each), True)
              for each in catalogue.methods if takes_options(each)]
    for space in catalogue.namespaces:
        members = "\n\n".join(member(each) for each in catalogue.members(space))
        parts.append(f"export class {class_name(space)} extends Namespace {{\n{members}\n}}")
    parts += [handle_class(catalogue, kind) for kind in catalogue.kinds]
    parts.append(table("structs", "Record<string, string>", structs))
    parts.append(table("signatures", "Signature", methods))
    texts = [each.name for each in catalogue.structs.values() if each.derives_text]
    parts.append(f"/** @internal */\nexport const derivesText = new Set({json.dumps(texts)})")
    return "\n\n".join(parts)
