"""What went wrong, what was left out, and what the tasks noted."""

import re

from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.view import ExperimentView

_LONGEST_NOTE = 300


def _short(note: str) -> str:
    note = " ".join(note.split())
    return note if len(note) <= _LONGEST_NOTE else note[:_LONGEST_NOTE] + "…"


def failure_table(view: ExperimentView) -> Table | None:
    """None if no task failed. Datasets on which a model failed in the same way share a row."""
    failed = view.rows[view.rows["status"] != "ok"]
    rows = [
        [name, status, str(len(group)), w.listing(group["dataset"].unique(), 6), _short(note)]
        for (name, status, note), group in failed.groupby(["method", "status", "note"])
    ]
    columns = [Column("Model", "left"), Column("Status", "left"), Column("Tasks")]
    columns += [Column("Datasets", "left", wrap=True), Column("Reason", "left", wrap=True)]
    caption = "Tasks that did not finish. One such split leaves its whole cell without a score."
    return Table(view.key("failures"), caption, columns, rows) if rows else None


def notes_table(view: ExperimentView) -> Table | None:
    """None if no finished task left a note. Notes that differ only in numbers share a row."""
    noted = view.rows[(view.rows["status"] == "ok") & (view.rows["note"] != "")]
    notes = noted.assign(note=noted["note"].str.split("; ")).explode("note").reset_index()
    kinds = [re.sub(r"\d[\d.,e+-]*", "0", note) for note in notes["note"]]
    rows = [
        [
            Cell(_short(group["note"].iloc[0])),
            Cell(str(group["index"].nunique())),
            Cell(w.listing(group["model"].unique(), 4)),
            Cell(w.listing(group["dataset"].unique(), 4)),
        ]
        for _, group in notes.assign(kind=kinds).groupby("kind")
    ]
    columns = [Column("Note", "left", wrap=True), Column("Tasks")]
    columns += [Column("Models", "left", wrap=True), Column("Datasets", "left", wrap=True)]
    caption = "Notes of tasks that finished. Of those that differ only in numbers, one is shown."
    return Table(view.key("notes"), caption, columns, rows) if rows else None


def findings(view: ExperimentView) -> list[str]:
    """A sentence for each thing that is missing from the tables."""
    manifest = view.results.manifest
    said = []
    if not manifest.get("complete", True):
        said.append("This run covers only a part of the experiment’s config.")
    by_reason: dict[str, dict[str, list[str]]] = {}
    for (dataset, name), reason in view.missing.items():
        by_reason.setdefault(reason, {}).setdefault(name, []).append(dataset)
    for reason, cells in by_reason.items():
        alike: dict[str, list[str]] = {}
        for name, datasets in cells.items():
            alike.setdefault(w.listing(datasets, 4), []).append(name)
        where = (f"{w.listing(names)} on {datasets}" for datasets, names in alike.items())
        said.append(f"No score ({reason}): {'; '.join(where)}.")
    said += [
        f"{each['model']} was not run with {each['strategy']}: {each['reason'].rstrip('.')}."
        for each in manifest.get("not_applicable", [])
    ]
    return said


def time_caveat(view: ExperimentView) -> str:
    """What the tests within a dataset can claim for folds in order of time."""
    ordered = view.datasets_with("time")
    if not ordered:
        return ""
    return (
        f"The splits of {w.listing(ordered)} are successive periods, not random draws: early ones "
        "train on fewer rows, and neighbours may resemble each other. So a test there says only "
        "that a model was steadily ahead in these periods, and its p-value is approximate."
    )
