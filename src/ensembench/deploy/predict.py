"""`ensembench predict`: an exported model's answers for the rows of a file, chunk by chunk."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TextIO

import joblib
import numpy as np

from ensembench.core.errors import InputError
from ensembench.deploy.drift import Drift
from ensembench.deploy.predictor import Predictor
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.results.tables import as_cell
from ensembench.tables.rows import read_rows

PREDICTION = "prediction"


def is_exported_model(path: Path) -> bool:
    """Without unpickling it, which would run whatever it holds."""
    content = path.read_bytes()
    modules = (Predictor.__module__, "ensembench.runner.predictor")
    return content.startswith(b"\x80") and any(each.encode() in content for each in modules)


def holds_predictions(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return PREDICTION in (next(csv.reader([file.readline(100_000)])) or [PREDICTION])


def load_model(path: Path) -> Predictor:
    advice = "`ensembench export results/<name>` makes one."
    if not path.is_file():
        raise InputError(f"There is no model {path}. {advice}")
    try:
        model = joblib.load(path) if is_exported_model(path) else None
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be loaded: {describe_failure(error)}") from error
    if not isinstance(model, Predictor):
        raise InputError(f"{path} is no exported model. {advice}")
    return model


def write_predictions(
    out: TextIO,
    model: Predictor,
    path: Path,
    keep: Sequence[str],
    layout: dict[str, Any],
    warn: Callable[[str], None],
) -> int:
    """Returns the number of rows. `layout` overrides how the training table was read."""
    coding, final = model._coding, model._tuned
    answers = [PREDICTION, *(f"p_{label}" for label in model._labels if final.has_probabilities)]
    if clash := [name for name in keep if name in answers]:
        raise InputError(f"--keep: {clash[0]!r} is also a column of the output. Leave it out.")
    if not final.has_probabilities:
        warn("this model gives no probabilities. With the strategy `calibrated` it would.")
    levels = coding.named_levels
    chunks = read_rows(path, coding.columns, levels, keep=keep, **model._reading | layout)
    # Nothing is written until the file has shown that it has the columns.
    chunk = next(chunks, None)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_as_text, [*keep, *answers]))
    labels = np.array(list(map(_as_text, model._labels)), dtype=object)
    drift, rows = Drift(model._profile, levels), 0
    while chunk is not None:
        with collect_notes():
            answer = final.predict(model._typed_query(chunk.X))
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
