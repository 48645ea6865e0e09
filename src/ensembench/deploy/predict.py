"""`ensembench predict`: an exported model's answers for the rows of a file, chunk by chunk."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ensembench.core.errors import InputError
from ensembench.deploy.drift import Drift
from ensembench.deploy.predictor import Predictor
from ensembench.models.notes import collect_notes
from ensembench.results.tables import as_cell
from ensembench.tables.rows import read_rows

PREDICTION = "prediction"


def write_predictions(
    out: TextIO,
    model: Predictor,
    path: Path,
    keep: Sequence[str],
    layout: dict[str, Any],
    warn: Callable[[str], None],
) -> int:
    """Returns the number of rows. `layout` overrides how the training table was read."""
    coding, final = model.coding, model.final
    answers = [PREDICTION, *(f"p_{label}" for label in model.labels if final.has_probabilities)]
    if clash := [name for name in keep if name in answers]:
        raise InputError(f"--keep: {clash[0]!r} is also a column of the output. Leave it out.")
    if not final.has_probabilities:
        warn("this model gives no probabilities. With the strategy `calibrated` it would.")
    levels = coding.named_levels
    decimal = next((each.decimal for each in model.schema.features if each.decimal), None)
    reading = {"header": model.header, "decimal": decimal, "missing": model.schema.missing}
    chunks = read_rows(path, coding.columns, levels, keep=keep, **reading | layout)
    # Nothing is written until the file has shown that it has the columns.
    chunk = next(chunks, None)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_as_text, [*keep, *answers]))
    labels = np.array(list(map(_as_text, model.labels)), dtype=object)
    drift, rows = Drift(model.profile, levels), 0
    while chunk is not None:
        with collect_notes():
            answer = model.predict(chunk.X)
        kept = [map(_as_text, column) for _, column in chunk.kept.items()]
        proba = answer.probabilities.T.tolist() if final.has_probabilities else []
        writer.writerows(zip(*kept, labels[answer.labels], *proba, strict=True))
        drift.add(chunk.X)
        rows += len(chunk.X)
        for note in chunk.notes:
            warn(note)
        chunk = next(chunks, None)
    for warning in drift.warnings():
        warn(warning)
    return rows


def _as_text(cell: str) -> str:
    """Guarded against running as a formula, unless it is a number such as -1."""
    guarded: str = as_cell(cell)
    if guarded == cell:
        return cell
    try:
        float(cell)
    except ValueError:
        return guarded
    return cell
