"""One experiment's exports with another's rows beside its own."""

import pandas as pd

from ensembench.results.arrays import render_predictions
from ensembench.results.stored import Files, StoredResults, exported_answers
from ensembench.results.tables import (
    CELL,
    PREDICTIONS,
    read_export_as_text,
    render_table,
)

BY_CELL = ("scores.csv", "timings.csv", "inner_cv.csv.gz", "details.csv.gz", "budget.csv.gz")


def merged_files(files: Files, other: StoredResults) -> Files:
    """`files`, with the rows that `other` has for their datasets, digit for digit."""
    datasets = read_export_as_text(files["datasets.csv"], "datasets.csv")["dataset"].tolist()
    merged = {name: content for name, content in files.items() if name != PREDICTIONS}
    for name in BY_CELL:
        own = [read_export_as_text(files[name], name)] if name in files else []
        theirs = [] if (rows := rows_as_text(other, name)) is None else [rows]
        if tables := own + [each[each["dataset"].isin(datasets)] for each in theirs]:
            table = pd.concat(tables).fillna("").astype({"split": int})
            records = table.sort_values(CELL, kind="stable").to_dict("records")
            merged[name] = render_table(name, records, list(table.columns), other.task_type)
    if PREDICTIONS in files and other.has_predictions:
        keys = other.timings.loc[other.timings["dataset"].isin(datasets), "task"]
        tests = {key: test for key in keys if (test := exported_answers(other, key))}
        # Two gzip files, one after the other, are one.
        merged[PREDICTIONS] = files[PREDICTIONS] + render_predictions(tests)
    return merged


def rows_as_text(results: StoredResults, name: str) -> pd.DataFrame | None:
    """A table as it was written, with what an earlier format lacks filled in."""
    written = {"scores.csv", "inner_cv.csv.gz", *results.manifest.get("checksums", ())}
    if name in written:
        return read_export_as_text(results.folder / name, name)
    parsed = {"timings.csv": results.timings, "details.csv.gz": results.details}.get(name)
    return None if parsed is None else parsed.astype(object).where(parsed.notna(), "")
