#!/usr/bin/env python3
"""usage: traces.py GOTRACE TESTDATA

What must hold of the summary of any trace, real, generated or damaged.
"""
import gzip
import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

GOTRACE, TESTDATA = sys.argv[1], Path(sys.argv[2])


def run(*words: object, stdin: bytes = b"", status: int = 0) -> str:
    done = subprocess.run([GOTRACE, *map(str, words)], input=stdin, capture_output=True)
    assert done.returncode == status, f"{words} exits {done.returncode}: {done.stderr!r}"
    return done.stdout.decode()


def summary(*words: object, status: int = 0) -> Any:
    return json.loads(run("summary", "--json", *words, status=status))


def sums(figures: Any) -> Counter[str]:
    """All that adds up over ranges. A function may be known only later, so the groups are taken together."""
    totals = Counter({"duration": figures["duration"], "other_pauses": figures["other_pauses"]["total"]})
    totals.update({key: figures["gc"][key]["total"] for key in ("cycles", "pauses")})
    for group in figures["goroutines"]:
        totals.update({key: group[key] for key in ("created", "running", "runnable", "syscall")})
        totals["blocked"] += sum(group["blocked"].values())
    return totals


class Traces(unittest.TestCase):
    folder: Path
    real = sorted(TESTDATA.glob("go1.*/*.trace")) + sorted(TESTDATA.glob("planted/*.trace"))
    generated: list[Path] = []

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        for seed, release in enumerate(["1.5", "1.11", "1.21", "1.22", "1.23", "1.26"] * 4):
            cls.generated.append(cls.folder / f"{seed}.trace")
            run("gen", "--seed", seed, "--events", 3000, "--to", release, "-o", cls.generated[-1])

    def test_it_fits_a_screen(self) -> None:
        for trace in self.real + self.generated:
            lines = run("summary", trace).splitlines()
            self.assertLessEqual(len(lines), 40, trace)
            for line in lines:  # A command is never cut.
                self.assertTrue(len(line) <= 110 or line.startswith("      gotrace "), f"{trace}: {line}")
                self.assertNotRegex(line, r"[\x00-\x1f\x7f]| $")

    def test_it_counts_what_check_does(self) -> None:
        for trace in self.real:
            got, wanted = summary(trace), json.loads(run("check", "--json", trace))
            self.assertEqual(got["duration"], wanted["duration"], trace)
            self.assertEqual(sum(group["count"] for group in got["goroutines"]), wanted["goroutines"], trace)
            self.assertEqual(got["gc"]["cycles"]["count"], wanted["gc_cycles"], trace)
            self.assertEqual(max(got["gc"]["pauses"]["max"], got["other_pauses"]["max"]),
                             wanted.get("longest_pause", {"duration": 0})["duration"], trace)

    def test_two_ranges_add_up_to_the_whole(self) -> None:
        choice = random.Random(17)
        for trace in self.real + self.generated:
            whole = summary(trace)
            middle = f"{choice.randint(1, whole['duration'])}ns"
            self.assertEqual(sums(summary(trace, "--until", middle)) + sums(summary(trace, "--from", middle)),
                             +sums(whole), f"{trace} at {middle}")

    def test_a_pipe_and_any_number_of_jobs_give_the_same(self) -> None:
        for release in "1.21", "1.26":
            trace = self.folder / "long.trace"
            run("gen", "--seed", 3, "--events", 150_000, "--to", release, "-o", trace)
            length = summary(trace)["duration"]
            for options in (), ("--from", f"{length // 2}ns", "--until", f"{length * 3 // 4}ns"):
                piped = run("summary", "--json", "-", "--jobs", 1, *options, stdin=gzip.compress(trace.read_bytes(), 1))
                self.assertEqual(json.loads(piped), summary(trace, "--jobs", 3, *options) | {"file": "-"})

    def test_its_commands_can_be_pasted(self) -> None:
        trace = self.folder / "it's a $tour.trace"
        shutil.copy(TESTDATA / "go1.26/tour.trace", trace)
        for options in (), ("--from", "1ms", "--until", "71ms"):
            figures = summary(trace, *options)
            rows = [max(figures[key], key=lambda row: int(row["max"])) for key in ("tasks", "regions")]
            lines = [line for line in run("summary", trace, *options).splitlines() if "gotrace explain" in line]
            if options:  # One task began before the range, and outlasts it.
                explained = json.loads(run(*shlex.split(lines.pop(1))[1:], "--json"))
                self.assertTrue(explained["from"] < 1_000_000 and explained["until"] > 71_000_000)
            for line, row in zip(lines, [*rows, figures["scheduling"]], strict=True):
                explained = json.loads(run(*shlex.split(line)[1:], "--json"))
                self.assertEqual([explained[end] for end in ("from", "until")],
                                 [row["slowest"][end] for end in ("from", "until")], line)

    def test_a_damaged_file_gives_what_is_readable(self) -> None:
        trace = TESTDATA / "damaged/cut-1.23.trace"
        figures = summary(trace, status=3)
        self.assertTrue(figures["damaged"])
        self.assertEqual(figures["duration"], json.loads(run("check", "--json", trace, status=1))["duration"])
        self.assertIn("The trace is damaged", run("summary", trace, status=3))
        self.assertNotIn("damaged", summary(trace, "--until", "1ms"))
        self.assertEqual(run("summary", TESTDATA / "damaged/cut-first-generation-1.26.trace", status=1), "")
        self.assertEqual(run("summary", TESTDATA / "go1.26/tour.trace", "--max-memory", "100kB", status=1), "")

    def test_what_it_keeps_of_tasks_obeys_the_memory_limit(self) -> None:
        lines = ["Trace Go1.22"]
        for number in range(1, 101):  # Each generation is small, so that the reader needs little.
            lines += [f"EventBatch gen={number} m=1 time={number * 10**6}", "ProcStatus dt=1 p=0 pstatus=1",
                      "GoStatus dt=1 g=1 m=1 gstatus=2",
                      *["UserTaskBegin dt=1 task=1 parent_task=0 name_string=0 stack=0",
                        "UserTaskEnd dt=1 task=1 stack=0"] * 3000,
                      f"EventBatch gen={number} m={2**64 - 1} time={number * 10**6}", "Frequency freq=1000000000"]
        trace = self.folder / "tasks.trace"
        run("asm", "-", "-o", trace, stdin="\n".join(lines).encode())
        self.assertEqual(summary(trace)["tasks"][0]["count"], 300_000)
        self.assertEqual(summary(trace, "--max-memory", "3MB", "--until", "9500us")["tasks"][0]["count"], 30_000)
        self.assertEqual(run("summary", trace, "--max-memory", "3MB", status=1), "")

    def test_many_files_get_a_row_each(self) -> None:
        usual, slow = TESTDATA / "go1.26/busy.trace", TESTDATA / "planted/mutex-refreshCache-1.26.trace"
        files = [usual, slow, usual, TESTDATA / "damaged/cut-1.23.trace", self.folder / "missing"]
        rows = run("summary", *files, status=1).splitlines()[1:6]
        for row, file in zip(rows, files, strict=True):
            self.assertIn(file.name[-19:], row)
            self.assertLessEqual(len(row), 110)
        self.assertNotIn("*", rows[0])
        self.assertIn(" *60.4ms ", rows[1])
        self.assertEqual([row.split()[-1] for row in rows[3:]], ["damaged", "failed"])
        lines = run("summary", "--json", *files[:4], status=3).splitlines()
        self.assertEqual([json.loads(line)["file"] for line in lines], list(map(str, files[:4])))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
