"""`--reuse`: cells from an experiment's exports, for a clone that has no task store."""

import json
from collections import defaultdict

import pandas as pd

from ensembench.core.outcome import COUNTS, BudgetStep, CandidateScore, Outcome
from ensembench.results.stored import StoredResults
from ensembench.results.tables import CELL, Row


def exported_outcomes(results: StoredResults) -> dict[str, Outcome]:
    """By the key that each had. Written out again, they give the same rows."""
    scores, details, inner, budget = map(
        _by_cell, (results.scores, results.details, results.inner_cv, results.budget)
    )
    sources = results.manifest.get("sources", {})
    outcomes = {}
    for cell, [timing] in _by_cell(results.timings).items():
        [score], [detail] = scores[cell], details[cell]
        metrics = {name: score[name] for name in [*results.metrics, *results.task_type.diagnostics]}
        metrics |= {name: _whole(metrics[name]) for name in COUNTS if name in metrics}
        outcomes[timing["task"]] = Outcome(
            "ok",
            score["note"],
            json.loads(score["params"]),
            {name: value for name, value in metrics.items() if value is not None},
            _whole(score["complexity"]),
            tuple(map(_candidate, inner[cell])),
            {part: timing[f"{part}_seconds"] for part in ("search", "fit", "predict", "total")},
            results.manifest["environment"],
            json.loads(detail.get("confusion", "[]")),
            detail["inner_score"],
            detail.get("threshold"),
            tuple(
                BudgetStep(row["trials"], row["tuned"], row["ensembled"]) for row in budget[cell]
            ),
            tuple(json.loads(timing["trial_seconds"] or "[]")),
            sources.get(timing["task"], {}),
            coverage_by_size=json.loads(detail.get("coverage_by_size", "[]")),
            baseline=json.loads(detail.get("baseline", "{}")),
        )
    return outcomes


def _candidate(row: Row) -> CandidateScore:
    scores = tuple(json.loads(row["fold_scores"]))
    return CandidateScore(json.loads(row["params"]), scores, row["note"], row["mean_score"])


def _by_cell(table: pd.DataFrame) -> dict[object, list[Row]]:
    rows: dict[object, list[Row]] = defaultdict(list)
    for row in table.astype(object).where(table.notna(), None).to_dict("records"):
        rows[tuple(row[name] for name in CELL)].append(row)
    return rows


def _whole(value: float | None) -> int | None:
    return None if value is None else int(value)
