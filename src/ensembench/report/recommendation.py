"""The answer: which model to take, what to expect of it, and what to run next."""

import shlex
import textwrap
from dataclasses import dataclass
from html import escape

import numpy as np

from ensembench.core.errors import InputError
from ensembench.core.types import Floats
from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.experiment import ExperimentView, columns, within
from ensembench.report.experiment.task_types import report_of
from ensembench.report.experiment.tuning import threshold_text
from ensembench.results.stored import StoredResults


@dataclass(frozen=True, repr=False)
class Recommendation:
    """The model to take, and why. It prints, and shows in a notebook.

    Attributes
    ----------
    model, strategy : str
        Their labels in the experiment.
    dataset : str or None
        None if the model has the best average rank over several datasets.
    lines : tuple of (str, str)
        What is said of it, each text with a label such as "Best" or "Caution".
    """

    model: str
    strategy: str
    dataset: str | None
    lines: tuple[tuple[str, str], ...]

    def __repr__(self) -> str:
        width = max(len(label) for label, _ in self.lines) + 2
        return "\n".join(
            textwrap.fill(
                text, 100, initial_indent=f"{label}:".ljust(width), subsequent_indent=" " * width
            )
            for label, text in self.lines
        )

    def _repr_html_(self) -> str:
        items = (f"<li><b>{label}:</b> {escape(text)}</li>" for label, text in self.lines)
        # Jupyter would set the text between two prices as a formula.
        return f'<ul class="tex2jax_ignore mathjax_ignore">{"".join(items)}</ul>'.replace(
            "$", "<span>$</span>"
        )


def recommend(results: StoredResults, dataset: str | None = None) -> Recommendation:
    """The recommendation for one dataset, or by default for all of the experiment's."""
    view = ExperimentView(results, datasets=None if dataset is None else [dataset])
    if results.scores.empty or view.ranking.scores.empty:
        raise InputError(
            f"{results.name} has no model with a score on every split, so none can be recommended."
        )
    if view.single:
        best = view.methods[view.picks["best"]]
        return Recommendation(best.model, best.strategy, view.datasets[0], tuple(lines(view)))
    best = view.methods[next(n for n in view.simplest_first if n in view.ranking.leaders)]
    said = [("Best", f"{best.name}, by its average rank."), ("Ranks", ranks.findings(view.ranking))]
    for name in view.datasets:
        said += [("Data", f"{name}: {text}") for _, text in _findings(view, name)]
    return Recommendation(best.model, best.strategy, None, tuple(said))


def nested_scores(view: ExperimentView) -> tuple[Floats, list[str]]:
    """On each split, the test score of whichever had the best inner score; and the candidates."""
    [dataset], cells = view.datasets, view.cells()
    inner = view.cells("inner_score").splits[dataset][view.simplest_first].dropna(axis="columns")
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
    [dataset], best = view.datasets, view.picks["best"]
    tied = [name for name in view.cells().best(dataset) if name != best]
    score = _estimate(view, view.cells().splits[dataset][best].to_numpy())
    text = f"{best}, with a mean {view.metric_title} of {score}."
    if tied:
        text += f" It ties with {w.listing(tied, 3)}."
    if cut := threshold_text(view, best):
        text += f" Its tuned threshold is a probability of {cut}."
    return text


def lines(view: ExperimentView) -> list[tuple[str, str]]:
    """Each line's label and text, for a view of one dataset with something ranked."""
    said = [
        ("Caution", within.nothing_learned(view)),
        ("Best", best_text(view)),
        *report_of(view).expectations(view, view.picks["best"]),
        *_alternatives(view),
        ("Nested score", _nested(view)),
        ("Top columns", _top_columns(view)),
        *_findings(view, view.datasets[0]),
        ("Caution", _drift(view)),
    ]
    return [(label, text) for label, text in said if text]


def _top_columns(view: ExperimentView) -> str:
    best, top = view.picks["best"], columns.top_columns(view)
    if not top or columns.subject(view) != best or view.verdict(best).learned is False:
        return ""
    return f"{best} relies most on {w.listing(top)}."


def _findings(view: ExperimentView, dataset: str) -> list[tuple[str, str]]:
    return [("Data", f"{f.text} To undo: {f.undo}.") for f in view.results.findings(dataset)]


def _alternatives(view: ExperimentView) -> list[tuple[str, str]]:
    [dataset], chosen, cells = view.datasets, view.picks, view.cells()
    best, tests = chosen["best"], cells.against_best(dataset)
    seconds, scale = view.seconds("total_seconds"), view.scale()
    if not tests or view.verdict(best).learned is False:
        return []
    order = view.simplest_first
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
        elif len(rivals):
            text = f"{best} itself; every {comparative} model is significantly worse."
        else:
            text = f"{best} itself."
        if role == "fastest":
            text = w.sentences(text, view.cpu_note())
        said.append((w.capital(role), text))
    return said


def _nested(view: ExperimentView) -> str:
    values, among = nested_scores(view)
    if len(view.ranking.order) < 2:
        return ""
    if len(among) < 2:
        return "unknown, for lack of inner scores. The best of several is flattered by the pick."
    some = f" of the {len(among)} that have one" if len(among) < len(view.ranking.order) else ""
    return (
        f"{_estimate(view, values)}, if the model is picked on each split by the best inner "
        f"score{some}. Unlike the best’s, this score is not flattered by the pick."
    )


def _drift(view: ExperimentView) -> str:
    if not view.datasets_with("time"):
        return ""
    latest = view.cells().splits[view.datasets[0]][view.picks["best"]].iloc[-1]
    return (
        "The splits are successive periods. Intervals and tests describe those periods, and hold "
        "for later ones only if the data do not drift. In the latest, the best scored "
        f"{view.scale().prose(latest)}."
    )


def commands(view: ExperimentView, folder: str) -> list[str]:
    """What saves the best model, and what scores new rows with it."""
    file = f"{view.name}.joblib"
    predict = ["ensembench", "predict", file, "NEW_ROWS.csv", "-o", "predictions.csv"]
    return [shlex.join(["ensembench", "export", folder, "-o", file]), shlex.join(predict)]
