"""Timing side by side, targets, and the benchmarks' Markdown and JSON.

The JSON file, whose rows are sorted by benchmark:

    {"format": 1,
     "rows": [{
        "benchmark": "rff_fit",        the module; running it again replaces all of its rows
        "what": "RFF boosting, fit", "against": "our SciPy solver",
        "method": "CPU time on one thread, median of 5 runs, …",
        "targets": [{"name": "speed-up, geometric mean", "value": 31.2, "unit": "×",
                     "relation": "at least" | "at most", "bound": 20, "met": true}],
        "met": true,                   all targets are met; null for a row without targets
        "score_name": "test accuracy, %",
        "cases": [{"name": "sonar", "seconds": {contender: 0.002}, "scores": {contender: 87.3},
                   "extra": {heading: number or text}}],
        "notes": ["…"],                what was left out, and whatever else a reader needs
        "environment": {"date": "2030-01-31", "cpu": "…", "cores": 2, "memory_gib": 8.0,
                        "load": 0.1, "system": "…", "python": "…", "libraries": {name: version}}
     }]}

``scores`` and ``extra`` may be empty, and a number that is not finite is null. ``load`` is the
system's load average when the command started.
"""

import json
import math
import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import psutil

from ensembench.core.files import FORMAT, check_format, write_atomically

Result = TypeVar("Result")

CPU = time.process_time  # For work on one thread of this process: other programs matter less.
WALL = time.perf_counter  # For several threads or processes.

LIBRARIES = ("ensembench", "numpy", "scipy", "scikit-learn", "numba", "lightgbm", "xgboost")
LIBRARIES += ("catboost", "chimeraboost", "fastrvm")


@dataclass(frozen=True)
class Target:
    name: str
    value: float
    relation: Literal["at least", "at most"]
    bound: float
    unit: str = "×"  # Written straight after the number, so a word starts with a space.

    @property
    def met(self) -> bool:
        at_least = self.relation == "at least"
        return bool(self.value >= self.bound if at_least else self.value <= self.bound)


@dataclass(frozen=True)
class Case:
    """One dataset or setting, with each contender's time and score."""

    name: str
    seconds: Mapping[str, float] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    extra: Mapping[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    """One line of the table, with the measurements behind it."""

    what: str
    against: str
    method: str
    targets: Sequence[Target] = ()
    cases: Sequence[Case] = ()
    score_name: str = "test accuracy, %"
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Timing(Generic[Result]):
    seconds: float  # The median.
    result: Result  # What the last run returned.


def race(
    contenders: Mapping[str, Callable[[], Result]],
    runs: int = 5,
    clock: Callable[[], float] = CPU,
    warm: bool = True,
) -> dict[str, Timing[Result]]:
    """Time the contenders in turns, so that a change in the machine's pace affects all alike.

    With ``warm``, each first runs once untimed; a slow contender is better warmed on small data.
    """
    if warm:
        for contender in contenders.values():
            contender()
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    results: dict[str, Result] = {}
    for _ in range(runs):
        for name, contender in contenders.items():
            start = clock()
            result = contender()
            seconds[name].append(clock() - start)
            results[name] = result
    return {name: Timing(statistics.median(seconds[name]), results[name]) for name in contenders}


def speed_ups(cases: Sequence[Case], ours: str, *peers: str) -> list[float]:
    """For each case, the time of the fastest peer divided by ours."""
    return [min(case.seconds[peer] for peer in peers) / case.seconds[ours] for case in cases]


def mean_score(cases: Sequence[Case], contender: str) -> float:
    return statistics.fmean(case.scores[contender] for case in cases)


def environment() -> dict[str, Any]:
    libraries = {}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            libraries[name] = metadata.version(name)
    return {
        "date": date.today().isoformat(),
        "cpu": _cpu(),
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30, 1),
        "load": round(psutil.getloadavg()[0], 2),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "libraries": libraries,
    }


def _cpu() -> str:
    from llvmlite.binding import get_host_cpu_name

    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0]
    return f"{name.strip(': ' + chr(9))} ({get_host_cpu_name()})"


def record(benchmark: str, row: Row, machine: Mapping[str, Any]) -> dict[str, Any]:
    """The row as the JSON file holds it."""
    fields = {"benchmark": benchmark, **asdict(row), "environment": machine}
    fields["targets"] = [{**asdict(target), "met": target.met} for target in row.targets]
    fields["met"] = all(target.met for target in row.targets) if row.targets else None
    text = json.dumps(fields, default=lambda numpy_scalar: numpy_scalar.item())
    plain: dict[str, Any] = json.loads(text, parse_constant=lambda _: None)
    return plain


def load(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    stored = json.loads(path.read_text(encoding="utf-8"))
    check_format(stored.get("format") if isinstance(stored, dict) else None, path)
    return list(stored["rows"])


def save(path: Path, benchmark: str, records: Sequence[dict[str, Any]]) -> None:
    """Replace this benchmark's rows, and keep the others."""
    rows = [row for row in load(path) if row["benchmark"] != benchmark] + list(records)
    rows.sort(key=lambda row: row["benchmark"])
    text = json.dumps({"format": FORMAT, "rows": rows}, indent=1, ensure_ascii=False)
    write_atomically(path, f"{text}\n".encode())


def details(row: Mapping[str, Any]) -> str:
    """A record's measurements, in Markdown."""
    title = f"{row['what']}, against {row['against']}" if row["against"] else row["what"]
    parts, cases = [f"### {title}", row["method"]], row["cases"]
    if cases:
        timed = [name for case in cases for name in (*case["seconds"], *case["scores"])]
        names = list(dict.fromkeys(timed))
        extras = list(dict.fromkeys(name for case in cases for name in case["extra"]))
        lines = [
            [case["name"]]
            + [_time_and_score(case, name) for name in names]
            + [_number(case["extra"].get(name, "")) for name in extras]
            for case in cases
        ]
        if any(case["scores"] for case in cases):
            parts[-1] += f" In brackets: {row['score_name']}."
        parts.append(table(["", *names, *extras], lines))
    return "\n\n".join([*parts, *row["notes"]])


def summary(rows: Sequence[Mapping[str, Any]], with_targets: bool = True) -> str:
    """All the records' figures in one Markdown table, and the machines they were measured on."""
    machines = list(dict.fromkeys(_machine(row["environment"]) for row in rows))
    lines = [
        [
            row["what"] if i == 0 else "",
            row["against"] if i == 0 else "",
            target["name"],
            _number(target["value"]) + target["unit"],
            str(machines.index(_machine(row["environment"])) + 1) if i == 0 else "",
            f"{target['relation']} {_number(target['bound'])}{target['unit']}",
            "met" if target["met"] else "**missed**",
        ]
        for row in rows
        for i, target in enumerate(row["targets"])
    ]
    headings = ["What", "Against", "Measure", "Result", "Machine", "Target", ""]
    shown = slice(None if with_targets else 5)
    figures = [table(headings[shown], [line[shown] for line in lines])] if lines else []
    numbered = (f"{number}. {machine}" for number, machine in enumerate(machines, 1))
    return "\n\n".join([*figures, "\n".join(numbered)])


def _machine(machine: Mapping[str, Any]) -> str:
    return f"{machine['cpu']}, {machine['cores']} cores; Python {machine['python']}."


def _time_and_score(case: Mapping[str, Any], name: str) -> str:
    seconds, score = case["seconds"].get(name), case["scores"].get(name)
    text = ""
    if seconds is not None:
        text = f"{_number(seconds)} s" if seconds >= 1 else f"{_number(1000 * seconds)} ms"
    return text if score is None else f"{text} ({score:.1f})".lstrip()


def _number(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return "n/a" if value is None else value
    return f"{value:,.0f}" if math.fabs(value) >= 100 else f"{value:.3g}"


def table(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    rows = [headings, ["---"] * len(headings), *lines]
    return "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows)
