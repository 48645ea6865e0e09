"""Decorators for Numba code that is compiled once per machine.

``@kernel`` marks a function that Python calls; its machine code is kept on disk. ``@helper`` and
``@inlined`` mark functions that only compiled code calls; they are stored inside their callers.
All three take ``numba.njit``'s options, release the GIL, and divide by zero as NumPy does.

Numba's own ``cache=True`` misses a change in a helper from another file, and lets every worker
of a fresh pool compile the same code at once.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast, overload

import numba
from filelock import FileLock
from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types.misc import unliteral
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Long enough for a compilation that gets a hundredth of a core.
_LOCK_SECONDS = 1200


def fingerprint(source: Path) -> str:
    """Hash a file with every module in or above its folder that it imports, directly or not."""
    texts: dict[str, bytes] = {}
    pending = [source]
    while pending:
        path = pending.pop()
        if path.name not in texts and path.is_file():
            text = texts[path.name] = path.read_bytes()
            imports = re.findall(rb"^(?:from|import) [^(\n]*(?:\([^)]*\))?", text, re.MULTILINE)
            names = set(re.findall(rb"\w+", b" ".join(imports)))
            folders = source.parents[:2]
            pending += [folder / f"{name.decode()}.py" for name in names for folder in folders]
    return hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:16]


def _cache_folder(source: Path) -> Path | None:
    """The first place that can be written to, if there is one."""
    name = f"{source.stem}-{fingerprint(source)}-numba{numba.__version__}"
    roots = [user_cache_path("ensembench", appauthor=False), source.parent / "__pycache__"]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        roots.insert(0, Path(chosen))
    for root in roots:
        with suppress(OSError):
            folder = root / "kernels" / name
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    return None


def _disk_cache(function: Callable[..., Any], folder: Path) -> Any:
    class Locator(InTreeCacheLocator):  # type: ignore[misc]
        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.name

    class Entries(CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (Locator,)

    class Cache(FunctionCache):  # type: ignore[misc]
        _impl_class = Entries

        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                return super().load_overload(signature, context)
            except Exception:  # A damaged file can raise anything; compiling again mends it.
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, signature: Any, result: Any) -> None:
            with suppress(OSError):  # A full disk only costs the next process a compilation.
                super().save_overload(signature, result)

    return Cache(function)


def _keep_on_disk(dispatcher: Any) -> None:
    folder = _cache_folder(Path(dispatcher.py_func.__code__.co_filename))
    if folder is None:
        return
    dispatcher._cache = _disk_cache(dispatcher.py_func, folder)
    load_or_compile = dispatcher.compile
    lock_file = folder / f"{dispatcher.py_func.__name__}.lock"

    def one_process_at_a_time(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as stack:
            # The lock only saves work, so carry on without it if it is stuck or unsupported.
            with suppress(OSError, NotImplementedError):
                stack.enter_context(FileLock(lock_file, timeout=_LOCK_SECONDS))
            return load_or_compile(signature)

    dispatcher.compile = one_process_at_a_time


def _ignore_constants(dispatcher: Any) -> None:
    """Numba would compile a helper again for each constant that a caller passes."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: template(
        tuple(map(unliteral, arguments)), {name: unliteral(kind) for name, kind in keywords.items()}
    )


class _Decorator:
    """``numba.njit`` with defaults, usable with or without options."""

    def __init__(self, *, on_disk: bool, **defaults: Any) -> None:
        self._on_disk = on_disk
        self._defaults = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        self._defaults.update(defaults)

    @overload
    def __call__(self, function: Function, /) -> Function: ...
    @overload
    def __call__(self, /, **options: Any) -> Callable[[Function], Function]: ...
    def __call__(self, function: Any = None, /, **options: Any) -> Any:
        def decorate(function: Function) -> Function:
            dispatcher = numba.njit(**{**self._defaults, **options})(function)
            if numba.config.DISABLE_JIT:
                return function
            _ignore_constants(dispatcher)
            if self._on_disk:
                _keep_on_disk(dispatcher)
            return cast(Function, dispatcher)

        return decorate if function is None else decorate(function)


kernel = _Decorator(on_disk=True)
# Without a wrapper for Python these compile faster, but a call from Python would crash.
helper = _Decorator(on_disk=False, no_cpython_wrapper=True)
inlined = _Decorator(on_disk=False, no_cpython_wrapper=True, forceinline=True)
