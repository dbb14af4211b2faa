"""usage: run_examples.py BUILD PAGE...

Runs the commands that the pages and `gotrace help` show, each group in a fresh folder that links to testdata/.

A transcript is a fenced block of `$ ` lines, which `> ` lines continue. Each command must print the lines below it, on
either stream; a line of `...` stands for any lines.

An example is an indented block with a gotrace command, or a line of the help. It must succeed on stand-ins for the
files that it names. What needs a running service or Go is counted as not run.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"

# The clock of trace.out is slowed, so that it lasts long enough for the examples' ranges.
STAND_INS = """
gotrace disasm testdata/planted/mutex-refreshCache-1.26.trace | sed 's/freq=.*/freq=500000/' > case.txt
gotrace asm case.txt -o trace.out
gzip -k trace.out
mkdir traces
for name in huge.trace sound.trace traces/a.trace; do cp trace.out $name; done
cp testdata/go1.9/tour.trace go1.9.trace
cp testdata/go1.9/tour.trace old.trace
cp testdata/damaged/killed-1.26.trace crashed.trace
cp testdata/damaged/killed-1.21.trace killed.trace
gotrace gen --events 20 -o crash.trace
printf '#!/bin/sh\\necho index out of range; exit 2\\n' > viewer
printf '#!/bin/sh\\n' > consumer
chmod +x viewer consumer
"""


@dataclass
class Command:
    line: str
    shows: str | None = None  # None in an example


def transcripts(page: str) -> Iterator[list[Command]]:
    for block in re.findall(r"^```\w*\n(\$ .*?)^```$", page, re.M | re.S):
        steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block, re.M)
        yield [Command(line.replace("\n> ", "\n").strip(), shows) for line, shows in steps]


def example(block: str) -> list[Command]:
    lines = block.replace("\\\n", "").replace("gotrace fuzz ", "gotrace fuzz --runs 5 ").splitlines()
    return [Command(re.sub(r" && go tool .*", "", line.strip())) for line in lines]


def examples(page: str) -> Iterator[list[Command]]:
    prose = re.sub(r"^```.*?^```$", "", page, flags=re.M | re.S)
    for block in re.findall(r"^\n((?: {4}.*\n)+)", prose, re.M):
        if re.search(r"(^ +|\| )gotrace ", block, re.M):
            yield example(block)


def run(line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", "-e", "-o", "pipefail", "-c", line], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
                          timeout=600)


def help_examples(folder: Path) -> Iterator[list[Command]]:
    overview = run("gotrace help", folder).stdout
    names = re.findall(r"^  (\w+)  ", overview, re.M)
    for text in [overview] + [run(f"gotrace help {name}", folder).stdout for name in names]:
        for line in re.findall(r"^  (\S.*)", text.split("\nExamples:\n")[1], re.M):
            yield example(line)


def is_shown(shows: str, printed: str) -> bool:
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shows.splitlines())
    return re.fullmatch(pattern, printed) is not None


def passes(source: str, command: Command, folder: Path) -> bool:
    result = run(command.line, folder)
    if result.returncode == 0 if command.shows is None else is_shown(command.shows, result.stdout):
        return True
    print(f"{source}: $ {command.line}", file=sys.stderr)
    if command.shows is not None:
        print(f"The page shows:\n{command.shows}", end="", file=sys.stderr)
    print(f"It exits with {result.returncode}, and prints:\n{result.stdout[:2000]}", file=sys.stderr)
    return False


def main(build: Path, pages: list[str], work: Path) -> int:
    os.environ["PATH"] = f"{build / 'cli'}{os.pathsep}{os.environ['PATH']}"
    template = work / "template"
    template.mkdir()
    (template / "testdata").mkdir()  # Not a link itself, since an example writes there.
    for entry in TESTDATA.iterdir():
        (template / "testdata" / entry.name).symlink_to(entry)
    (template / "build").symlink_to(build)
    if not passes("stand-ins", Command(STAND_INS), template):
        return 1

    groups = [("gotrace help", group) for group in help_examples(template)]
    for page in pages:
        text = Path(page).read_text(encoding="utf-8")
        groups += [(page, group) for group in (*transcripts(text), *examples(text))]

    results: list[bool] = []
    not_run = 0
    for number, (source, group) in enumerate(groups):
        folder = shutil.copytree(template, work / str(number), symlinks=True)
        for command in group:
            if re.search(r"gotrace watch|://|^go ", command.line):
                not_run += 1
            else:
                results.append(passes(source, command, folder))
        shutil.rmtree(folder)
    print(f"Commands in the docs: {sum(results)} passed, {results.count(False)} failed, {not_run} not run")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(temporary)))
