"""The Go that scripts/amalgamate derives from other sources, laid out as gofmt would."""
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Enum(NamedTuple):
    go_type: str
    c_prefix: str
    go_prefix: str
    comment: str
    has_names: bool = False


ENUMS = {
    "gotrace_type": Enum("Type", "EV_", "Ev", "The types, each with its fields. One marked $ is a text.", True),
    "gotrace_field": Enum("Field", "FIELD_", "Field", "The fields."),
    "gotrace_goroutine_status": Enum("", "GOROUTINE_", "Goroutine", "The FieldStatus of a goroutine."),
    "gotrace_proc_status": Enum("", "PROC_", "Proc", "The FieldStatus of a proc."),
    "gotrace_event_flag": Enum("Flags", "", "Flag", "The flags of an event."),
    "gotrace_mode": Enum("Mode", "MODE_", "Mode", "The modes."),
    "gotrace_warning_kind": Enum("WarningKind", "WARNING_", "Warning", "The kinds of warning.", True),
    "gotrace_span_kind": Enum("SpanKind", "SPAN_", "Span", "The kinds of span, with their Name and Cause.", True),
    "gotrace_span_flag": Enum("SpanFlags", "SPAN_", "Span", "The flags of a span."),
}
SPELLINGS = {"DSEQ": "DSeq"} | {word: word for word in ("CPU", "DT", "GC", "ID", "PC", "STW")}


def enum_lines(enum: Enum, body: str) -> Iterator[str]:
    entry = rf"(?:/\*\* (.*?)\*/\s*)?GOTRACE_{enum.c_prefix}(\w+) = ([\d <]*\d),? *(?:/\*\*< (.*?)\*/)?"
    names, blocks = [], []
    for before, name, value, after in re.findall(entry, body, re.S):
        names.append("".join(SPELLINGS.get(word, word.title()) for word in name.split("_")))
        comment = " ".join(word for word in (before + after).split() if word != "*")
        comment = re.sub(r"`(\w+)`", lambda member: member[1].title(), comment)
        lines = textwrap.wrap(comment, 110, initial_indent="\t// ", subsequent_indent="\t// ")
        blocks.append("\n".join([*lines, f"\t{enum.go_prefix}{names[-1]} {enum.go_type}".rstrip() + f" = {value}"]))
    yield from ("", f"// {enum.comment}", "const (", "\n\n".join(blocks), ")")
    if enum.has_names:
        yield from ("", f"func (value {enum.go_type}) name() string {{", "\tswitch value {")
        yield from (f'\tcase {enum.go_prefix}{name}:\n\t\treturn "{name}"' for name in names)
        yield from ("\t}", '\treturn ""', "}")


def constants(header: str) -> str:
    lines = ["", "package gotrace"]
    for name, enum in ENUMS.items():
        lines += enum_lines(enum, re.findall(rf"enum {name} {{(.*?)^}}", header, re.M | re.S)[0])
    return "\n".join(lines) + "\n"


def refusal(results: str) -> str:
    """The results and body of a function that can do nothing."""
    types = [result.split()[-1] for result in results.strip("()").split(", ") if result]
    if not types:
        return "{}"
    if len(types) == 1 and types[0].startswith("*"):
        return f"{types[0]} {{ return new({types[0][1:]}) }}"
    if results.startswith("func("):
        return f"(_ {results}) {{ return }}"
    named = ", ".join("err error" if name == "error" else f"_ {name}" for name in types)
    return f"({named}) {{ {'err = errNoCgo; ' * ('error' in types)}return }}"


def declarations(source: str) -> Iterator[str]:
    for name, body in re.findall(r"^type ([A-Z]\w*) struct {(.*?)^}", source, re.M | re.S):
        fields = [field.split("//")[0].split() for field in re.findall(r"^\t([A-Z].*)", body, re.M)]
        width = max((len(field[0]) for field in fields), default=0)
        members = "".join(f"\t{field[0]:{width}} {' '.join(field[1:])}\n" for field in fields)
        yield f"type {name} struct {{\n{members}}}" if members else f"type {name} struct{{}}"
    parameters = r"\((?:[^()]|\([^()]*\))*\)"
    for head, results in re.findall(rf"^(func (?:\(\w+ \*?[A-Z]\w*\) )?[A-Z]\w*{parameters}) (.*?) ?{{", source, re.M):
        yield f"{head} " + re.sub(r"{ (.+) }$", lambda body: "{\n\t%s\n}" % body[1].replace("; ", "\n\t"),
                                  refusal(results))


def without_cgo(sources: Iterable[str]) -> str:
    """All that the files which need cgo export. A function that can return an error returns errNoCgo."""
    code = "\n\n".join(part for source in sources if 'import "C"' in source for part in declarations(source))
    imports = "".join(f'\t"{name}"\n' for name in sorted(set(re.findall(r"\b([a-z]+)\.[A-Z]", code))))
    return f"\n//go:build !cgo\n\npackage gotrace\n\nimport (\n{imports})\n\n{code}\n"
