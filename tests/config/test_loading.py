import codecs

import numpy as np
import pytest

from ensembench.config.load import load_experiment
from ensembench.core.errors import InputError
from ensembench.core.resources import bundled
from ensembench.experiment.plan import make_plan
from ensembench.models.catalogue import CATALOGUE

START = "datasets: [sonar]\nmodels:\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "mine.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_experiment(path)

    return load


BOMB = "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (START + "  tree:\nmetrik: f1\n", 4, "Did you mean 'metric'"),
        (START + "  tree:\nmetric: acuracy\n", 4, "Did you mean 'accuracy'"),
        ("models: [tree]\ndatasets:\n  - wine\n  - sonnar\n", 4, "Did you mean 'sonar'"),
        ("models: [tree]\ndatasets:\n  - path: a.csv\n    taget: y\n", 4, "Did you mean 'target'"),
        ("models: [tree]\ndatasets:\n  - wine\n  - wine\n", 4, "two datasets are called"),
        ("models: [tree]\ndatasets:\n  - {path: no.csv, target: y}\n", 3, "no.csv"),
        (START + "  tree:\n  random_forrest:\n", 4, "Did you mean 'random_forest'"),
        (START + "  - tree\n  - xgbost\n", 4, "Did you mean 'xgboost'"),
        (START + "  - tree\n  - knn:\n      grid: {k: [1]}\n", 5, "no parameter 'k'"),
        (START + "  mine:\n    grid: {}\n    use: lightgmb\n", 5, "Did you mean 'lightgbm'"),
        (START + "  tree:\n    gird: {}\n", 4, "Did you mean 'grid'"),
        (START + "  tree:\n    max_depth: 3\n", 4, "go under `params:` or `grid:`"),
        (START + "  lightgbm:\n    grid:\n      num_leafs: [3]\n", 5, "Did you mean 'num_lea"),
        (START + "  xgboost:\n    params:\n      max_dept: 3\n", 5, "Did you mean 'max_depth'"),
        (START + "  bagging_svm:\n    grid: {C: [1]}\n", 4, "Did you mean 'estimator__C'"),
        (START + "  voting:\n    grid: {knn__neighbors: [1]}\n", 4, "'knn__n_neighbors'"),
        (START + "  tree:\n  tree:\n", 4, "duplicate key 'tree', first given on line 3"),
        (START + "  knn:\n    grid:\n      n_neighbors: []\n", 5, "is empty"),
        (START + "  knn:\n    grid:\n", 4, "`grid: {}` for no tuning"),
        (START + "  knn:\n    grid: {n_neighbors: [3, 3]}\n", 4, "lists 3 twice"),
        (START + "  logistic:\n    grid: {C: [0,5, 1]}\n", 4, "is 0,5 one number or two"),
        (START + "  logistic:\n    params:\n      C: 0,5\n", 5, "decimal with a point"),
        (START + "  logistic:\n    grid: {C: {log: [0, 1], steps: 3}}\n", 4, "positive ends"),
        (START + "  logistic:\n    grid: {C: {log: [1, 9], step: 3}}\n", 4, "Did you mean 'steps'"),
        (START + "  svm_rbf:\n    params: {gamma: 1}\n    grid: {sigma: [1]}\n", 5, "already"),
        (START + "  lightgbm:\n    params: {eta: 1, learning_rate: 1}\n", 4, "already"),
        (START + "  random_forest:\n    params: {n_jobs: -1}\n", 4, "--jobs"),
        (START + "  tree:\nstrategies: [none,\n  smot]\n", 5, "Did you mean 'smote'"),
        (START + "  tree:\nstrategies:\n  smote: {params: {ratio: 2}}\n", 5, "at most 1"),
        (START + "  tree:\nprotocol:\n  outer: {folds: 200}\n", 5, "the rare class has 97"),
        (START + "  tree:\nprotocol:\n  scale: none\n  inner: {folds: 90}\n", 6, "at most 7"),
        (START + "  tree:\nprotocol:\n  outer: {folds: 1}\n", 5, "greater than or equal to 2"),
        (START + "  tree:\nprotocol:\n  outer: {folds: 3, holdout: 0.3}\n", 5, "not both"),
        (START + "  tree:\nprotocol:\n  outer: {repeat: 3}\n", 5, "Did you mean 'repeats'"),
        (START + "  knn:\nstrategies: [class_weight]\n", 4, "not applicable"),
        (START + "  tree:\nname: ../up\n", 4, "cannot name a folder"),
        (START + "  tree:\nname: tasks\n", 4, "cannot name a folder"),
        (START + "  tree:\nfocus: tre\n", 4, "Did you mean 'tree'"),
        (START + "  tree:\n  knn:\n    skip: sonar\n", 5, "knn skips every dataset"),
        (START + "  knn: {skip: sonar}\n", 1, "every model skips 'sonar'"),
        (START + "\ttree:\n", 3, "spaces, not tabs"),
        (START, 2, "lists nothing"),
        (START + "  tree: !!python/object/apply:os.getcwd []\n", 3, "not supported"),
        ("a: " + "[" * 5000, 1, "nested more than"),
        ("a: &a [*a]\n", 1, "aliases nest"),
        ("a0: &a0 [1]\n" + BOMB, 1, "aliases expanded"),
        (
            START + "  svm_rbf:\n    grid: {C: &r {log: [1, 9], steps: 999}, gamma: *r}\n",
            4,
            "998,001 candidates",
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named_with_its_file_and_line(load, text, line, words):
    with pytest.raises(InputError) as caught:
        make_plan(load(text))
    assert f"mine.yaml, line {line}: " in str(caught.value)
    assert words in str(caught.value)


def test_scalars_mean_what_people_mean(load, tmp_path):
    (tmp_path / "a.csv").write_text("1e3,None,x,010\n1,2,3,no\n4,5,6,yes\n")
    config = load(
        "datasets: [{path: a.csv, target: 010, positive: no, drop: [1e3, None], header: 1}]\n"
        "models:\n"
        "  logistic: {grid: {C: [1e-3, 1E2, .5, '2e-3']}, params: {fit_intercept: no}}\n"
        "  random_forest: {grid: {max_depth: [None, 010]}, params: {n_estimators: 1e2}}\n"
        "protocol: {scale: None}\n"
    ).config
    source = config.datasets[0]
    assert (source.target, source.positive, source.drop) == ("010", ("no",), ("1e3", "None"))
    assert config.models["logistic"].grid == {"C": [0.001, 100.0, 0.5, 0.002]}
    assert config.models["logistic"].params["fit_intercept"] is False
    assert config.models["random_forest"].grid == {"max_depth": [None, 10]}
    assert repr(config.models["random_forest"].params) == "{'n_estimators': 100}"
    assert (config.name, config.protocol.scale) == ("mine", "none")


def test_ranges(load):
    models = load(
        START + "  svm_rbf: {grid: {C: {log: [1, 500], steps: 10}, "
        "gamma: {log: [0.25/d, 4/d], steps: 3}}}\n"
        "  adaboost: {grid: {n_estimators: {log: [1, 10], steps: 7}, "
        "learning_rate: {linear: [0.1, 0.4], steps: 4}}}\n"
    ).config.models
    np.testing.assert_allclose(models["svm_rbf"].grid["C"], np.logspace(0, np.log10(500), 10))
    assert models["svm_rbf"].grid["gamma"] == ["0.25/d", "1/d", "4/d"]
    assert models["adaboost"].grid["n_estimators"] == [1, 2, 3, 5, 7, 10]
    assert models["adaboost"].grid["learning_rate"] == [0.1, 0.2, 0.3, 0.4]


def test_the_default_grid_gives_way_to_fixed_parameters(load):
    text = START + "  xgboost:\n  knn: {grid: {}}\n  svm_rbf: {params: {sigma: 2}}\n"
    models = load(text).config.models
    assert models["xgboost"].grid == CATALOGUE["xgboost"].grid
    assert models["knn"].grid == {}
    assert list(models["svm_rbf"].grid) == ["C"]


def test_merge_keys(load):
    text = START + "  xgboost: &both {grid: {max_depth: [2]}}\n  b: {<<: *both, use: lightgbm}\n"
    assert load(text).config.models["b"].grid == {"max_depth": [2]}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.replace("\n", " \t\n").encode(),
        lambda text: text.replace('"f1"', "“f1”").encode(),
    ],
)
def test_a_config_as_people_save_it(load, save):
    text = START + '  forêt: {use: random_forest}\nmetric: "f1"\n'
    assert load(save(text)).config == load(text).config


def test_a_value_that_will_fail_is_warned_of_before_the_run(load):
    (warning,) = load(START + "  tree:\n    grid: {criterion: [gini, gina]}\n").warnings
    assert "mine.yaml, line 4" in warning
    assert "'gina'" in warning


@pytest.mark.parametrize("path", sorted(bundled("configs").glob("*.yaml")), ids=lambda p: p.stem)
def test_each_bundled_config_loads_by_name(path):
    experiment = load_experiment(path.stem)
    assert (experiment.config.name, experiment.warnings) == (path.stem, ())
