"""Classes and estimators from a notebook, as models that other processes can load."""

import os
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ensembench.core.errors import InputError
from ensembench.models.reference import ModelReference
from ensembench.models.user_objects import use_of

CELL = """
import numpy as np
from sklearn.base import BaseEstimator
CUT, WORDS = 0.5, {"low", "high", "middle"}

class Cut(BaseEstimator):
    def __init__(self, column=0):
        super().__init__()
        self.column = column

    def fit(self, X, y):
        return self

    def predict(self, X):
        assert "low" in WORDS and "a" in {"a", "b", "c"}
        return (np.asarray(X)[:, self.column] > CUT).astype(int)
"""
X = np.array([[0.0, 1.0], [1.0, 0.0]])


def notebook(cell=CELL, name="<cell 1>"):
    namespace = {"__name__": "__main__"}
    exec(compile(cell, name, "exec"), namespace)
    return namespace


def built(use, base, **params):
    return ModelReference.find(use, base).load().build(params, seed=0, n_features=2)


def test_what_can_be_imported_is_named_and_not_saved(tmp_path):
    assert use_of(Ridge, tmp_path, tmp_path) == f"{Ridge.__module__}:Ridge"
    (tmp_path / "cuts.py").write_text(CELL)
    sys.path.insert(0, str(tmp_path))
    try:
        assert use_of(__import__("cuts").Cut, tmp_path, tmp_path / "out") == "../cuts.py:Cut"
    finally:
        del sys.modules["cuts"]
    assert [each.name for each in tmp_path.iterdir()] == ["cuts.py"]


def test_a_notebooks_class_and_its_instance_keep_their_parameters(tmp_path):
    cut = notebook()["Cut"]
    by_class, by_object = (use_of(each, tmp_path, tmp_path) for each in (cut, cut(column=1)))
    assert built(by_class, tmp_path).predict(X).tolist() == [0, 1]
    assert built(by_class, tmp_path, column=1).predict(X).tolist() == [1, 0]
    assert built(by_object, tmp_path, column=0).predict(X).tolist() == [0, 1]
    assert built(by_object, tmp_path).predict(X).tolist() == [1, 0]


def test_the_name_changes_with_what_the_model_does_and_with_nothing_else(tmp_path):
    def use(*arguments):
        return use_of(notebook(*arguments)["Cut"], tmp_path, tmp_path)

    assert use() == use("\n# A comment.\n" + CELL, "<cell 7>")
    edits = [("0.5", "0.6"), ("> CUT", "< CUT"), ("column=0", "column=1"), ('"c"', '"d"')]
    assert len({use(), *(use(CELL.replace(*edit)) for edit in edits)}) == 5


def test_loading_leaves_the_notebooks_own_class_alone(tmp_path):
    namespace = notebook()
    first = use_of(namespace["Cut"], tmp_path, tmp_path)
    built(first, tmp_path)
    namespace["CUT"] = 2
    assert namespace["Cut"]().predict(X).tolist() == [0, 0]
    assert use_of(namespace["Cut"], tmp_path, tmp_path) != first


def test_a_fitted_pipeline_is_saved_without_what_it_learnt(tmp_path):
    pipeline = make_pipeline(FunctionTransformer(lambda X: 2 * X), Ridge(alpha=3))
    use = use_of(pipeline, tmp_path, tmp_path)
    assert use_of(pipeline.fit(X, [0, 1]), tmp_path, tmp_path) == use
    loaded = built(use, tmp_path)
    assert not hasattr(loaded[-1], "coef_")
    assert loaded.fit(X, [0, 1]).predict(X).tolist() == pipeline.predict(X).tolist()


@pytest.mark.parametrize(
    ("model", "words"),
    [(3, "got int"), (partial(dict, lock=threading.Lock()), "cannot be saved")],
    ids=["no model", "a lock"],
)
def test_what_cannot_be_saved_is_refused(tmp_path, model, words):
    with pytest.raises(InputError, match=words):
        use_of(model, tmp_path, tmp_path)


@pytest.mark.slow
def test_other_processes_give_the_same_name_and_need_no_helper(tmp_path):
    (tmp_path / "helper.py").write_text("def cut(): return 0.5\n")
    save = (
        f"import helper\n{CELL.replace('> CUT', '> helper.cut()')}\n"
        "import pathlib\nfrom ensembench.models.user_objects import use_of\n"
        "print(use_of(Cut(1), pathlib.Path('saved'), pathlib.Path()))"
    )
    [use] = {
        subprocess.check_output(
            [sys.executable, "-c", save],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        ).strip()
        for seed in "12"
    }
    (tmp_path / "helper.py").unlink()
    assert built(use, tmp_path).predict(X).tolist() == [1, 0]
