"""One model against all the others: the config's `focus`, or else each of the user's own."""

from ensembench.analysis.paired import Difference
from ensembench.report import significance
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.view import ExperimentView


def models(view: ExperimentView) -> list[str]:
    """Those in focus that have something to be compared with."""
    focus = view.config.get("focus")
    chosen = [
        model for model in view.models if (model == focus if focus else view.about[model]["custom"])
    ]
    return [model for model in chosen if comparisons(view, model)]


def comparisons(view: ExperimentView, model: str) -> list[Difference]:
    """The model minus each other one under the same strategy, as one family."""
    methods = view.methods.values()
    return view.cells().compare(
        (mine.name, other.name)
        for mine in methods
        for other in methods
        if mine.model == model != other.model and mine.strategy == other.strategy
    )


def focus_table(view: ExperimentView, model: str) -> Table:
    tests = sorted(comparisons(view, model), key=lambda d: (not d.n, d.gain if d.n else 0))
    alike = " under the same strategy" if len(view.strategies) > 1 else ""
    return Table(
        view.key("focus", model),
        f"{view.shown(model)} minus each other model{alike}, in {view.scale().differences}: "
        f"{view.test_text}, 5%.",
        [Column("Against", "left"), *significance.COLUMNS],
        [[Cell(test.second), *significance.cells(test, view.scale())] for test in tests],
        note=f"W/T/L: {view.units} won, tied and lost, of those where both have a score.",
    )


def findings(view: ExperimentView, model: str) -> str:
    tests = comparisons(view, model)
    known = [test for test in tests if test.n]
    if not known:
        return f"{model} could not be compared with any other model, because scores are missing."
    said = [
        significance.against_others(name, [test for test in tests if test.first == name])
        for name in dict.fromkeys(test.first for test in tests)
    ]
    return w.sentences(
        f"{model} has the better mean {view.metric_title} in "
        f"{sum(test.gain > 0 for test in known)} of its {w.count(len(known), 'comparison')}.",
        significance.no_power(known, view.units)
        or f"Correcting for these comparisons alone, {' '.join(said)}",
    )
