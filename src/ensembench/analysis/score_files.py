"""The datasets × models table that `ensembench stats` analyses, from anyone's file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis.cells import collect, least_splits, method_names
from ensembench.core.errors import InputError, suggest
from ensembench.core.metrics import COST, METRICS, Metric, cost_metric
from ensembench.results.stored import CELL, read_export, read_manifest, read_results
from ensembench.tables.numerals import Mark, is_number, parse
from ensembench.tables.typed import read_table

_WANTED = (
    "`stats` wants one row for each dataset: its name in the first column, then one column of "
    "scores for each model."
)
_GAPS = ("failed", "timeout", "incomplete", "not run")
_MOST_MODELS = 200
_KNOWN = {**METRICS, COST: cost_metric(1, 1)}
_LONG = [*CELL, "status", "n_train", "n_test"]
_DATASET_WORDS = re.compile(r"(data[ _]?set|task|problem)s?([ _]?(id|name))?|id|name|no\.?|#")
_MODEL_WORDS = re.compile(r"(model|method|algorithm|classifier|learner)s?([ _]?name)?")
_SPLIT_WORDS = re.compile(
    r"((cv|k|outer|inner|test)?(fold|split)|repeat|repetition|rep|replicate|resample|bootstrap|run"
    r"|trial|iteration|iter|seed|partition|holdout|cv|random_?state)s?(id|no|nr|num|index|idx)?"
)
_SPREAD = re.compile(r"(.+?)[ _.(-]+(std|sd|stdev|se|sem)\)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class ScoreFile:
    table: pd.DataFrame
    metric: Metric | None = None  # where its direction is known
    remarks: tuple[str, ...] = ()


def read_scores(path: Path, metric: str | None = None, **reading: Any) -> ScoreFile:
    """`reading` holds the options of `read_table`."""
    ours = _is_our_export(path)
    if ours and _beside(path, "manifest.json") and _beside(path, "timings.csv"):
        results = read_results(path.parent)  # which refuses a file that was cut short
        found = _from_splits(results.scores, path, metric, results.metrics)
    elif ours:
        found = _from_splits(read_export(path, "scores.csv", [COST, str(metric)]), path, metric)
    else:
        frame = read_table(path, missing=_GAPS, **reading)
        if set(_LONG) <= set(frame.columns):
            found = _from_splits(frame, path, metric)
        elif metric not in (None, *_KNOWN):
            raise InputError(
                f"--metric {metric} is unknown: leave it out, and give "
                f"--lower-is-better if it is a loss. {suggest(str(metric), _KNOWN)}"
            )
        else:
            found = _from_columns(frame, path, reading.get("decimal"))
            found = replace(found, metric=_KNOWN.get(str(metric)))
    if found.table.shape[1] > _MOST_MODELS:
        raise InputError(
            f"{path} has {found.table.shape[1]} models, and the limit is {_MOST_MODELS}."
        )
    return found


def _is_our_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(100).startswith(",".join([*CELL, "status", "note", "params"]).encode())


def _beside(path: Path, name: str) -> bool:
    return path.name == "scores.csv" and (path.parent / name).is_file()


def _from_splits(
    rows: pd.DataFrame, path: Path, metric: str | None, known: Mapping[str, Metric] = _KNOWN
) -> ScoreFile:
    manifest = read_manifest(path.parent) if _beside(path, "manifest.json") else {}
    metric = metric or manifest.get("metric") or manifest.get("config", {}).get("metric")
    metrics = [name for name in known if name in rows.columns and rows[name].notna().any()]
    if metric is None:
        raise InputError(
            f"{path} holds several metrics: give --metric, one of {', '.join(metrics)}."
        )
    if metric not in rows.columns or (metric in known and metric not in metrics and metrics):
        raise InputError(f"{path} has no scores by {metric!r}. {suggest(metric, metrics)}")
    if rows.empty or rows.duplicated(CELL).any():
        fault = "no scores" if rows.empty else "two rows for one dataset, model, strategy and split"
        raise InputError(f"{path} holds {fault}.")
    if not pd.api.types.is_numeric_dtype(rows[metric]):
        raise InputError(f"{path}: the column {metric!r} holds words, not numbers.")
    rows = rows.assign(**{column: _names(rows[column]) for column in CELL[:3]})
    pairs = list(zip(rows["model"], rows["strategy"], strict=True))
    names = method_names(dict.fromkeys(pairs))
    rows = rows.assign(method=[names[pair] for pair in pairs])
    splits = least_splits(manifest) if manifest else {}
    cells = collect(rows, metric, list(rows["dataset"].unique()), list(names.values()), splits)
    return ScoreFile(cells.mean, known.get(metric))


def _names(column: pd.Series) -> list[str]:
    numeric = pd.api.types.is_numeric_dtype(column)
    return ["" if pd.isna(v) else f"{v:.15g}" if numeric else str(v) for v in column]


def _from_columns(frame: pd.DataFrame, path: Path, decimal: Mark | None) -> ScoreFile:
    remarks = list(frame.attrs["caveats"])
    lines = frame.attrs["rows"]
    words = [name for name in frame if _holds_words(frame[name])]
    named = [name for name in frame if _DATASET_WORDS.fullmatch(name.lower())]
    label = next(
        iter([*(name for name in named if name in words), *named, *words]), frame.columns[0]
    )
    _refuse_other_shapes(frame, label, words, path)
    names = _dataset_names(frame[label], path, lines)
    if label not in named and len({re.sub(r"\d+", "", name) for name in names}) == 1:
        remarks.append(
            "The rows are only numbered, and are taken for separate datasets. If they are splits "
            "of one dataset, these tests do not hold."
        )
    columns = {}
    for name in frame.columns.drop(label):
        spread = _SPREAD.fullmatch(name)
        if name in words:
            remarks.append(f"The column {name!r} holds no scores, and is left out.")
        elif spread and _is_score_of(spread[1], frame):
            remarks.append(f"The column {name!r} is taken for a spread, not a model.")
        elif name in named or (name == frame.columns[0] and _counts_rows(frame[name])):
            remarks.append(f"The column {name!r} is taken to number the rows.")
        else:
            columns[name] = _scores(frame[name], path, lines, decimal)
    return ScoreFile(pd.DataFrame(columns, index=names), remarks=tuple(remarks))


def _is_score_of(model: str, frame: pd.DataFrame) -> bool:
    return any(re.fullmatch(rf"{re.escape(model)}([ _.(-]+mean\)?)?", name) for name in frame)


def _counts_rows(column: pd.Series) -> bool:
    return any(column.tolist() == list(range(start, start + len(column))) for start in (0, 1))


def _mean_part(cell: str) -> str:
    return re.split(r"±|\+/?-", cell)[0]


def _holds_words(column: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(column):
        return False
    return not any(is_number(_mean_part(cell)) for cell in column.dropna())


def _refuse_other_shapes(frame: pd.DataFrame, label: str, words: list[str], path: Path) -> None:
    for name in words:
        if _MODEL_WORDS.fullmatch(name.lower()):
            fault = "so the rows seem to be models" if name == label else "which lists the models"
            raise InputError(f"{path} has a column {name!r}, {fault}. {_WANTED}")
    for name in frame.columns:
        if _lists_splits(frame[name], names_rows=name == label):
            raise InputError(
                f"{path} has a column {name!r}, which lists splits. Those of one dataset overlap, "
                f"so they cannot count as datasets: average them first. {_WANTED}"
            )


def _lists_splits(column: pd.Series, names_rows: bool) -> bool:
    """By its heading, such as `CV_split` or `foldID`, or by its values, such as "Fold 3"."""

    def words(text: str) -> list[str]:
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)]

    def numbers_a_split(text: str) -> bool:
        # "iris_fold3" does, and "seeds" and "run_or_walk" are datasets.
        numbered = re.findall(
            r"([A-Za-z]+)[\W_]*\d|\d[\W_]*(?:st|nd|rd|th)?[\W_]*([A-Za-z]+)$", text
        )
        return any(_SPLIT_WORDS.fullmatch(words(a or b)[-1]) for a, b in numbered)

    heading, values = str(column.name), column.dropna()
    whole = re.sub(r"[\W_]+", "", heading.lower())
    if pd.api.types.is_numeric_dtype(column):
        # A model may be called `svm_cv`, and its scores are not small whole numbers in a run.
        steps = np.diff(np.unique(values))
        names_rows |= bool(len(values)) and values.min() in (0, 1) and bool((steps == 1).all())
    elif names_rows and values.nunique() > 1 and all(numbers_a_split(str(v)) for v in values):
        return True
    if re.fullmatch(r"(fold|split|repeat|repetition|run|seed)s?", whole):
        return True
    varies = values.nunique() > 1
    return names_rows and varies and any(map(_SPLIT_WORDS.fullmatch, [whole, *words(heading)]))


def _dataset_names(column: pd.Series, path: Path, lines: list[int]) -> list[str]:
    if pd.api.types.is_numeric_dtype(column):
        named = _DATASET_WORDS.fullmatch(column.name.lower()) or column.name == "column 1"
        if not (named or _counts_rows(column)):
            raise InputError(
                f"{path}: the first column, {column.name!r}, holds numbers. {_WANTED} If these "
                "numbers name the datasets, call the column 'dataset'."
            )
    names = _names(column)
    seen: dict[str, int] = {}
    for name, line in zip(names, lines, strict=True):
        if not name:
            raise InputError(f"{path}, row {line}: the dataset has no name. {_WANTED}")
        if seen.setdefault(name, line) != line:
            raise InputError(f"{path}: rows {seen[name]} and {line} are both {name!r}. {_WANTED}")
    return names


def _scores(column: pd.Series, path: Path, lines: list[int], decimal: Mark | None) -> list[float]:
    """Numbers as they are, and the mean of a cell such as "85.1 ± 3.3"."""
    if pd.api.types.is_numeric_dtype(column):
        return list(column)
    scores = []
    for cell, line in zip(column, lines, strict=True):
        mean = "" if pd.isna(cell) else _mean_part(cell)
        numeral = parse(mean, decimal or ".") if decimal or "," not in mean else None
        if not pd.isna(cell) and (numeral is None or not np.isfinite(numeral.value)):
            hint = 'For decimal commas, give --decimal ",".' if parse(mean, ",") else _WANTED
            raise InputError(
                f"{path}, column {column.name!r}, row {line}: {cell!r} is not a score. {hint}"
            )
        scores.append(numeral.value if numeral else np.nan)
    return scores
