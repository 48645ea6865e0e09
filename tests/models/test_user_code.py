import os
import shutil
import subprocess
import sys
from hashlib import sha256

import cloudpickle
import numpy as np
import pytest

from ensembench.models.reference import ModelReference
from ensembench.models.trainer import Setup, Trainer
from ensembench.models.user_code import UserCode, by_value, changed_sources, imported_sources

LIB = "str(Path(__file__).parent.parent / 'lib')"
# Each leaves `helper`, from lib/helper.py.
ROUTES = {
    "sys.path": f"sys.path.insert(0, {LIB}); import helper",
    "importlib": f"sys.path.append({LIB}); helper = importlib.import_module('helper')",
    "by path": (
        f"spec = importlib.util.spec_from_file_location('h', {LIB} + '/helper.py'); "
        "helper = importlib.util.module_from_spec(spec); spec.loader.exec_module(helper)"
    ),
    "PYTHONPATH": "import helper",
    "project root": "from lib import helper",
}


def project(folder, route, lazy, value=1):
    for name in ("models", "lib"):
        (folder / name).mkdir(parents=True)
    (folder / "lib/helper.py").write_text(f"def value(): return {value}\n")
    (folder / "models/mine.py").write_text(
        "import importlib.util, sys\nfrom pathlib import Path\n"
        f"{'' if lazy else ROUTES[route]}\n"
        f"def answer():\n    {ROUTES[route] if lazy else ''}\n    return helper.value()\n"
    )
    if route in ("PYTHONPATH", "project root"):
        sys.path.insert(0, str(folder / "lib" if route == "PYTHONPATH" else folder))
    return find(folder)


def find(folder):
    return UserCode.find("models/mine.py:answer", folder)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_an_edited_helper_is_seen_however_it_is_reached(tmp_path, route, lazy):
    code = project(tmp_path, route, lazy)
    before = code.fingerprint()
    assert code.load()() == 1
    recorded = imported_sources(code)
    assert len(recorded) == 2
    assert (changed_sources(code, recorded), code.fingerprint()) == ([], before)
    (tmp_path / "lib/helper.py").write_text("def value(): return 2\n")
    code = find(tmp_path)
    assert [os.path.split(name)[1] for name in changed_sources(code, recorded)] == ["helper.py"]
    assert (code.fingerprint() == before) == lazy
    assert code.load()() == 2


def test_what_import_statements_reach_keeps_its_released_fingerprint(tmp_path):
    main, helper = b"import numpy, aid\nclass M: pass\n", b"import json\n"
    (tmp_path / "m.py").write_bytes(main)
    (tmp_path / "aid.py").write_bytes(helper)
    expected = sha256(b"\0".join([b"M", helper, main])).hexdigest()
    assert UserCode.find("m.py:M", tmp_path).fingerprint() == expected


def test_a_moved_project_is_unchanged_and_another_pythonpath_is_not(tmp_path):
    code = project(tmp_path / "a", "sys.path", lazy=True)
    code.function()()
    recorded = imported_sources(code)
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert changed_sources(find(tmp_path / "b"), recorded) == []
    code = project(tmp_path / "c", "PYTHONPATH", lazy=True)
    code.function()()
    recorded = imported_sources(code)
    project(tmp_path / "d", "PYTHONPATH", lazy=True, value=2)
    assert changed_sources(code, recorded) == ["helper.py"]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("route", ["sys.path", "importlib"])
def test_a_model_and_a_metric_each_keep_their_own_helper(tmp_path, route, lazy):
    codes = [project(tmp_path / str(n), route, lazy, value=n) for n in (1, 2)]
    model, metric = codes[0].load(), codes[1].function()
    assert [model(), metric(), model(), metric()] == [1, 2, 1, 2]
    assert [list(imported_sources(code)) for code in codes] == [["../lib/helper.py", "mine.py"]] * 2


def test_a_shared_helper_counts_for_all_who_import_it_and_no_others(tmp_path):
    first = project(tmp_path, "PYTHONPATH", lazy=True)
    (tmp_path / "second.py").write_text("def answer():\n    import helper\n")
    (tmp_path / "third.py").write_text("def answer():\n    import sklearn.dummy\n")
    codes = [first, *(UserCode.find(f"{n}.py:answer", tmp_path) for n in ("second", "third"))]
    for code in codes:
        code.load()()
    assert ["sys.path:helper.py" in imported_sources(code) for code in codes] == [True, True, False]


def test_a_helper_that_a_notebook_has_imported_is_seen_and_left_to_it(tmp_path):
    before = project(tmp_path, "PYTHONPATH", lazy=False).fingerprint()
    import helper

    try:
        (tmp_path / "lib/helper.py").write_text("def value(): return 2\n")
        assert find(tmp_path).fingerprint() != before
        assert find(tmp_path).function()() == 2
        assert sys.modules["helper"] is helper
    finally:
        del sys.modules["helper"]


READERS = {
    "open": "open(FILE).close()",
    "pathlib": "FILE.read_text()",
    "numpy": "import numpy; numpy.loadtxt(FILE)",
    "pandas": "import pandas; pandas.read_csv(FILE)",
    "exec": "exec(FILE.read_text())",
    "sqlite": "import sqlite3; sqlite3.connect(f'file:{FILE}?mode=ro', uri=True).close()",
}


def reader(folder, statement, lazy=True):
    (folder / "weights.txt").write_text("1\n")
    (folder / "mine.py").write_text(
        "import os, tempfile\nfrom pathlib import Path\n"
        "FILE = Path(__file__).with_name('weights.txt')\n"
        f"{'' if lazy else statement}\ndef answer():\n    {statement if lazy else 'pass'}\n"
    )
    code = UserCode.find("mine.py:answer", folder)
    code.function()()
    return code


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("how", READERS)
def test_an_edited_data_file_is_seen_however_it_is_read(tmp_path, how, lazy):
    code = reader(tmp_path, READERS[how], lazy)
    recorded = imported_sources(code)
    assert list(recorded) == ["mine.py", "weights.txt"]
    assert changed_sources(code, recorded) == []
    (tmp_path / "weights.txt").write_text("2\n")
    assert changed_sources(code, recorded) == ["weights.txt"]
    code = UserCode.find("mine.py:answer", tmp_path)
    code.function()()
    assert changed_sources(code, imported_sources(code)) == []


@pytest.mark.parametrize(
    "statement",
    [
        "log = FILE.with_name('log'); log.open('a').close(); log.read_text()",
        "file = tempfile.NamedTemporaryFile(); open(file.name).close(); file.close()",
        "FILE.with_name('new').touch(); os.replace(FILE.with_name('new'), FILE); FILE.read_text()",
        "open(os.devnull).close(); open(os.__file__).close()",
    ],
    ids=["log", "temporary", "cache", "system"],
)
def test_its_own_outputs_and_the_systems_files_are_not_watched(tmp_path, statement):
    assert list(imported_sources(reader(tmp_path, statement))) == ["mine.py"]


def test_a_file_that_library_code_reads_for_it_is_watched_and_ours_are_not(tmp_path):
    (tmp_path / "stop.txt").write_text("a")
    (tmp_path / "table.csv").write_text("a")
    (tmp_path / "mine.py").write_text(
        "from functools import partial\nfrom pathlib import Path\n"
        "from types import SimpleNamespace\nimport numpy\n"
        "FILE = Path(__file__).with_name('stop.txt')\n"
        "read = partial(numpy.fromregex, FILE, '(a)', [('a', 'U1')])\n"
        "def make(): return SimpleNamespace(fit=eval('lambda X, y: read()', {'read': read}))\n"
    )
    reference = ModelReference.find("mine.py:make", tmp_path)
    Trainer(np.eye(2), np.arange(2), Setup()).fit(reference.load(), {})
    (tmp_path / "table.csv").read_text()
    assert list(imported_sources(reference.code)) == ["mine.py", "stop.txt"]


@pytest.mark.slow
def test_a_pickle_carries_the_helpers(tmp_path):
    cases = [(route, False) for route in ROUTES] + [("importlib", True), ("project root", True)]
    for n, (route, lazy) in enumerate(cases):
        sys.path[:] = [entry for entry in sys.path if str(tmp_path) not in entry]
        code = project(tmp_path / str(n), route, lazy, value=n)
        (answer := code.load())()
        with by_value(answer, code, None) as portable:
            (tmp_path / f"{n}.pickle").write_bytes(cloudpickle.dumps(portable))
        shutil.rmtree(tmp_path / str(n))
    (tmp_path / "helper.py").write_text("raise SystemExit('another helper')")
    use = "import pickle\nfor n in range(7): print(pickle.load(open(f'{n}.pickle', 'rb'))())"
    shown = subprocess.check_output([sys.executable, "-c", use], cwd=tmp_path, text=True)
    assert shown.split() == list("0123456")
