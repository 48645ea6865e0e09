"""One model against all the others: the user's under `against`, the `focus`, or any custom one."""

from ensembench.analysis.paired import Difference
from ensembench.report import significance
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.view import ExperimentView


def models(view: ExperimentView) -> list[str]:
    """Those in focus that have something to be compared with."""
    if view.rivals:
        chosen = [model for model in view.models if model not in view.rivals]
    elif focus := view.config.get("focus"):
        chosen = [model for model in view.models if model == focus]
    else:
        chosen = [model for model in view.models if view.about[model]["custom"]]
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
        f"{view.shown(model)} minus each other model{alike}, in {view.mean_scale().differences}: "
        f"{view.test_text}, 5%.",
        [Column("Against", "left"), *significance.COLUMNS],
        [[Cell(test.second), *significance.cells(test, view.mean_scale())] for test in tests],
        note=f"W/T/L: {view.units} won, tied and lost, of those where both have a score.",
    )


def places(view: ExperimentView) -> list[str]:
    """For each method in focus: its place, whom it significantly beats, and who beats it."""
    said = []
    for model in models(view):
        tests = comparisons(view, model)
        for name in dict.fromkeys(test.first for test in tests):
            if name not in view.ranking.order:
                said.append(f"{name} has no place, because scores are missing.")
                continue
            text = f"{name} is {w.ordinal(view.place(name))} of {len(view.ranking.order)} by "
            if view.single:
                text += f"{view.metric_title} ({view.scale().prose(view.means()[name])})."
            else:
                text += (
                    f"average rank in {view.metric_title} ({view.ranking.average_ranks[name]:.2f})"
                    f" on {w.count(len(view.ranking.scores), 'dataset')}."
                )
            said.append(f"{text} {_beaten(view, [t for t in tests if t.first == name])}")
    return said


def _beaten(view: ExperimentView, tests: list[Difference]) -> str:
    if no_power := significance.no_power(tests, view.units):
        return no_power
    beaten = w.listing((test.second for test in tests if test.better), len(tests)) or "none"
    stronger = w.listing((test.second for test in tests if test.worse), len(tests)) or "none"
    return f"It significantly beats {beaten}, and significantly loses to {stronger}."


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
