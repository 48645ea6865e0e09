"""What, besides the task itself, decides the bits of a result."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from threadpoolctl import threadpool_info

from ensembench.core.errors import InputError

_EVERY_JOBS_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn")
# Every task records these, and any other that it uses.
LIBRARIES = (*_EVERY_JOBS_LIBRARIES, "xgboost", "lightgbm")
_MODULES = {"scikit-learn": "sklearn", "imbalanced-learn": "imblearn"}
_SEPARATOR, _ABSENT = " / ", "not installed"


@dataclass(frozen=True)
class Software:
    """What a cluster's worker must have in common with the machine that stores its results."""

    # A task's key names this code, so a result of any other may never be stored under it.
    code: dict[str, object]
    libraries: dict[str, str]

    @classmethod
    def here(
        cls, code: Mapping[str, object] | None = None, libraries: Iterable[str] = ()
    ) -> "Software":
        versions = library_versions({*_EVERY_JOBS_LIBRARIES, *libraries})
        return cls(
            {"ensembench": metadata.version("ensembench"), **(code or {})},
            # A task that needs a missing library fails, and says so.
            {name: version for name, version in versions.items() if version != _ABSENT},
        )

    def require_of(self, worker: str, found: "Software", mix_versions: bool) -> None:
        if other := [name for name in self.code if found.code.get(name) != self.code[name]]:
            raise InputError(
                f"the worker {worker} has another version of {' and '.join(other)} than this "
                "machine. Install the same one on both, and restart the worker."
            )
        changes = [
            f"{name}: {found.libraries.get(name)} there, {version} here"
            for name, version in self.libraries.items()
            if found.libraries.get(name, version) != version
        ]
        if changes and not mix_versions:
            raise InputError(
                f"the worker {worker} has other library versions ({'; '.join(changes)}). "
                "Install the same ones on both machines, or add --mix-versions to accept that."
            )


def library_versions(libraries: Iterable[str] = LIBRARIES) -> dict[str, str]:
    return {library: _version(library) for library in sorted(libraries)}


@cache
def current_environment() -> dict[str, str]:
    import_module("scipy.linalg")  # SciPy brings a BLAS of its own.
    blas = {
        f"{each['internal_api']} {each.get('architecture') or ''}".strip()
        for each in threadpool_info()
        if each["user_api"] == "blas"
    }
    return {
        **library_versions(),
        "python": platform.python_version(),
        "system": " ".join([platform.system(), platform.machine(), *platform.libc_ver()]).strip(),
        "cpu": _cpu(),
        "blas": ", ".join(sorted(blas)) or "unknown",
    }


def differences(then: dict[str, str], now: dict[str, str]) -> list[str]:
    """In words, each entry of ``now`` that was recorded with another value."""
    return [
        f"{name}: {then[name]} then, {value} now"
        for name, value in now.items()
        if then.get(name, value) != value
    ]


def merge(environments: Iterable[dict[str, str]]) -> dict[str, str]:
    """One description of all the machines that took part."""
    values: dict[str, set[str]] = {}
    for environment in environments:
        for name, value in environment.items():
            values.setdefault(name, set()).update(value.split(_SEPARATOR))
    return {name: _SEPARATOR.join(sorted(each)) for name, each in values.items()}


@cache
def _version(library: str) -> str:
    """Asked of the module, since distributions such as xgboost-cpu install over each other."""
    try:
        return str(import_module(_MODULES.get(library, library)).__version__)
    except (ImportError, OSError, ValueError):
        # A booster raises the last two where the system has no OpenMP.
        return _ABSENT


def _cpu() -> str:
    details = Path("/proc/cpuinfo")
    if not details.is_file():
        return platform.processor() or platform.machine()
    first = details.read_text().partition("\n\n")[0].splitlines()
    fields = {key.strip(): value.strip() for key, _, value in (f.partition(":") for f in first)}
    flags = fields.get("flags", fields.get("Features", "")).split()
    widest = next((flag for flag in ("avx512f", "avx2", "sve", "asimd") if flag in flags), "")
    kind = [f"{key} {fields[key]}" for key in ("cpu family", "model", "CPU part") if key in fields]
    name = fields.get("model name", platform.machine())
    return f"{name} ({', '.join(filter(None, [*kind, widest]))})"
