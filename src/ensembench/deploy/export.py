"""`ensembench export`: one method, tuned and fitted on all rows by the protocol of its cells."""

from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

from ensembench.core.errors import InputError, suggest
from ensembench.deploy.drift import Profile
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
from ensembench.models.user_code import UserCode, by_value
from ensembench.results.store import Store
from ensembench.results.stored import StoredResults


@dataclass(frozen=True)
class Exported:
    pickled: bytes
    params: dict[str, Any]
    # A tuned threshold, as a probability.
    threshold: float | None
    notes: list[str]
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


def export_predictor(
    results: StoredResults, cell: tuple[str, str, str], execution: Execution, progress: Progress
) -> Exported:
    dataset, model, strategy = cell
    experiment = reopen(results, model)
    config = experiment.config
    position = [source.name for source in config.datasets].index(dataset)
    data = plan_data(experiment, position, tuned=False)
    methods = [method for method in plan_methods(experiment)[0] if method.strategy == strategy]
    task = next(t for t in _on_all_rows(data, methods, config.seed) if t.method.model == model)
    execution = replace(execution, timeout=config.protocol.timeout)
    try:
        final = _fit(task, Store(results.folder.parent), execution, progress)
    except OSError:
        raise
    except Exception as error:
        cause = error if isinstance(error, InputError) else describe_failure(error)
        raise InputError(f"{model} failed on all of {dataset}: {cause}") from error
    reading = config.datasets[position].model_dump(
        include={"decimal", "missing"}, exclude_none=True
    )
    if getattr(config.datasets[position], "header", None) == 0:
        reading["header"] = 0
    X = data.dataset.X
    predictor = Predictor(final, Coding.of(X), data.dataset.labels, reading, Profile.of(X))
    warnings = [
        f"{name} has changed since the run, so its scores are not this model's"
        for name in _changed(results, data, methods)
    ]
    if list(predictor.classes_) != sorted(predictor.classes_):
        warnings.append(
            f"predict_proba's columns are {', '.join(map(repr, data.dataset.labels))}, which is "
            "not the sorted order that scikit-learn's metrics assume. Use to_sklearn() with those."
        )
    with collect_notes():
        # So that the helpers which a user's model imports only as it predicts are carried too.
        final.predict(Query(data.table.X[:100]))
    pickled = _pickle(predictor, [method.recipe.model.code for method in methods])
    return Exported(pickled, final.params, final.rule.probability, final.notes, warnings)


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


def _pickle(predictor: Predictor, codes: list[UserCode | None]) -> bytes:
    """A user's own code goes into the file, which then loads without it."""
    try:
        with by_value(predictor, *codes) as portable:
            return bytes(cloudpickle.dumps(portable))
    except Exception as error:
        raise InputError(f"The model cannot be saved: {describe_failure(error)}") from error
