"""Checking a study's file: all of it against the config, and a sample by computing it again."""

import itertools
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensembench.core.types import Floats
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.provenance import edited_files
from ensembench.experiment.studies.pieces import Piece, compute_pieces, describe
from ensembench.experiment.studies.plan import PlannedStudy
from ensembench.experiment.verdict import (
    IDENTICAL_SHARE,
    TOLERATED_ROWS,
    TOLERATED_SHARE,
    Verdict,
    sample_in_turn,
)
from ensembench.results.studies import NO_MODEL, Record, StudyResults, seal, unpack_field

SAMPLE_SECONDS = 20

# An ill-posed corner of a grid, such as too small a ν, may go either way on another machine.
_STEADY_CANDIDATES = 0.8
TOLERANCE = (
    f"a study's accuracy may move by {TOLERATED_ROWS} rows or {TOLERATED_SHARE:.0%} of them, "
    f"whichever is more (in a grid, for {_STEADY_CANDIDATES:.0%} of the candidates), and "
    f"{TOLERATED_SHARE:.0%} of a drawn plane may change class; a third of the accuracies must "
    "stay exactly as they are"
)


@dataclass(frozen=True, eq=False)
class _Stored:
    piece: Piece
    record: Record
    seconds: float


def verify_studies(
    planned: list[PlannedStudy],
    stored: dict[str, StudyResults],
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    found = [f"study {each.label}: not stored" for each in planned if each.label not in stored]
    pairs = [(each, stored[each.label]) for each in planned if each.label in stored]
    if changed := dict.fromkeys(line for pair in pairs for line in _changed_inputs(*pair)):
        return Verdict(changed=tuple(changed))
    by_study = [_match(*pair, found) for pair in pairs]
    chosen = list(itertools.chain(*by_study))
    if not everything:
        shuffled = [random.Random(0).sample(each, len(each)) for each in by_study]
        chosen = sample_in_turn(shuffled, sample, lambda each: each.seconds, SAMPLE_SECONDS)
    fresh = compute_pieces("studies", (each.piece for each in chosen), None, execution, progress)
    tolerated, kept = 0, []
    for each in chosen:
        then, now = each.record, each.piece.record(fresh[each.piece.key])
        unlike = _unlike(then, now)
        close = then["status"] == now["status"] and _within_tolerance(then, now)
        kept.append(_exact_share(then, now) if close else 0.0)
        if unlike and tolerant and close:
            tolerated += 1
        elif unlike:
            found.append(f"{each.piece}: {unlike}")
    if tolerated:
        progress.say(f"Tolerance: {TOLERANCE}.")
        if np.mean(kept) < IDENTICAL_SHARE:
            found.append(f"{1 - np.mean(kept):.0%} of the studies' accuracies have moved")
    return Verdict(len(chosen), tolerated, tuple(sorted(found)))


def _changed_inputs(planned: PlannedStudy, stored: StudyResults) -> Iterator[str]:
    checksums = {_text(_origin(each)): each["checksum"] for each in stored.heading["datasets"]}
    for sample in planned.samples:
        now = sample.data.table.checksum
        if (then := checksums.get(_text(sample.cell), now)) != now:
            name = sample.cell["dataset"]
            yield f"data changed: {name} had the checksum {then[:12]}, and now has {now[:12]}"
    for label, contender in planned.contenders.items():
        revision = contender.recipe.model.revision()
        if stored.heading["models"].get(label, {}).get("revision", revision) != revision:
            yield f"model changed: the code of {label} is not what these results came from"
        sources = stored.heading.get("sources", {}).get(label, {})
        for name in edited_files(contender.recipe, sources):
            yield f"model changed: {name}, which {label} used, has been edited or removed"


def _match(planned: PlannedStudy, stored: StudyResults, found: list[str]) -> list[_Stored]:
    """Pair the finished records with their pieces, adding to ``found`` whatever is amiss."""
    label, before = planned.label, len(found)
    by_cell = {
        _text(record.get("cell")): (record, seconds)
        for record, seconds in zip(stored.records, stored.seconds, strict=True)
    }
    if repeated := len(stored.records) - len(by_cell):
        found.append(f"study {label}: {repeated} records are repeated")
    for record in stored.records:
        if record.get("check") != seal(record):
            place = describe(label, record.get("cell", {}))
            found.append(f"{place}: the record was changed after it was written")
    pieces = planned.pieces
    if len(found) == before and all(_text(piece.cell) in by_cell for piece in pieces):
        # What is derived from the records can be checked only if they are sound.
        sound = [by_cell[_text(piece.cell)][0] for piece in pieces]
        pieces = [*pieces, *planned.sequels(sound)]
        if unlike := _unlike(_comparable(stored.heading), _comparable(planned.heading(sound))):
            found.append(f"study {label}: {unlike}")
        for cell in by_cell.keys() - {_text(piece.cell) for piece in pieces}:
            found.append(f"{describe(label, json.loads(cell))}: stored, but not in the config")
    matched = []
    for piece in pieces:
        record, seconds = by_cell.get(_text(piece.cell), ({}, {}))
        if not record:
            found.append(f"{piece}: missing from the study's file")
        elif record.get("status") in ("ok", *NO_MODEL):
            matched.append(_Stored(piece, record, seconds.get("total", 1.0)))
    return matched


def _unlike(then: Any, now: Any, place: str = "") -> str:
    """The first difference, in words; "" if there is none."""
    if isinstance(then, dict) and isinstance(now, dict):
        if then.get("status") != now.get("status"):
            return f"stored as {then.get('status')}, and now {now['status']}: {now['note']}"
        names = [name for name in {**now, **then} if place or name != "check"]
        parts = (_unlike(then.get(n), now.get(n), f"{place}.{n}".lstrip(".")) for n in names)
        return "" if _same_field(then, now) else next(filter(None, parts), "")
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = enumerate(zip(then, now, strict=True))
        return next(filter(None, (_unlike(a, b, f"{place}[{i}]") for i, (a, b) in pairs)), "")
    if then == now:
        return ""
    return f"{place} is stored as {str(then)[:60]}, and recomputed as {str(now)[:60]}"


def _same_field(then: Record, now: Record) -> bool:
    """Two builds of zlib may pack the same values differently."""
    both = [_field(each) for each in (then, now) if "step" in each and "levels" in each]
    return len(both) == 2 and np.array_equal(both[0], both[1])


def _field(packed: Record) -> Floats:
    try:
        return unpack_field(packed)
    except ValueError:
        return np.array([np.nan])


def _accuracies(record: Record) -> tuple[Floats, int]:
    """A record's headline accuracies, with NaN for none, and the rows that they are shares of."""
    if "rounds" in record:
        errors = np.array([state["errors"] for state in record["rounds"]])
        return 1 - errors / record["n_train"], record["n_train"]
    name = next((n for n in ("accuracy", "test_accuracy") if n in record), "train_accuracy")
    rows = record.get("n_test") or record.get("n_train", 1)
    return np.atleast_1d(np.array(record.get(name), dtype=float)), rows


def _within_tolerance(then: Record, now: Record) -> bool:
    (before, rows), (after, rows_now) = _accuracies(then), _accuracies(now)
    if before.shape != after.shape or rows != rows_now:
        return False
    allowed = max(TOLERATED_ROWS / rows, TOLERATED_SHARE) + 1e-6
    steady = np.isclose(before, after, rtol=0, atol=allowed, equal_nan=True)
    planes = zip(then.get("rounds", [then]), now.get("rounds", [now]), strict=True)
    return steady.sum() >= _STEADY_CANDIDATES * steady.size and all(
        np.mean((_field(a["output"]) > 0) != (_field(b["output"]) > 0)) <= TOLERATED_SHARE
        for a, b in planes
        if "output" in a
    )


def _exact_share(then: Record, now: Record) -> float:
    same = np.isclose(_accuracies(then)[0], _accuracies(now)[0], rtol=0, atol=0, equal_nan=True)
    return float(same.mean()) if same.size else 1.0


def _comparable(heading: dict[str, Any]) -> dict[str, Any]:
    """Without what may change harmlessly: the order of a stress study's factors, looks, wording."""
    datasets = {
        " ".join(map(str, _origin(each).values())): {**each, "caveats": None}
        for each in heading["datasets"]
    }
    models = {k: about | {"color": None, "marker": None} for k, about in heading["models"].items()}
    return heading | {"datasets": datasets, "models": models, "environment": None, "sources": None}


def _origin(about: dict[str, Any]) -> dict[str, Any]:
    return {name: about[name] for name in ("dataset", "factor", "level") if name in about}


def _text(cell: object) -> str:
    return json.dumps(cell, sort_keys=True)
