#!/usr/bin/env python3
"""Hold today's headers, and the stored programs, to the public names of a release.

usage: names.py layout RELEASE_FOLDER COMPILER...
       names.py used RELEASE_FOLDER
       names.py list-go PACKAGE_FOLDER

layout   each enumerator and limit has its value, each member its place and size, and each fixed struct its size
used     the programs of this release and of those before it use every C function and Go name of this one
list-go  print the names that a Go package exports
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROWING = re.findall(r"name_regexp = (.*)", (HERE / "../../scripts/abi.growth").read_text())[0]


def read_headers(release: Path) -> str:
    """All of a release's headers as one text, each after those that it includes, without comments."""
    seen = set()

    def expand(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = re.sub(r"/\*.*?\*/", "", (release / "include" / name).read_text(), flags=re.S)
        return re.sub(r"#include <(gotrace/.*)>", lambda match: expand(match[1]), text)

    return expand("gotrace/gotrace.h")


def rename(code: str) -> str:
    return re.sub(r"\b(?=gotrace_|GOTRACE_)", "old_", code)


def layout_facts(headers: str) -> Iterator[str]:
    """C expressions that must have the same value on every later release."""
    yield from re.findall(r"^ +(GOTRACE_\w+) = ", headers, re.M)
    yield from re.findall(r"^#define (GOTRACE_(?!VERSION_)\w+) (?:\d+|UINT\w+)$", headers, re.M)
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", headers, re.M | re.S):
        if not re.fullmatch(GROWING, name):
            yield f"sizeof({name})"
        yield f"_Alignof({name})"
        plain = re.sub(r"\(\*(\w+)\)\(.*?\)", r"\1", body, flags=re.S)  # pointers to functions
        for member in re.findall(r"(\w+)(?:\[.*\])?[,;]", plain):
            yield f"offsetof({name}, {member})"
            yield f"sizeof((({name} *)0)->{member})"


def check_layout(release: Path, compiler: list[str]) -> int:
    headers = read_headers(release)
    facts = list(layout_facts(headers))
    code = ["#include <gotrace/gotrace.h>", rename(headers)]
    code += [f'_Static_assert((uint64_t)({fact}) == (uint64_t)({rename(fact)}), "{fact} has changed");'
             for fact in facts]
    print(len(facts), "values, places and sizes")
    command = [*compiler, "-std=c11", "-I", str(HERE.parents[1] / "include"), "-fsyntax-only", "-x", "c", "-"]
    return subprocess.run(command, input="\n".join(code), text=True).returncode or not facts


def find_unused(release: Path) -> list[str]:
    releases = (HERE / "releases.txt").read_text().split()
    folders = [HERE / name for name in releases[:releases.index(release.name) + 1]]
    wanted = {"program.c": re.findall(r"^GOTRACE_API [^(]*?(\w+)\(", read_headers(release), re.M),
              "go/*.go": (release / "go-names.txt").read_text().split()}
    unused = []
    for pattern, names in wanted.items():
        words = {word for folder in folders for path in folder.glob(pattern)
                 for word in re.findall(r"\w+", path.read_text())}
        unused += [name for name in names if name.rpartition(".")[2] not in words]
    return unused


def list_go_names(package: Path) -> Iterator[str]:
    for path in set(package.glob("*.go")) - set(package.glob("*_test.go")):
        text = path.read_text()
        yield from re.findall(r"^(?:func|type|const|var) ([A-Z]\w*)", text, re.M)
        yield from map(".".join, re.findall(r"^func \(\w+ \*?([A-Z]\w*)\) ([A-Z]\w*)", text, re.M))
        for owner, body in re.findall(r"^(?:const \(|var \(|type ([A-Z]\w*) struct \{)$(.*?)^[)}]", text, re.M | re.S):
            yield from (f"{owner}.{name}".lstrip(".") for name in re.findall(r"^\t([A-Z]\w*)", body, re.M))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    job, folder, compiler = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
    if job == "layout" and compiler:
        sys.exit(check_layout(folder, compiler))
    elif job == "used":
        if unused := find_unused(folder):
            sys.exit(f"no program of {folder.name}, or of an earlier release, uses: {' '.join(unused)}")
    elif job == "list-go":
        print("\n".join(sorted(set(list_go_names(folder)))))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
