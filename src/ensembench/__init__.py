"""Which ensemble method should I use, and is the difference real?

The names in ``__all__`` are the whole Python interface; every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensembench.migrations.moved_names import install as _find_moved_names

if TYPE_CHECKING:
    from ensembench.api import Results, compare, load_results, run
    from ensembench.core.errors import InputError
    from ensembench.datasets.catalogue import load_dataset
    from ensembench.estimators.fourier_boost import FourierBoostClassifier, FourierBoostRegressor
    from ensembench.estimators.landmarks import LandmarkClassifier
    from ensembench.estimators.rff_boost import RFFBoostClassifier
    from ensembench.estimators.rvm import RVMClassifier
    from ensembench.tables.dataset import Dataset

__all__ = [
    "Dataset",
    "FourierBoostClassifier",
    "FourierBoostRegressor",
    "InputError",
    "LandmarkClassifier",
    "RFFBoostClassifier",
    "RVMClassifier",
    "Results",
    "compare",
    "load_dataset",
    "load_results",
    "run",
]

# Imported on first use, so that `import ensembench` and `--help` load no heavy library.
_HOMES = {
    "Dataset": "tables.dataset",
    "FourierBoostClassifier": "estimators.fourier_boost",
    "FourierBoostRegressor": "estimators.fourier_boost",
    "InputError": "core.errors",
    "LandmarkClassifier": "estimators.landmarks",
    "RFFBoostClassifier": "estimators.rff_boost",
    "RVMClassifier": "estimators.rvm",
    "Results": "api",
    "compare": "api",
    "load_dataset": "datasets.catalogue",
    "load_results": "api",
    "run": "api",
}

# A pickle imports this package before the module that it names.
_find_moved_names()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ensembench' has no attribute {name!r}")
    return getattr(import_module(f"ensembench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
