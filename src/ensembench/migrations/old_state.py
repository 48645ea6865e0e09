"""From the attributes that released pickles hold to today's objects."""

from collections.abc import Callable
from typing import Any

from ensembench.tables.schema import ColumnSchema, Schema

State = dict[str, Any]
# Gives the class that an old name stands for now.
Lookup = Callable[[str], Any]


class Unused:
    """An object that an old pickle holds and nothing reads."""


def _exported_model(state: State, current: Lookup) -> object:
    """Formats 1 and 2 put the positive class last, and a deployed model must never flip."""
    final, coding, reading = state["_tuned"], state["_coding"], state["_reading"]
    if "threshold" in vars(getattr(final, "choice", final)):
        _wrap_threshold(final.choice, current)
    predictor = current("deploy.predictor.Predictor")(
        final=final,
        coding=coding,
        schema=_schema(coding, reading),
        labels=state.get("_labels") or tuple(map(str, state["classes_"])),
        classes=state["classes_"],
        header=reading.get("header"),
        profile=state.get("_profile") or current("runner.drift.Profile")({}),
    )
    return current("runner.predictor.Predictor")(predictor)


def _wrap_threshold(choice: object, current: Lookup) -> None:
    """Format 1 held a bare number."""
    cut = vars(choice).pop("threshold")
    threshold = None if cut is None else current("analysis.thresholds.Threshold")(cut)
    vars(choice)["rule"] = current("evaluation.decision.Rule")(threshold=threshold)


def _schema(coding: Any, reading: State) -> Schema:
    """No unit was saved, so it is still told from the rows to predict."""
    columns = (
        ColumnSchema(name, "category", levels=coding.levels[position])
        if position in coding.levels
        else ColumnSchema(name, "number", decimal=reading.get("decimal"), unit=None)
        for position, name in enumerate(coding.columns)
    )
    return Schema(tuple(columns), tuple(reading.get("missing", ())))


def _sklearn_wrapper(state: State, current: Lookup) -> object:
    return current("runner.predictor.SklearnPredictor")(state["predictor"].predictor)


CONVERTERS: dict[str, Callable[[State, Lookup], object]] = {
    "runner.predictor.Predictor": _exported_model,
    "runner.predictor.SklearnPredictor": _sklearn_wrapper,
}
