"""The config that `compare` proposes for a user's table, and why."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ensembench.config.document import Origin
from ensembench.config.load import Experiment, experiment_from
from ensembench.config.schema import folder_name
from ensembench.core.dataset import Dataset
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import relative_path, write_atomically
from ensembench.datasets.sources import FileSource
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.folds import most_folds
from ensembench.records import METRIC_TITLES

BALANCED_FROM = 0.3
# Past this many rows one pass over the folds is precise enough, and a second only costs time.
REPEAT_UP_TO = 5_000

_MODELS = (
    "majority", "logistic", "tree", "stump", "svm_rbf", "bagging", "random_forest", "adaboost",
    "voting", "stacking", "gradient_boosting", "xgboost", "lightgbm", "rff_boost",
)  # fmt: skip
_FOR_IMBALANCE = ("balanced_forest", "rusboost")
_FEWEST_RARE = 4


@dataclass(frozen=True, eq=False)
class Proposal:
    experiment: Experiment
    text: str
    reasons: list[str]


def propose(
    source: FileSource,
    dataset: Dataset,
    metric: str | None,
    models: list[str] | None,
    results: Path,
) -> Proposal:
    name = folder_name(source.name)
    folder = (results / name).resolve()
    share = min(dataset.y.mean(), 1 - dataset.y.mean())
    metric, why_metric = _metric(metric, dataset)
    protocol, why_protocol = _protocol(dataset)
    chosen, left_out = _models(models, len(dataset.y), share)
    entry = source.model_dump(mode="json", exclude_none=True, exclude={"name"})
    entry["path"] = relative_path(Path(source.path).expanduser(), folder)
    data = {
        "name": name,
        "seed": 0,
        "metric": metric,
        "datasets": [{**entry, "name": source.name}],
        "protocol": protocol,
        "models": {model: {"grid": CATALOGUE[model].grid} for model in chosen},
    }
    text = yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    experiment = experiment_from(data, folder, Origin(source.path))
    return Proposal(experiment, text, [why_metric, why_protocol, *left_out])


def save_config(proposal: Proposal) -> Path:
    """Beside the results, and never over a config that the user may have edited."""
    folder, content = proposal.experiment.base, proposal.text.encode()
    names = itertools.chain(["config.yaml"], (f"config-{n}.yaml" for n in itertools.count(2)))
    paths = (folder / name for name in names)
    path = next(each for each in paths if not each.exists() or each.read_bytes() == content)
    write_atomically(path, content)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _metric(asked: str | None, dataset: Dataset) -> tuple[str, str]:
    if asked is not None:
        if asked not in METRIC_TITLES:
            raise InputError(f"--metric: unknown metric {asked!r}. {suggest(asked, METRIC_TITLES)}")
        return asked, f"Metric: {asked}, as asked."
    positive = float(dataset.y.mean())
    share = min(positive, 1 - positive)
    rare = f"the smaller class holds {share:.1%} of the rows"
    if share >= BALANCED_FROM:
        return "accuracy", f"Metric: accuracy, because {rare}, which is balanced enough."
    flattered = f"{rare}, so always naming the larger one would be {1 - share:.0%} accurate"
    if positive < 0.5:
        return "f1", f"Metric: f1, because {flattered}."
    return "mcc", f"Metric: mcc, because {flattered}, and F1 would judge only that larger class."


def _protocol(dataset: Dataset) -> tuple[dict[str, Any], str]:
    rare = most_folds(dataset.y, dataset.groups)
    unit = "rows" if dataset.groups is None else "groups"
    if rare < _FEWEST_RARE:
        raise InputError(
            f"{dataset.name}: the rare class has {rare} {unit}, and nested cross-validation needs "
            f"at least {_FEWEST_RARE}."
        )
    folds, repeats = min(5, rare), 2 if len(dataset.y) <= REPEAT_UP_TO else 1
    outer = f"{folds} folds × {repeats}" if dataset.folds is None else "your ready-made folds"
    fewer = f" (the rare class has {rare} {unit})" if folds < 5 else ""
    together = "" if dataset.groups is None else " Each group stays on one side of every split."
    protocol = {"outer": {"folds": folds, "repeats": repeats}, "inner": {"folds": 3}}
    return protocol, f"Protocol: {outer}{fewer} to test, 3 folds inside to tune.{together}"


def _models(asked: list[str] | None, rows: int, share: float) -> tuple[list[str], list[str]]:
    if asked:
        for name in asked:
            if name not in CATALOGUE:
                raise InputError(f"--models: unknown model {name!r}. {suggest(name, CATALOGUE)}")
        return asked, []
    usual = [*_MODELS, *(_FOR_IMBALANCE if share < BALANCED_FROM else ())]
    limits = {name: CATALOGUE[name].most_rows or rows for name in usual}
    left_out = [
        f"Left out: {name}, which is too slow past {limit:,} rows, and this table has {rows:,}. "
        "Name it in --models to run it all the same."
        for name, limit in limits.items()
        if limit < rows
    ]
    return [name for name in usual if limits[name] >= rows], left_out


class _Dumper(yaml.SafeDumper):
    """Spells out a list that two models share, so that editing one leaves the other."""

    def ignore_aliases(self, data: Any) -> bool:
        return True
