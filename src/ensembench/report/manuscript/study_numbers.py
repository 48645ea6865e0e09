"""What a manuscript's functions answer for a study. A choice such as `C=1` picks its records."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis import paired
from ensembench.core.errors import InputError, suggest
from ensembench.report import wording as w
from ensembench.report.manuscript.selection import CHOICES, Library, Selection
from ensembench.report.manuscript.values import AbsentError, Number, Record, scored
from ensembench.report.scale import Scale
from ensembench.report.studies.search import GridView
from ensembench.report.studies.view import StudyView, test_to_train
from ensembench.results import studies

_PICKS = ("best", "simplest")


def score(library: Library, chosen: Selection, model: str) -> Number:
    study = library.study(chosen)
    column = chosen.get("metric") or study.metric
    if study.kind == "grid":
        return candidate(library, chosen, model, "best")["test"]  # type: ignore[no-any-return]
    if study.kind == "boundaries" and not column.startswith(("train_", "test_")):
        column = f"{'test' if study.settings['outer'] else 'train'}_{column}"
    value = mean(library, chosen, model, column)
    return scored(study.scale(column.removeprefix("train_").removeprefix("test_")), value)


def mean(library: Library, chosen: Selection, model: str, column: str) -> float:
    records = _records(library, chosen, model)
    known = {
        key for each in records for key, value in each.items() if isinstance(value, int | float)
    }
    if column not in known:
        raise InputError(f"the study has no {column!r} for {model}. {suggest(column, known)}")
    return float(np.mean([record[column] for record in records]))


def compare(
    library: Library, chosen: Selection, first: str, second: str
) -> tuple[paired.Difference, Scale]:
    """The test on one sample, in the family of the first model against each of the others."""
    study = library.study(chosen)
    first, second = (library.known(study.label, "model", m, study.models) for m in (first, second))
    metric = library.known(
        study.label, "metric", chosen.get("metric") or study.metric, study.metrics
    )
    scores: dict[str, Any] = {}
    for model in study.models:
        try:
            records = _records(library, chosen, model)
        except AbsentError:
            if model in (first, second):
                raise
            continue
        if study.kind == "grid":
            search = _search(library, chosen, model)
            if search.best is not None:
                scores[model], records = (
                    search.by_fold(f"test_{metric}")[:, search.best],
                    search.folds,
                )
        elif len({record["cell"].get("split") for record in records}) < len(records):
            raise InputError("a test needs one sample: name its dataset, and its level or values.")
        elif study.kind == "boundaries":
            scores[model] = 1.0 - np.isin(
                np.arange(records[0]["n_test"]), records[0]["test_errors"]
            )
        else:
            scores[model] = np.array([record[metric] for record in records])
        if model == first:
            test = partial(paired.corrected_t_test, test_to_train=test_to_train(records))
    if not {first, second} <= set(scores):
        raise AbsentError(f"{first} or {second} has no score in {study.label}.")
    pairs = [(first, other) for other in scores if other != first]
    scale = study.scale(metric)
    # On the same test rows, the sign test is McNemar's.
    tests = paired.compare(
        pd.DataFrame(scores),
        pairs,
        paired.sign_test if study.kind == "boundaries" else test,
        scale.metric.lower_is_better,
    )
    return tests[pairs.index((first, second))], scale


def candidate(library: Library, chosen: Selection, model: str, pick: str) -> Record:
    """A grid's best or simplest candidate, or the best of those with the parameters given."""
    search = _search(library, chosen, model)
    if pick not in _PICKS:
        raise InputError(f"there is no pick {pick!r}. {suggest(pick, _PICKS)}")
    position, allowed = search.chosen.get(pick), ~np.isnan(search.test)
    for name, value in _given(chosen).items():
        values = search.ordered(library.known(search.model, "parameter", name, search.grid))
        value = {"lowest": values[0], "highest": values[-1]}.get(value, value)
        allowed = allowed & search.where(name, next((v for v in values if v == value), None))
        position = (
            int(np.argmax(np.where(allowed, search.merits, -np.inf))) if allowed.any() else None
        )
    if position is None:
        raise AbsentError(f"{search.model} has no such candidate on {search.dataset}.")
    metric, size = search.study.metric, search.sizes[position]
    ranges = {name: search.admissible_values(name) for name in search.axes}
    return Record(
        search.settings(position),
        params={name: _value(value) for name, value in search.candidates[position].items()},
        test=scored(search.study.scale(), search.test[position]),
        train=scored(search.study.scale(), search.mean(f"train_{metric}")[position]),
        size=Number(size, w.amount(size)),
        admissible={
            name: Record(w.span(v[0], v[-1]), low=_value(v[0]), high=_value(v[-1])) if v else "none"
            for name, v in ranges.items()
        },
        **{cause: int(mask.sum()) for cause, mask in search.voids.items()},
        capped=search.capped_fits,
    )


def rounds(library: Library, chosen: Selection, model: str) -> list[dict[str, Any]]:
    record, *others = _records(library, chosen, model)
    if others or "rounds" not in record:
        raise InputError("name a study of kind `rounds`, and one of its datasets.")
    return [
        {
            "round": state["round"],
            "errors": state["errors"],
            "error": _percent(state["error"]),
            "weight_on_errors": _percent(state["weight_on_errors"]),
        }
        for state in record["rounds"]
    ]


def _given(chosen: Selection) -> dict[str, Any]:
    return {name: value for name, value in chosen.items() if name not in ("experiment", *CHOICES)}


def _study(library: Library, chosen: Selection, model: str) -> tuple[StudyView, str]:
    if "study" not in chosen:
        raise InputError("this function is for a study: name one with `study=`.")
    study = library.study(chosen)
    return study, library.known(study.label, "model", model, study.models)


def _search(library: Library, chosen: Selection, model: str) -> GridView:
    study, model = _study(library, chosen, model)
    if study.kind != "grid" or len(study.datasets) > 1:
        raise InputError("name a study of kind `grid`, and one of its datasets.")
    return GridView(study, study.datasets[0], model)


def _records(library: Library, chosen: Selection, model: str) -> list[studies.Record]:
    """The chosen records. A model that does not vary a parameter stands at each of its values."""
    study, model = _study(library, chosen, model)

    def cell(record: studies.Record) -> dict[str, Any]:
        place = record["cell"]
        level = {place["factor"]: place["level"]} if "factor" in place else {}
        return {**place.get("varied", {}), **level}

    records, varied = study.find(model=model), {name for r in study.records for name in cell(r)}
    for name, value in _given(chosen).items():
        if name not in varied:
            raise InputError(f"{study.label} does not vary {name!r}. {suggest(name, varied)}")
        if any(name in cell(record) for record in records):
            records = [record for record in records if cell(record).get(name) == value]
    if not records or any(record["status"] != "ok" for record in records):
        raise AbsentError(f"{model} has no result there in {study.label}.")
    return records


def _percent(fraction: float) -> Number:
    return Number(100 * fraction, w.percent(fraction))


def _value(setting: Any) -> Any:
    amount = w.magnitude(setting)
    return setting if amount is None else Number(amount, w.value(setting))
