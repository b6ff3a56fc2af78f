"""Prints measurements as Markdown and JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from switches_measure import ALL_ON, Measurement, Timer

# Less shadow counts as this much, so that ratios of next to nothing do not lead the summary.
LEAST_SHADOW_KIB = 1024


@dataclass
class Comparison:
    off: Measurement
    on: Measurement

    def time_ratio(self) -> float | None:
        """For a workload that was killed, the ratio that it had reached."""
        if self.off.outcome == "timed":
            return self.off.milliseconds / self.on.milliseconds
        return self.off.over or None

    def shadow_ratio(self) -> float | None:
        if self.off.outcome != "timed":
            return None
        off, on = (
            max(each.shadow_kib, LEAST_SHADOW_KIB) for each in (self.off, self.on)
        )
        return off / on

    def time_text(self) -> str:
        if self.off.outcome != "timed":
            return outcome_text(self.off)
        return f"{self.time_ratio():.2f}{mark(self.off, self.on)}"

    def shadow_text(self) -> str:
        ratio = self.shadow_ratio()
        return "-" if ratio is None else f"{ratio:.2f}{mark(self.off, self.on)}"


def mark(*measurements: Measurement) -> str:
    return "†" if any(each.check_failed for each in measurements) else ""


def outcome_text(measurement: Measurement) -> str:
    if measurement.outcome == "timed":
        text = f"{measurement.milliseconds:.2f} ms"
    elif measurement.outcome == "over":
        text = f"over {int(measurement.over * 10) / 10:g}x"
    else:
        text = measurement.outcome
    return text + mark(measurement)


def shadow_text(measurement: Measurement) -> str:
    return f"{measurement.shadow_kib / 1024:.1f} MiB"


def label(measurement: Measurement) -> str:
    return measurement.workload + (" (10x)" if measurement.set == "large" else "")


def compare(measurements: list[Measurement]) -> list[Comparison]:
    on = {label(each): each for each in measurements if each.configuration == ALL_ON}
    return [
        Comparison(each, on[label(each)])
        for each in measurements
        if each.configuration != ALL_ON
    ]


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    print(f"| {' | '.join(header)} |")
    print("|---|" + "---:|" * (len(header) - 1))
    for row in rows:
        print(f"| {' | '.join(row)} |")


def print_ratios(
    title: str,
    measurements: list[Measurement],
    configurations: list[str],
    on_text: Callable[[Measurement], str],
    ratio_text: Callable[[Comparison], str],
) -> None:
    cells = {
        (label(each.off), each.off.configuration): ratio_text(each)
        for each in compare(measurements)
    }
    rows = [
        [label(on), on_text(on)]
        + [cells.get((label(on), name), "-") for name in configurations]
        for on in measurements
        if on.configuration == ALL_ON
    ]
    print_table(title, ["Workload", "All on", *configurations], rows)


def largest(
    comparisons: list[Comparison],
    ratio: Callable[[Comparison], float | None],
    text: Callable[[Comparison], str],
) -> list[str]:
    known = [each for each in comparisons if ratio(each) is not None]
    if not known:
        return ["-", "-"]
    worst = max(known, key=lambda each: ratio(each) or 0)
    return [label(worst.off), text(worst)]


def print_comparison(
    measurements: list[Measurement], configurations: list[str]
) -> None:
    for title, on_text, ratio_text in (
        ("Time, off / on", outcome_text, Comparison.time_text),
        ("Peak shadow, off / on", shadow_text, Comparison.shadow_text),
    ):
        print_ratios(title, measurements, configurations, on_text, ratio_text)
    rows = []
    for name in configurations:
        own = [each for each in compare(measurements) if each.off.configuration == name]
        rows.append(
            [name]
            + largest(own, Comparison.time_ratio, Comparison.time_text)
            + largest(own, Comparison.shadow_ratio, Comparison.shadow_text)
        )
    header = ["Optimization", "Most time", "Off / on", "Most shadow", "Off / on"]
    print_table("The largest ratios", header, rows)
    if mark(*measurements):
        print("\n† Its process ended with status 125: some of that check failed.")


def print_timers(timers: list[Timer], sets: list[str]) -> None:
    for name in sets:
        rows = [
            [timer.step, f"{timer.milliseconds:.1f}", str(timer.calls)]
            for timer in timers
            if timer.set == name
        ]
        print_table(f"Steps of {name}", ["Step", "Time (ms)", "Calls"], rows)


def to_json(measurements: list[Measurement], timers: list[Timer]) -> str:
    ratios = [
        {
            "configuration": each.off.configuration,
            "set": each.off.set,
            "workload": each.off.workload,
            "outcome": each.off.outcome,
            "time": each.time_ratio(),
            "shadow": each.shadow_ratio(),
        }
        for each in compare(measurements)
    ]
    return json.dumps(
        {
            "measurements": [asdict(each) for each in measurements],
            "ratios": ratios,
            "timers": [asdict(timer) for timer in timers],
        }
    )
