"""manifest.json: all that the report and `verify` must know of an experiment, besides its rows."""

from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.config.load import Experiment
from ensembench.core.files import FORMAT, relative_path
from ensembench.evaluation.recipe import fingerprint
from ensembench.execution.environment import current_environment, merge
from ensembench.experiment.exports import Finished
from ensembench.experiment.ownership import config_name
from ensembench.experiment.plan import Plan
from ensembench.experiment.tasks import Data
from ensembench.models.catalogue import CATALOGUES, ENSEMBLES
from ensembench.models.reference import ENSEMBLE, ModelReference
from ensembench.models.strategies import STRATEGIES


def describe(plan: Plan, finished: Finished, folder: Path) -> dict[str, Any]:
    experiment = plan.experiment
    good = [(task, outcome) for task, outcome in finished if outcome.status == "ok"]
    config = _config(experiment)
    references = experiment.references | (
        {ENSEMBLE: ModelReference(ENSEMBLE, task=experiment.task_type.name)}
        if "ensemble" in config
        else {}
    )
    manifest = {
        "format": FORMAT,
        "name": experiment.config.name,
        "version": metadata.version("ensembench"),
        "complete": len(finished) == len(plan.tasks),
        "config": config,
        "config_file": config_name(experiment, folder),
        "task": experiment.task_type.name,
        "metric": experiment.scoring.headline,
        "metrics": {k: m.description for k, m in experiment.scoring.metrics().items()},
        "models": {
            label: _model(each)
            | {"position": position, "search": config["models"].get(label, {}).get("search")}
            for position, (label, each) in enumerate(references.items())
        },
        "strategies": {
            label: {
                "use": each.use,
                "title": STRATEGIES[each.use].title,
                "order": [*STRATEGIES].index(each.use),
            }
            for label, each in experiment.config.strategies.items()
        },
        "not_applicable": [
            {"model": model, "strategy": strategy, "reason": reason}
            for (model, strategy), reason in plan.not_applicable.items()
        ],
        "data": {name: data.table.checksum for name, data in plan.data.items()},
        "labels": {name: data.dataset.labels for name, data in plan.data.items()},
        "splits": {name: len(data.splits) for name, data in plan.data.items()},
        "split_checksums": {name: split_checksum(data) for name, data in plan.data.items()},
        "environment": merge([each.environment for _, each in good] or [current_environment()]),
    }
    datasets = {name: data.dataset for name, data in plan.data.items()}
    optional = {
        "schemas": {name: each.schema.to_json() for name, each in datasets.items() if each.schema},
        "findings": {
            name: list(map(asdict, each.findings))
            for name, each in datasets.items()
            if each.findings
        },
        "begun_unchecked": experiment.begun_unchecked,
        "sources": {task.key: outcome.sources for task, outcome in good if outcome.sources},
        "unlabelled_rows": {
            name: np.setdiff1d(np.arange(kept[-1]), kept).tolist()
            for name, data in plan.data.items()
            if (kept := data.dataset.rows) is not None
        },
        "config_folder": (_names_a_file(config) or "against" in config)
        and relative_path(experiment.base, folder),
    }
    return manifest | {name: value for name, value in optional.items() if value}


def split_checksum(data: Data) -> str:
    return fingerprint(data.split_fingerprints)[:32]


def _config(experiment: Experiment) -> dict[str, Any]:
    config = experiment.config.model_dump(mode="json", exclude_none=True)
    # Within a grid or a set of parameters, null is a value.
    for key in ("models", "strategies", "studies"):
        config[key] = experiment.config.model_dump(mode="json")[key]
    config["focus"] = experiment.config.focus
    config["protocol"]["timeout"] = experiment.config.protocol.timeout
    config["datasets"].sort(key=lambda source: source["name"])
    return config


def _model(reference: ModelReference) -> dict[str, Any]:
    model, use = reference.load(), reference.use
    color, marker = model.look or (None, None)
    return {
        "use": use,
        "title": model.title,
        "family": model.family,
        "ensemble": use in ENSEMBLES or use == ENSEMBLE,
        "baseline": model.baseline,
        "voters": [voter.name for voter in model.voters],
        "complexity": model.complexity.unit if model.complexity else None,
        "custom": model.custom,
        "defaults": model.defaults,
        "revision": reference.revision(),
        "color": color,
        "marker": marker,
        "order": [*CATALOGUES[reference.task], use].index(use) + (use == ENSEMBLE),
    }


def _names_a_file(value: Any) -> bool:
    if isinstance(value, dict):
        own = "path" in value or ":" in str(value.get("use", ""))
        return own or any(map(_names_a_file, value.values()))
    return isinstance(value, list) and any(map(_names_a_file, value))
