#!/usr/bin/env python3
"""usage: recorded.py GOTRACE [GOROOT...]

Records the program in causes/ with each Go, or with the one on the PATH. The first lines of output must name the cause
that each scenario plants.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FIRST_LINES = 8
# The command, and what it must say, in this order.
CAUSES = {
    "fan-out": ("explain", r'waiting for a WaitGroup.*asleep in main\.slowShard \(main\.go:\d+\), in region "scan"'),
    "locks": ("explain", r"waiting for a lock.*released by main\.updateIndex.*waiting for a lock in main\.updateIndex"
                         r".*released by main\.flushJournal.*asleep in main\.flushJournal"),
    "condition": ("explain", r"waiting on a condition variable.*signalled by main\.loadConfig.*asleep"),
    "busy": ("explain", r"waiting to receive from a channel.*running at or before main\.crunch"),
    "procs": ("explain", r"waiting for a CPU.*while main\.hog had \d+% of the CPUs \(GOMAXPROCS=1\)"),
    "assists": ("explain", r"made to help the garbage collector as it allocated in main\.buildReply"),
    "leak": ("summary", r"main\.awaitReply keeps growing: 200 of its 200 .*all created by main\.leak\.func1 "
                        r".*blocked on chan receive in main\.awaitReply"),
}


def record_and_check(gotrace: str, root: str | None, folder: Path) -> int:
    go = f"{root}/bin/go" if root else "go"
    environment = {**os.environ, "CGO_ENABLED": "0", **({"GOROOT": root} if root else {})}
    subprocess.run([go, "build", "-buildvcs=false", "-o", folder / "causes", "."],
                   cwd=Path(__file__).parent / "causes", env=environment, check=True)
    release = subprocess.check_output([go, "env", "GOVERSION"], env=environment, text=True).strip()
    failures = 0
    for scenario, (command, pattern) in CAUSES.items():
        subprocess.run([folder / "causes", scenario, folder / "trace"], check=True)
        output = subprocess.check_output([gotrace, command, folder / "trace"], text=True)
        is_named = re.search(pattern, " ".join(output.splitlines()[:FIRST_LINES]))
        print(f"{release} {scenario}:", "named" if is_named else f"NOT NAMED\n{output}")
        failures += not is_named
    return failures


def main() -> None:
    if not sys.argv[2:] and not shutil.which("go"):
        print("skipped: this test needs Go")
        sys.exit(77)
    roots: list[str | None] = [*sys.argv[2:]] or [None]
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(sum(record_and_check(sys.argv[1], root, Path(folder)) for root in roots) > 0)


if __name__ == "__main__":
    main()
