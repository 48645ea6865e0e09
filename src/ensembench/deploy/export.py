"""`ensembench export`: one method, tuned and fitted on all rows by the protocol of its cells."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ensembench.core.errors import InputError, suggest
from ensembench.deploy.drift import Profile
from ensembench.deploy.model import ExportedClassifier, ExportedModel
from ensembench.deploy.predictor import Predictor
from ensembench.evaluation.final import Final, fit_final, without_oof
from ensembench.evaluation.splits import check_inner_folds
from ensembench.evaluation.task import tune
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.cells import compute
from ensembench.experiment.choices import picks_of
from ensembench.experiment.pending import find_pending
from ensembench.experiment.plan import Data, Method, Task, plan_data, plan_methods, plan_tasks
from ensembench.experiment.provenance import edited_files
from ensembench.experiment.reopen import reopen
from ensembench.models.fitted import Query
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.preprocessing import Coding
from ensembench.models.user_code import UserCode
from ensembench.results.store import Store
from ensembench.results.stored import StoredResults
from ensembench.tables.schema import Schema


@dataclass(frozen=True)
class Exported:
    """A fitted model, with what `export` says of it and needs to save it."""

    model: ExportedModel
    # The dataset, the model's label and the strategy.
    choice: tuple[str, str, str]
    # The users' code that it runs.
    codes: list[UserCode | None]
    warnings: list[str]


def choose(
    results: StoredResults, dataset: str | None, model: str | None, strategy: str | None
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
    metric = results.metric
    means = scores.groupby(["dataset", "model", "strategy"])[metric.name].mean(skipna=False)
    if len(means) != 1 and means.isna().all():
        raise InputError(f"{results.name} has no complete result to choose from.")
    best: tuple[str, str, str] = (metric.sign * means).fillna(-np.inf).idxmax()
    return best


def export_model(
    results: StoredResults,
    dataset: str | None = None,
    model: str | None = None,
    strategy: str | None = None,
    execution: Execution | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Tune and fit one method on all rows: the best, as far as the arguments leave it open."""
    dataset, model, strategy = choose(results, dataset, model, strategy)
    experiment = reopen(results, model)
    config = experiment.config
    position = [source.name for source in config.datasets].index(dataset)
    data = plan_data(experiment, position, tuned=False)
    methods = [method for method in plan_methods(experiment)[0] if method.strategy == strategy]
    task = next(t for t in _on_all_rows(data, methods, config.seed) if t.method.model == model)
    execution = replace(execution or Execution(), timeout=config.protocol.timeout)
    try:
        final = _fit(task, Store(results.folder.parent), execution, progress or Progress())
    except OSError:
        raise
    except Exception as error:
        cause = error if isinstance(error, InputError) else describe_failure(error)
        raise InputError(f"{model} failed on all of {dataset}: {cause}") from error
    X, labels = data.dataset.X, data.dataset.labels
    reading = config.datasets[position].model_dump(
        include={"decimal", "missing"}, exclude_none=True
    )
    columns = (replace(each, decimal=reading.get("decimal")) for each in Schema.of(X).columns)
    predictor = Predictor(
        final=final,
        coding=Coding.of(X),
        schema=Schema(tuple(columns), tuple(reading.get("missing", ()))),
        labels=labels,
        classes=_as_pandas_reads(labels),
        header=0 if getattr(config.datasets[position], "header", None) == 0 else None,
        profile=Profile.of(X),
    )
    warnings = [
        f"{name} has changed since the run, so its scores are not this model's"
        for name in _changed(results, data, methods)
    ]
    with collect_notes():
        # So that the helpers which a user's model imports only as it predicts are carried too.
        final.predict(Query(data.table.X[:100]))
    codes = [method.recipe.model.code for method in methods]
    return Exported(ExportedClassifier(predictor), (dataset, model, strategy), codes, warnings)


def _on_all_rows(data: Data, methods: list[Method], seed: int) -> list[Task]:
    """A task needs test rows. These few are training rows too, and their scores go unused."""
    y = data.table.y
    token = np.union1d(np.unique(y, return_index=True)[1], np.arange(min(len(y), 100)))
    return plan_tasks(replace(data, splits=[(np.arange(len(y)), token)]), methods, seed)


def _fit(task: Task, store: Store, execution: Execution, progress: Progress) -> Final:
    recipe, table = task.method.recipe, task.data.table
    if recipe.search is None and not task.members:
        with threadpool_limits(1):
            return without_oof(tune(recipe, table, task.seed))
    check_inner_folds(table, task.data.splits, recipe.inner_folds, task.seed)
    # The trials run side by side, and are stored; only the chosen ones are fitted again here.
    pending = find_pending(task.method.model, [*task.members, task], [task], store, "recompute")
    outcomes = compute("all rows", pending, store, execution, progress)
    if (outcome := outcomes[task.key]).status != "ok":
        raise InputError(outcome.note)
    with threadpool_limits(1):
        return fit_final(recipe, picks_of(task, outcomes), outcome.params, table, task.seed)


def _changed(results: StoredResults, data: Data, methods: list[Method]) -> list[str]:
    manifest, name = results.manifest, data.dataset.name
    changed = [name] if data.table.checksum != manifest["data"][name] else []
    for method in methods:
        keys = results.timings.loc[results.timings["model"] == method.model, "task"]
        sources = {
            k: v for key in keys for k, v in manifest.get("sources", {}).get(key, {}).items()
        }
        revised = method.recipe.model.revision() != manifest["models"][method.model]["revision"]
        if revised or edited_files(method.recipe, sources):
            changed.append(method.model)
    return changed


def _as_pandas_reads(labels: tuple[str, ...]) -> Any:
    """So that predictions compare equal to the target column of ``pandas.read_csv``."""
    if sorted(label.lower() for label in labels) == ["false", "true"]:
        return np.array([label.lower() == "true" for label in labels])
    numbers = pd.to_numeric(list(labels), errors="coerce")
    # As numbers, 1.1 and 1.10 would be one class.
    if np.isfinite(numbers).all() and len(set(numbers)) == len(labels):
        return numbers
    return np.array(labels, dtype=object)
