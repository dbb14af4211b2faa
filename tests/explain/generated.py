#!/usr/bin/env python3
"""usage: generated.py GOTRACE

On generated traces of every format, each path must cover its instance, and each step must be what the rule gives when
it is applied, for one moment at a time, to the events of `gotrace dump`.
"""
import bisect
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMATS = [5, 7, 8, 9, 10, 11, 19, 21, 22, 23, 25, 26]
SEEDS = 5
STATUSES = {1: "runnable", 2: "running", 3: "syscall", 4: "blocked"}
OWN_CHANGES = {"GoStop": "runnable", "GoBlock": "blocked", "GoSwitch": "blocked", "GoSyscallBegin": "syscall",
               "GoSyscallEnd": "running", "GoSyscallEndBlocked": "runnable", "GoDestroy": "absent",
               "GoDestroySyscall": "absent", "GoSwitchDestroy": "absent"}
TARGET_CHANGES = {"GoStart": "running", "GoUnblock": "runnable", "GoSwitch": "running", "GoSwitchDestroy": "running",
                  "GoCreate": "runnable", "GoCreateBlocked": "blocked", "GoCreateSyscall": "syscall"}


@dataclass
class State:
    time: int
    name: str
    reason: str = ""
    ended_by: "Life | None" = None


@dataclass
class Life:
    """An id that serves again is another goroutine. The first state is the time before it existed."""
    goroutine: int
    states: list[State]


def lines(*command: str) -> list[Any]:
    done = subprocess.run([sys.argv[1], *command], capture_output=True, check=False)
    if done.returncode and not (done.returncode == 1 and b".trace has no " in done.stderr):
        sys.exit(f"{command}: {done.stderr!r}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def follow(events: list[Any]) -> dict[int, list[Life]]:
    lives: dict[int, list[Life]] = defaultdict(list)
    for event in events:
        kind, target = event["type"], event.get("target")
        actor = lives[event["g"]][-1] if lives.get(event.get("g")) else None
        if kind in OWN_CHANGES and actor:
            actor.states.append(State(event["time"], OWN_CHANGES[kind], event.get("reason", "")))
        if kind.startswith("GoCreate"):
            lives[target].append(Life(target, [State(0, "absent")]))
        if kind in TARGET_CHANGES:
            lives[target][-1].states[-1].ended_by = actor
            lives[target][-1].states.append(State(event["time"], TARGET_CHANGES[kind]))
        elif kind.startswith("GoStatus") and not lives[target]:
            lives[target].append(Life(target, [State(0, "absent"), State(0, STATUSES[event["status"]])]))
    return lives


def blame(life: Life, time: int) -> tuple[int, str] | None:
    """None if the goroutine did not exist, and neither did any that led to it."""
    state = life.states[bisect.bisect_right(life.states, time, key=lambda s: s.time) - 1]
    is_caused = state is life.states[0] or state.name == "blocked" and state.reason not in ("sleep", "network")
    found = blame(state.ended_by, time) if is_caused and state.ended_by else None
    return found or (None if state.name == "absent" else (life.goroutine, state.name))


def check(story: Any, lives: dict[int, list[Life]], label: str) -> int:
    steps = story["path"]
    if [s["from"] for s in steps] + [story["until"]] != [story["from"]] + [s["until"] for s in steps]:
        sys.exit(f"{label}: the path does not cover {story['from']} to {story['until']}")
    if any(step["from"] >= step["until"] for step in steps):
        sys.exit(f"{label}: a step takes no time")
    moments = [(time, None if step["state"] == "absent" else (step["g"], step["state"])) for step in steps
               for time in (step["from"], (step["from"] + step["until"]) // 2, step["until"] - 1)]
    if not any(all(blame(life, time) == got for time, got in moments) for life in lives[story["g"]]):
        sys.exit(f"{label}: the rule gives another path than {story}")
    return sum("for" in step for step in steps)


def check_trace(path: str, label: str) -> int:
    events = lines("dump", path, "--json", "--no-stacks")
    lives, end = follow(events), events[-1]["time"]
    busiest = sorted(lives, key=lambda g: -len(lives[g][0].states))[:2]
    late = ["--from", f"{end * 3 // 4}ns", "--until", f"{end * 7 // 8 + 1}ns"]
    choices = [["--slowest", "20"], ["--slowest", "3", *late]]
    choices += [["--goroutine", str(g)] for g in busiest] + [["--goroutine", str(g), *late] for g in busiest]
    handed_on = 0
    for choice in choices:
        stories = lines("explain", path, "--json", "--jobs", "1", *choice)
        if stories != lines("explain", path, "--json", "--jobs", "3", *choice):
            sys.exit(f"{label} {choice}: three jobs tell another story than one")
        lengths = [story["until"] - story["from"] for story in stories]
        if lengths != sorted(lengths, reverse=True):
            sys.exit(f"{label} {choice}: the slowest is not first")
        handed_on += sum(check(story, lives, f"{label} {choice}") for story in stories)
    return handed_on


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "generated.trace")
        for version in FORMATS:
            handed_on = 0
            for seed in range(SEEDS):
                lines("gen", "--to", f"1.{version}", "--seed", str(seed), "--events", "1500", "-o", path)
                handed_on += check_trace(path, f"Go 1.{version}, seed {seed}")
            if not handed_on:
                sys.exit(f"Go 1.{version}: no path went through a second goroutine")
            print(f"Go 1.{version}: {handed_on} steps on other goroutines")


if __name__ == "__main__":
    main()
