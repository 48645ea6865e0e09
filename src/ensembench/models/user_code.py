"""A user's code as source text, which can be hashed into a key and sent to any worker."""

import ast
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import cloudpickle

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import relative_path
from ensembench.models.user_files import digest_of
from ensembench.models.user_imports import (
    Scope,
    Sources,
    file_of,
    importer,
    is_local,
    with_sources,
)

# The name under which `file.py` is imported, lest it be called `random.py` or `my model.py`.
_MAIN = "ensembench_user_model"
# Begins the name of a file that was found through PYTHONPATH or an editable install.
_ON_PATH = "sys.path:"


@dataclass(frozen=True)
class UserCode:
    """A user's class or function, with the source of its file."""

    module: str
    attribute: str
    # The user's file, and the modules beside it that its `import` statements name.
    sources: Sources = field(default_factory=dict)

    @classmethod
    def find(cls, use: str, base: Path) -> "UserCode":
        """Read ``file.py:Class`` or ``package.module:Class``, relative to the config's folder."""
        importer.forget_edited()
        target, _, attribute = use.rpartition(":")
        if target.endswith(".py"):
            path = (base / Path(target).expanduser()).resolve()
            if not path.is_file():
                raise InputError(f"there is no file {path}.")
            return cls(_MAIN, attribute, _gather(_MAIN, path, path.parent))
        if not all(part.isidentifier() for part in target.split(".")):
            raise InputError(f"{use!r} is neither file.py:Class nor package.module:Class.")
        for root in (base.resolve(), *_development_roots(target)):
            if found := _module_file(root, target):
                return cls(target, attribute, _gather(target, found, root))
        return cls(target, attribute)

    def load(self) -> Any:
        """Run the user's code, and return the class. Its imports stay in place for the fits."""
        try:
            module = importer.load(self._scope(), self.module)
        except (Exception, SystemExit) as error:
            place = self.sources[self.module][0] if self.sources else self.module
            raise InputError(
                f"importing {place} failed: {type(error).__name__}: {error}"
            ) from error
        if not callable(found := getattr(module, self.attribute, None)):
            names = [name for name, each in vars(module).items() if callable(each)]
            raise InputError(
                f"there is no class or function {self.attribute!r} there. "
                f"{suggest(self.attribute, names)}"
            )
        return found

    def function(self) -> Callable[..., Any]:
        """Like ``load``, for a function that is called between the fits of another's code."""
        with self.running() as found:

            def call(*arguments: Any, **options: Any) -> Any:
                with _in_place(self._scope()):
                    return found(*arguments, **options)

        return call

    @contextmanager
    def running(self) -> Iterator[Any]:
        """Yield what ``load`` returns, and then put back the imports that were in place."""
        with _in_place(self._scope()):
            yield self.load()

    def fingerprint(self) -> str:
        """Changes when the source does, or a local file that importing it loads; not on a move."""
        with self.running() as found:
            if self.sources:
                texts = [source for _, (_, source) in sorted(self.sources.items())]
                texts += self._scope().beyond_sources or []
            else:
                package = sys.modules[found.__module__.partition(".")[0]]
                file = file_of(sys.modules[found.__module__])
                version = str(getattr(package, "__version__", ""))
                texts = [version.encode(), Path(file).read_bytes() if file else b""]
        return sha256(b"\0".join([self.attribute.encode(), *texts])).hexdigest()

    def _scope(self) -> Scope:
        return importer.scope_of(self.sources, self._root() if self.sources else None)

    def _root(self) -> Path:
        """The folder from which its modules are named."""
        if not self.sources:
            return Path.cwd()
        file = Path(self.sources[self.module][0])
        is_package = file.name == "__init__.py" and self.module != _MAIN
        return file.parents[self.module.count(".") + is_package]


def imported_sources(code: UserCode) -> dict[str, str]:
    """Name the local files that this code has imported or read so far in this process.

    Returns
    -------
    dict
        From a name that survives a move of the project to the SHA-256 of what was loaded.
    """
    with _in_place(scope := code._scope()):
        files = importer.files_of(scope)
        code_files = {
            _portable_name(Path(path), code._root()): sha256(content).hexdigest()
            for path, content in files.items()
        }
    data_files = {
        _data_name(file, code._root()): digest
        for file, digest in scope.data.digests().items()
        if is_local(str(file))
    }
    return dict(sorted((data_files | code_files).items()))


def changed_sources(code: UserCode, recorded: dict[str, str]) -> list[str]:
    """The names, among those that ``imported_sources`` gave, of files since edited or gone."""
    changed = []
    for name, digest in recorded.items():
        if name.startswith(_ON_PATH):
            with _in_place(None):
                file = _first_on(sys.path, name.removeprefix(_ON_PATH))
        else:
            file = code._root() / name
        # A package with no __init__.py is recorded as having an empty one.
        if digest != (digest_of(file) if file else sha256().hexdigest()):
            changed.append(name.removeprefix(_ON_PATH))
    return changed


@contextmanager
def by_value(value: object, *codes: UserCode | None) -> Iterator[object]:
    """Yield what to give ``cloudpickle`` so that ``value`` loads without the users' files.

    The pickle holds the code that ``value`` refers to, and the source of the local modules that
    this code has imported so far, for the imports that it makes inside its methods.
    """
    scopes = list(dict.fromkeys(code._scope() for code in codes if code and code.sources))
    # Out of `sys.modules`, a module cannot be pickled by its name.
    with _in_place(None), ExitStack() as undo:
        for name in {name for scope in scopes for name in scope.sources} & sys.modules.keys():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        carried = [(_all_sources(scope), set(scope.files)) for scope in scopes]
        yield _WithSources(value, carried) if carried else value


@dataclass
class _WithSources:
    """A value that is unpickled together with the sources that it may import."""

    value: object
    carried: list[tuple[Sources, set[str]]]

    def __reduce__(self) -> tuple[Any, ...]:
        return with_sources, (self.value, self.carried)


def _all_sources(scope: Scope) -> Sources:
    files = {name: file_of(m) or f"{name}/__init__.py" for name, m in scope.modules.items()}
    return {
        name: (file, scope.files.get(file, b"")) for name, file in files.items()
    } | scope.sources


@contextmanager
def _in_place(scope: Scope | None) -> Iterator[None]:
    before = importer.current
    importer.switch(scope)
    try:
        yield
    finally:
        importer.switch(before)


def _portable_name(file: Path, root: Path) -> str:
    file = file.resolve()
    for folder in (Path(entry).resolve() for entry in importer.own_path):
        # Whether these two are on the path depends on how Python was started.
        if folder in file.parents and folder not in (root, Path.cwd()):
            name = file.relative_to(folder).as_posix()
            if _first_on(importer.own_path, name) == file:
                return _ON_PATH + name
    return relative_path(file, root)


def _data_name(file: Path, root: Path) -> str:
    """Relative to the code where it can be, with links left as they are."""
    try:
        return Path(os.path.relpath(file, root)).as_posix()
    except ValueError:  # On another drive.
        return file.as_posix()


def _first_on(path: list[str], name: str) -> Path | None:
    files = (Path(entry, name) for entry in path)
    return next((file.resolve() for file in files if file.is_file()), None)


def _gather(name: str, path: Path, root: Path) -> Sources:
    sources: Sources = {}
    pending = [(name, path)]
    while pending:
        name, path = pending.pop()
        if name in sources:
            continue
        # A package without an __init__.py is served as one with an empty file.
        source = path.read_bytes() if path.is_file() else b""
        sources[name] = (str(path), source)
        for imported in _imports(name, path, source):
            if found := _module_file(root, imported):
                pending.append((imported, found))
        if parent := name.rpartition(".")[0]:
            pending.append((parent, root.joinpath(*parent.split("."), "__init__.py")))
    return sources


def _imports(name: str, path: Path, source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source, str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from error
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            module = ".".join([*start, *filter(None, [node.module])])
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _module_file(root: Path, name: str) -> Path | None:
    if not name or name.partition(".")[0] in {"ensembench", *sys.stdlib_module_names}:
        return None
    stem = root.joinpath(*name.split("."))
    files = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    return next((file for file in files if file.is_file()), None)


def _development_roots(module: str) -> list[Path]:
    """Where the module's package is, unless that is among the installed libraries."""
    top = module.partition(".")[0]
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    return [Path(place).resolve().parent for place in places if is_local(place)]
