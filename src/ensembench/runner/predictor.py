"""`ensembench export`: one model, tuned and fitted on all rows, that predicts from raw rows."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if
from threadpoolctl import threadpool_limits

from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Floats
from ensembench.datasets.conform import conform
from ensembench.evaluation.task import Tuned, tune
from ensembench.models.fitted import Query
from ensembench.models.notes import describe_failure
from ensembench.models.preprocessing import Coding
from ensembench.models.user_code import UserCode
from ensembench.runner.plan import plan_data, plan_methods
from ensembench.runner.reopen import reopen
from ensembench.storage.results import Results


class Predictor:
    """Takes a DataFrame with the training table's columns, and answers in the table's labels."""

    def __init__(
        self, tuned: Tuned, coding: Coding, labels: tuple[str, ...], reading: dict[str, Any]
    ) -> None:
        self._tuned, self._coding, self._reading = tuned, coding, reading
        # The negative class, then the positive one, as in the columns of `predict_proba`.
        self.classes_ = _as_pandas_reads(labels)
        self.feature_names_in_ = np.array(coding.columns, dtype=object)
        self.best_params_ = tuned.params

    def predict(self, rows: Any) -> Any:
        return self.classes_[self._tuned.labels(self._query(rows))]

    @available_if(lambda self: self._tuned.fitted.has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, rows: Any) -> Floats:
        positive = self._tuned.fitted.confidence(self._query(rows))
        return np.column_stack([1 - positive, positive])

    def score_samples(self, rows: Any) -> Floats:
        """Higher means more likely positive; on the scale of ``best_params_["threshold"]``."""
        return self._tuned.fitted.scores(self._query(rows))

    def _query(self, rows: Any) -> Query:
        columns = list(self._coding.columns)
        if isinstance(rows, np.ndarray):
            rows = pd.DataFrame(rows, columns=columns)
        categorical = {columns[i]: levels for i, levels in self._coding.levels.items()}
        typed = conform(pd.DataFrame(rows), columns, categorical, **self._reading)
        return Query(self._coding.matrix(typed))


@dataclass(frozen=True)
class Exported:
    dataset: str
    model: str
    strategy: str
    pickled: bytes
    params: dict[str, Any]
    notes: list[str]


def export_predictor(
    results: Results, dataset: str | None, model: str | None, strategy: str | None
) -> Exported:
    dataset, model, strategy = _choose(results, dataset, model, strategy)
    experiment = reopen(results, model)
    config = experiment.config
    position = [source.name for source in config.datasets].index(dataset)
    data = plan_data(experiment, position, tuned=False)
    recipe = next(m.recipe for m in plan_methods(experiment)[0] if m.strategy == strategy)
    try:
        with threadpool_limits(1):
            tuned = tune(recipe, data.table, config.seed)
    except Exception as error:
        raise InputError(
            f"{model} failed on all of {dataset}: {describe_failure(error)}"
        ) from error
    notes = list(tuned.notes)
    if data.table.checksum != results.manifest["data"][dataset]:
        notes.append(f"{dataset} has changed since the run, so its scores are not this model's")
    if recipe.model.revision() != results.manifest["models"][model]["revision"]:
        notes.append(f"{model} has changed since the run, so its scores are not this model's")
    reading = config.datasets[position].model_dump(
        include={"decimal", "missing"}, exclude_none=True
    )
    predictor = Predictor(tuned, Coding.of(data.dataset.X), data.dataset.labels, reading)
    pickled = _pickle(predictor, recipe.model.code)
    return Exported(dataset, model, strategy, pickled, tuned.params, notes)


def _choose(
    results: Results, dataset: str | None, model: str | None, strategy: str | None
) -> tuple[str, str, str]:
    """Whatever was left open is filled with the best mean score among complete cells."""
    scores = results.scores
    if dataset is None and scores["dataset"].nunique() > 1:
        raise InputError(f"Say which with --dataset: {', '.join(scores['dataset'].unique())}.")
    for column, wanted in {"dataset": dataset, "model": model, "strategy": strategy}.items():
        if wanted is not None:
            if wanted not in set(scores[column]):
                hint = suggest(wanted, scores[column])
                raise InputError(f"--{column}: {results.name} has no {wanted!r}. {hint}")
            scores = scores[scores[column] == wanted]
    metric = results.manifest["config"]["metric"]
    means = scores.groupby(["dataset", "model", "strategy"])[metric].mean(skipna=False)
    if len(means) != 1 and means.isna().all():
        raise InputError(f"{results.name} has no complete result to choose from.")
    best: tuple[str, str, str] = means.fillna(-np.inf).idxmax()
    return best


def _pickle(predictor: Predictor, code: UserCode | None) -> bytes:
    """A user's own code goes into the file, which then loads without it."""
    with ExitStack() as undo:
        for name in code.sources if code else ():
            if module := sys.modules.get(name):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(predictor))
        except Exception as error:
            raise InputError(f"The model cannot be saved: {describe_failure(error)}") from error


def _as_pandas_reads(labels: tuple[str, ...]) -> Any:
    """So that predictions compare equal to the target column of ``pandas.read_csv``."""
    if {label.lower() for label in labels} == {"true", "false"}:
        return np.array([label.lower() == "true" for label in labels])
    try:
        return pd.to_numeric(list(labels))
    except ValueError:
        return np.array(labels, dtype=object)
