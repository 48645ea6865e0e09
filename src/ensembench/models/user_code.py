"""A user's model as source text, which can be hashed into a key and sent to any worker."""

import ast
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from ensembench.core.errors import InputError, suggest

# The name under which `file.py` is imported, lest it be called `random.py` or `my model.py`.
_MAIN = "ensembench_user_model"


@dataclass(frozen=True)
class UserCode:
    module: str
    attribute: str
    # Module name → (path, source): the user's file, and the local modules that it imports.
    sources: dict[str, tuple[str, bytes]] = field(default_factory=dict)

    @classmethod
    def find(cls, use: str, base: Path) -> "UserCode":
        """Read ``file.py:Class`` or ``package.module:Class``, relative to the config's folder."""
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
        """Run the user's code, and return the class."""
        _importer.serve(self.sources)
        try:
            module = importlib.import_module(self.module)
        except (Exception, SystemExit) as error:
            place = self.sources[self.module][0] if self.sources else self.module
            raise InputError(
                f"importing {place} failed: {type(error).__name__}: {error}"
            ) from error
        if not callable(found := getattr(module, self.attribute, None)):
            classes = [name for name, each in vars(module).items() if isinstance(each, type)]
            raise InputError(
                f"there is no class {self.attribute!r} there. {suggest(self.attribute, classes)}"
            )
        return found

    def fingerprint(self) -> str:
        """Changes when the source does, and not when it moves."""
        if self.sources:
            texts = [source for _, (_, source) in sorted(self.sources.items())]
        else:
            package = sys.modules[self.load().__module__.partition(".")[0]]
            file = getattr(sys.modules[self.load().__module__], "__file__", None)
            version = str(getattr(package, "__version__", ""))
            texts = [version.encode(), Path(file).read_bytes() if file else b""]
        return sha256(b"\0".join([self.attribute.encode(), *texts])).hexdigest()


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports one user's sources at a time, so that two users' `utils` never meet."""

    def __init__(self) -> None:
        self._sources: dict[str, tuple[str, bytes]] = {}

    def serve(self, sources: dict[str, tuple[str, bytes]]) -> None:
        if sources == self._sources:
            return
        for name in self._sources:
            if getattr(sys.modules.get(name), "__loader__", None) is self:
                del sys.modules[name]
        self._sources = sources
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname not in self._sources:
            return None
        file = Path(self._sources[fullname][0])
        folders = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            fullname, file, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        path, source = self._sources[module.__name__]
        exec(compile(source, path, "exec"), vars(module))


_importer = _Importer()


def _gather(name: str, path: Path, root: Path) -> dict[str, tuple[str, bytes]]:
    sources: dict[str, tuple[str, bytes]] = {}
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
    _importer.serve({})
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    roots = [Path(place).resolve().parent for place in places]
    installed = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return [
        root for root in roots if not any(root.is_relative_to(Path(i).resolve()) for i in installed)
    ]
