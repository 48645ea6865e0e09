"""RFF boosting's hot loop: its assembly, its distance from the CPU's limits, and a profile."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numba
import numpy as np

from benchmarks._rff_data import holdout, synthetic
from benchmarks.harness import Case, Row, Target, race
from ensembench import RFFBoostClassifier
from ensembench.estimators.rff_boost import _numba_solver, _rounds, _sweeps
from ensembench.estimators.rff_boost._lanes import WIDE, filled, fma, load, total
from ensembench.estimators.rff_boost._problem import Rounds
from ensembench.estimators.rff_boost._sweeps import EDGE, GRADIENT, PHASE, REWEIGH, sweep
from ensembench.estimators.rff_boost._table import aligned_zeros, make_table

SIZES = ((2_000, 20), (30_000, 50), (100_000, 20), (1_000_000, 20))
SWEEPS = {"gradient": GRADIENT, "phase": PHASE, "reweigh": REWEIGH, "step α": EDGE}
# In the gradient sweep, beside two for each feature: 12 for cos and sin, 8 for exp, 4 for the sums.
MULTIPLIES_PER_ROW = 24

ARITHMETIC = {
    "512-bit": r"v(?:fn?m)?(?:add|sub|mul)\d*p[sd]\s.*zmm",
    "256-bit": r"v(?:fn?m)?(?:add|sub|mul)\d*p[sd]\s.*ymm",
    "128-bit": r"v?(?:fn?m)?(?:add|sub|mul)\d*p[sd]\s.*xmm|f(?:ml[as]|add|sub|mul)(?:\.\w+)?\s+v",
    "scalar": r"v?(?:fn?m)?(?:add|sub|mul)\d*s[sd]\s|f(?:n?m)?(?:add|sub|mul)\s+[sd]\d",
}


@numba.njit
def _repeat_sweeps(table: Any, worker: Any, kind: int, repeats: int) -> None:
    for _ in range(repeats):
        sweep(table, worker, kind, 0.1, 0.0)


@numba.njit
def _multiply_adds(like: Any, repeats: int) -> Any:
    """Three values of four registers: enough independent work to fill the multipliers."""
    a, b, c = filled(like, 2.0), filled(like, 3.0), filled(like, 4.0)
    half = filled(like, like[0] + 0.5)
    for _ in range(repeats):
        a, b, c = fma(a, half, half), fma(b, half, half), fma(c, half, half)
    return total(a + b + c)


@numba.njit
def _read(memory: Any, repeats: int) -> Any:
    sums = filled(memory, 0.0)
    for _ in range(repeats):
        for at in range(0, len(memory) - WIDE + 1, WIDE):
            sums = sums + load(memory, at)
    return total(sums)


def _prepare(X: Any, y: Any) -> tuple[Any, Any, Any]:
    table = make_table(RFFBoostClassifier()._problem(X, y, None)[1])
    sums = _numba_solver.make_block_sums(table)
    return table, *_numba_solver.make_worker(table, sums, np.zeros(2, np.int64))


def _assembly() -> Row:
    # Code loaded from the cache cannot be inspected, so the same source is compiled again.
    gradient = numba.njit(_nrt=False, error_model="numpy")(_sweeps._gradient.py_func)
    gradient(*_prepare(np.eye(2), [0, 1])[:2], 0, WIDE, 0.0)
    listing = gradient.inspect_asm(gradient.signatures[0])
    body = re.search(r"^_*ZN10ensembench\w*_gradient\w*:(.*?)^\S*func_end", listing, re.M | re.S)
    lines = [line.strip() for line in body[1].splitlines()] if body else []
    counts = Counter(
        next((kind for kind, pattern in ARITHMETIC.items() if re.match(pattern, line)), None)
        for line in lines
    )
    arithmetic = sum(counts[kind] for kind in ARITHMETIC)
    vector_share = 100 * (arithmetic - counts["scalar"]) / max(arithmetic, 1)
    calls = sum(bool(re.match(r"(call[lq]?|blr?)\s", line)) for line in lines)
    return Row(
        "RFF boosting, assembly of the gradient sweep",
        "",
        "Floating-point additions and multiplications in the function's listing, by register "
        "width. The listing includes the sums across lanes that follow the loop.",
        [
            Target("vector instructions", vector_share, "at least", 90, " %"),
            Target("calls, as to the C library's exp", calls, "at most", 0, ""),
        ],
        [
            Case(
                "instructions",
                extra={**{kind: counts[kind] for kind in ARITHMETIC}, "calls": calls},
            )
        ],
    )


def _measure(n_rows: int, n_features: int) -> tuple[Case, Case]:
    """One size's distance from the limits, and its profile."""
    X, y = holdout(*synthetic(n_rows + 100, n_features), test_size=100)[:2]
    table, worker, vectors = _prepare(X, y)
    draws = np.random.default_rng(0).normal(scale=(2 / n_features) ** 0.5, size=(100, n_features))
    rounds = Rounds(draws.copy(), np.zeros(100), np.zeros(100))
    _rounds.boost(table, worker, vectors, draws, rounds, 1 / 32, 0.0)
    counts = {name: int(worker.sweeps[kind]) for name, kind in SWEEPS.items()}

    tiles = table.coarse_tiles if len(table.coarse_tiles) else table.tiles
    n_bytes = tiles.nbytes + table.residuals.nbytes + table.share_stride * table.shares.nbytes
    memory = aligned_zeros((n_bytes // 4,), np.float32)
    memory[:] = 0  # Pages never written all map to the same one, which stays in the cache.
    repeats = 200_000_000 // X.size
    multiplies = (2 * n_features + MULTIPLIES_PER_ROW) * len(table.signs)
    work = {
        name: partial(_repeat_sweeps, table, worker, kind, repeats) for name, kind in SWEEPS.items()
    }
    work["arithmetic"] = partial(_multiply_adds, memory, repeats * multiplies // (3 * WIDE))
    work["memory"] = partial(_read, memory, repeats)
    seconds = {name: timing.seconds / repeats for name, timing in race(work).items()}

    name = f"{n_rows:,} × {n_features}"
    limits = {
        "Peak, G multiply-adds/s": multiplies / seconds["arithmetic"] / 1e9,
        "Of that peak, %": 100 * seconds["arithmetic"] / seconds["gradient"],
        "MB a sweep": n_bytes / 1e6,
        "Plain read, GB/s": n_bytes / seconds["memory"] / 1e9,
        "Of that rate, %": 100 * seconds["memory"] / seconds["gradient"],
    }
    profile = {kind: seconds[kind] * count for kind, count in counts.items()}
    profile["preparation"] = race({"": partial(_prepare, X, y)}, runs=3, warm=False)[""].seconds
    return (
        Case(name, {"gradient sweep": seconds["gradient"]}, extra=limits),
        Case(name, profile, extra={"Gradient sweeps": counts["gradient"]}),
    )


def run(options: Namespace) -> Iterator[Row]:
    yield _assembly()
    limits, profiles = zip(*(_measure(*size) for size in SIZES), strict=True)
    yield Row(
        "RFF boosting, one gradient sweep",
        "the CPU's limits",
        "CPU time on one thread, median of 5 runs in turns. The limits are a loop of as many "
        "float32 multiply-adds on registers, and a loop that only reads as many bytes.",
        cases=limits,
    )
    yield Row(
        "RFF boosting, profile of 100 rounds",
        "",
        "CPU time of each kind of sweep, times their number in a fit. Preparation is checking, "
        "ordering and storing the rows.",
        cases=profiles,
    )
