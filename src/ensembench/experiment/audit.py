"""The checks of stored results that need no fit, and so cover every record."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.core.formulas import Counts
from ensembench.core.outcome import COUNTS, Outcome
from ensembench.experiment.against import changed_rivals
from ensembench.experiment.exports import cell_tables, datasets_table
from ensembench.experiment.plan import Plan
from ensembench.experiment.provenance import edited_files
from ensembench.experiment.studies.plan import PlannedStudy
from ensembench.experiment.tasks import Method, StudyTask, Task, describe_study_task, describe_task
from ensembench.experiment.tolerance import difference
from ensembench.migrations.format_1 import ADDED_SINCE
from ensembench.results.stored import StoredResults
from ensembench.results.studies import NO_MODEL, Record, StudyResults, seal
from ensembench.results.tables import CELL, read_export_as_text

# A task's rows in these belong to its record, beside its row of scores.csv.
_MORE_TABLES = ("inner_cv.csv.gz", "details.csv.gz", "budget.csv.gz")
# A later release may word these better.
_WORDING = ("credit", "caveats", "family")


@dataclass(frozen=True, eq=False)
class Stored:
    """A finished task, with its stored record and the seconds that it took."""

    task: Task
    record: Record
    seconds: float


def changed_inputs(
    results: StoredResults, studies: Mapping[str, StudyResults], plan: Plan
) -> list[str]:
    """The data and code that are no longer what the results came from."""
    manifest = results.manifest
    data = [(manifest["data"].get(name, ""), each) for name, each in plan.data.items()]
    used: dict[Method, list[dict[str, str]]] = defaultdict(list)
    for task in plan.tasks:
        if (sources := manifest.get("sources", {}).get(task.key, {})) not in used[task.method]:
            used[task.method].append(sources)
    models = [(manifest["models"], method, each) for method in used for each in used[method]]
    for study in (each for each in plan.studies if each.label in studies):
        heading = studies[study.label].heading
        checksums = {_text(_origin(each)): each["checksum"] for each in heading["datasets"]}
        for sample in study.samples:
            if then := checksums.get(_text(sample.columns)):
                data.append((then, sample.data))
        for label, each in study.models.items():
            sources = heading.get("sources", {}).get(label, {})
            models.append((heading["models"], each.method, sources))
    changes = [
        f"data changed: {each.dataset.name} had the checksum {then[:12]}, and now has {now[:12]}"
        for then, each in data
        if then != (now := each.table.checksum)
    ]
    revised = revised_methods(results, plan)
    for about, method, sources in models:
        label, revision = method.model, method.recipe.model.revision()
        if about.get(label, {}).get("revision", revision) != revision and method not in revised:
            changes.append(
                f"model changed: the code of {label} is not what these results came from"
            )
        changes += [
            f"model changed: {name}, which {label} used, has been edited or removed"
            for name in edited_files(method.recipe, sources)
        ]
    return list(dict.fromkeys(changes))


def revised_methods(results: StoredResults, plan: Plan) -> set[Method]:
    """Those whose estimator is ours, and gives other numbers than in the release that ran it."""
    about = results.manifest["models"]
    return {
        method
        for method in {task.method for task in plan.tasks}
        if method.recipe.model.code is None
        and (now := method.recipe.model.revision())
        != about.get(method.model, {}).get("revision", now)
    }


def audit_scores(results: StoredResults, plan: Plan) -> tuple[list[Stored], list[str]]:
    """The finished tasks of scores.csv, and whatever is amiss in the exports."""
    written = {"inner_cv.csv.gz", *results.manifest.get("checksums", ())}
    names = ["scores.csv", *(name for name in _MORE_TABLES if name in written)]
    records = _score_records({name: results.folder / name for name in names})
    rivals = results.manifest.get("against", {}).get("rivals", [])
    own = results.scores.loc[~results.scores["model"].isin(rivals), CELL]
    cells = [_cell(row) for row in own.to_dict("records")]
    planned = {task.cell: task for task in plan.tasks}
    found = _unmatched(
        cells, planned, lambda cell: describe_task(*cell), results.manifest["complete"]
    )
    seconds = {_cell(row): row["total_seconds"] for row in results.timings.to_dict("records")}
    finished = [
        Stored(task, records[cell], seconds.get(cell, 1.0))
        for cell, task in planned.items()
        if records.get(cell, {}).get("status") == "ok"
    ]
    found += changed_rivals(results, plan.experiment)
    return finished, [*found, *_arithmetic(results), *_datasets(results, plan)]


def audit_study(
    planned: PlannedStudy, study: StudyResults | None
) -> tuple[list[Stored], list[str]]:
    """The finished tasks of a study, and whatever is amiss in its file."""
    label = planned.label
    if study is None:
        return [], [f"study {label}: not stored"]
    places = [_text(record.get("cell", {})) for record in study.records]
    records = dict(zip(places, zip(study.records, study.seconds, strict=True), strict=True))
    found = [
        f"{describe_study_task(label, each.get('cell', {}))}: changed after it was written"
        for each in study.records
        if each.get("check") != seal(each)
    ]
    tasks = {_text(task.columns): task for task in planned.tasks}
    if not found and tasks.keys() <= records.keys():
        # What is derived from the records can be checked only if they are sound.
        sound = [records[place][0] for place in tasks]
        tasks |= {_text(task.columns): task for task in planned.dependent_tasks(sound)}
        if unlike := difference(_comparable(study.heading), _comparable(planned.heading(sound))):
            found.append(f"study {label}: {unlike}")
    else:
        places = [place for place in places if place in tasks]
    found += _unmatched(places, tasks, lambda each: describe_study_task(label, json.loads(each)))
    finished = [
        Stored(
            tasks[place], {k: v for k, v in record.items() if k != "check"}, times.get("total", 1)
        )
        for place, (record, times) in records.items()
        if place in tasks and record.get("status") in ("ok", *NO_MODEL)
    ]
    return finished, found


def fresh_records(
    plan: Plan, stored: list[Stored], outcomes: Mapping[str, Outcome]
) -> Iterator[Record]:
    """For each stored record, the one that these outcomes would be stored as."""
    rows = [(s.task, outcomes[s.task.key]) for s in stored if not isinstance(s.task, StudyTask)]
    tables = _score_records(cell_tables(plan, rows))
    for each in stored:
        task = each.task
        if isinstance(task, StudyTask):
            yield task.record(outcomes[task.key])
        else:
            yield _in_columns_of(each.record, tables[task.cell])


def _unmatched(
    stored: list[Any], planned: Mapping[Any, Task], name: Callable[[Any], str], whole: bool = True
) -> list[str]:
    """Where the results do not hold each planned task once, and no other."""
    counts = Counter(stored)
    return [
        *(f"{name(each)}: stored {count} times" for each, count in counts.items() if count > 1),
        *(f"{name(each)}: stored, but not in the config" for each in counts if each not in planned),
        *(
            f"{name(each)}: missing from the results"
            for each in planned
            if whole and not counts[each]
        ),
    ]


def _score_records(tables: Mapping[str, Path | bytes]) -> dict[Hashable, Record]:
    """Each task's row of scores.csv, with its rows of the other tables under their names."""
    more = [name for name in _MORE_TABLES if name in tables]
    records: dict[Hashable, Record] = {
        _cell(row): row | {name: [] for name in more}
        for row in _rows(tables["scores.csv"], "scores.csv")
    }
    for name in more:
        for row in _rows(tables[name], name):
            if _cell(row) in records:
                records[_cell(row)][name].append(row)
    return records


def _in_columns_of(then: Record, now: Record) -> Record:
    """`now` without what the stored record's format lacked, so that the two can be compared."""
    record = dict(then)
    for name, value in then.items():
        if name in _MORE_TABLES:
            rows = now.get(name, [])
            alike = len(rows) == len(value)
            record[name] = list(map(_in_columns_of, value, rows)) if alike else rows
        elif name in now and (value or name not in ADDED_SINCE):
            record[name] = now[name]
    return record


def _arithmetic(results: StoredResults) -> Iterator[str]:
    """Where a row of two classes disagrees with its own confusion counts."""
    binary = results.datasets.loc[results.datasets["classes"] == 2, "dataset"]
    scores = results.scores
    scores = scores[(scores["status"] == "ok") & scores["dataset"].isin(binary)]
    if scores.empty:
        return
    counts = Counts(*(scores[count].to_numpy(dtype=float) for count in COUNTS))
    implied = {k: m.of_counts(counts) for k, m in results.metrics.items() if m.of_counts}
    for name, values in {**implied, "n_test": np.sum(counts, axis=0)}.items():
        for position in np.flatnonzero(scores[name].to_numpy() != values):
            row = scores.iloc[position]
            yield (
                f"{describe_task(*_cell(row))}: {name} is stored as {row[name]}, "
                f"and the row's counts give {values[position]}"
            )


def _datasets(results: StoredResults, plan: Plan) -> Iterator[str]:
    for row in _rows(results.folder / "datasets.csv", "datasets.csv"):
        if (name := row["dataset"]) in plan.data:
            then = {column: value for column, value in row.items() if column not in _WORDING}
            [now] = _rows(datasets_table(plan, [name]), "datasets.csv")
            if unlike := difference(then, _in_columns_of(then, now)):
                yield f"{name} in datasets.csv: {unlike}"


def _comparable(heading: dict[str, Any]) -> dict[str, Any]:
    """A study's heading without what may change harmlessly: order of factors, looks, wording."""
    datasets = {
        " ".join(map(str, _origin(each).values())): {**each, "caveats": None}
        for each in heading["datasets"]
    }
    models = {k: about | {"color": None, "marker": None} for k, about in heading["models"].items()}
    return heading | {"datasets": datasets, "models": models, "environment": None, "sources": None}


def _rows(source: Path | bytes, name: str) -> list[Record]:
    """A table's rows as text: two decimals that differ in the last digit may be one float."""
    return list(read_export_as_text(source, name).to_dict("records"))


def _cell(row: Any) -> tuple[str, str, str, int]:
    return row["dataset"], row["model"], row["strategy"], int(row["split"])


def _origin(about: dict[str, Any]) -> dict[str, Any]:
    return {name: about[name] for name in ("dataset", "factor", "level") if name in about}


def _text(columns: object) -> str:
    return json.dumps(columns, sort_keys=True)
