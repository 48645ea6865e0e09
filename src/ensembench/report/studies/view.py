"""A stored study as its tables, figures and prose see it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ensembench.analysis.cells import Cells
from ensembench.core.metrics import METRICS
from ensembench.report import marks, names, style
from ensembench.report import wording as w
from ensembench.report.document import Cell
from ensembench.report.scale import Scale
from ensembench.results.studies import Record, StudyResults

T = TypeVar("T")
Groups = Mapping[str, Mapping[str, Sequence[Record]]]

CAPPED = "iteration cap"
_MOST_PROBLEMS = 3
_SCALES = {
    "standard": "Features are standardised on the training rows of each fit, so distances are in "
    "standard deviations.",
    "minmax": "Features are scaled from 0 to 1 on the training rows of each fit.",
    "l2": "Each row is scaled to unit length.",
    "none": "Features are not scaled.",
}


class StudyView:
    """`datasets` and `models` narrow it to some of its own, in that order."""

    def __init__(
        self,
        experiment: str,
        stored: StudyResults,
        datasets: Sequence[str] | None = None,
        models: Sequence[str] | None = None,
    ) -> None:
        heading = stored.heading
        self.label: str = heading["label"]
        self.settings: dict[str, Any] = heading["settings"]
        self.models: dict[str, dict[str, Any]] = {
            label: heading["models"][label] for label in models or heading["models"]
        }
        self.samples: list[dict[str, Any]] = heading["datasets"]
        self.choices: dict[str, dict[str, dict[str, int]]] = heading["choices"]
        self.kind: str = self.settings["kind"]
        self.section: str = self.settings["section"] or self.label
        self.metric: str = self.settings["metric"]
        self._headline = stored.metric
        self.metric_title = stored.metric.title
        self.about = {sample["dataset"]: sample for sample in reversed(self.samples)}
        self.datasets = list(dict.fromkeys(datasets or (each["dataset"] for each in self.samples)))
        self.records = [
            {**record, **{f"{phase}_seconds": value for phase, value in seconds.items()}}
            for record, seconds in zip(stored.records, stored.seconds, strict=True)
            if record["cell"]["dataset"] in self.datasets and record["cell"]["model"] in self.models
        ]
        self._experiment = experiment

    def key(self, *parts: str) -> str:
        return names.key(self._experiment, "study", self.label, *parts)

    def find(self, **wanted: Any) -> list[Record]:
        return [
            record
            for record in self.records
            if all(record["cell"].get(name) == value for name, value in wanted.items())
        ]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(["accuracy", "f1", self.metric]))

    def scale(self, metric: str | None = None) -> Scale:
        if metric not in (None, self.metric):
            return Scale(METRICS[str(metric)])
        stored = (r.get(self.metric, r.get(f"test_{self.metric}")) for r in self.records)
        values = [np.nan] if self._headline.percent else [np.nan, *stored]
        return Scale.of(self._headline, np.hstack([np.array(v, dtype=float) for v in values]))

    def cells(self, groups: Groups, column: str) -> Cells:
        """One column of each row's records, by method and split. A lost split voids a cell."""
        splits, ratios = {}, {}
        for row, methods in groups.items():
            table = pd.DataFrame(
                {
                    name: [each.get(column) if each["status"] == "ok" else None for each in records]
                    for name, records in methods.items()
                },
                dtype=float,
            )
            table.loc[:, table.isna().any()] = np.nan
            splits[row] = table
            ratios[row] = test_to_train([each for some in methods.values() for each in some])
        return Cells(splits, ratios, column == self.metric and self._headline.lower_is_better)

    def score_cells(self, groups: Groups, row: str, metric: str) -> list[Cell]:
        """One row's marked scores. Its tests are one family."""
        cells, records = self.cells({row: groups[row]}, metric), groups[row]
        shown = marks.score_cells(cells, row, self.scale(metric), lambda m: why_missing(records[m]))
        return list(shown.values())

    def marks_note(self, groups: Groups) -> str:
        return marks.marks_note("best", self.cells(groups, self.metric), holm=True)

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        return style.looks(self.models)

    def unit(self, model: str) -> str:
        return str(self.models[model]["complexity"] or "")

    def use(self, model: str) -> str:
        return str(self.models[model]["use"])

    def tuned(self, model: str) -> list[str]:
        return [name for name, values in self.models[model]["grid"].items() if len(values) > 1]

    @property
    def splits_text(self) -> str:
        """Such as "10 folds"."""
        outer = self.settings["outer"]
        repeats = outer["repeats"]
        if "holdout" in outer:
            text = f"{w.count(repeats, 'holdout')} of {100 * outer['holdout']:g}%"
        else:
            text = f"{outer['folds']} folds" + (
                f", repeated {repeats} times" if repeats > 1 else ""
            )
        own = [name for name in self.datasets if self.about[name]["own_folds"]]
        if len(own) == len(self.datasets):
            return "the folds given with the data"
        return f"{text} (for {w.listing(own)}, the folds given with the data)" if own else text

    def protocol(self) -> str:
        """The data, their scaling and the grids."""
        data = []
        for name in self.datasets if self.kind != "stress" else ():
            about = self.about[name]
            features = "" if about["features"] == 2 else f", {about['features']} features"
            classes = f"{len(about['class_rows'])} classes"
            if about["positives"] is not None:
                classes = f"{100 * about['positives'] / about['rows']:.3g}% positive"
            data.append(f"{name} ({about['rows']:,} rows{features}, {classes})")
        caveats = [f"On {d}: {text}" for d in self.datasets for text in self.about[d]["caveats"]]
        by_grid: dict[str, list[str]] = {}
        for label in filter(self.tuned, self.models):
            by_grid.setdefault(w.grid(self.models[label]["grid"]), []).append(label)
        grids = "; ".join(f"for {w.listing(labels)}, {grid}" for grid, labels in by_grid.items())
        how = (
            f"Each candidate is cross-validated over {self.splits_text}"
            if self.kind == "grid"
            else f"Parameters are chosen for {self.metric_title} by "
            f"{self.settings['inner_folds']}-fold cross-validation on the training rows alone"
        )
        return w.sentences(
            f"The data: {w.listing(data)}." if data else "",
            *caveats,
            _SCALES[self.settings["scale"]],
            f"{how}: {grids}." if grids else "",
            *(
                f"{label} is tuned by {about['search']['trials']} trials of random search."
                for label, about in self.models.items()
                if about["search"]
            ),
            self.fixed(),
        )

    def fixed(self) -> str:
        fixed = [
            f"{w.settings(about['params'])} for {label}"
            for label, about in self.models.items()
            if about["params"]
        ]
        return f"Fixed: {'; '.join(fixed)}." if fixed else ""

    def problems(self) -> str:
        """The tasks that gave no model, and the final fits that stopped early."""
        causes = Counter(
            (record["cell"]["model"], record["cell"]["dataset"], record["note"].rstrip("."))
            for record in self.records
            if record["status"] != "ok"
        )
        listed = [
            f"{model} on {dataset}, {w.count(times, 'time')} ({note})"
            for (model, dataset, note), times in causes.most_common(_MOST_PROBLEMS)
        ]
        more = "; and others" if len(causes) > _MOST_PROBLEMS else ""
        lost = (
            f"No model came of {causes.total():,} of the {w.count(len(self.records), 'task')}, and "
            f"no score stands in for one: {'; '.join(listed)}{more}."
        )
        capped = Counter(
            record["cell"]["model"]
            for record in self.records
            if any(CAPPED in n and not n.startswith("inner") for n in record["note"].split("; "))
        )
        fits = w.listing(f"{w.count(times, 'fit')} of {model}" for model, times in capped.items())
        stopped = f"The solver reached its iteration cap in {fits}, shown as it then stood."
        return w.sentences(lost if causes else "", stopped if capped else "")


def test_to_train(records: Sequence[Record]) -> float:
    sized = [record for record in records if "n_train" in record]
    return sum(r["n_test"] for r in sized) / max(1, sum(r["n_train"] for r in sized))


def why_missing(records: Sequence[Record]) -> str:
    """What stands where these records leave no number."""
    return next((each["status"] for each in records if each["status"] != "ok"), w.MISSING)


def chunks(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """As few runs of at most so many items as will do, of about equal length."""
    length = -(-len(items) // -(-len(items) // most)) if items else 1
    return (items[start : start + length] for start in range(0, len(items), length))
