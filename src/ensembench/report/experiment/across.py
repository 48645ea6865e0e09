"""The ranking across datasets. The tables and the diagram need a ranking that is `testable`."""

from collections import Counter

from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.diagram import critical_difference_diagram
from ensembench.report.document import Figure, Table
from ensembench.report.experiment.view import ExperimentView

_FEW_DATASETS = 6


def _subject(view: ExperimentView, metric: str | None) -> str:
    title = view.scale(metric).title
    return f"{title}{view.treatment_text}," if view.treatment_text else title


def rank_table(view: ExperimentView, metric: str | None = None) -> Table:
    key, show = view.key("ranks", metric=metric), view.scale(metric).score
    return ranks.rank_table(view.cells(metric).ranking, key, _subject(view, metric), show)


def friedman_table(view: ExperimentView, metric: str | None = None) -> Table:
    return ranks.friedman_table(view.cells(metric).ranking, view.key("friedman", metric=metric))


def pairwise_table(view: ExperimentView, metric: str | None = None) -> Table:
    key, subject = view.key("pairwise", metric=metric), _subject(view, metric).rstrip(",")
    return ranks.ranking_pairwise_table(view.cells(metric).ranking, key, subject)


def diagram(view: ExperimentView, metric: str | None = None) -> Figure:
    key = view.key("critical-difference", metric=metric)
    return critical_difference_diagram(view.cells(metric).ranking, key, _subject(view, metric))


def findings(view: ExperimentView) -> str:
    return ranks.findings(view.ranking)


def dataset_findings(view: ExperimentView) -> str:
    """What the tests within each dataset add."""
    cells = view.cells()
    tested = [d for d in view.datasets if cells.against_best(d) and len(cells.splits[d]) > 1]
    if not tested:
        return ""
    if len(tested) <= _FEW_DATASETS:
        leaders = []
        for dataset in tested:
            tests = cells.against_best(dataset).values()
            beaten = f"{sum(test.worse for test in tests)} of {len(tests)}"
            leaders.append(f"{w.listing(cells.best(dataset), 3)} on {dataset} ({beaten})")
        return (
            "These have the best mean, with the number of other models that are significantly "
            f"worse there: {'; '.join(leaders)}."
        )
    winners = {name for dataset in tested for name in cells.best(dataset)}
    kept_up = Counter(n for d in tested for n in [*cells.best(d), *cells.close_to_best(d)])
    most = max(kept_up.values())
    steadiest = [name for name in view.methods if kept_up[name] == most]
    return (
        f"The best mean on a dataset, alone or tied, goes to {w.count(len(winners), 'model')} "
        f"of {len(view.methods)}. {w.listing(steadiest, 5)} "
        f"{w.agree(steadiest, 'is', 'are each')} best, or not significantly worse than the best, "
        f"on {most} of {len(tested)} datasets, which no other model matches."
    )
