"""One model's cross-validated grid on one dataset."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensembench.analysis.paired import corrected_margin
from ensembench.core.types import Floats, Params
from ensembench.report import wording as w
from ensembench.report.studies.view import CAPPED, StudyView, test_to_train, why_missing
from ensembench.results.studies import NO_MODEL

# A candidate whose mean test score is this close to the best is admissible: in points for a
# percentage, and otherwise as a share of the best.
ADMISSIBLE, ADMISSIBLE_SHARE = 0.03, 0.1


class GridView:
    """Arrays have one entry for each candidate, and NaN where a fold gave no model."""

    def __init__(self, study: StudyView, dataset: str, model: str) -> None:
        self.study, self.dataset, self.model = study, dataset, model
        self.grid: dict[str, list[Any]] = study.models[model]["grid"]
        self.axes = study.tuned(model)
        names = sorted(self.grid)
        points = itertools.product(*(self.grid[name] for name in names))
        self.candidates: list[Params] = [dict(zip(names, point, strict=True)) for point in points]
        self.folds = [r for r in study.find(dataset=dataset, model=model) if "split" in r["cell"]]
        self.chosen: dict[str, int] = study.choices[dataset][model]
        self.best = self.chosen.get("best")
        self.test = self.mean(f"test_{study.metric}")
        self.merits = np.nan_to_num(study.scale().metric.sign * self.test, nan=-1e300)
        self.sizes = self.mean("complexity")

    def by_fold(self, column: str) -> Floats:
        lost = [None] * len(self.candidates)
        return np.array([fold.get(column, lost) for fold in self.folds], dtype=float)

    def mean(self, column: str) -> Floats:
        means: Floats = self.by_fold(column).mean(axis=0)
        return means

    def std(self, column: str) -> Floats:
        deviations: Floats = self.by_fold(column).std(axis=0)
        return deviations

    def ordered(self, name: str) -> list[Any]:
        """A parameter's values, ascending if they are numbers."""
        values = self.grid[name]
        return (
            sorted(values, key=lambda v: w.magnitude(v) or 0) if self.is_numeric(name) else values
        )

    def is_numeric(self, name: str) -> bool:
        kinds = {isinstance(value, str) for value in self.grid[name]}
        return len(kinds) == 1 and None not in map(w.magnitude, self.grid[name])

    def where(self, name: str, value: Any) -> NDArray[np.bool_]:
        matches: NDArray[np.bool_] = self._written[name] == repr(value)
        return matches

    @cached_property
    def _written(self) -> dict[str, Any]:
        # As text, because 1 and 1.0 may be two candidates: a count and a share.
        return {n: np.array([repr(each[n]) for each in self.candidates]) for n in self.grid}

    def profile(self, name: str) -> list[int]:
        """For each of the parameter's values, the candidate with the others at their best."""
        masks = (self.where(name, value) for value in self.ordered(name))
        return [int(np.argmax(np.where(mask, self.merits, -np.inf))) for mask in masks]

    @cached_property
    def learns(self) -> bool:
        """False if accuracy is the metric, and the best is not clear of the majority's share."""
        if self.best is None or self.study.metric != "accuracy" or len(self.folds) < 2:
            return self.best is not None
        about = self.study.about[self.dataset]
        majority = max(about["class_rows"]) / about["rows"]
        scores = self.by_fold("test_accuracy")[:, self.best]
        return bool(scores.mean() - corrected_margin(scores, test_to_train(self.folds)) > majority)

    @cached_property
    def admissible(self) -> NDArray[np.bool_]:
        if not self.learns:
            return np.zeros(len(self.candidates), dtype=bool)
        best, percent = self.merits[self.best], self.study.scale().metric.percent
        margin = ADMISSIBLE if percent else ADMISSIBLE_SHARE * abs(best)
        close: NDArray[np.bool_] = self.merits >= best - margin - 2e-6
        return close

    def admissible_values(self, name: str) -> list[Any]:
        return [v for v in self.ordered(name) if (self.admissible & self.where(name, v)).any()]

    def ranges(self) -> list[str]:
        """For each parameter, the extent of the admissible candidates."""
        texts = []
        for name in self.axes if self.learns else ():
            values = self.admissible_values(name)
            if len(values) == 1:
                texts.append(w.setting(name, values[0]))
            elif self.is_numeric(name):
                texts.append(f"{w.symbol(name)} from {w.span(values[0], values[-1])}")
            else:
                texts.append(f"{w.symbol(name)} {w.listing(map(w.value, values), word='or')}")
        return texts

    def settings(self, position: int) -> str:
        return w.settings(self.candidates[position], self.axes)

    def remarked(self, cause: str) -> NDArray[np.bool_]:
        marked = [
            position
            for fold in self.folds
            for text, positions in fold.get("remarks", {}).items()
            if text.startswith(cause)
            for position in positions
        ]
        return np.isin(np.arange(len(self.candidates)), marked)

    @cached_property
    def voids(self) -> dict[str, NDArray[np.bool_]]:
        """The candidates that have no score, by the first cause that applies."""
        left, found = np.isnan(self.test), {}
        for cause in NO_MODEL:
            found[cause] = left & self.remarked(cause)
            left = left & ~found[cause]
        return found | {"failed": left}

    @property
    def why_no_best(self) -> str:
        """Why there is no best candidate."""
        cause = max(self.voids, key=lambda name: self.voids[name].sum())
        return why_missing(self.folds).replace(w.MISSING, cause)

    @property
    def capped_fits(self) -> int:
        remarks = (each for fold in self.folds for each in fold.get("remarks", {}).items())
        return sum(len(positions) for text, positions in remarks if CAPPED in text)
