"""What was run: the datasets, the grids and the protocol."""

import json
from collections.abc import Mapping
from typing import Any

from ensembench.analysis.cells import planned_splits
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Emph, Row, Table, cells, plain
from ensembench.report.experiment.task_types import report_of
from ensembench.report.experiment.view import ExperimentView

_SCALING = {
    "standard": "Features are standardised.",
    "minmax": "Features are scaled to the range from 0 to 1.",
    "l2": "Each row is scaled to unit length.",
    "none": "Features are not scaled.",
}
_MOST_VALUES = 12


def dataset_table(view: ExperimentView) -> Table:
    counts = {
        "rows": "Rows",
        "features": "Features",
        "categorical": "Categorical",
        "missing_cells": "Missing",
        "duplicate_rows": "Duplicates",
    }
    columns = {Column("Dataset", "left"): list(map(Cell, view.datasets))}
    for fact, title in counts.items():
        columns[Column(title)] = [Cell(w.fixed(n, 0, ","), sort=n) for n in view.facts[fact]]
    columns |= report_of(view).target_columns(view)
    return Table(
        view.key("datasets"),
        f"The data of {view.name}.",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        note="Features: before encoding. Missing: empty cells. Duplicates: repeated rows.",
    )


def sources_table(view: ExperimentView) -> Table | None:
    """None if no dataset has a credit, a caveat or a finding."""
    rows = [
        [name, facts["credit"], _caveats(view, name)]
        for name, facts in view.facts.iterrows()
        if facts["credit"] or _caveats(view, name)
    ]
    columns = [Column("Dataset", "left"), *(Column(h, "left", True) for h in ("Source", "Caveats"))]
    caption = "Where the data come from, and what to bear in mind."
    return Table(view.key("sources"), caption, columns, rows) if rows else None


def _caveats(view: ExperimentView, dataset: str) -> str:
    found = (finding.text for finding in view.results.findings(dataset))
    return w.sentences(*found, view.facts.at[dataset, "caveats"])


def data_text(view: ExperimentView) -> str:
    facts, target = view.facts, report_of(view).target_text(view)
    if not view.single:
        return (
            f"The {len(facts)} datasets have {w.extent(facts['rows'], ',.0f')} rows and "
            f"{w.extent(facts['features'], ',.0f')} features. {target}"
        )
    [dataset], only = view.datasets, facts.iloc[0]
    categorical = f" ({only['categorical']:,.0f} categorical)" if only["categorical"] else ""
    missing, caveats = int(only["missing_cells"]), _caveats(view, dataset)
    return w.sentences(
        f"{dataset} has {only['rows']:,.0f} rows and "
        f"{w.count(int(only['features']), 'feature')}{categorical}.",
        target,
        f"{w.count(missing, 'cell is', 'cells are')} missing." if missing else "",
        f"Source: {only['credit'].rstrip('.')}." if only["credit"] else "",
        f"To bear in mind: {caveats.rstrip('.')}." if caveats else "",
    )


def _splits_text(view: ExperimentView) -> str:
    outer = view.config["protocol"]["outer"]
    repeats = outer.get("repeats") or 1
    kind = "stratified " if view.results.task_type.has_classes else ""
    if outer.get("holdout"):
        usual = f"{w.count(repeats, kind + 'holdout')} of {100 * outer['holdout']:g}% of the rows"
    else:
        times = {1: "", 2: ", repeated twice"}.get(repeats, f", repeated {repeats} times")
        usual = f"{kind}{outer['folds']}-fold cross-validation{times}"
    special = {
        "folds": "the folds that come with the data",
        "time": "folds in order of time, each trained on all that came before it",
    }
    for setting, text in special.items():
        if datasets := view.datasets_with(setting):
            if datasets == view.datasets:
                return text
            usual += f" (for {w.listing(datasets)}, {text})"
    return usual


def protocol_text(view: ExperimentView) -> str:
    config, protocol = view.config, view.config["protocol"]
    entries = [config["models"].get(label, {}) for label in view.models]
    entries += [config["strategies"][label] for label in view.strategies]
    grids = any(len(axis) > 1 for entry in entries for axis in (entry.get("grid") or {}).values())
    searches = any(view.about[label].get("search") for label in view.models)
    grouped = view.datasets_with("groups")
    treated = any(view.strategy_use(s) != "none" for s in view.strategies)
    strategies = ["no treatment" if s == "none" else s for s in view.strategies]
    planned = planned_splits(config)
    fewer = [
        dataset
        for dataset, count in view.results.manifest.get("splits", {}).items()
        if count < planned and dataset in grouped and dataset not in view.datasets_with("time")
    ]
    said = [
        f"Every model is scored on the same splits: {_splits_text(view)}, with seed "
        f"{config['seed']}."
    ]
    if view.rivals:
        against = view.results.manifest["against"]["name"]
        said.append(f"The scores of {w.listing(view.rivals, 4)} are those stored in “{against}”.")
    if grouped:
        said.append(
            f"In {w.listing(grouped)}, the rows of a group stay on one side of every split."
        )
    if fewer:
        said.append(f"In {w.listing(fewer)}, a split that repeats another counts once.")
    if grids or searches:
        said.append(
            f"Within each training set, {protocol['inner']['folds']}-fold cross-validation chooses "
            f"the candidate with the best {view.tuned_on.title}; the test rows play no part in the "
            "choice."
        )
    else:
        said.append("No parameter is tuned.")
    if grids:
        said.append("A grid’s choice is then fitted on the whole training set.")
    if searches:
        said.append(
            "A search tries the model’s defaults and then random draws, and averages the chosen "
            "trial’s fold models."
        )
        if config.get("race"):
            said.append("A draw is stopped once it is clearly behind on the inner folds.")
    if view.models_using("ensemble"):
        said.append(
            "The ensemble is a weighted mean of the models’ trials, picked greedily on their inner "
            "predictions."
        )
        if apart := [
            m for m, entry in config["models"].items() if entry.get("in_ensemble") is False
        ]:
            said.append(f"It leaves out {w.listing(apart, len(apart))}.")
    said.append(_SCALING.get(protocol["scale"], ""))
    if treated:
        said.append(f"The models run under {w.listing(strategies, word='or')}.")
    if costs := config.get("costs"):
        said.append("A false positive costs {fp:g}, and a false negative {fn:g}.".format(**costs))
    return w.sentences(*said, "Every step that learns from data is fitted on training rows only.")


def value_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False).replace("null", "None")
    )


def settings_text(params: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} = {value_text(value)}" for name, value in params.items())


def _axis(values: list[Any] | dict[str, Any]) -> str:
    if isinstance(values, dict):
        low, high = map(value_text, values.get("log") or values["linear"])
        return f"{low} to {high} (log)" if values.get("log") else f"{low} to {high}"
    texts = [value_text(value) for value in values]
    if len(texts) > _MOST_VALUES:
        texts = [*texts[:3], "…", f"{texts[-1]} ({len(texts)} values)"]
    return ", ".join(texts)


def _tried(entry: Mapping[str, Any], search: Mapping[str, Any] | None = None) -> str:
    space = search["space"] if search else entry.get("grid") or {}
    axes = "; ".join(f"{name}: {_axis(values)}" for name, values in (space or {}).items())
    if search:
        axes = (
            f"{search['trials']} trials. {axes}"
            if axes and search["trials"] > 1
            else "Its defaults"
        )
    fixed = f"Fixed: {settings_text(entry['params'])}" if entry.get("params") else ""
    return ". ".join(filter(None, [axes, fixed])) or "Not tuned"


def grid_table(view: ExperimentView) -> Table:
    """Two columns, so that it wraps at any width."""
    rows: list[Row] = []
    for label in view.models:
        about, entry = view.about[label], view.config["models"].get(label)
        tried = _tried(entry, about.get("search")) if entry else "Weights on the others’ trials"
        rows.append([view.shown(label), [Emph(about["title"]), f". {tried}"]])
    for label in view.strategies:
        if view.strategy_use(label) != "none":
            title = w.capital(view.results.manifest["strategies"][label]["title"])
            entry = view.config["strategies"][label]
            tried = f". {_tried(entry)}" if entry.get("grid") or entry.get("params") else ""
            rows.append([label, [Emph(title), tried]])
    columns = [Column("Name", "left"), Column("Method, and the values tried", "left", wrap=True)]
    uses_d = any("/d" in plain(cells(row)[1].text) for row in rows)
    note = "d is the number of features after encoding." if uses_d else ""
    caption = f"The models of {view.name}, and the values that were tried."
    return Table(view.key("grids"), caption, columns, rows, note=note)


def environment_text(view: ExperimentView) -> str:
    manifest = view.results.manifest
    used = {"python", "scikit-learn", *(view.about[m]["use"] for m in view.models)}
    versions = {"ensembench": manifest.get("version", "")}
    versions |= {name: found for name, found in manifest["environment"].items() if name in used}
    return (
        f"Computed with {w.listing(f'{name} {version}' for name, version in versions.items())}. "
        "The experiment’s manifest.json records the other libraries, the processor and the config."
    )
