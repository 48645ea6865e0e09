"""The names in released pickles that have since moved, and where each is now."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Both without the package's name. An old module must no longer exist.
MOVED = {
    "records.CandidateScore": "core.outcome.CandidateScore",
    "runner.drift.Profile": "deploy.drift.Profile",
    "runner.predictor.Predictor": "deploy.predictor.Predictor",
    "runner.predictor.SklearnPredictor": "deploy.predictor.SklearnPredictor",
    "evaluation.decision.Rule": "evaluation.postprocessing.Postprocessor",
}


class _OldModules(MetaPathFinder, Loader):
    """Python asks this last, so only for a module that is not there."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        known = any(f"ensembench.{old}".startswith(f"{name}.") for old in MOVED)
        return ModuleSpec(name, self, is_package=True) if known else None

    def exec_module(self, module: ModuleType) -> None:
        def moved(name: str) -> object:
            old = f"{module.__name__}.{name}".removeprefix("ensembench.")
            if old not in MOVED:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            home, _, new_name = MOVED[old].rpartition(".")
            return getattr(import_module(f"ensembench.{home}"), new_name)

        vars(module)["__getattr__"] = moved


def install() -> None:
    sys.meta_path.append(_OldModules())
