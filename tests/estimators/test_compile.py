"""The compile cache, seen from separate processes."""

import os
import subprocess
import sys

import numpy as np
import pytest

from ensembench import RFFBoostClassifier, RVMClassifier
from ensembench.estimators._compile import fingerprint

pytestmark = pytest.mark.slow
HELPER = """
from ensembench.estimators._compile import inlined

@inlined
def scaled(x):
    return {factor} * x
"""
KERNEL = """
from ensembench.estimators._compile import kernel
from toy_helper import scaled

@kernel
def toy(x):
    return scaled(x) + 1

print(toy(10), "compiled" if toy.stats.cache_misses else "loaded")
"""
UNCOMPILED = """
import warnings
import numpy as np
from ensembench import RFFBoostClassifier, RVMClassifier

X = np.random.default_rng(0).normal(size=(30, 2))
y = X[:, 0] * X[:, 1] > 0
print(RFFBoostClassifier(3, solver="scipy", random_state=0).fit(X, y).decision_function(X)[0])
print(RVMClassifier().fit(X, y).decision_function(X)[0])
with warnings.catch_warnings(record=True, action="always") as caught:
    print(RFFBoostClassifier(3, random_state=0).fit(X, y).decision_function(X)[0])
assert "NUMBA_DISABLE_JIT" in str(caught[0].message)
"""
FIT = """
import hashlib
import numpy as np
from ensembench import RFFBoostClassifier
from ensembench.estimators.rff_boost._rounds import boost

X = np.random.default_rng(0).normal(size=(300, 6))
scores = RFFBoostClassifier(random_state=0).fit(X, X[:, 0] * X[:, 1] > 0).decision_function(X)
print(hashlib.sha256(scores).hexdigest(), "compiled" if boost.stats.cache_misses else "loaded")
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    (folder / "toy_helper.py").write_text(HELPER.format(factor=2))
    (folder / "main.py").write_text(KERNEL)
    # No folder can be made where a file is. Unlike permissions, that also holds for root.
    (folder / "__pycache__").touch()
    return folder


def start(package, **variables):
    home = str(package.parent / "home")
    environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-W", "error", package / "main.py"]
    return subprocess.Popen(command, env=environment | variables, stdout=subprocess.PIPE, text=True)


def output(process):
    text = process.communicate(timeout=600)[0]
    assert process.returncode == 0
    return text.strip()


def test_one_of_several_processes_compiles_for_a_read_only_package(package):
    processes = [start(package) for _ in range(3)]
    assert sorted(map(output, processes)) == ["21 compiled", "21 loaded", "21 loaded"]


def test_a_change_in_another_files_helper_is_seen(package):
    assert output(start(package)) == "21 compiled"
    (package / "toy_helper.py").write_text(HELPER.format(factor=3))
    assert output(start(package)) == "31 compiled"


def test_a_damaged_cache_is_mended(package):
    chosen = package.parent / "chosen"
    assert output(start(package, NUMBA_CACHE_DIR=str(chosen))) == "21 compiled"
    files = list(chosen.rglob("*.nb?"))
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[:40])
    assert output(start(package, NUMBA_CACHE_DIR=str(chosen))) == "21 compiled"
    assert output(start(package, NUMBA_CACHE_DIR=str(chosen))) == "21 loaded"


def test_it_runs_with_nowhere_to_write(package):
    (package.parent / "home").touch()
    assert output(start(package)) == "21 compiled"


def test_the_fingerprint_follows_imports_and_nothing_else(tmp_path):
    sources = {"a": "from p import (\n    b,\n)", "b": "from p.c import X", "c": "X = 1", "d": ""}
    for name, text in sources.items():
        (tmp_path / f"{name}.py").write_text(text)
    before = fingerprint(tmp_path / "a.py")
    (tmp_path / "d.py").write_text("X = 2")
    assert fingerprint(tmp_path / "a.py") == before
    (tmp_path / "c.py").write_text("X = 2")
    assert fingerprint(tmp_path / "a.py") != before
    (tmp_path / "inner").mkdir()
    before = fingerprint(inner := (tmp_path / "a.py").rename(tmp_path / "inner/a.py"))
    (tmp_path / "c.py").write_text("X = 3")
    assert fingerprint(inner) != before


def test_fresh_and_cached_kernels_give_the_same_bits(package):
    (package / "main.py").write_text(FIT)
    fresh, cached = (output(start(package)).split() for _ in range(2))
    assert (fresh[1], cached[1]) == ("compiled", "loaded")
    assert fresh[0] == cached[0]


def test_with_the_compiler_switched_off(package):
    (package / "main.py").write_text(UNCOMPILED)
    found = list(map(float, output(start(package, NUMBA_DISABLE_JIT="1")).split()))
    X = np.random.default_rng(0).normal(size=(30, 2))
    models = RFFBoostClassifier(3, solver="scipy", random_state=0), RVMClassifier()
    plain, rvm = (m.fit(X, X[:, 0] * X[:, 1] > 0).decision_function(X)[0] for m in models)
    assert found == pytest.approx([plain, rvm, plain], rel=1e-9)
