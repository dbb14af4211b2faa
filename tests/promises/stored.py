#!/usr/bin/env python3
"""Store what a release's command gives, and hold a later command to it.

usage: stored.py CHECK GOTRACE RELEASE_FOLDER

record    run the folder's cases.txt on the release itself, and store the results
traces    each stored trace opens with no warning, and has the same events
texts     each stored text assembles to the bytes that it was made from
events    each sound trace of testdata/ has the same events
json      each stored key is still given, with the same value
statuses  each command line ends with the same exit status
flags     each flag of the command has a case
"""

import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
Faults = Iterator[str]


class Failure(Exception):
    pass


def gotrace(*arguments: str | Path, stdin: bytes = b"") -> bytes:
    """The output of a run that must succeed with no warning."""
    done = subprocess.run(["gotrace", *arguments], input=stdin, capture_output=True)
    if done.returncode or done.stderr:
        raise Failure(f"gotrace {arguments[0]} exits {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout


@contextmanager
def run_case(command: str, status: int = 0) -> Iterator[tuple[Path, str]]:
    """Give the folder that a case ran in, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", command], cwd=folder,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode != status:
            raise Failure(f"exits {done.returncode}, not {status}: {done.stderr}")
        yield Path(folder), done.stdout


def read_cases(release: Path) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (release / "cases.txt").read_text().splitlines():
        if line.startswith("["):
            section = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            section.append(line)
    return sections


def files_left_by(command: str, pattern: str) -> dict[str, bytes]:
    with run_case(command) as (folder, _):
        files = {path.name: path.read_bytes() for path in sorted(folder.glob(pattern))}
    if not files or not all(files.values()):
        raise Failure(f"no {pattern}, or an empty one, is left by: {command}")
    return files


def json_left_by(command: str) -> dict[str, bytes]:
    """With `$T` for the folder of the traces, which is another in each run."""
    return {name: lines.replace(os.environb[b"T"], b"$T") for name, lines in files_left_by(command, "*.json").items()}


def store(release: Path, name: str, data: bytes) -> None:
    (release / name).parent.mkdir(exist_ok=True)
    (release / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


def load(release: Path, name: str) -> bytes:
    return gzip.decompress((release / f"{name}.gz").read_bytes())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_events(trace: bytes, keep: Callable[[dict[str, Any]], dict[str, Any]]) -> str:
    """The count and digest of a trace's events. `keep` chooses among the keys of each event and frame."""
    lines = gotrace("dump", "--json", "-", stdin=trace).splitlines()
    events = json.loads(b"[" + b",".join(lines) + b"]", object_hook=keep)
    return f"{len(events)} {digest(json.dumps(events, sort_keys=True).encode())}"


def check_flags(release: Path) -> Faults:
    commands: list[str] = sum(read_cases(release).values(), [])
    listing = gotrace("--help").decode().partition("Examples:\n")[0]
    for name in re.findall(r"^  (\w+)", listing, re.M):
        uses = " ".join(re.findall(rf"gotrace {name} [^|&;]*", ";".join(commands)))
        for short, long in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", gotrace("help", name).decode(), re.M):
            for flag in {short, long} - {"", "-h", "--help"}:
                if not re.search(rf" {flag}[ =]", uses + " "):
                    yield f"no case uses `gotrace {name} {flag}`"


def record(release: Path) -> Faults:
    cases = read_cases(release)
    if unused := "\n".join(check_flags(release)):
        raise Failure(unused)
    keys: set[str] = set()
    digests = []

    def note_keys(value: dict[str, Any]) -> dict[str, Any]:
        keys.update(value)
        return value

    for command in cases["traces"]:
        for name, trace in files_left_by(command, "*.trace").items():
            store(release, f"traces/{name}", trace)
            digests.append(f"traces/{name} {digest_events(trace, note_keys)}")
    for command in cases["texts"]:
        for name, trace in files_left_by(command, "*.trace").items():
            text = f"texts/{name.removesuffix('.trace')}.txt"
            store(release, text, gotrace("disasm", "-", stdin=trace))
            digests.append(f"{text} {len(trace)} {digest(trace)}")
    for command in cases["events"]:
        with run_case(command) as (_, listing):
            for path in sorted(map(Path, listing.splitlines())):
                name = f"testdata/{path.parent.name}/{path.name}"
                digests.append(f"{name} {digest_events(path.read_bytes(), note_keys)}")
    for command in cases["json"]:
        for name, lines in json_left_by(command).items():
            store(release, f"json/{name}", lines)
    (release / "digests.txt").write_text("".join(f"{line}\n" for line in digests))
    (release / "event-keys.txt").write_text("".join(f"{key}\n" for key in sorted(keys)))
    return check_statuses(release)


def try_each(items: Iterable[str], check: Callable[[str], None]) -> Faults:
    count = 0
    for count, item in enumerate(items, 1):
        try:
            check(item)
        except Failure as why:
            yield f"{item}\n    {why}"
    if not count:
        yield "there is nothing to check"


def compare_digests(release: Path, folder: str, compute: Callable[[str], str]) -> Faults:
    stored = dict(line.split(" ", 1) for line in (release / "digests.txt").read_text().splitlines())

    def compare(name: str) -> None:
        if (got := compute(name)) != stored[name]:
            raise Failure(f"the count and digest are {got}, not {stored[name]}")

    return try_each((name for name in stored if name.startswith(folder)), compare)


def digest_known_keys(release: Path, trace: bytes) -> str:
    known = set((release / "event-keys.txt").read_text().split())
    return digest_events(trace, lambda value: value if known.issuperset(value) else
                         {key: value[key] for key in known.intersection(value)})


def check_traces(release: Path) -> Faults:
    def open_whole(name: str) -> str:
        trace = load(release, name)
        for command in "stats", "check":
            gotrace(command, "-", stdin=trace)
        return digest_known_keys(release, trace)

    return compare_digests(release, "traces/", open_whole)


def check_texts(release: Path) -> Faults:
    def assemble(name: str) -> str:
        trace = gotrace("asm", "-", "-o", "-", stdin=load(release, name))
        return f"{len(trace)} {digest(trace)}"

    return compare_digests(release, "texts/", assemble)


def check_events(release: Path) -> Faults:
    return compare_digests(release, "testdata/",
                           lambda name: digest_known_keys(release, (TESTDATA.parent / name).read_bytes()))


def require_within(stored: Any, got: Any, place: str) -> None:
    if isinstance(stored, dict) and isinstance(got, dict):
        for key, value in stored.items():
            if key not in got:
                raise Failure(f"{place}.{key} is gone")
            require_within(value, got[key], f"{place}.{key}")
    elif isinstance(stored, list) and isinstance(got, list):
        if len(got) != len(stored):
            raise Failure(f"{place} has {len(got)} items, not {len(stored)}")
        for index, value in enumerate(stored):
            require_within(value, got[index], f"{place}[{index}]")
    elif type(got) is not type(stored) or got != stored:
        raise Failure(f"{place} is {got!r}, not {stored!r}")


def check_json(release: Path) -> Faults:
    def compare(command: str) -> None:
        for name, lines in json_left_by(command).items():
            stored, got = ([json.loads(line) for line in text.splitlines()]
                           for text in (load(release, f"json/{name}"), lines))
            require_within(stored, got, name)

    return try_each(read_cases(release)["json"], compare)


def check_statuses(release: Path) -> Faults:
    statuses = {command: int(section.split()[1]) for section, commands in read_cases(release).items()
                if section.startswith("status ") for command in commands}

    def run(command: str) -> None:
        with run_case(command, statuses[command]):
            pass

    return try_each(statuses, run)


def main() -> None:
    checks = {"record": record, "traces": check_traces, "texts": check_texts, "events": check_events,
              "json": check_json, "statuses": check_statuses, "flags": check_flags}
    if len(sys.argv) != 4 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    # Links, so that the cases need no quotes whatever the real paths hold.
    with tempfile.TemporaryDirectory() as links:
        Path(links, "gotrace").symlink_to(Path(sys.argv[2]).resolve(strict=True))
        Path(links, "testdata").symlink_to(TESTDATA)
        os.environ.update(PATH=links + os.pathsep + os.environ["PATH"], T=f"{links}/testdata")
        try:
            faults = list(checks[sys.argv[1]](Path(sys.argv[3])))
        except Failure as why:
            faults = [str(why)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
