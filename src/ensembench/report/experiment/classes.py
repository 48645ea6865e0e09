"""What a report says of a target that is a class."""

import numpy as np

from ensembench.core.types import Floats
from ensembench.report import wording as w
from ensembench.report.document import Block, Cell, Column, present
from ensembench.report.experiment import confusion, decision
from ensembench.report.experiment.view import IMBALANCED, ExperimentView

_MOST_MATRICES = 4  # across datasets; more are only written to files


def diagnostics(view: ExperimentView) -> list[Block]:
    if not view.single:
        few = len(view.multiclass) <= _MOST_MATRICES
        return present(*confusion.matrix_tables(view)) if few else []
    kept = view.results.has_predictions
    figures = [decision.curves_figure(view), decision.threshold_figure(view)] if kept else []
    return present(*figures, confusion.counts_table(view), *confusion.matrix_tables(view))


def extras(view: ExperimentView) -> list[Block]:
    return present(confusion.counts_table(view), *confusion.matrix_tables(view))


def target_columns(view: ExperimentView) -> dict[Column, list[Cell]]:
    facts = view.facts
    two = facts["classes"] == 2
    columns = {
        Column("Minority"): [Cell(f"{share:.2%}", sort=share) for share in facts["minority_share"]],
        Column("Positives"): [Cell(w.fixed(n, 0, ","), sort=n) for n in facts["positives"]],
    }
    if view.multiclass:
        columns[Column("Classes")] = [Cell(str(count)) for count in facts["classes"]]
    positive = facts["positive_label"].where(two, w.MISSING)
    return columns | {Column("Positive class", "left", wrap=True): list(map(Cell, positive))}


def target_text(view: ExperimentView) -> str:
    if not view.single:
        shares = w.extent(100 * view.facts["minority_share"], ".1f")
        return f"Their minority class holds {shares}% of the rows."
    only = view.facts.iloc[0]
    if view.multiclass:
        labels = w.listing(map(w.quoted, view.results.labels(view.datasets[0])))
        return (
            f"Its {only['classes']} classes are {labels}, and the smallest holds "
            f"{w.percent(only['minority_share'])}% of the rows."
        )
    return (
        f"The positive class is “{only['positive_label']}”, with {only['positives']:,.0f} rows "
        f"({w.percent(only['positives'] / only['rows'])}%), against “{only['negative_label']}”."
    )


def question(view: ExperimentView) -> str:
    [dataset], only = view.datasets, view.facts.iloc[0]
    labels = [w.quoted(label) for label in view.results.labels(dataset)]
    subject = w.quoted(target) if (target := view.results.target(dataset)) else "a row’s class"
    if view.multiclass:
        return f"Whether {subject} is {w.listing(labels, 6, 'or')}."
    share = w.per_hundred(only["positives"] / only["rows"])
    return f"Whether {subject} is {labels[1]}, as it is in {share} of 100 rows, or {labels[0]}."


def quality(view: ExperimentView, method: str) -> list[str]:
    [dataset] = view.datasets
    counts = confusion.matrix(view, dataset, method)
    labels = [w.quoted(label) for label in view.results.labels(dataset)]
    shares = counts.sum(axis=1) / counts.sum()
    right = (
        f"It is right for {w.per_hundred(counts.trace() / counts.sum())} of 100 rows. Always "
        f"answering {labels[shares.argmax()]} would be right for {w.per_hundred(shares.max())}."
    )
    if view.multiclass:
        return [right, *_by_class(counts, labels)]
    said = _alarms(counts, labels[1])
    # With a rare class, a useful model may well be right less often than a constant.
    if view.metric == "accuracy" or shares.min() >= IMBALANCED:
        said.insert(0, right)
    if costs := view.config.get("costs"):
        (tn, fp), (fn, tp) = 100 * counts / counts.sum()
        spent = costs["fp"] * fp + costs["fn"] * fn
        blind = min(costs["fp"] * (tn + fp), costs["fn"] * (fn + tp))
        said.append(
            f"With a false alarm at {costs['fp']:g} and a miss at {costs['fn']:g}, its mistakes "
            f"cost {w.significant_digits(spent)} for 100 rows. Giving every row the same answer "
            f"would cost at least {w.significant_digits(blind)}."
        )
    return said


def _alarms(counts: Floats, positive: str) -> list[str]:
    (tn, fp), (fn, tp) = counts
    if not tp + fp:
        return [f"It never answers {positive}, so it finds none of those rows."]
    return [
        f"Of 100 rows that really are {positive}, it finds {w.per_hundred(tp / (tp + fn))}.",
        f"Of 100 times that it answers {positive}, {w.per_hundred(fp / (tp + fp))} are false "
        f"alarms. For a blind guess, {w.per_hundred((tn + fp) / counts.sum())} would be.",
    ]


def _by_class(counts: Floats, labels: list[str]) -> list[str]:
    tested = np.flatnonzero(counts.sum(axis=1))
    recalls = counts.diagonal()[tested] / counts.sum(axis=1)[tested]
    if recalls.min() == 1:
        return []
    order = tested[np.argsort(recalls, kind="stable")]
    worst, best = order[0], order[-1]
    mistaken = np.where(np.arange(len(labels)) == worst, -1, counts[worst]).argmax()
    return [
        f"It does best on {labels[best]}: of 100 such rows it finds "
        f"{w.per_hundred(recalls.max())}.",
        f"It does worst on {labels[worst]}: it finds {w.per_hundred(recalls.min())}, and most "
        f"often takes the others for {labels[mistaken]}.",
    ]


def sample_text(view: ExperimentView) -> str:
    facts = view.facts.iloc[0]
    return f"The rarest class has {w.count(round(facts['minority_share'] * facts['rows']), 'row')}"


def predicted(view: ExperimentView, label: str | None) -> str:
    return f"the chance of {'each class' if label is None else w.quoted(label)}"


def show_prediction(view: ExperimentView, probability: float) -> str:
    return f"{w.fixed(100 * probability, 0 if probability >= 0.05 else 1)}%"
