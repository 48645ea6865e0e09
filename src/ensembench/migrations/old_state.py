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
    coding, reading = state["_coding"], state["_reading"]
    predictor = current("deploy.predictor.Predictor")(
        final=state["_tuned"],
        coding=coding,
        schema=_schema(coding, reading),
        labels=state.get("_labels") or tuple(map(str, state["classes_"])),
        classes=state["classes_"],
        header=reading.get("header"),
        profile=state.get("_profile") or current("runner.drift.Profile")(),
    )
    return current("runner.predictor.Predictor")(predictor)


def _schema(coding: Any, reading: State) -> Schema:
    """No unit was saved, so it is still told from the rows to predict."""
    columns = (
        ColumnSchema(name, "category", unit=None, levels=coding.levels[position])
        if position in coding.levels
        else ColumnSchema(name, "number", decimal=reading.get("decimal"), unit=None)
        for position, name in enumerate(coding.columns)
    )
    return Schema(tuple(columns), tuple(reading.get("missing", ())))


def _sklearn_wrapper(state: State, current: Lookup) -> object:
    return current("runner.predictor.SklearnPredictor")(state["predictor"].predictor)


def _profile(state: State, current: Lookup) -> object:
    return current("runner.drift.Profile")(**state)


def _choice(state: State, current: Lookup) -> object:
    """Format 1 held a bare threshold."""
    if (cut := state.pop("threshold", None)) is not None:
        threshold = current("analysis.thresholds.Threshold")(cut)
        state["rule"] = current("evaluation.decision.Rule")(threshold=threshold)
    return current("evaluation.search.Choice")(**state)


CONVERTERS: dict[str, Callable[[State, Lookup], object]] = {
    "evaluation.search.Choice": _choice,
    "runner.drift.Profile": _profile,
    "runner.predictor.Predictor": _exported_model,
    "runner.predictor.SklearnPredictor": _sklearn_wrapper,
}
