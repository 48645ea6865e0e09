"""The part of the results that a manuscript's function is asked about."""

import json
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

from ensembench.core.errors import InputError, suggest
from ensembench.report.chapter import Chapter
from ensembench.report.experiment import ExperimentView
from ensembench.report.manuscript.template import Template
from ensembench.report.manuscript.values import AbsentError, Name, label
from ensembench.report.studies.view import StudyView
from ensembench.results.studies import read_studies

# "experiment", and whatever narrows it. A plain mapping, so that a template may hold it.
Selection = dict[str, Any]
Where = str | Selection

CHOICES = ("metric", "strategy", "strategies", "models", "dataset", "datasets", "study")


class Library:
    """The results that a manuscript may ask about.

    A name that they lack is misspelt, unless the front matter declares it.
    """

    def __init__(
        self, template: Template, experiments: Collection[str], chapter: Callable[[str], Chapter]
    ) -> None:
        self.template, self.source = template, template.source
        self.experiments, self.chapter = experiments, chapter
        self.asked: set[str] = set()
        self.studies = cache(lambda name: read_studies(chapter(name).results.folder))
        self._views: dict[str, ExperimentView] = {}

    def select(self, where: Where, **choice: Any) -> Selection:
        chosen = {**(where if isinstance(where, dict) else {"experiment": where}), **choice}
        chosen = {key: value for key, value in chosen.items() if value is not None}
        name = chosen["experiment"] = label(chosen.get("experiment", ""))
        self.asked.add(name)
        if name not in self.experiments:
            if name in self.source.experiments:
                raise AbsentError(f"there are no results of {name}. Run it.")
            raise InputError(f"there is no experiment {name!r}. {suggest(name, self.experiments)}")
        for key in chosen.keys() - {"experiment", *CHOICES} if "study" not in chosen else ():
            raise InputError(f"there is no choice {key!r}. {suggest(key, CHOICES)}")
        for one, many in (("dataset", "datasets"), ("strategy", "strategies")):
            if one in chosen:
                chosen[many] = [chosen.pop(one)]
        for key in chosen.keys() & {"models", "datasets", "strategies"}:
            given = [chosen[key]] if isinstance(chosen[key], str) else chosen[key]
            chosen[key] = [
                label(each["name"] if isinstance(each, dict) else each) for each in given
            ]
        return chosen

    def view(self, chosen: Selection, names: dict[str, str] | None = None) -> ExperimentView:
        whole, name = self.chapter(chosen["experiment"]).experiment, chosen["experiment"]
        if "study" in chosen:
            raise InputError("this function is not for a study.")
        if whole.scores.empty:
            hint = suggest("", self.studies(name))
            raise InputError(f"{name} holds only studies: name one with `study=`. {hint}")
        known = {"models": whole.models, "datasets": whole.datasets, "strategies": whole.strategies}
        choice = {key: self._present(name, key, chosen.get(key), known[key]) for key in known}
        narrowed = choice | {"metric": chosen.get("metric"), "names": names or None}
        if not any(narrowed.values()):
            return whole
        key = json.dumps([name, narrowed])
        if key not in self._views:
            self._views[key] = whole.select(**narrowed)
        return self._views[key]

    def method(self, where: Where, model: str, choice: Selection) -> tuple[ExperimentView, str]:
        """The view that is chosen, and the model's name in it."""
        view = self.view(self.select(where, **choice))
        return view, self.known(view.name, "model", model, view.methods)

    def study(self, chosen: Selection) -> StudyView:
        name, studies = chosen["experiment"], self.studies(chosen["experiment"])
        stored = studies[self.known(name, "study", chosen["study"], studies)]
        datasets = [each["dataset"] for each in stored.heading["datasets"]]
        return StudyView(
            name,
            stored,
            self._present(name, "datasets", chosen.get("datasets"), datasets),
            self._present(name, "models", chosen.get("models"), stored.heading["models"]),
        )

    def known(self, experiment: str, kind: str, name: str, known: Iterable[str]) -> str:
        name, known = label(name), list(known)
        if name in known:
            return name
        if name.partition(" + ")[0] in self.source.names.keys() - set(known):
            raise AbsentError(f"the results of {experiment} have no {kind} {name!r}.")
        raise InputError(f"{experiment} has no {kind} {name!r}. {suggest(name, known)}")

    def _present(
        self, experiment: str, kinds: str, names: list[str] | None, known: Collection[str]
    ) -> list[str] | None:
        """The names that the results still hold. Each of the others is noted as absent."""
        if names is None:
            return None
        kind, present = kinds.replace("ies", "ys").removesuffix("s"), []
        for name in names:
            try:
                present.append(self.known(experiment, kind, name, known))
            except AbsentError as error:
                self.template.note(str(error))
        if not present:
            raise AbsentError(
                f"the results of {experiment} have no {kind} {names[0]!r}."
                if names
                else f"the list of {kinds} is empty."
            )
        return present

    def name(self, name: str) -> Name:
        """The name of a model, or of a model under a strategy."""
        name, names = label(name), self.source.names
        parts = (names.get(part, part) for part in name.split(" + "))
        return Name(name, names.get(name) or " + ".join(parts))
