"""What was run: the datasets, the grids and the protocol."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Row, Table
from ensembench.report.experiment.view import Experiment

_SCALING = {
    "standard": "Features are standardised.",
    "minmax": "Features are scaled to the range from 0 to 1.",
    "l2": "Each row is scaled to unit length.",
    "none": "Features are not scaled.",
}
_MOST_VALUES = 12


def dataset_table(experiment: Experiment) -> Table:
    counts = {
        "rows": "Rows",
        "features": "Features",
        "categorical": "Categorical",
        "positives": "Positives",
        "missing_cells": "Missing",
        "duplicate_rows": "Duplicates",
    }
    rows: list[Row] = [
        [
            name,
            Cell(f"{100 * facts['minority_share']:.2f}%", sort=facts["minority_share"]),
            *(Cell(f"{facts[column]:,.0f}", sort=facts[column]) for column in counts),
            facts["positive_label"],
        ]
        for name, facts in experiment.facts.iterrows()
    ]
    columns = [Column("Dataset", "left"), Column("Minority"), *map(Column, counts.values())]
    return Table(
        experiment.key("datasets"),
        f"The data of {experiment.name}.",
        [*columns, Column("Positive class", "left", wrap=True)],
        rows,
        note="Features: before encoding. Missing: empty cells. Duplicates: repeated rows.",
    )


def sources_table(experiment: Experiment) -> Table | None:
    """None if no dataset has a credit or a caveat."""
    rows = [
        [name, facts["credit"], facts["caveats"]]
        for name, facts in experiment.facts.iterrows()
        if facts["credit"] or facts["caveats"]
    ]
    columns = [Column("Dataset", "left"), *(Column(h, "left", True) for h in ("Source", "Caveats"))]
    caption = "Where the data come from, and what to bear in mind."
    return Table(experiment.key("sources"), caption, columns, rows) if rows else None


def data_text(experiment: Experiment) -> str:
    facts = experiment.facts
    if not experiment.single:
        return (
            f"The {len(facts)} datasets have {_span(facts['rows'], ',.0f')} rows and "
            f"{_span(facts['features'], ',.0f')} features, and their minority class holds "
            f"{_span(100 * facts['minority_share'], '.1f')}% of the rows."
        )
    only = facts.iloc[0]
    categorical = f" ({only['categorical']:,.0f} categorical)" if only["categorical"] else ""
    missing = w.count(int(only["missing_cells"]), "cell is", "cells are")
    return w.sentences(
        f"{facts.index[0]} has {only['rows']:,.0f} rows and "
        f"{w.count(int(only['features']), 'feature')}{categorical}.",
        f"The positive class is “{only['positive_label']}”, with {only['positives']:,.0f} rows "
        f"({w.percent(only['positives'] / only['rows'])}%), against “{only['negative_label']}”.",
        f"{missing} missing." if only["missing_cells"] else "",
        f"Source: {only['credit'].rstrip('.')}." if only["credit"] else "",
        f"To bear in mind: {only['caveats'].rstrip('.')}." if only["caveats"] else "",
    )


def _span(values: Any, form: str) -> str:
    low, high = format(values.min(), form), format(values.max(), form)
    return low if low == high else f"{low} to {high}"


def protocol_text(experiment: Experiment) -> str:
    config, protocol = experiment.config, experiment.config["protocol"]
    outer = protocol["outer"]
    repeats = outer.get("repeats") or 1
    grouped, ready_made = (
        [d["name"] for d in config["datasets"] if d.get(key) and d["name"] in experiment.datasets]
        for key in ("groups", "folds")
    )
    if len(ready_made) == len(experiment.datasets):
        splits = "the folds that come with the data"
    elif outer.get("holdout"):
        share = f"{100 * outer['holdout']:g}%"
        splits = f"{w.count(repeats, 'stratified holdout')} of {share} of the rows"
    else:
        times = {1: "", 2: ", repeated twice"}.get(repeats, f", repeated {repeats} times")
        splits = f"stratified {outer['folds']}-fold cross-validation{times}"
    if 0 < len(ready_made) < len(experiment.datasets):
        splits += f" (for {w.listing(ready_made)}, the folds that come with the data)"
    tuned = any(
        len(values) > 1
        for kind, labels in (("models", experiment.models), ("strategies", experiment.strategies))
        for label in labels
        for values in (config[kind][label].get("grid") or {}).values()
    )
    treatments = [s for s in experiment.strategies if experiment.strategy_use(s) != "none"]
    return w.sentences(
        f"Every model is scored on the same splits: {splits}, with seed {config['seed']}.",
        f"In {w.listing(grouped)}, the rows of a group stay on one side of every split."
        if grouped
        else "",
        f"Within each training set, {protocol['inner']['folds']}-fold cross-validation chooses the "
        f"point of the grid with the best {experiment.metric_title}; the model is then fitted on "
        "the whole training set and scored on test rows that played no part in the choice."
        if tuned
        else "No parameter is tuned.",
        _SCALING.get(protocol["scale"], ""),
        f"Class imbalance is treated by {w.listing(treatments, word='or')}." if treatments else "",
        "Every step that learns from data is fitted on training rows only.",
    )


def value_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False).replace("null", "None")
    )


def _settings(params: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} = {value_text(value)}" for name, value in params.items())


def _grid(grid: Mapping[str, list[Any]]) -> str:
    def values(listed: list[Any]) -> str:
        texts = [value_text(value) for value in listed]
        if len(texts) > _MOST_VALUES:
            texts = [*texts[:3], "…", f"{texts[-1]} ({len(texts)} values)"]
        return ", ".join(texts)

    return "; ".join(f"{name}: {values(listed)}" for name, listed in grid.items())


def grid_table(experiment: Experiment) -> Table:
    config = experiment.config
    entries = [(m, experiment.about[m]["title"], config["models"][m]) for m in experiment.models]
    entries += [
        (label, f"Strategy {experiment.strategy_use(label)}", config["strategies"][label])
        for label in experiment.strategies
        if experiment.strategy_use(label) != "none"
    ]
    rows = []
    for label, title, entry in entries:
        fixed = f"Fixed: {_settings(entry['params'])}" if entry.get("params") else ""
        grid = _grid(entry.get("grid") or {})
        rows.append([label, title, ". ".join(filter(None, [grid, fixed])) or "Not tuned"])
    columns = [Column("Name", "left"), Column("Method", "left"), Column("Grid", "left", wrap=True)]
    uses_d = any("/d" in row[2] for row in rows)
    note = "d is the number of features after encoding." if uses_d else ""
    caption = f"The models of {experiment.name}, and the values that were tried."
    return Table(experiment.key("grids"), caption, columns, rows, note=note)


def choices_table(experiment: Experiment) -> Table | None:
    """The parameters chosen most often. None if nothing was tuned."""
    finished = experiment.rows[experiment.rows["status"] == "ok"]
    rows = []
    for name in experiment.ranking.order:
        counts: Counter[str] = Counter()
        for text, times in (
            finished.loc[finished["contestant"] == name, "params"].value_counts(sort=False).items()
        ):
            chosen = json.loads(text or "{}")
            chosen.pop("threshold", None)  # a real number, which hardly ever repeats
            counts[_settings(chosen)] += times
        settings, times = counts.most_common(1)[0]
        if settings:
            rows.append(
                [Cell(name), Cell(f"{times} of {counts.total()}", sort=times), Cell(settings)]
            )
    columns = [Column("Model", "left"), Column("Splits"), Column("Parameters", "left", wrap=True)]
    caption = "The parameters that the inner cross-validation chose most often."
    return Table(experiment.key("choices"), caption, columns, rows) if rows else None


def environment_text(experiment: Experiment) -> str:
    manifest = experiment.results.manifest
    used = {"python", "scikit-learn", *(experiment.about[m]["use"] for m in experiment.models)}
    versions = {"ensembench": manifest.get("version", "")}
    versions |= {name: found for name, found in manifest["environment"].items() if name in used}
    return (
        f"Computed with {w.listing(f'{name} {version}' for name, version in versions.items())}. "
        "The experiment’s manifest.json records the other libraries, the processor and the config."
    )
