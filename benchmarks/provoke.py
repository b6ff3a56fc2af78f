#!/usr/bin/env python3
"""Shows how many of the racy cases that are right alone `warpsan provoke` makes go wrong."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WARPSAN = ROOT / "bin/warpsan"
CASES = ROOT / "tests/bin/cases_optimized"
OUTCOMES = ["differed", "same", "never-met", "not-reached", "cannot-hold"]
RUNS_ALONE = 3

# A signal, a wait or a barrier keeps these in order. What they lack is a fence or a scope.
KINDS_IN_ORDER = {
    "missing-acquire",
    "missing-proxy-fence",
    "missing-release",
    "read-only-load",
    "scope-too-narrow",
}

# One side of these is no access.
KINDS_OF_LIFETIMES = {
    "exit-during-copy",
    "peer-exited",
    "peer-not-started",
    "unordered-allocation",
    "unordered-free",
}


def run(*command: str | Path) -> str:
    return subprocess.run(
        command, check=False, capture_output=True, text=True, timeout=300
    ).stdout


def right_alone(cases: list[str]) -> list[str]:
    """One process runs many. A case that faults ends it, and the next goes on from there."""
    right: list[str] = []
    while cases:
        lines = run(CASES, *cases, "racy").splitlines()
        results = [line for line in lines if ": the result is " in line]
        right += [line.split(":")[0] for line in results if line.endswith("right")]
        cases = cases[len(results) + 1 :]
    return right


def group_of(race: dict[str, Any]) -> str:
    threads = race["threads"]
    if race["kind"] in KINDS_IN_ORDER:
        return "Accesses in order, with no fence"
    if race["kind"] in KINDS_OF_LIFETIMES:
        return "An allocation, a free, a start or an exit"
    if threads is None:
        return "Two operations"
    if threads["relation"] in ("same-instruction", "same-warp"):
        return "One warp"
    if race["kind"] in ("missing-wait", "wrong-parity"):
        return "An asynchronous operation and another warp"
    return "Two warps of a launch"


def provoke(case: str) -> tuple[str, str]:
    """Returns the group and the outcome of the case's first race."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "races.json"
        options: list[str | Path] = ["--memory-limit", "512M", "--json", report]
        run(WARPSAN, *options, CASES, case, "racy")
        run(WARPSAN, "provoke", *options, "--race", "1", report, CASES, case, "racy")
        race = json.loads(report.read_text())["reports"][0]
    result = race["provocation"] or {"outcome": "failed", "runs": []}
    print(case, race["kind"], result["outcome"], result["runs"], file=sys.stderr)
    return group_of(race), result["outcome"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("case", nargs="*", help="default: all")
    arguments = parser.parse_args()
    cases = sorted(arguments.case or run(CASES, "--list").split())
    for _ in range(RUNS_ALONE):
        cases = right_alone(cases)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = Counter(pool.map(provoke, cases))
    print("| The race is of | Cases |", " | ".join(OUTCOMES), "|")
    print("|---" + "|---:" * (1 + len(OUTCOMES)) + "|")
    for group in sorted({group for group, _ in results}):
        total = sum(count for key, count in results.items() if key[0] == group)
        counts = [total, *(results[group, outcome] for outcome in OUTCOMES)]
        print("|", group, "|", " | ".join(map(str, counts)), "|")


if __name__ == "__main__":
    main()
