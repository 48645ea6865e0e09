"""The ranking across datasets. The tables and the diagram need a ranking that is `testable`."""

from collections import Counter

from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.diagram import critical_difference_diagram
from ensembench.report.document import Figure, Table
from ensembench.report.experiment.view import Experiment

_FEW_DATASETS = 6


def rank_table(experiment: Experiment) -> Table:
    return ranks.rank_table(experiment.ranking, experiment.key("ranks"), experiment.metric_title)


def friedman_table(experiment: Experiment) -> Table:
    return ranks.friedman_table(experiment.ranking, experiment.key("friedman"))


def pairwise_table(experiment: Experiment) -> Table:
    key = experiment.key("pairwise")
    return ranks.ranking_pairwise_table(experiment.ranking, key, experiment.metric_title)


def diagram(experiment: Experiment) -> Figure:
    key = experiment.key("critical-difference")
    return critical_difference_diagram(experiment.ranking, key, experiment.metric_title)


def findings(experiment: Experiment) -> str:
    return ranks.findings(experiment.ranking)


def dataset_findings(experiment: Experiment) -> str:
    """What the tests within each dataset add."""
    cells = experiment.cells()
    tested = [d for d in experiment.datasets if cells.against_best(d) and len(cells.splits[d]) > 1]
    if not tested:
        return ""
    if len(tested) <= _FEW_DATASETS:
        leaders = []
        for dataset in tested:
            tests = cells.against_best(dataset).values()
            beaten = f"{sum(test.worse for test in tests)} of {len(tests)}"
            leaders.append(f"{w.listing(cells.best(dataset), 3)} on {dataset} ({beaten})")
        return (
            "These have the highest mean, with the number of other models that are significantly "
            f"worse there: {'; '.join(leaders)}."
        )
    winners = {name for dataset in tested for name in cells.best(dataset)}
    kept_up = Counter(n for d in tested for n in [*cells.best(d), *cells.close_to_best(d)])
    most = max(kept_up.values())
    steadiest = [name for name in experiment.contestants if kept_up[name] == most]
    return (
        f"The highest mean on a dataset, alone or tied, goes to {w.count(len(winners), 'model')} "
        f"of {len(experiment.contestants)}. {w.listing(steadiest, 5)} "
        f"{w.agree(steadiest, 'is', 'are each')} best, or not significantly worse than the best, "
        f"on {most} of {len(tested)} datasets, which no other model matches."
    )
