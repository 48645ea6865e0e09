"""The names in released pickles that have since moved, and where each is now."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Both without the package's name. A name whose state has changed too has a function in
# `old_state.CONVERTERS`.
MOVED = {
    "estimators.fourier_boost._views.Gaps": "estimators.fourier_boost._views.Missing",
    "evaluation.decision.Rule": "evaluation.postprocessing.Postprocessor",
    "evaluation.final.Averaged": "evaluation.averaged.Averaged",
    "evaluation.final.FoldMean": "evaluation.averaged.FoldMean",
    "evaluation.final.Mixture": "evaluation.averaged.Mixture",
    "evaluation.search.Choice": "evaluation.grid.Choice",
    "models.user_code._Importer": "migrations.old_state.Unused",
    "records.CandidateScore": "core.outcome.CandidateScore",
    "runner.drift.Profile": "deploy.drift.Profile",
    "runner.predictor.Predictor": "deploy.model.PlainClassifier",
    "runner.predictor.SklearnPredictor": "deploy.model.ExportedClassifier",
    # Not moved, but the converters build them.
    "analysis.thresholds.Threshold": "analysis.thresholds.Threshold",
    "deploy.predictor.Predictor": "deploy.predictor.Predictor",
}


def current(old: str) -> Any:
    """What an old name stands for now."""
    module, _, name = MOVED[old].rpartition(".")
    return getattr(import_module(f"ensembench.{module}"), name)


@cache
def _for_unpickling(old: str) -> Any:
    """`current`, or a class whose instances turn into current ones as they get their state."""
    from ensembench.migrations.old_state import CONVERTERS

    if old not in CONVERTERS:
        return current(old)

    def set_state(self: object, state: dict[str, Any]) -> None:
        converted = CONVERTERS[old](state, current)
        vars(self).update(vars(converted))
        object.__setattr__(self, "__class__", type(converted))

    return type(old, (), {"__setstate__": set_state})


def _serve_old_names(module: ModuleType) -> None:
    def moved(name: str) -> object:
        old = f"{module.__name__}.{name}".removeprefix("ensembench.")
        if old not in MOVED:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return _for_unpickling(old)

    vars(module)["__getattr__"] = moved


class _ExistingModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _serve_old_names(module)


class _RemovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        _serve_old_names(module)


class _OldModules(MetaPathFinder):
    """Finds each module that has lost a name, whether or not it still exists."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        moved = (f"ensembench.{old}" for old, new in MOVED.items() if old != new)
        homes = {old.rpartition(".")[0] for old in moved if old.startswith(f"{name}.")}
        if not homes:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, _RemovedModule(), is_package=True)
        if name in homes:
            spec.loader = _ExistingModule(name, spec.origin)
        return spec


def install() -> None:
    """Let `pickle` and `joblib.load` find the old names."""
    sys.meta_path.insert(0, _OldModules())
