"""All that a report shows or says differently for classes and for a quantity."""

from collections.abc import Callable
from dataclasses import dataclass

from ensembench.core.task_type import CLASSIFICATION, REGRESSION
from ensembench.report.document import Block, Cell, Column
from ensembench.report.experiment import classes, quantities
from ensembench.report.experiment.view import ExperimentView

View = ExperimentView


@dataclass(frozen=True)
class TaskReport:
    """One task type's part of a report. `method` is the name of a ranked method."""

    # The section on the errors; for several datasets, what else goes to files, and to the terminal.
    heading: str
    diagnostics: Callable[[View], list[Block]]
    extras: Callable[[View], list[Block]]
    in_terminal: Callable[[View], list[Block]]
    # The target, in the table of datasets and in prose.
    target_columns: Callable[[View], dict[Column, list[Cell]]]
    target_text: Callable[[View], str]
    # For one dataset, in plain words: what is predicted, and (view, method) how well.
    question: Callable[[View], str]
    quality: Callable[[View, str], list[str]]
    # What (view, method) should expect, as labelled lines of the recommendation.
    expectations: Callable[[View, str], list[tuple[str, str]]]
    # The sentence on how little data the findings rest on.
    sample_text: Callable[[View], str]
    # Of effects.csv: its column of predictions, their axis, their name by class, and one of them.
    effect_column: str
    effect_axis: Callable[[View], str]
    predicted: Callable[[View, str | None], str]
    show_prediction: Callable[[View, float], str]


_REPORTS = {
    CLASSIFICATION: TaskReport(
        heading="Errors and probabilities",
        diagnostics=classes.diagnostics,
        extras=classes.extras,
        in_terminal=lambda view: [],
        target_columns=classes.target_columns,
        target_text=classes.target_text,
        question=classes.question,
        quality=classes.quality,
        expectations=lambda view, method: [],
        sample_text=classes.sample_text,
        effect_column="probability",
        effect_axis=lambda view: "Probability",
        predicted=classes.predicted,
        show_prediction=classes.show_prediction,
    ),
    REGRESSION: TaskReport(
        heading="Errors and intervals",
        diagnostics=quantities.diagnostics,
        extras=lambda view: [],
        in_terminal=quantities.in_terminal,
        target_columns=quantities.target_columns,
        target_text=quantities.target_text,
        question=quantities.question,
        quality=quantities.quality,
        expectations=quantities.expectations,
        sample_text=quantities.sample_text,
        effect_column="prediction",
        effect_axis=quantities.effect_axis,
        predicted=quantities.predicted,
        show_prediction=quantities.show_prediction,
    ),
}


def report_of(view: ExperimentView) -> TaskReport:
    return _REPORTS[view.results.task_type]
