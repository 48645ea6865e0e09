"""A class or an estimator that was given in Python, as a `use` that any process can load."""

import base64
import hashlib
import io
import keyword
import re
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
from sklearn.base import clone

from ensembench.core.errors import InputError
from ensembench.core.files import relative_path, write_atomically
from ensembench.models.user_imports import file_of, importer, is_local, local_modules

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# What decides a function's behaviour, besides its constants.
_CODE = (
    *("co_code", "co_exceptiontable", "co_flags", "co_names", "co_varnames", "co_freevars"),
    *("co_cellvars", "co_argcount", "co_posonlyargcount", "co_kwonlyargcount"),
)
# Being Python source, it is hashed, sent to workers and exported like any other user's file.
_FILE = '''\
"""A model that was given to `ensembench.run` as an object, saved for verify and export."""

import base64 as _base64
import copy as _copy
import pickle as _pickle
import sys as _sys

if "%d.%d" % _sys.version_info[:2] != "{python}":
    raise ImportError("this model was saved by Python {python}, and no other version can load it")

_saved = _pickle.loads(_base64.b64decode("""
{content}"""))


{definition}
'''


def use_of(model: Any, folder: Path, base: Path) -> str:
    """The `use` of a class, of a function that returns an estimator, or of an estimator.

    What cannot be imported is saved in `folder`, under a name that changes only when the model
    does. A path in the result is relative to `base`, the config's folder.
    """
    is_estimator = not isinstance(model, type) and hasattr(model, "fit")
    if not is_estimator and not callable(model):
        raise InputError(
            "a model is a name, a class, a function that returns an estimator, or an estimator "
            f"with fit and predict; got {type(model).__name__}."
        )
    importer.switch(None)
    if not is_estimator and (use := _importable(model, base)):
        return use
    name = type(model).__name__ if is_estimator else getattr(model, "__name__", "")
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        name = "model"
    try:
        content, fingerprint = _pickled(_unfitted(model) if is_estimator else model)
    except Exception as error:
        raise InputError(
            f"{name} cannot be saved for the worker processes: {type(error).__name__}: {error}. "
            "Put it in a file, and name it as file.py:Class."
        ) from error
    file = folder / f"{name}-{fingerprint[:16]}.py"
    # The pickle's own bytes may differ between processes, and would give the tasks new keys.
    if not file.exists():
        fresh = f"def {name}():\n    return _copy.deepcopy(_saved)"
        source = _FILE.format(
            python=_PYTHON,
            content=base64.encodebytes(content).decode(),
            definition=fresh if is_estimator else f"{name} = _saved",
        )
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(file, source.encode())
    return f"{relative_path(file, base)}:{name}"


def _importable(model: Any, base: Path) -> str | None:
    home, name = getattr(model, "__module__", ""), getattr(model, "__qualname__", "")
    file = file_of(sys.modules.get(home))
    if home == "__main__" or file is None or getattr(sys.modules[home], name, None) is not model:
        return None
    # A later command may start in a folder from which the module's name leads nowhere.
    if is_local(file) and Path(file).name == f"{home}.py":
        return f"{relative_path(Path(file), base)}:{name}"
    return f"{home}:{name}"


def _unfitted(estimator: Any) -> Any:
    # What it learnt earlier may include the test rows, and a warm start would keep that.
    return clone(estimator) if hasattr(estimator, "get_params") else estimator


def _pickled(model: Any) -> tuple[bytes, str]:
    """The model with all the user's own code that it refers to, and a fingerprint of that."""
    names = set(local_modules(set(sys.modules))[0]) - cloudpickle.list_registry_pickle_by_value()
    modules = {sys.modules[name].__name__: sys.modules[name] for name in names}.values()
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return _dumps(_Copier, model), _fingerprint([_PYTHON, model])
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler whose classes load as copies.

    cloudpickle tags each class with a random id. Loading it in the same process would then put
    frozen copies of its methods on the user's own class.
    """

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not isinstance(value, type):
            return reduced
        make, arguments, *rest = reduced
        return make, tuple(None if _is_tag(each) else each for each in arguments), *rest


class _Fingerprinter(_Copier):
    """A pickler that leaves out what varies by process: lines, cells' names, sets' order."""

    def persistent_id(self, value: Any) -> bytes | None:
        if type(value) is str:
            # Or else the pickle would tell equal strings from identical ones.
            return b"text " + value.encode(errors="surrogatepass")
        if type(value) in (set, frozenset):
            return f"set {sorted(map(_fingerprint, value))}".encode()
        if isinstance(value, CodeType):
            parts = [*(getattr(value, name) for name in _CODE), *value.co_consts]
            return f"code {list(map(_fingerprint, parts))}".encode()
        return None


def _is_tag(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{32}", value) is not None


def _fingerprint(value: Any) -> str:
    return hashlib.sha256(_dumps(_Fingerprinter, value)).hexdigest()


def _dumps(pickler: type[_Copier], value: Any) -> bytes:
    stream = io.BytesIO()
    pickler(stream).dump(value)
    return stream.getvalue()
