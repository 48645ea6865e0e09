"""`ensembench export`: one method, tuned and fitted on all rows as it was for its scores."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ensembench.analysis.best import best_method
from ensembench.analysis.linked_dates import LinkedDates
from ensembench.core.errors import InputError, suggest
from ensembench.deploy.drift import Profile
from ensembench.deploy.model import ExportedClassifier, ExportedModel, ExportedRegressor
from ensembench.deploy.predictor import Predictor
from ensembench.deploy.shapley import Explainer
from ensembench.evaluation.final import Final, fit_final
from ensembench.evaluation.splits import check_inner_folds
from ensembench.evaluation.task import tune, without_oof
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.choices import picks_of
from ensembench.experiment.compute import compute
from ensembench.experiment.pending import find_pending
from ensembench.experiment.plan import plan_data, plan_methods, plan_tasks
from ensembench.experiment.provenance import edited_files
from ensembench.experiment.reopen import reopen
from ensembench.experiment.tasks import Data, Method, Task
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.preprocessing import Coding
from ensembench.models.user_code import UserCode
from ensembench.results.store import Store
from ensembench.results.stored import StoredResults
from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.schema import Schema


class Selected(NamedTuple):
    """What to export."""

    dataset: str
    model: str
    strategy: str


@dataclass(frozen=True)
class Exported:
    """A fitted model, with what `export` says of it and needs to save it."""

    model: ExportedModel
    # The users' code that it runs.
    codes: list[UserCode | None]
    libraries: set[str]
    # What the checks left out or grouped.
    findings: tuple[Finding, ...]
    warnings: list[str]


def select(
    results: StoredResults, dataset: str | None, model: str | None, strategy: str | None
) -> Selected:
    """The best method among those that the arguments leave open."""
    scores = results.scores
    if dataset is None and scores["dataset"].nunique() > 1:
        raise InputError(f"Say which with --dataset: {', '.join(scores['dataset'].unique())}.")
    wanted = dict(zip(Selected._fields, (dataset, model, strategy), strict=True))
    for column, name in wanted.items():
        if name is not None:
            if name not in set(scores[column]):
                hint = suggest(name, scores[column])
                raise InputError(f"--{column}: {results.name} has no {name!r}. {hint}")
            scores = scores[scores[column] == name]
    if len(left := scores[list(wanted)].drop_duplicates()) == 1:
        return Selected(*left.iloc[0])
    if (best := best_method(scores, results.metric, results.manifest)) is None:
        raise InputError(f"{results.name} has no complete result to choose from.")
    return Selected(scores["dataset"].iloc[0], *best)


def export_model(
    results: StoredResults,
    dataset: str | None = None,
    model: str | None = None,
    strategy: str | None = None,
    execution: Execution | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Tune and fit one method on all rows: the best, as far as the arguments leave it open."""
    dataset, model, strategy = select(results, dataset, model, strategy)
    experiment = reopen(results, model, dataset)
    config, data = experiment.config, plan_data(experiment, 0, tuned=False)
    methods = [
        _with_folds(method, data, config.export_folds, config.seed)
        for method in plan_methods(experiment)[0]
        if method.strategy == strategy
    ]
    task = next(t for t in _on_all_rows(data, methods, config.seed) if t.method.model == model)
    execution = replace(execution or Execution(), timeout=config.protocol.timeout)
    try:
        final = _fit(task, Store(results.folder.parent), execution, progress or Progress())
        has_header = getattr(config.datasets[0], "header", None) != 0
        predictor = _predictor(final, data.dataset, has_header)
        with collect_notes():
            # So that the helpers which a user's model imports only as it predicts are carried too.
            predictor.predict(data.dataset.X.iloc[:100])
    except OSError:
        raise
    except Exception as error:
        cause = error if isinstance(error, InputError) else describe_failure(error)
        raise InputError(f"{model} failed on all of {dataset}: {cause}") from error
    warnings = [
        f"{name} has changed since the run, so its scores are not this model's"
        for name in _changed(results, data, methods)
    ]
    try:
        predictor = _with_explainer(predictor, data.dataset.X, config.seed)
    except Exception as error:
        # A user's model may refuse rows that mix two others, and still predict real ones.
        warnings.append(f"{model} can give no reasons: {describe_failure(error)}")
    estimator = ExportedClassifier(predictor) if predictor.labels else ExportedRegressor(predictor)
    codes = [method.recipe.model.code for method in methods]
    libraries = {library for method in methods for library in method.recipe.libraries}
    return Exported(estimator, codes, libraries, data.dataset.findings, warnings)


def _with_folds(method: Method, data: Data, wanted: int | None, seed: int) -> Method:
    """The method with that many inner folds, or as many as the table has room for."""
    if wanted is None:
        return method
    splitter = data.table.splitter
    folds = len(splitter.inner(min(wanted, splitter.room), seed)) or method.recipe.inner_folds
    return replace(method, recipe=replace(method.recipe, inner_folds=folds))


def _on_all_rows(data: Data, methods: list[Method], seed: int) -> list[Task]:
    """A task needs test rows. These few are training rows too, and their scores go unused."""
    y = data.table.y
    test = np.arange(min(len(y), 100))
    if data.dataset.labels:
        test = np.union1d(test, np.unique(y, return_index=True)[1])
    return plan_tasks(replace(data, splits=[(np.arange(len(y)), test)]), methods, seed)


def _fit(task: Task, store: Store, execution: Execution, progress: Progress) -> Final:
    recipe, table = task.recipe, task.data.table
    if not task.trial_keys and not task.members:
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


def _predictor(final: Final, dataset: Dataset, has_header: bool) -> Predictor:
    schema = dataset.schema or Schema.of(dataset.X)
    return Predictor(
        final=final,
        coding=Coding.of(dataset.X, schema).without_texts(),
        schema=schema,
        labels=dataset.labels,
        classes=_as_pandas_reads(dataset.labels, schema),
        header=None if has_header else 0,
        profile=Profile.of(dataset.X, schema),
    )


def _with_explainer(predictor: Predictor, X: pd.DataFrame, seed: int) -> Predictor:
    texts = [column.name for column in predictor.schema.features if column.role == "text"]
    coding = predictor.coding
    predictor = replace(predictor, links=LinkedDates.of(coding.matrix(X), coding.dates))
    with collect_notes():
        explainer = Explainer.of(predictor.with_offsets(X), predictor.outputs, seed, texts)
    return replace(predictor, explainer=explainer)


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


def _as_pandas_reads(labels: tuple[str, ...], schema: Schema) -> Any:
    """So that predictions compare equal to the target column, once pandas has read the table."""
    if any(column.stored_as_text for column in schema.columns if column.role == "target"):
        return np.array(labels, dtype=object)
    if sorted(label.lower() for label in labels) == ["false", "true"]:
        return np.array([label.lower() == "true" for label in labels])
    numbers = pd.to_numeric(list(labels), errors="coerce")
    # As numbers, 1.1 and 1.10 would be one class.
    if np.isfinite(numbers).all() and len(set(numbers)) == len(labels):
        return numbers
    return np.array(labels, dtype=object)
