"""What a report says of a target that is a quantity."""

import math

import numpy as np

from ensembench.report import wording as w
from ensembench.report.document import Block, Cell, Column, Paragraph, present
from ensembench.report.experiment import intervals, residuals
from ensembench.report.experiment.view import ExperimentView

_FACTS = {"Target’s mean": "mean", "Std. dev.": "std", "Least": "min", "Most": "max"}


def diagnostics(view: ExperimentView) -> list[Block]:
    blocks = present(residuals.figure(view), None if view.single else residuals.best_table(view))
    if not (said := intervals.findings(view)):
        return blocks
    return [Paragraph(said), *blocks, intervals.table(view), intervals.figure(view)]


def in_terminal(view: ExperimentView) -> list[Block]:
    said = intervals.findings(view)
    return present(residuals.best_table(view), Paragraph(said) if said else None)


def target_columns(view: ExperimentView) -> dict[Column, list[Cell]]:
    return {
        Column(title): [Cell(w.significant_digits(x), sort=x) for x in view.facts[f"target_{fact}"]]
        for title, fact in _FACTS.items()
    }


def _range_text(view: ExperimentView) -> str:
    facts = view.facts.iloc[0]
    low, high, mean = (show_prediction(view, facts[f"target_{x}"]) for x in ("min", "max", "mean"))
    return f"runs from {low} to {high}, with a mean of {mean}"


def target_text(view: ExperimentView) -> str:
    if view.single:
        return f"The target {_range_text(view)}."
    return (
        "Each target has its own unit, so errors are never averaged or subtracted across datasets: "
        "a difference is first divided by the larger of its two errors."
    )


def question(view: ExperimentView) -> str:
    return f"The value of {_name(view)}, which {_range_text(view)}."


def _name(view: ExperimentView) -> str:
    target = view.results.target(view.datasets[0])
    return w.quoted(target) if target else "the target"


def _distance(view: ExperimentView, value: float) -> str:
    if view.unit(view.datasets[0]) == "%":
        return f"{w.significant_digits(100 * value)} percentage points"
    return show_prediction(view, value)


def _error_text(view: ExperimentView, method: str) -> str:
    [dataset], errors = view.datasets, view.cells("mae")
    text = f"A prediction is off by {_distance(view, errors.mean.at[dataset, method])} on average"
    if not math.isnan(blind := errors.guess.get(dataset, math.nan)):
        text += f", where one guess for all rows would be off by {_distance(view, blind)}"
    if not view.results.has_predictions:
        return f"{text}."
    misses = np.concatenate([np.abs(y - each.scores) for y, each in view.outer(method)])
    half, most = (_distance(view, miss) for miss in np.quantile(misses, [0.5, 0.9]))
    return f"{text}. Half of the predictions are within {half}, and 9 in 10 within {most}."


def _interval_text(view: ExperimentView, method: str) -> str:
    coverage, width = (
        view.cells(c).mean.at[view.datasets[0], method] for c in ("coverage", "width")
    )
    if math.isnan(coverage):
        return ""
    return (
        "Each prediction comes with a range that should hold the true value 90 times in 100. On "
        f"the test rows it did so {w.per_hundred(coverage)} times, and was "
        f"{_distance(view, width)} wide on average."
    )


def quality(view: ExperimentView, method: str) -> list[str]:
    said = _error_text(view, method), _interval_text(view, method)
    return list(filter(None, [*said, intervals.time_caveat(view, method)]))


def expectations(view: ExperimentView, method: str) -> list[tuple[str, str]]:
    ranges = w.sentences(_interval_text(view, method), intervals.time_caveat(view, method))
    return [("Typical error", _error_text(view, method)), ("Intervals", ranges)]


def sample_text(view: ExperimentView) -> str:
    return f"The table has {w.count(int(view.facts['rows'].iloc[0]), 'row')}"


def effect_axis(view: ExperimentView) -> str:
    return f"Prediction{residuals.unit_text(view, view.datasets[0])}"


def predicted(view: ExperimentView, label: str | None) -> str:
    return f"the predicted {_name(view).removeprefix('the ')}"


def show_prediction(view: ExperimentView, value: float) -> str:
    """With digits enough to tell the target's values apart, however far from 0 they lie."""
    unit, spread = view.unit(view.datasets[0]), view.facts["target_std"].iloc[0]
    more = int(math.log10(max(1, abs(value) / spread))) if spread else 0
    rounded = float(f"{100 * value if unit == '%' else value:.{3 + more}g}")
    return w.with_unit(w.significant_digits(rounded, 3 + more), unit)
