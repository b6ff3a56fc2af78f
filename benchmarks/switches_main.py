"""Shows what each of warpsan's optimizations is worth.

Measures each workload's time and peak shadow with all optimizations on, and then with each
one off. Prints each measurement as it is made, and Markdown tables of the ratios at the end.
SIGINT and SIGTERM end the run early, with the tables so far. Nothing else may use the GPU.

The sets are: kernels; large, which is the same at 10 times the size; irregular; and
frameworks and models, which need PyTorch.

Exit status: 0 success, 1 failure, 2 bad usage, 77 no GPU.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import switches_tables as tables
from switches_measure import Bench, Measurement, WorkloadSet, say
from switches_process import Stopped

NO_GPU = 77
BAD_USAGE = 2

HERE = Path(__file__).resolve().parent
WARPSAN = str(HERE.parent / "bin" / "warpsan")
WORKLOADS = str(HERE / "workloads")
FRAMEWORKS = str(HERE / "frameworks.py")

# Each set's command, the option that lists its workloads, and its timeout in seconds.
SETS = {
    "kernels": ([WORKLOADS], "--list", 30),
    "large": ([WORKLOADS, "--scale", "10", "--runs", "1"], "--list", 30),
    "irregular": ([WORKLOADS, "--runs", "1"], "--list-irregular", 10),
    "frameworks": ([FRAMEWORKS, "--brief"], "--list", 60),
    "models": ([FRAMEWORKS, "--brief"], "--list-models", 60),
}


def name_list(text: str) -> list[str]:
    return list(dict.fromkeys(text.split(",")))


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    for option, text in (
        ("--only", "the optimizations to switch off in turn; a+b is both at once"),
        ("--sets", "the sets to measure (default: all)"),
        ("--workloads", "measure only these workloads of the sets"),
        ("--skip", "leave out these workloads"),
    ):
        add(option, type=name_list, default=[], metavar="NAME,...", help=text)
    add("--reference", action="store_true", help="also measure with all off")
    add("--timers", action="store_true", help="time warpsan's steps, with all on")
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    add(
        "--jobs",
        type=int,
        default=6,
        choices=range(1, 65),
        metavar="N",
        help="processes at a time (default 6); each holds 3 GB of the GPU or more",
    )
    add(
        "--limit",
        type=positive,
        default=3,
        metavar="N",
        help="kill a workload 2 s after N times its time with all on (default 3)",
    )
    add(
        "--timeout",
        type=positive,
        metavar="SECONDS",
        help="for a workload with all on (default 10 to 60, by its set)",
    )
    options = parser.parse_args()
    if options.timers and (options.only or options.reference):
        parser.error("--timers switches nothing off")
    return options


def output_of(*command: str) -> list[str]:
    return subprocess.check_output(command, text=True, timeout=60).split()


def require_known(kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            say(f"no {kind} '{name}'; choose from: {' '.join(dict.fromkeys(known))}")
            sys.exit(BAD_USAGE)


def choose_sets(options: argparse.Namespace) -> list[WorkloadSet]:
    require_known("set", options.sets, list(SETS))
    sets: list[WorkloadSet] = []
    known = []
    for name in options.sets or SETS:
        command, list_option, timeout = SETS[name]
        listed = output_of(command[0], list_option)
        known += listed
        wanted = set(options.workloads or listed) - set(options.skip)
        chosen = [workload for workload in listed if workload in wanted]
        # Sets of one command share a process, as PyTorch's libraries start up slowly.
        if shared := next((each for each in sets if each.command == command), None):
            shared.name += f" and {name}" if chosen else ""
            shared.workloads += chosen
        elif chosen:
            sets.append(WorkloadSet(name, command, chosen, options.timeout or timeout))
    require_known("workload", options.workloads + options.skip, known)
    return sets


def choose_configurations(options: argparse.Namespace) -> list[str]:
    if options.timers:
        return []
    known = output_of(WARPSAN, "--list-optimizations")
    for configuration in options.only:
        require_known("optimization", configuration.split("+"), [*known, "all"])
    chosen = (options.only or known) + (["all"] if options.reference else [])
    return list(dict.fromkeys(chosen))


def measure_all(
    bench: Bench, sets: list[WorkloadSet], configurations: list[str], jobs: int
) -> None:
    def measure_off(
        workloads: WorkloadSet, name: str, all_on: Future
    ) -> dict[str, Measurement]:
        return bench.measure(workloads, name, all_on.result())

    # The pool starts tasks in order, so one with all on never waits for those that need it.
    with ThreadPoolExecutor(jobs) as pool:
        all_on = [pool.submit(bench.measure, workloads) for workloads in sets]
        off = [
            pool.submit(measure_off, workloads, name, on)
            for name in configurations
            for workloads, on in zip(sets, all_on, strict=True)
        ]
        # A signal may go to another thread, and is handled only when this one wakes.
        while not all(task.done() for task in all_on + off):
            time.sleep(0.1)
    for error in (task.exception() for task in all_on + off):
        if error and not isinstance(error, Stopped):
            say(repr(error))
        bench.has_failed |= error is not None


def run(options: argparse.Namespace) -> int:
    sets = choose_sets(options)
    configurations = choose_configurations(options)
    device = subprocess.run(
        [WORKLOADS, "--device"], capture_output=True, text=True, timeout=60, check=False
    )
    if device.returncode == NO_GPU:
        say("skipped: no GPU")
        return NO_GPU
    device.check_returncode()
    if options.json:
        # A path that cannot be written should fail before the measurements.
        options.json.write_text("")

    start = time.monotonic()
    measurements: list[Measurement] = []

    def record(new: Measurement) -> None:
        measurements.append(new)
        say(
            f"[{time.monotonic() - start:.0f} s] {new.configuration}: {tables.label(new)}: "
            f"{tables.outcome_text(new)}, {tables.shadow_text(new)}"
        )

    warpsan = [WARPSAN, "--error-exitcode", "0"] + (
        ["--timers"] if options.timers else []
    )
    # Work on the CPU must leave cores to the process that is being timed.
    threads = max(1, len(os.sched_getaffinity(0)) // (options.jobs + 1))
    environment = {"WARPSAN_LOG": "debug", "OMP_NUM_THREADS": str(threads)}
    bench = Bench(warpsan, environment, options.limit, record)

    def stop(*_: object) -> None:
        bench.gpu.is_stopped = True

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    measure_all(bench, sets, configurations, options.jobs)

    names = [each.name for each in sets]
    measurements.sort(key=lambda each: names.index(each.set))
    print(f"\n{device.stdout.strip()}")
    if options.timers:
        tables.print_timers(bench.timers, names)
    else:
        tables.print_comparison(measurements, configurations)
    if options.json:
        options.json.write_text(tables.to_json(measurements, bench.timers))
    return 1 if bench.has_failed else 0


def main() -> int:
    options = parse_options()
    if not Path(WARPSAN).exists() or not Path(WORKLOADS).exists():
        say("build the project, and use the build's copy of this script")
        return 1
    try:
        return run(options)
    except (OSError, subprocess.SubprocessError) as error:
        say(str(error))
        return 1
