"""A manuscript's functions on one model against its rivals, and on what makes that unfair."""

from typing import Any

import pandas as pd

from ensembench.analysis.paired import as_shares, differences
from ensembench.core.resources import bundled
from ensembench.report import significance
from ensembench.report.experiment import ExperimentView, focus
from ensembench.report.manuscript.selection import Library, Where
from ensembench.report.manuscript.values import Functions, Number, Record, ordinal, scored

_VERDICTS = {
    "better": "beats", "worse": "loses_to", "not significant": "level_with",
    "no power": "undecided", "not tested": "undecided",
}  # fmt: skip


class Rivals:
    """The functions, which are those of this module with a manuscript's names and numbers."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def functions(self) -> Functions:
        offered = ("verdicts", "margins", "candidates", "shaped", "findings", "timed_elsewhere")
        return {name: getattr(self, name) for name in offered}

    def verdicts(self, where: Where, model: str, **choice: Any) -> dict[str, Any]:
        found = verdicts(*self._library.method(where, model, choice))
        return {verdict: list(map(self._library.name, names)) for verdict, names in found.items()}

    def margins(self, where: Where, model: str, **choice: Any) -> list[Record]:
        view, method = self._library.method(where, model, choice)
        scale = view.mean_scale()
        return [
            Record(
                dataset,
                dataset=dataset,
                score=scored(view.scale(dataset=dataset), row["score"]),
                rival=self._library.name(row["rival"]),
                rival_score=scored(view.scale(dataset=dataset), row["rival_score"]),
                difference=Number(
                    scale.factor * row["difference"], scale.change(row["difference"])
                ),
                place=ordinal(row["place"]),
            )
            for dataset, row in margins(view, method).items()
        ]

    def candidates(self, where: Where, **choice: Any) -> dict[str, int]:
        found = candidates(self._view(where, choice))
        return {self._library.name(method): count for method, count in found.items()}

    def shaped(self, where: Where, **choice: Any) -> list[str]:
        return shaped(self._view(where, choice))

    def findings(self, where: Where, **choice: Any) -> list[Record]:
        view = self._view(where, choice)
        return [
            Record(each.text, dataset=dataset, kind=each.kind, columns=list(each.columns))
            for dataset in view.datasets
            for each in view.results.findings(dataset)
        ]

    def timed_elsewhere(self, where: Where, **choice: Any) -> list[str]:
        return list(map(self._library.name, self._view(where, choice).timed_elsewhere))

    def _view(self, where: Where, choice: dict[str, Any]) -> ExperimentView:
        return self._library.view(self._library.select(where, **choice))


def verdicts(view: ExperimentView, method: str) -> dict[str, list[str]]:
    """The method's rivals by the outcome of its test against each, in alphabetical order."""
    found: dict[str, list[str]] = {name: [] for name in _VERDICTS.values()}
    for test in sorted(focus.comparisons(view, view.methods[method].model), key=lambda t: t.second):
        if test.first == method:
            found[_VERDICTS[significance.verdict(test)]].append(test.second)
    return found


def margins(view: ExperimentView, method: str) -> dict[str, dict[str, Any]]:
    """The method against the best other one on each dataset, from its best margin to its worst."""
    cells, found = view.cells(), {}
    for dataset, means in cells.mean.iterrows():
        others = (cells.sign * means.drop(method)).dropna()
        if others.empty or pd.isna(means[method]):
            continue
        rival = others.idxmax()
        pair = means[[method]].to_numpy(), means[[rival]].to_numpy()
        ahead = differences(others.to_numpy(), cells.sign * pair[0]) > 0
        found[dataset] = {
            "score": means[method],
            "rival": rival,
            "rival_score": means[rival],
            "difference": differences(*(as_shares(*pair) if cells.relative else pair)).item(),
            "place": 1 + int(ahead.sum()),
        }
    return dict(sorted(found.items(), key=lambda item: -cells.sign * item[1]["difference"]))


def candidates(view: ExperimentView) -> dict[str, int]:
    """The most settings that each method tried on a split. The greedy ensemble tries none."""
    tried = view.named(view.results.inner_cv).groupby("method")["candidate"].nunique()
    tuned = (m for m in view.methods.values() if m.model not in view.models_using("ensemble"))
    return {method.name: int(tried.get(method.name, 1)) for method in tuned}


def shaped(view: ExperimentView) -> list[str]:
    """The datasets on which fourier_boost's defaults were chosen, and users' copies of them."""
    sizes = ["rows", "features"]
    files = (bundled("results") / name / "datasets.csv" for name in ("leaderboard", "regression"))
    seen = pd.concat(pd.read_csv(file, index_col="dataset") for file in files).reindex(
        view.datasets
    )
    return sorted(view.facts.index[(view.facts[sizes] == seen[sizes]).any(axis="columns")])
