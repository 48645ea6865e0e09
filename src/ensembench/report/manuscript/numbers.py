"""The functions by which a manuscript reads the results. docs/papers.md lists them.

They return only text, numbers, lists and mappings, through which a template can reach nothing.
"""

import copy
import io
import math
from functools import cache
from typing import Any

import pandas as pd

from ensembench.analysis.paired import Difference
from ensembench.core.errors import InputError, suggest
from ensembench.core.resources import bundled
from ensembench.core.text import read_text
from ensembench.report import wording as w
from ensembench.report.experiment import (
    ExperimentView,
    combining,
    focus,
    leaderboard,
    protocol,
    sampling,
)
from ensembench.report.experiment.speed import pareto_front
from ensembench.report.experiment.view import geometric_mean
from ensembench.report.manuscript import study_numbers
from ensembench.report.manuscript.selection import Library, Selection, Where
from ensembench.report.manuscript.values import (
    AbsentError,
    Functions,
    Name,
    Number,
    Record,
    label,
    ordinal,
    scored,
)
from ensembench.report.scale import Scale

_OFFERED = (
    "has", "select", "name", "score", "scores", "rank", "place", "ranking", "compare", "beats",
    "friedman", "seconds", "size", "elo", "ratings", "candidate", "rounds", "datasets", "models",
    "config", "protocol", "versions", "csv",
)  # fmt: skip
_FAMILIES = ("all", "pair", "best", "focus", "combining", "treatments", "threshold")
_STAGES = ("fit", "search", "predict", "total")


class Numbers:
    """The functions on scores, tests, times and what was run."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.select, self.name = library.select, library.name
        self._standing, self._family = cache(leaderboard.standing), cache(pairs_of)
        self._scale = cache(ExperimentView.scale)

    def functions(self) -> Functions:
        return {name: getattr(self, name) for name in _OFFERED}

    def has(self, experiment: str, *names: str) -> bool:
        library = self._library
        library.asked.add(experiment)
        if experiment not in library.experiments:
            return False
        view = library.chapter(experiment).experiment
        there = {*view.models, *view.strategies, *view.datasets, *library.studies(experiment)}
        return there.issuperset(map(label, names))

    def score(self, where: Where, model: str, dataset: Any = None, **choice: Any) -> Number:
        chosen = self.select(where, dataset=dataset, **choice)
        if "study" in chosen:
            return study_numbers.score(self._library, chosen, model)
        # A table of scores asks for each dataset in turn, and one view serves them all.
        alone = chosen.pop("datasets")[0] if len(chosen.get("datasets", ())) == 1 else None
        view = self._library.view(chosen)
        if alone is None:
            mean, scale = view.means().get(self._model(view, model)), view.mean_scale()
        else:
            alone = self._library.known(view.name, "dataset", alone, view.datasets)
            mean = view.cells().mean.at[alone, self._model(view, model)]
            scale = self._scale(view, None, alone)
        return scored(scale, _finite(mean, view, model))

    def scores(self, where: Where, model: str, **choice: Any) -> dict[str, Number]:
        view = self._view(where, choice)
        means = self._means(view, model, view.metric).dropna()
        return {dataset: scored(view.scale(None, dataset), mean) for dataset, mean in means.items()}

    def rank(self, where: Where, model: str, **choice: Any) -> Number:
        view = self._view(where, choice)
        rank = _finite(view.ranking.average_ranks.get(self._model(view, model)), view, model)
        return Number(rank, w.fixed(rank, 2))

    def place(self, where: Where, model: str, **choice: Any) -> Number:
        view = self._view(where, choice)
        places = view.ranking.average_ranks.rank(method="min")
        return ordinal(int(_finite(places.get(self._model(view, model)), view, model)))

    def ranking(self, where: Where, **choice: Any) -> list[Name]:
        return [self.name(model) for model in self._view(where, choice).ranking.order]

    def compare(
        self, where: Where, first: str, second: str, family: str = "all", **choice: Any
    ) -> Record:
        chosen = self.select(where, **choice)
        if "study" in chosen:
            return _tested(*study_numbers.compare(self._library, chosen, first, second))
        view, library = self._library.view(chosen), self._library
        if family not in _FAMILIES:
            raise InputError(f"there is no family {family!r}. {suggest(family, _FAMILIES)}")
        first = self._model(view, first)
        if (family, second) != ("combining", "best voter"):
            second = library.known(view.name, "model", second, view.methods)
        if first == second:
            raise InputError(f"{first} is compared with itself.")
        if family == "pair":
            tests = view.cells().compare([(first, second)])
        elif family == "focus":
            tests = focus.comparisons(view, view.methods[first].model)
        else:
            tests = self._family(view, family)
        for test in tests:
            if {test.first, test.second} == {first, second} and test.n:
                return _tested(test if test.first == first else test.reversed(), view.mean_scale())
        raise AbsentError(f"{first} and {second} are not compared in the family {family!r}.")

    def beats(self, where: Where, first: str, second: str, **choice: Any) -> bool:
        return bool(self.compare(where, first, second, **choice)["better"])

    def friedman(self, where: Where, **choice: Any) -> Record:
        view = self._view(where, choice)
        if (test := view.ranking.friedman) is None:
            raise AbsentError("Friedman’s test needs two models and two datasets.")
        return Record(w.p_equals(test.p), p=_p(test.p), significant=bool(test.p < 0.05))

    def seconds(self, where: Where, model: str, stage: str = "fit", **choice: Any) -> Number:
        if stage not in _STAGES:
            raise InputError(f"there is no stage {stage!r}. {suggest(stage, _STAGES)}")
        chosen, column = self.select(where, **choice), f"{stage}_seconds"
        if "study" in chosen:
            mean = study_numbers.mean(self._library, chosen, model, column)
        else:
            view = self._library.view(chosen)
            means = self._means(view, model, column).to_frame()
            mean = _finite(geometric_mean(means).iloc[0], view, model)
        return Number(mean, w.duration(mean))

    def size(self, where: Where, model: str, **choice: Any) -> Number:
        chosen = self.select(where, **choice)
        if "study" in chosen:
            mean = study_numbers.mean(self._library, chosen, model, "complexity")
        else:
            view = self._library.view(chosen)
            mean = _finite(self._means(view, model, "complexity").mean(), view, model)
        return Number(mean, w.amount(mean))

    def ratings(self, where: Where, **choice: Any) -> list[Record]:
        rated = self._standing(self._view(where, choice))
        front = set(pareto_front(rated["seconds"], rated["elo"]))
        places = rated["elo"].rank(ascending=False, method="min")
        return [
            Record(
                f"{row['elo']:.0f}",
                model=self.name(model),
                stage=stage,
                **{key: Number(row[key], w.fixed(row[key], 0)) for key in ("elo", "low", "high")},
                seconds=Number(row["seconds"], w.duration(row["seconds"])),
                place=ordinal(int(places[model, stage])),
                front=(model, stage) in front,
            )
            for (model, stage), row in rated.iterrows()
        ]

    def elo(self, where: Where, model: str, stage: str = "tuned", **choice: Any) -> Record:
        model = self._model(self._view(where, choice), model)
        own = {r["stage"]: r for r in self.ratings(where, **choice) if r["model"] == model}
        if stage not in own:
            raise InputError(f"{model} has no rating as {stage!r}. {suggest(stage, own)}")
        return own[stage]

    def candidate(self, where: Where, model: str, pick: str = "best", **choice: Any) -> Record:
        return study_numbers.candidate(self._library, self.select(where, **choice), model, pick)

    def rounds(self, where: Where, model: str, **choice: Any) -> list[dict[str, Any]]:
        return study_numbers.rounds(self._library, self.select(where, **choice), model)

    def datasets(self, where: Where, **choice: Any) -> list[Record]:
        chosen = self.select(where, **choice)
        if "study" in chosen:
            study = self._library.study(chosen)
            about = {name: study.about[name] for name in study.datasets}
            facts = pd.DataFrame(about).T[["rows", "features", "positives"]]
        else:
            facts = self._library.view(chosen).facts
        found = []
        for name, row in facts.to_dict("index").items():
            credit, _, thanks = str(row.get("credit", "")).partition("Acknowledgement: ")
            row |= {"credit": credit.strip(), "acknowledgement": thanks}
            row |= {k: Number(v, f"{v:,.0f}") for k, v in row.items() if _is_whole(v)}
            if not math.isnan(share := row.pop("minority_share", math.nan)):
                row["minority"] = Number(100 * share, w.percent(share))
            found.append(Record(name, name=name, **row))
        return found

    def models(self, where: Where, **choice: Any) -> list[Name]:
        chosen = self.select(where, **choice)
        found = self._library.study(chosen) if "study" in chosen else self._library.view(chosen)
        return [self.name(model) for model in found.models]

    def config(self, where: Where) -> dict[str, Any]:
        return copy.deepcopy(
            self._library.chapter(self.select(where)["experiment"]).experiment.config
        )

    def protocol(self, where: Where, **choice: Any) -> str:
        chosen = self.select(where, **choice)
        if "study" in chosen:
            return self._library.study(chosen).protocol()
        return protocol.protocol_text(self._library.view(chosen))

    def versions(self, where: Where) -> dict[str, str]:
        manifest = self._library.chapter(self.select(where)["experiment"]).results.manifest
        return {name: str(found) for name, found in manifest["environment"].items()}

    def csv(self, name: str) -> dict[str, dict[str, Any]]:
        """The rows, by their first cell, of a file beside the paper or of a published table."""
        source = self._library.source
        published = {path.name: path for path in bundled("data").glob("published/*.csv")}
        own = source.file(name).is_file() or name not in published
        text = source.read(name) if own else read_text(published[name])
        table = pd.read_csv(io.StringIO(text), index_col=0)
        return {str(key): row for key, row in table.to_dict("index").items()}

    def _view(self, where: Where, choice: Selection) -> ExperimentView:
        return self._library.view(self.select(where, **choice))

    def _model(self, view: ExperimentView, model: str) -> str:
        return self._library.known(view.name, "model", model, view.methods)

    def _means(self, view: ExperimentView, model: str, column: str) -> pd.Series:
        """The model's mean on each dataset that is ranked, in that dataset's own unit."""
        return view.cells(column).mean.loc[view.ranking.scores.index, self._model(view, model)]


def pairs_of(view: ExperimentView, family: str) -> list[Difference]:
    """The tests of one of the report's tables, under its correction."""
    if family == "best":
        if not view.single:
            raise InputError("the family 'best' is for one dataset.")
        return [test.reversed() for test in view.cells().against_best(view.datasets[0]).values()]
    if family == "combining":
        return combining.comparisons(view)
    if family != "all":
        tests = (sampling.gains if family == "treatments" else sampling.against_threshold)(view)
        return list(tests.values())
    if not view.single:
        return view.ranking.pairs
    order = view.ranking.order
    return view.cells().compare((a, b) for at, a in enumerate(order) for b in order[at + 1 :])


def _finite(value: float | None, view: ExperimentView, model: str) -> float:
    if value is None or math.isnan(value):
        raise AbsentError(f"{label(model)} lacks a score in {view.name}: see its failures.")
    return float(value)


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0


def _p(p: float) -> Number:
    return Number(p, w.p_value(p))


def _tested(test: Difference, scale: Scale) -> Record:
    p = "not tested" if math.isnan(test.p_holm) else w.p_equals(test.p_holm)
    return Record(
        f"{scale.change(test.mean)}, {test.wins}/{test.ties}/{test.losses}, {p}",
        difference=Number(scale.factor * test.mean, scale.difference(test.mean)),
        wins=test.wins,
        ties=test.ties,
        losses=test.losses,
        p=_p(test.p_holm),
        better=bool(test.better),
        worse=bool(test.worse),
        significant=bool(test.significant),
    )
