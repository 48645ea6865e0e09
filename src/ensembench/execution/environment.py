"""What, besides the task itself, decides the bits of a result."""

import platform
from collections.abc import Iterable
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from threadpoolctl import threadpool_info

# Every installation has these. A task that uses an extra records that one too.
LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "xgboost", "lightgbm", "numba")
_SEPARATOR = " / "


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
    for distribution in (f"{library}-cpu", library):
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return "not installed"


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
