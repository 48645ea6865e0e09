"""Searches, ensembles, metrics and time, from a config to its exports."""

import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from commands import scores, write_config
from sklearn import metrics

import ensembench
from ensembench.cli import main
from ensembench.config.load import load_experiment
from ensembench.core.files import FORMAT
from ensembench.experiment.plan import make_plan

pytestmark = pytest.mark.usefixtures("no_workers")
CONFIG = {
    "name": "small",
    "datasets": ["hayes"],
    "metric": "log_loss",
    "protocol": {"outer": {"folds": 2}, "inner": {"folds": 2}},
    "models": {"tree": {"search": {"trials": 3}}, "svm_linear": {"grid": {"C": [0.1, 1]}}},
    "ensemble": "greedy",
}
EXPORTS = ["scores.csv", "inner_cv.csv.gz", "details.csv.gz", "budget.csv.gz", "manifest.json"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda reuse=False, **changes: ensembench.run(CONFIG | changes, reuse=reuse)


def exports(folder, names=(*EXPORTS, "predictions.jsonl.gz", "timings.csv")):
    return {name: (folder / "results/small" / name).read_bytes() for name in names}


@pytest.mark.slow
def test_more_trials_another_metric_or_an_ensemble_refit_nothing_old(run, no_workers):
    tree = {"tree": {"search": {"trials": 3}}}
    run(models=tree, ensemble=None)
    assert len(no_workers) == 2 * 3
    results = run(
        models=tree, metric="cost", costs={"fn": 5}, strategies=["threshold", "calibrated"]
    )
    assert (len(no_workers), len(results.scores)) == (2 * 3, 2 * 2 * 2)
    run(models={"tree": {"search": {"trials": 5}}})
    assert len(no_workers) == 2 * 5


@pytest.mark.slow
def test_a_skipped_dataset_leaves_a_gap_and_an_ensemble_of_the_others(run, no_workers):
    both = {"datasets": ["hayes", "wine"]}
    models = CONFIG["models"] | {"tree": {"search": {"trials": 3}, "skip": ["wine"]}}
    results = run(**both, models=models)
    assert no_workers.count("tree") == 2 * 3
    on_wine = results.scores[results.scores["dataset"] == "wine"].set_index("model")
    assert set(on_wine.index) == {"svm_linear", "ensemble"}
    assert set(on_wine.loc["ensemble", "params"]) == {'{"svm_linear": 1.0}'}
    assert results.manifest["complete"]
    assert results.manifest["config"]["models"]["tree"]["skip"] == ["wine"]
    assert main(["verify", str(results.folder), "--all"]) == 0
    # It is no part of a task's key, so taking it away runs only what it had kept out.
    no_workers.clear()
    run(**both)
    assert no_workers == ["tree"] * 2 * 3


def test_the_exports_agree_with_their_own_predictions(run, tmp_path):
    results = run(costs={"fp": 2, "fn": 5})
    shutil.rmtree(tmp_path / "results/tasks")
    results = ensembench.load_results(results.folder)
    assert list(results.scores.columns[-4:]) == ["complexity", "log_loss", "brier", "cost"]
    positive = f"p_{results.labels('hayes')[1]}"
    by_cell = results.predictions().groupby(["model", "split"])
    for (_, rows), score in zip(by_cell, results.scores.itertuples(), strict=True):
        assert score.log_loss == pytest.approx(metrics.log_loss(rows["y_true"], rows[positive]))
        _, fp, fn, _ = metrics.confusion_matrix(rows["y_true"], rows["y_pred"]).ravel()
        assert score.cost == (2 * fp + 5 * fn) / len(rows)
    last = results.budget.query("trials == 3")
    assert last["tuned"].tolist() == results.scores.query("model == 'tree'")["log_loss"].tolist()
    assert last["seconds"].tolist() == pytest.approx(
        results.timings["total_seconds"][-2:], abs=1e-3
    )


def test_the_store_holds_arrays_and_no_pickle(run, tmp_path):
    run()
    for path in (tmp_path / "results/tasks").glob("*/*"):
        summary, arrays = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
        assert (summary["format"], "oof" in arrays) == (FORMAT, summary["has_oof"])


@pytest.mark.slow
def test_reuse_takes_unchanged_cells_from_the_exports(run, cli, tmp_path, no_workers):
    run(ensemble=None)
    before = exports(tmp_path)
    shutil.rmtree(tmp_path / "results/tasks")
    no_workers.clear()
    run(ensemble=None, reuse=True)
    assert (no_workers, exports(tmp_path)) == ([], before)

    models = CONFIG["models"] | {"svm_linear": {"grid": {"C": [0.01, 10]}}}
    (tmp_path / "c.yaml").write_text(yaml.dump(CONFIG | {"models": models, "ensemble": None}))
    assert "2 of those are in results/small: --reuse" in cli("run", "c.yaml", "--dry-run")[1]
    assert cli("run", "c.yaml", "--reuse", "--no-report")[0] == 0
    assert no_workers == ["svm_linear"] * 2
    reused = exports(tmp_path, EXPORTS)
    shutil.rmtree(tmp_path / "results")
    assert cli("run", "c.yaml", "--no-report")[0] == 0
    assert exports(tmp_path, EXPORTS) == reused


@pytest.mark.slow
def test_an_ensemble_gets_the_inner_answers_that_the_exports_lack(run, tmp_path):
    fresh = run().scores
    run(ensemble=None)
    shutil.rmtree(tmp_path / "results/tasks")
    assert run(reuse=True).scores.equals(fresh)


@pytest.mark.slow
def test_a_users_metric_tunes_in_its_direction_and_is_hashed(run, tmp_path, no_workers):
    source = "def error(y, p):\n    return float(abs(y - p).mean())\n"
    (tmp_path / "mine.py").write_text(source)
    own = {"use": "mine.py:error", "needs": "proba", "lower_is_better": True}
    how = {"metric": own, "models": {"logistic": {"grid": {"C": [1e-4, 100]}}}, "ensemble": None}
    results = run(**how)
    assert (results.metric.name, results.metric.lower_is_better) == ("error", True)
    assert results.params["C"].tolist() == [100, 100]
    rows = results.predictions().query("split == 0")
    assert results.scores["error"][0] == pytest.approx(
        (rows["y_true"] - rows.iloc[:, -1]).abs().mean()
    )
    (tmp_path / "mine.py").write_text(source.replace("float(", "float(1 - "))
    assert run(**how).params["C"].tolist() == [1e-4, 1e-4]


@pytest.mark.slow
def test_a_failed_model_is_left_out_until_it_works(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Needy(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        open('needed').close()\n"
        "        return super().fit(X, y)\n"
    )
    models = {"stump": {"grid": {}}, "mine": {"use": "mine.py:Needy", "search": {"trials": 1}}}
    with pytest.warns(UserWarning, match="FileNotFoundError"):
        first = run(models=models).scores
    assert first["status"].tolist() == ["ok", "ok", "failed", "failed", "ok", "ok"]
    assert first["note"][0] == "left out, having failed: mine"
    (tmp_path / "needed").touch()
    assert set(run(models=models).scores[["status", "note"]].stack()) == {"ok", ""}


@pytest.mark.slow
def test_a_helper_that_is_imported_while_fitting_is_watched(run, tmp_path, no_workers):
    (tmp_path / "mine.py").write_text(
        "import importlib\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "class Lazy(DecisionTreeClassifier):\n"
        "    def fit(self, X, y):\n"
        "        self.max_depth = importlib.import_module('settings').DEPTH\n"
        "        return super().fit(X, y)\n"
    )
    models = {"mine": {"use": "mine.py:Lazy", "search": {"trials": 1}}}
    found = []
    for depth in (1, 1, 10):
        (tmp_path / "settings.py").write_text(f"DEPTH = {depth}\n")
        found.append((run(models=models).scores["accuracy"].tolist(), len(no_workers)))
    assert (found[0], found[2][1]) == (found[1], 4)
    assert min(found[2][0]) > max(found[0][0])


def test_only_the_libraries_that_a_task_uses_must_match(run, monkeypatch):
    from ensembench.execution import environment

    run()
    real = environment._version
    monkeypatch.setattr(
        environment, "_version", lambda name: "0" if name == "xgboost" else real(name)
    )
    assert len(run().scores) == 6
    monkeypatch.setattr(
        environment, "_version", lambda name: "0" if name == "scipy" else real(name)
    )
    with pytest.raises(ensembench.InputError, match="scipy"):
        run()


@pytest.mark.slow
def test_verify_recomputes_searches_and_ensembles(run, cli):
    run(datasets=["dermatology"])
    assert cli("verify", "results/small", "--all")[:2] == (
        0,
        "identical: 6 recomputed tasks of small.\n",
    )


def write_days(path, rows=240):
    generator = np.random.default_rng(0)
    day, x = generator.permutation(np.arange(rows) // 4), generator.normal(size=rows)
    dates = (pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    y = (x + generator.normal(size=rows) > 0).astype(int)
    pd.DataFrame({"opened": dates, "clock": day, "x": x, "y": y}).to_csv(path, index=False)
    return day


@pytest.mark.slow
def test_with_time_every_fit_precedes_what_it_predicts(run, tmp_path):
    day = write_days(tmp_path / "loans.csv")
    (tmp_path / "mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Strict(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        self.last_ = X['clock'].max()\n"
        "        return super().fit(X, y)\n"
        "    def predict_proba(self, X):\n"
        "        assert X['clock'].min() == self.last_ + 1\n"
        "        return super().predict_proba(X)\n"
    )
    mine = {"use": "mine.py:Strict", "input": "frame"}
    results = run(
        datasets=[{"path": "loans.csv", "target": "y", "positive": 1, "time": "opened"}],
        protocol={"outer": {"folds": 3, "repeats": 2}, "inner": {"folds": 2}},
        models={
            "grid": mine | {"grid": {"var_smoothing": [1e-9, 1]}},
            "search": mine | {"search": {"trials": 1}},
            "lightgbm": {"search": {"trials": 1}},
            "stacking": {"params": {"knn__n_neighbors": 1}, "grid": {}},
        },
        strategies=["threshold"],
    )
    assert set(results.scores["status"]) == {"ok"}
    assert set(results.inner_cv["note"]) == {""}
    rows = results.predictions(model="ensemble")
    tested = pd.Series(day[rows["row"]]).groupby(rows["split"]).agg(["min", "max", "size"])
    assert tested.to_numpy().tolist() == [[15, 29, 60], [30, 44, 60], [45, 59, 60]]


def test_repeats_of_one_partition_count_once(run, tmp_path):
    generator = np.random.default_rng(0)
    table = {"site": np.arange(100) % 5, "x": generator.normal(size=100), "y": np.arange(100) % 2}
    pd.DataFrame(table).to_csv(tmp_path / "sites.csv", index=False)
    source = {"path": "sites.csv", "target": "y", "positive": 1, "groups": "site"}
    with pytest.warns(UserWarning, match="only 5 of the 10 splits differ"):
        run(datasets=[source], protocol={}, models=["stump"], ensemble=None)
    assert scores(tmp_path)["split"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.slow
def test_a_class_too_rare_for_the_folds_is_named(run, tmp_path):
    y = ["a", "b", "c"] * 20 + ["dodo"]
    pd.DataFrame({"x": np.arange(61) % 3 + np.arange(61) % 7 / 9, "y": y}).to_csv(
        "birds.csv", index=False
    )
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        results = run(datasets=[{"path": "birds.csv", "target": "y", "as_is": True}])
    assert any(
        "the class 'dodo' has 1 row, so some folds lack it" in str(w.message) for w in caught
    )
    assert list(results.predictions().columns[-4:]) == ["p_a", "p_b", "p_c", "p_dodo"]
    assert (results.scores.query("model != 'tree'")["log_loss"] < 0.5).all()
    assert results.scores[["tp", "fp", "tn", "fn"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("models: {tree: {search: {trials: 0}}}", "trials should be greater"),
        ("models: {tree: {search: {trails: 3}}}", "Did you mean 'trials'"),
        ("models: {tree: {search: {}, grid: {max_depth: [1]}}}", "either `grid` or `search`"),
        ("models: {tree: {search: {space: {max_dept: [1]}}}}", "Did you mean 'max_depth'"),
        ("models: {logistic: {search: {space: {C: {log: [0, 1]}}}}}", "needs positive ends"),
        ("models: {tree: {search: {space: {max_depth: {int: [1.5, 3]}}}}}", "needs whole ends"),
        ("models: {tree: {input: frame}}", "for a model of your own"),
        ("metric: cost\nmodels: [tree]", "cost needs the costs"),
        ("costs: {fp: 1}\nmodels: [tree]", "cost is for two classes, and dermatology has 6"),
        ("metric: {use: nowhere.py:f}\nmodels: [tree]", "there is no file"),
        ("metric: {use: a.py:f, need: proba}\nmodels: [tree]", "Did you mean 'needs'"),
        ("models: {ensemble: {use: tree}}\nensemble: greedy", "another label"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, lines, words):
    (tmp_path / "c.yaml").write_text(f"datasets: [dermatology]\n{lines}\n")
    with pytest.raises(ensembench.InputError, match=f"line 2: .*{words}"):
        make_plan(load_experiment(tmp_path / "c.yaml"))


def test_a_model_that_stays_out_of_the_ensemble_is_never_chosen(cli, tmp_path, no_workers):
    models = {"logistic": {"grid": {}, "in_ensemble": False}, "stump": {"grid": {}}}
    write_config(tmp_path, datasets=["wine"], models=models, ensemble="greedy")
    assert cli("run", "small.yaml", "--no-report")[0] == 0
    scores = pd.read_csv("results/small/scores.csv").groupby("model")
    assert scores["accuracy"].mean()["logistic"] > scores["accuracy"].mean()["stump"]
    assert set(scores.get_group("ensemble")["params"]) == {'{"stump": 1.0}'}
