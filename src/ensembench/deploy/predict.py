"""`ensembench predict`: an exported model's predictions for the rows of a file, chunk by chunk."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from ensembench.analysis.intervals import COVERAGE
from ensembench.core.errors import InputError
from ensembench.deploy.drift import Drift
from ensembench.deploy.predictor import Predictor
from ensembench.deploy.reasons import reason_names
from ensembench.models.notes import collect_notes
from ensembench.tables.new_rows import read_rows
from ensembench.tables.wording import counted, quoted

_FORMULA_START = re.compile(r"\s*[-+@=]")
# What begins like a formula and can call nothing: an id, a handle, a sign, a number, a phone's.
_HARMLESS = re.compile(r"[-+@][\w .,:@%/-]*|[-+=]+|\+[\d ()./-]+|[-+][\d.,]+[eE]\+\d+")


@dataclass(frozen=True)
class Request:
    """What the user wants written beside each prediction."""

    keep: Sequence[str] = ()
    # Of a quantity's interval. None is the default.
    coverage: float | None = None
    reasons: int = 0


def write_predictions(
    out: TextIO,
    predictor: Predictor,
    path: Path,
    request: Request,
    layout: dict[str, Any],
    warn: Callable[[str], None],
) -> int:
    """Write the CSV, and return its number of rows. `layout` says how to read the file."""
    names = _names(predictor, request)
    if predictor.labels and not predictor.final.has_probabilities:
        warn("this model gives no probabilities. With the strategy `calibrated` it would.")
    layout = {"header": predictor.header} | layout
    writer, guard = csv.writer(out, lineterminator="\n"), _Guard()
    drift, count = Drift(predictor.profile, predictor.schema), 0
    for chunk in read_rows(path, predictor.schema, keep=request.keep, **layout):
        kept = [guard(column) for _, column in chunk.kept.items()]
        with collect_notes():
            columns = _columns(predictor, chunk.X, request, guard)
        # Nothing is written until the file has shown that it can be predicted.
        if not count:
            writer.writerow(guard(names))
        writer.writerows(zip(*kept, *columns, strict=True))
        drift.add(chunk.X)
        count += len(chunk.X)
        for note in chunk.notes:
            warn(note)
    if not count:
        writer.writerow(guard(names))
    for warning in (*drift.warnings(), *guard.warnings()):
        warn(warning)
    return count


def _names(predictor: Predictor, request: Request) -> list[str]:
    names = ["prediction"]
    if not predictor.labels:
        names += ["lower", "upper"]
    elif request.coverage is not None:
        raise InputError("--coverage is for a predicted quantity, and this model predicts classes.")
    elif predictor.final.has_probabilities:
        names += [f"p_{label}" for label in predictor.labels]
    names += reason_names(request.reasons)
    if clash := [name for name in request.keep if name in names]:
        raise InputError(f"--keep: {clash[0]!r} is also a column of the output. Leave it out.")
    return [*request.keep, *names]


class _Guard:
    """Puts an apostrophe before what a spreadsheet would run. All else joins to the input."""

    def __init__(self) -> None:
        self._first, self._count = "", 0

    def __call__(self, cells: Iterable[str]) -> list[str]:
        return [self._guarded(cell) if _is_formula(cell) else cell for cell in cells]

    def warnings(self) -> list[str]:
        if not self._count:
            return []
        return [
            f"a spreadsheet would run {counted(self._count, 'cell')}, such as "
            f"{quoted(self._first)}, so each has an apostrophe in front. Remove it before a join."
        ]

    def _guarded(self, cell: str) -> str:
        self._first, self._count = self._first or cell, self._count + 1
        return f"'{cell}"


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA_START.match(cell)) and not _HARMLESS.fullmatch(cell.strip())


def _columns(
    predictor: Predictor, typed: pd.DataFrame, request: Request, guard: _Guard
) -> list[list[Any]]:
    final, query = predictor.final, predictor.query(typed)
    prediction = final.predict(query)
    columns: list[list[Any]]
    if predictor.labels:
        columns = [guard(predictor.labels[label] for label in prediction.labels.tolist())]
        if final.has_probabilities:
            columns += prediction.probabilities.T.tolist()
    else:
        coverage = COVERAGE if request.coverage is None else request.coverage
        columns = [prediction.labels.tolist(), *final.interval(query, coverage).T.tolist()]
    if request.reasons:
        columns += [guard(each) for _, each in predictor.reasons(typed, request.reasons).items()]
    return columns
