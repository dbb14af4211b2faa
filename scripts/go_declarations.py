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


TYPES = """The types, each with its fields. Only a decoder yields those up to EvFrequency (except EvCPUSample), EvSync,
// and the last three."""
ENUMS = {
    "gotrace_type": Enum("Type", "EV_", "Ev", TYPES, True),
    "gotrace_field": Enum("Field", "FIELD_", "Field", "The fields.", True),
    "gotrace_goroutine_status": Enum("", "GOROUTINE_", "Goroutine", "The FieldStatus of a goroutine."),
    "gotrace_proc_status": Enum("", "PROC_", "Proc", "The FieldStatus of a proc."),
    "gotrace_event_flag": Enum("EventFlags", "(?!PADDED)", "Flag", "The flags of an event.", True),
    "gotrace_mode": Enum("Mode", "MODE_", "Mode", "The modes."),
    "gotrace_warning_kind": Enum("WarningKind", "WARNING_", "Warning", "The kinds of warning.", True),
    "gotrace_span_kind": Enum("SpanKind", "SPAN_", "Span", "The kinds of span.", True),
    "gotrace_span_flag": Enum("SpanFlags", "SPAN_FLAG_", "SpanFlag", "The flags of a span.", True),
}
SPELLINGS = {"DSEQ": "DSeq"} | {word: word for word in ("CPU", "DT", "GC", "ID", "PC", "STW")}
# What the headers' comments say, and how the package says it.
WORDING = {" From release 1.1.": "", "v1:": "Before Go 1.22:", "`from`": "Start", "`until`": "End",
           "A gotrace_goroutine_status or gotrace_proc_status.": "Such as GoroutineRunning or ProcIdle."}


def go_name(name: str) -> str:
    return "".join(SPELLINGS.get(word, word.title()) for word in name.upper().split("_"))


def go_comment(enum: Enum, comment: str) -> str:
    comment = " ".join(word for word in comment.split() if word != "*")
    for words, in_go in WORDING.items():
        comment = comment.replace(words, in_go)
    if enum.go_type == "Type":
        comment = re.sub(r"(?:^|(?<=, )|(?<= and ))(\$?)([a-z_]+)\b",
                         lambda field: f"Field{go_name(field[2])}{' (a text)' if field[1] else ''}", comment)
    return re.sub(r"`(\w+)`", lambda member: go_name(member[1]), comment)


def enum_lines(enum: Enum, body: str) -> Iterator[str]:
    entry = rf"(?:/\*\* (.*?)\*/\s*)?GOTRACE_{enum.c_prefix}(\w+) = ([\d <]*\d),? *(?:/\*\*< (.*?)\*/)?"
    names, blocks = [], []
    for before, name, value, after in re.findall(entry, body, re.S):
        names.append(go_name(name))
        lines = textwrap.wrap(go_comment(enum, before + after), 110, initial_indent="\t// ", subsequent_indent="\t// ")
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
    if not results:
        return "{}"
    types = [result.split()[-1] for result in results[1:-1].split(", ")] if results[0] == "(" else [results]
    if len(types) == 1 and types[0].startswith("*"):
        return f"{types[0]} {{\n\treturn new({types[0][1:]})\n}}"
    named = ", ".join("err error" if name == "error" else f"_ {name}" for name in types)
    failure = "\terr = errNoCgo\n" if "error" in types else ""
    return f"({named}) {{\n{failure}\treturn\n}}"


def declarations(source: str) -> Iterator[str]:
    for name, body in re.findall(r"^type ([A-Z]\w*) struct {(.*?)^}", source, re.M | re.S):
        fields = [field.split("//")[0].split() for field in re.findall(r"^\t([A-Z].*)", body, re.M)]
        width = max((len(field[0]) for field in fields), default=0)
        members = "".join(f"\t{field[0]:{width}} {' '.join(field[1:])}\n" for field in fields)
        yield f"type {name} struct {{\n{members}}}" if members else f"type {name} struct{{}}"
    parameters = r"\((?:[^()]|\([^()]*\))*\)"
    for head, results in re.findall(rf"^(func (?:\(\w+ \*?[A-Z]\w*\) )?[A-Z]\w*{parameters}) (.*?) ?{{", source, re.M):
        yield f"{head} {refusal(results)}"


def without_cgo(sources: Iterable[str]) -> str:
    """All that the files which need cgo export. A function that can return an error returns errNoCgo."""
    code = "\n\n".join(part for source in sources if 'import "C"' in source for part in declarations(source))
    imports = "".join(f'\t"{name}"\n' for name in sorted(set(re.findall(r"\b([a-z]+)\.[A-Z]", code))))
    return f"\n//go:build !cgo\n\npackage gotrace\n\nimport (\n{imports})\n\n{code}\n"
