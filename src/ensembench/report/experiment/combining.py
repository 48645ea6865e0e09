"""Does combining help? Each ensemble against the single model that it should beat."""

from ensembench.analysis.paired import Difference
from ensembench.report import significance
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.view import ExperimentView


def _methods(view: ExperimentView, use: str) -> list[str]:
    """Those of a catalogue model under the first strategy, which is `none` if that was run."""
    pairs = [(model, view.strategies[0]) for model in view.models_using(use)]
    return [view.names[pair] for pair in pairs if pair in view.names]


def _voters(view: ExperimentView, model: str) -> list[str]:
    return [n for use in view.about[model]["voters"] for n in _methods(view, use)]


def comparisons(view: ExperimentView) -> list[Difference]:
    """Ensemble minus baseline, as one family. Empty if no baseline was run."""
    cells = view.cells()
    hindsight = "best voter"
    while hindsight in view.methods:
        hindsight += "′"
    pairs = []
    for method in view.methods.values():
        if method.strategy != view.strategies[0]:
            continue
        baselines = _methods(view, view.about[method.model]["baseline"])
        if voters := _voters(view, method.model):
            cells = cells.with_best_of(hindsight, voters)
            baselines.append(hindsight)
        pairs += [(method.name, baseline) for baseline in baselines]
    return cells.compare(pairs)


def _hindsight_note(view: ExperimentView) -> str:
    committee = next((m for m in view.models if _voters(view, m)), None)
    if committee is None:
        return ""
    absent = [v for v in view.about[committee]["voters"] if not _methods(view, v)]
    return w.sentences(
        f"The best voter is whichever of {w.listing(_voters(view, committee))}, each run on "
        f"its own, has the best test score{'' if view.single else ' on each dataset'}. "
        "It is picked with hindsight, which favours it.",
        f"Not run alone, and so not considered: {w.listing(absent)}." if absent else "",
    )


def combining_table(view: ExperimentView) -> Table:
    scale = view.mean_scale()
    rows = [
        [Cell(d.first), Cell(d.second), *significance.cells(d, scale)] for d in comparisons(view)
    ]
    return Table(
        view.key("combining"),
        f"Does combining help? Each ensemble of “{view.name}” minus its baseline, in "
        f"{scale.differences}: {view.test_text}, 5%.",
        [Column("Ensemble", "left"), Column("Baseline", "left"), *significance.COLUMNS],
        rows,
        note=w.sentences(f"W/T/L: {view.units} won, tied and lost.", _hindsight_note(view)),
        stub=2,
    )


def findings(view: ExperimentView) -> str:
    tests = [test for test in comparisons(view) if test.n]
    if not tests:
        return ""

    def named(found: list[Difference], word: str) -> str:
        return w.listing(
            (
                f"{d.first} {word} {d.second} ({view.mean_scale().difference(d.mean)})"
                for d in found
            ),
            8,
        )

    better = sorted((d for d in tests if d.better), key=lambda d: -d.gain)
    worse = [d for d in tests if d.worse]
    open_ = [d for d in tests if d.close]
    no_power = significance.no_power(tests, view.units)
    if not open_ or no_power:
        undecided = no_power
    elif better or worse:
        undecided = f"There is no significant difference for {named(open_, 'against')}."
    else:
        undecided = "No difference is significant."
    uses_hindsight = any(d.second not in view.methods for d in tests)
    return w.sentences(
        f"The ensemble has the better mean {view.metric_title} in "
        f"{sum(d.gain > 0 for d in tests)} of {w.count(len(tests), 'comparison')} with a baseline.",
        f"The gain is significant for {named(better, 'over')}." if better else "",
        f"The ensemble is significantly worse for {named(worse, 'against')}." if worse else "",
        undecided,
        "The best voter is picked with hindsight, which favours it." if uses_hindsight else "",
    )
