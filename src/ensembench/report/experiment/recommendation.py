"""The answer for one dataset: which model to take, what to expect of it, and what to run next."""

import shlex

import numpy as np

from ensembench.analysis.cells import guess_score
from ensembench.core.types import Floats
from ensembench.report import wording as w
from ensembench.report.experiment.tuning import threshold_text
from ensembench.report.experiment.view import ExperimentView


def simplest_first(view: ExperimentView) -> list[str]:
    """The ranked methods in the catalogue's order, and each model untreated first."""
    ranked = [c for c in view.methods.values() if c.name in view.ranking.order]
    return [c.name for c in sorted(ranked, key=lambda c: view.about[c.model]["order"])]


def picks(view: ExperimentView) -> dict[str, str]:
    """The best method, and the simplest and the fastest that are not significantly worse."""
    [dataset], cells = view.datasets, view.cells()
    best, close = cells.best(dataset), cells.close_to_best(dataset)
    good = [name for name in simplest_first(view) if name in [*best, *close]]
    return {
        "best": next(name for name in good if name in best),
        "simplest": good[0],
        "fastest": min(good, key=view.seconds("total_seconds").get),
    }


def nested_scores(view: ExperimentView) -> tuple[Floats, list[str]]:
    """On each split, the test score of whichever had the best inner score; and the candidates."""
    [dataset], cells = view.datasets, view.cells()
    inner = view.cells("inner_score").splits[dataset][simplest_first(view)].dropna(axis="columns")
    if inner.empty:
        return np.array([]), []
    picked = (view.tuned_on.sign * inner.to_numpy()).argmax(axis=1)
    return cells.splits[dataset][inner.columns].to_numpy()[np.arange(len(inner)), picked], list(
        inner
    )


def _estimate(view: ExperimentView, values: Floats) -> str:
    scale, mean = view.scale(), float(values.mean())
    if len(values) < 2:
        return f"{scale.prose(mean)} on one split"
    low, high = scale.interval(mean, view.cells().margin(view.datasets[0], values))
    return f"{scale.prose(mean)} (95% interval {scale.score(low)} to {scale.score(high)})"


def best_text(view: ExperimentView) -> str:
    [dataset], best = view.datasets, picks(view)["best"]
    tied = [name for name in view.cells().best(dataset) if name != best]
    score = _estimate(view, view.cells().splits[dataset][best].to_numpy())
    cut = threshold_text(view, best)
    return w.sentences(
        f"{best}, with a mean {view.metric_title} of {score}.",
        f"It ties with {w.listing(tied, 3)}." * bool(tied),
        f"Its tuned threshold is a probability of {cut}." * bool(cut),
    )


def lines(view: ExperimentView) -> list[tuple[str, str]]:
    """Each line's label and text, for a view of one dataset with something ranked."""
    said = [("Best", best_text(view)), *_alternatives(view), ("Nested score", _nested(view))]
    said += [("Caution", text) for text in (_chance(view), _drift(view))]
    return [(label, text) for label, text in said if text]


def _alternatives(view: ExperimentView) -> list[tuple[str, str]]:
    [dataset], chosen, cells = view.datasets, picks(view), view.cells()
    best, tests = chosen["best"], cells.against_best(dataset)
    seconds, scale = view.seconds("total_seconds"), view.scale()
    if not tests:
        return []
    order = simplest_first(view)
    ahead = {
        "simplest": order[: order.index(best)],
        "fastest": seconds.index[seconds < seconds[best]],
    }
    said = []
    for role, rivals in ahead.items():
        name, comparative = chosen[role], role.replace("est", "er")
        open_ = [rival for rival in rivals if rival in tests and not tests[rival].significant]
        if name != best:
            text = (
                f"{name} ({scale.prose(cells.mean.at[dataset, name])}) is not significantly worse"
            )
            times = f"{w.duration(seconds[name])} a split against {w.duration(seconds[best])}"
            text += f", and takes {times}." if role == "fastest" else "."
        elif open_:
            text = f"none can be named, since the test has no power against {w.listing(open_, 3)}."
        else:
            text = (
                f"{best} itself"
                + f"; every {comparative} model is significantly worse" * bool(len(rivals))
                + "."
            )
        said.append((w.capital(role), text))
    return said


def _nested(view: ExperimentView) -> str:
    values, among = nested_scores(view)
    if len(view.ranking.order) < 2:
        return ""
    if len(among) < 2:
        return "unknown, for lack of inner scores. The best of several is flattered by the pick."
    some = f" of the {len(among)} that have one" * (len(among) < len(view.ranking.order))
    return (
        f"{_estimate(view, values)}, if the model is picked on each split by the best inner "
        f"score{some}. Unlike the best’s, this score is not flattered by the pick."
    )


def _chance(view: ExperimentView) -> str:
    [dataset], cells, best = view.datasets, view.cells(), picks(view)["best"]
    # Split by split, since the classes' shares may differ between groups or periods.
    metric, counts = view.scale().metric, view.class_counts[dataset]
    tested = view.confusion(dataset, best).sum(axis=2)
    guess = np.array([guess_score(metric, counts, each) for each in tested])
    lead = cells.sign * (cells.splits[dataset][best].to_numpy() - guess)
    margin = cells.margin(dataset, lead) if len(lead) > 1 else 0
    if np.isnan(guess).any() or lead.mean() > margin + 1e-12:
        return ""
    return (
        f"no model is shown to beat a guess that ignores the features "
        f"({view.scale().prose(guess.mean())}), so by {view.metric_title} it is not "
        "established that anything was learned."
    )


def _drift(view: ExperimentView) -> str:
    if not view.datasets_with("time"):
        return ""
    latest = view.cells().splits[view.datasets[0]][picks(view)["best"]].iloc[-1]
    return (
        "the splits are successive periods. Intervals and tests describe those periods, and hold "
        "for later ones only if the data do not drift. In the latest, the best scored "
        f"{view.scale().prose(latest)}."
    )


def commands(view: ExperimentView, folder: str) -> list[str]:
    """What saves the best model, and what scores new rows with it."""
    best, file = view.methods[picks(view)["best"]], f"{view.name}.joblib"
    export = ["ensembench", "export", folder]
    if len(view.cells().best(view.datasets[0])) > 1:
        export += [
            "--model",
            best.model,
            *["--strategy", best.strategy] * (len(view.strategies) > 1),
        ]
    predict = ["ensembench", "predict", file, "NEW_ROWS.csv", "-o", "predictions.csv"]
    return [shlex.join([*export, "-o", file]), shlex.join(predict)]
