"""What a user's code imports and opens, watched as it runs and kept apart from other users' code.

Each piece of code has a ``Scope``: the local files that it has loaded, and its own modules and
entries of ``sys.path``. One scope at a time is in place, so two files called ``utils`` never meet,
and a helper that two models share is seen to be loaded by both.
"""

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import itertools
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ensembench.models.user_files import DataFiles, opened_file

# Module name → (path, source).
Sources = dict[str, tuple[str, bytes]]
# What these open is code or a cache of it, and this module's own reading is not the user's.
_NOT_DATA = ("importlib._bootstrap", "linecache", "numba.core.caching", __name__)


@dataclass(eq=False)
class Scope:
    """One user's code in this process."""

    # Served from memory, since a cluster's worker has no such files.
    sources: Sources
    # Path → content, of the sources and of every local file that they went on to load.
    files: dict[str, bytes]
    # Entry of `sys.path` → its position there.
    paths: dict[str, int]
    data: DataFiles
    # The contents of the files beyond `sources` that the first import loaded.
    beyond_sources: list[bytes] | None = None
    modules: dict[str, ModuleType] = field(default_factory=dict)


class _Importer(importlib.abc.MetaPathFinder):
    """The scopes of this process, and the hooks that fill them."""

    def __init__(self) -> None:
        self._scopes: list[Scope] = []
        self.current: Scope | None = None
        self._importing = False
        self._calling = False
        # What the process had of its own when the current scope was put in place.
        self.own_path: list[str] = []
        self._own_modules: set[str] = set()
        # Compiled code cannot be loaded twice, so it stays, and counts for every scope.
        self._resident: dict[str, bytes] = {}

    def scope_of(self, sources: Sources, root: Path | None) -> Scope:
        for scope in self._scopes:
            if scope.sources == sources:
                return scope
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
            # Unlike a finder, this also sees `runpy` and modules that are loaded by their path.
            sys.addaudithook(self._audit)
        paths = {str(root): sys.maxsize} if root else {}
        self._scopes.append(
            Scope(sources, dict(sources.values()), paths, DataFiles(root or Path.cwd()))
        )
        return self._scopes[-1]

    def forget_edited(self) -> None:
        """A process that lives on, as a notebook's does, must load edited files afresh."""
        self.switch(None)
        self._scopes = [
            scope
            for scope in self._scopes
            if all(read(Path(path)) == content for path, content in scope.files.items())
            and not scope.data.edited()
        ]

    @contextmanager
    def calling(self) -> Iterator[None]:
        """While an estimator runs: what it opens is the current scope's, even from library code."""
        before, self._calling = self._calling, True
        try:
            yield
        finally:
            self._calling = before

    def switch(self, scope: Scope | None) -> None:
        if scope is self.current:
            return
        if self.current is not None:
            self.current.modules = self.modules_of(self.current)
            for name in self.current.modules:
                del sys.modules[name]
            added = self.current.paths.keys() - self.own_path
            sys.path[:] = [entry for entry in sys.path if entry not in added]
        self.current = scope
        if scope is not None:
            self.own_path, self._own_modules = list(sys.path), set(sys.modules)
            for name, module in scope.modules.items():
                if _top(name) not in self._own_modules:
                    sys.modules[name] = module
            for entry, position in scope.paths.items():
                if entry not in sys.path:
                    sys.path.insert(position, entry)

    def load(self, scope: Scope, name: str) -> ModuleType:
        self.switch(scope)
        if not scope.sources or (scope.beyond_sources is not None and name in sys.modules):
            return importlib.import_module(name)
        # What a notebook has already imported would be neither fresh nor seen.
        hidden = {each: sys.modules.pop(each) for each in local_modules(self._own_modules)[0]}
        self._importing = True
        try:
            module = importlib.import_module(name)
        finally:
            self._importing = False
            self._note_paths(scope, list(sys.path))
            tops = set(map(_top, hidden))
            for each in [each for each in sys.modules if _top(each) in tops]:
                del sys.modules[each]
            sys.modules.update(hidden)
        if scope.beyond_sources is None:
            self.modules_of(scope)
            beyond = scope.files.keys() - dict(scope.sources.values()) - self._resident.keys()
            scope.beyond_sources = sorted(scope.files[path] for path in beyond)
        return module

    def modules_of(self, scope: Scope) -> dict[str, ModuleType]:
        if scope is not self.current:
            return scope.modules
        plain, compiled = local_modules(sys.modules.keys() - self._own_modules)
        for path in compiled - self._resident.keys():
            self._resident[path] = read(Path(path)) or b""
        tops = {_top(name) for name in plain if file_of(sys.modules[name]) in scope.files}
        return {name: sys.modules[name] for name in plain if _top(name) in tops - self._own_modules}

    def files_of(self, scope: Scope) -> dict[str, bytes]:
        self.modules_of(scope)
        return self._resident | scope.files

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if (scope := self._running()) is not None:
            self.switch(scope)
        return _spec(fullname, self.current.sources) if self.current else None

    def _running(self) -> Scope | None:
        """The scope whose code is nearest on the stack."""
        if self._importing:
            return self.current
        scopes = sorted(self._scopes, key=lambda scope: scope is not self.current)
        return next((s for file in _callers() for s in scopes if file in s.files), None)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._note_code(getattr(arguments[0], "co_filename", "<"))
        elif (opened := opened_file(event, arguments)) and (scope := self._opening()):
            scope.data.add(*opened)

    def _opening(self) -> Scope | None:
        """The scope on whose behalf the audited file is being opened."""
        scopes = sorted(self._scopes, key=lambda scope: scope is not self.current)
        frames = itertools.dropwhile(lambda frame: frame.f_globals is globals(), _frames())
        for frame in frames:
            if frame.f_globals.get("__name__") in _NOT_DATA:
                return None
            if found := next((scope for scope in scopes if _file(frame) in scope.files), None):
                return found
        return self.current if self._calling else None

    def _note_code(self, path: str) -> None:
        if path.startswith("<") or not is_local(path) or (scope := self._running()) is None:
            return
        if path not in scope.files and (content := read(Path(path))) is not None:
            scope.files[path] = content
            folders = Path(path).resolve().parents
            self._note_paths(scope, [e for e in sys.path if Path(e).resolve() in folders])

    def _note_paths(self, scope: Scope, entries: list[str]) -> None:
        for entry in entries:
            if entry not in self.own_path:
                scope.paths[entry] = sys.path.index(entry)


importer = _Importer()


class _Loader(importlib.abc.Loader):
    """A loader of one module from its source in memory. Exported models name this class."""

    def __init__(self, path: str, source: bytes) -> None:
        self._path, self._source = path, source

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._source, self._path, "exec", dont_inherit=True), vars(module))


@dataclass
class _Carried(importlib.abc.MetaPathFinder):
    """A finder for the imports that an exported model makes as it predicts, and nobody else's."""

    sources: Sources
    files: set[str]

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname in self.sources and not self.files.isdisjoint(_callers()):
            return _spec(fullname, self.sources)
        return None


def with_sources(value: Any, carried: list[tuple[Sources, set[str]]]) -> Any:
    """Serve the sources as an exported model is unpickled. Its signature is a stored format."""
    sys.meta_path[:0] = [_Carried(*each) for each in carried]
    return value


@cache
def is_local(path: str) -> bool:
    """Whether a file is outside the standard library, the installed libraries and ensembench."""
    folders = Path(path).resolve().parents
    return not any(map(_holds_libraries, folders))


@cache
def _holds_libraries(folder: Path) -> bool:
    if folder.name in ("site-packages", "dist-packages"):
        return True
    standard = (Path(sysconfig.get_path("stdlib")), Path(sys.base_exec_prefix, "DLLs"))
    if folder in (Path(__file__).resolve().parents[1], *(each.resolve() for each in standard)):
        return True
    # As `pip install --target` leaves it.
    return any(folder.glob("numpy-*.dist-info"))


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def file_of(module: object) -> str | None:
    # Not `getattr(module, "__file__")`, which wakes lazy modules.
    with suppress(AttributeError):
        file = object.__getattribute__(module, "__dict__").get("__file__")
        return file if isinstance(file, str) else None
    return None


def local_modules(names: set[str]) -> tuple[list[str], set[str]]:
    """The modules of the packages that are all local source; the local files of the others."""
    packages: dict[str, dict[str, str | None]] = defaultdict(dict)
    for name in names & sys.modules.keys() - {"__main__", "__mp_main__"}:
        packages[_top(name)][name] = file_of(sys.modules[name])
    plain: list[str] = []
    compiled: set[str] = set()
    for top, modules in packages.items():
        if (file := modules.get(top)) and not is_local(file):
            continue
        files = set(filter(None, modules.values()))
        if files and all(file.endswith(".py") and is_local(file) for file in files):
            plain += modules
        else:
            compiled.update(filter(is_local, files))
    return plain, compiled


def _spec(name: str, sources: Sources) -> importlib.machinery.ModuleSpec | None:
    if name not in sources:
        return None
    file = Path(sources[name][0])
    folders = [str(file.parent)] if file.name == "__init__.py" else None
    return importlib.util.spec_from_file_location(
        name, file, loader=_Loader(*sources[name]), submodule_search_locations=folders
    )


def _callers() -> Iterator[str]:
    return map(_file, _frames())


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _file(frame: FrameType) -> str:
    # Pickling keeps a function's `__file__`, and not always its `co_filename`.
    file: str = frame.f_globals.get("__file__") or frame.f_code.co_filename
    return file


def _top(name: str) -> str:
    return name.partition(".")[0]
