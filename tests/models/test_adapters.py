import sys

import pytest

from ensembench.core.errors import InputError
from ensembench.models import model
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.reference import ModelReference


def test_lightgbm_honours_native_names_and_subsample():
    built = CATALOGUE["lightgbm"].build({"min_data_in_leaf": 3, "bagging_fraction": 0.5}, 4, 1)
    assert (built.min_child_samples, built.subsample, built.subsample_freq) == (3, 0.5, 1)
    assert (built.random_state, built.n_jobs) == (4, 1)


def test_a_missing_openmp_library_is_explained(monkeypatch):
    def fail(name):
        raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.setattr(model, "import_module", fail)
    with pytest.raises(InputError, match="Install libgomp1"):
        model.import_library("lightgbm")


@pytest.mark.parametrize("use", ["mine.py:make", "catboost:CatBoostClassifier", "catboost"])
def test_any_catboost_gets_the_seed(tmp_path, use):
    (tmp_path / "mine.py").write_text(
        "from catboost import CatBoostClassifier\n"
        "def make(): return CatBoostClassifier(iterations=3)\n"
    )
    catboost = ModelReference.find(use, tmp_path).load()
    params = catboost.build({"depth": 2}, seed=5, n_features=1).get_params()
    assert params.get("random_seed", params.get("random_state")) == 5
    assert (params["thread_count"], params["allow_writing_files"], params["depth"]) == (1, False, 2)
    assert {"depth", "dept"} & catboost.parameter_names({}) == {"depth"}


def test_a_missing_catboost_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    with pytest.raises(InputError, match="pip install catboost"):
        CATALOGUE["catboost"].build({}, seed=0, n_features=1)
