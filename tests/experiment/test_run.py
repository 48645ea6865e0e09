import errno
import gzip
import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from commands import SMALL, records, scores, scores_file, write_config
from plain_sklearn import grid_search, pipeline
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

import ensembench
from ensembench.core.files import FORMAT
from ensembench.execution import execute

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
RUN = ("run", "small.yaml", "--no-report")


def test_a_task_is_ten_lines_of_scikit_learn(reference):
    data = ensembench.load_dataset("hayes")
    X, y = data.X.to_numpy(), data.y
    rows = scores(reference).query("dataset == 'hayes' and model == 'forest'")
    outer = RepeatedStratifiedKFold(n_splits=3, n_repeats=1, random_state=0).split(X, y)
    for (train, test), row in zip(outer, rows.itertuples(), strict=True):
        search = grid_search("random_forest", {"n_estimators": [2, 4]}, seed=row.split)
        search.cv.n_splits = 2
        assert row.accuracy == pytest.approx(search.fit(X[train], y[train]).score(X[test], y[test]))
        assert json.loads(row.params)["n_estimators"] == search.best_params_["model__n_estimators"]
        assert (row.n_train, row.n_test) == (len(train), len(test))


def test_holdouts_and_the_python_interface(tmp_path):
    config = {
        "seed": 5,
        "datasets": ["heart"],
        "protocol": {"outer": {"holdout": 0.3, "repeats": 2}},
        "models": {"logistic": {"params": {"C": 0.5}, "grid": {}}},
    }
    returned = ensembench.run(config, results=tmp_path)
    results = ensembench.load_results(tmp_path / "experiment")
    pd.testing.assert_frame_equal(returned.scores, results.scores)
    assert results.params["C"].tolist() == [0.5, 0.5]
    data = ensembench.load_dataset("heart")
    X, y = data.X.to_numpy(), data.y
    train, test = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=6)
    plain = pipeline("logistic", 6).set_params(model__C=0.5).fit(X[train], y[train])
    rows = results.predictions(model="logistic").query("split == 1")
    assert rows["row"].tolist() == test.tolist()
    np.testing.assert_allclose(rows["score"], plain.decision_function(X[test]), atol=1e-9)


def test_the_order_of_the_config_and_the_workers_change_no_byte(cli, tmp_path, reference):
    backwards = dict(reversed(SMALL["models"].items()))
    write_config(tmp_path, datasets=SMALL["datasets"][::-1], models=backwards)
    status, out, _ = cli(*RUN)
    assert status == 0
    assert "33.15% wine" in out
    for name in ("scores.csv", "inner_cv.csv.gz", "datasets.csv", "manifest.json"):
        ours, theirs = (scores_file(each).with_name(name) for each in (tmp_path, reference))
        # The manifest keeps the models' order, for the report's tables.
        first, second = (re.sub(rb'"position": \d', b"", p.read_bytes()) for p in (ours, theirs))
        assert first == second


def test_adding_a_model_runs_only_it_and_a_new_label_runs_nothing(cli, finished, no_workers):
    models = {**SMALL["models"], "stump": None, "renamed": SMALL["models"]["forest"]}
    write_config(finished, models=models)
    assert cli(*RUN)[0] == 0
    assert no_workers == ["stump"] * 6
    assert len(scores(finished)) == 24


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"metric": "f1"},
        {"strategies": ["smote"]},
        {"protocol": {**SMALL["protocol"], "scale": "minmax"}},
        {"protocol": {**SMALL["protocol"], "inner": {"folds": 3}}},
        {"models": {"logistic": {"grid": {"C": [1, 0.1]}}}},
        {"models": {"logistic": {"grid": {"C": [0.1, 1]}, "params": {"tol": 0.1}}}},
    ],
)
def test_whatever_decides_a_result_is_in_its_key(cli, finished, change):
    write_config(finished, **change)
    assert "; 0 stored" in cli(*RUN, "--dry-run")[1]


def test_a_dry_run_counts_and_writes_nothing(cli, finished, no_workers):
    records(finished)[0].unlink()
    write_config(finished, name="other", datasets=["wine", "hayes", "sonar"])
    status, out, _ = cli("run", "small.yaml", "--dry-run")
    assert (status, no_workers) == (0, [])
    assert "18 tasks on 3 datasets; 11 stored, 7 to run" in out
    assert sorted(path.name for path in (finished / "results").iterdir()) == ["small", "tasks"]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b"", lambda b: b[:40] + b[41:]])
def test_a_damaged_record_is_recomputed(cli, finished, reference, no_workers, damage):
    record = records(finished)[0]
    record.write_bytes(damage(record.read_bytes()))
    assert cli(*RUN)[0] == 0
    assert len(no_workers) == 1
    assert scores_file(finished).read_bytes() == scores_file(reference).read_bytes()


def test_a_narrowed_run_never_replaces_complete_exports(cli, finished, reference):
    shutil.rmtree(finished / "results" / "tasks")
    status, out, _ = cli(*RUN, "--datasets", "wine", "--models", "forest")
    assert status == 0
    assert "wine" in out
    assert "hayes" not in out
    assert scores_file(finished).read_bytes() == scores_file(reference).read_bytes()


def test_shards_copied_together_complete_the_experiment(cli, tmp_path, reference, no_workers):
    write_config(tmp_path)
    for shard in (1, 2, 3):
        assert cli(*RUN, "--shard", f"{shard}/3", "--results", f"part{shard}")[0] == 0
        assert not (tmp_path / f"part{shard}" / "small").exists()
        shutil.copytree(f"part{shard}/tasks", "results/tasks", dirs_exist_ok=True)
    assert cli(*RUN)[0] == 0
    assert len(no_workers) == 12
    assert scores_file(tmp_path).read_bytes() == scores_file(reference).read_bytes()


def test_other_library_versions_stop_a_resume(cli, finished, no_workers, monkeypatch):
    newer = {**execute.library_versions(), "scipy": "99"}
    monkeypatch.setattr(execute, "library_versions", lambda _used: newer)
    status, _, err = cli(*RUN)
    assert status == 2
    assert all(words in err for words in ("scipy", "99 now", "--recompute", "--mix-versions"))
    assert (cli(*RUN, "--mix-versions")[0], len(no_workers)) == (0, 0)
    assert (cli(*RUN, "--recompute")[0], len(no_workers)) == (0, 12)


@pytest.mark.parametrize("what", ["manifest", "record"])
def test_a_newer_format_is_refused_and_left_alone(cli, finished, what):
    if what == "manifest":
        path = scores_file(finished).with_name("manifest.json")
        path.write_text(path.read_text().replace(f'"format": {FORMAT}', '"format": 99'))
    else:
        path = records(finished)[0]
        path.write_bytes(gzip.compress(b'{"format": 99}\n'))
    before = path.read_bytes()
    status, _, err = cli(*RUN)
    assert (status, path.read_bytes()) == (2, before)
    assert "format 99" in err


@pytest.mark.parametrize("writes_left", [3, 8])
def test_a_full_disk_leaves_earlier_results_whole(cli, finished, monkeypatch, writes_left):
    """The disk fills while tasks are stored, or halfway through the exports."""
    before = {path: path.read_bytes() for path in scores_file(finished).parent.iterdir()}
    room = iter(range(writes_left))

    def fsync(_descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    write_config(finished, models={**SMALL["models"], "stump": None})
    status, _, err = cli(*RUN)
    assert status == 1
    assert "The disk is full" in err
    assert {path: path.read_bytes() for path in scores_file(finished).parent.iterdir()} == before
    assert not list(finished.rglob("*.tmp"))


def test_what_takes_no_weights_is_left_out_in_words(cli, tmp_path):
    write_config(tmp_path, models=["knn", "stump"], strategies=["none", "class_weight"])
    status, _, err = cli(*RUN)
    assert status == 0
    assert err.startswith("class_weight is not applicable to knn")
    assert set(scores(tmp_path).query("strategy == 'class_weight'")["model"]) == {"stump"}


def test_labels_stay_text_in_a_spreadsheet_and_come_back_as_typed(cli, tmp_path):
    labels = ["=1+1", "NA", "007", "'quoted", 'a,"b"']
    write_config(tmp_path, models={label: {"use": "stump"} for label in labels})
    assert cli(*RUN)[0] == 0
    assert ",'=1+1," in scores_file(tmp_path).read_text()
    assert set(ensembench.load_results("results/small").scores["model"]) == set(labels)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "quik"], "Did you mean 'quick'"),
        ([*RUN, "--models", "forrest"], "Did you mean 'forest'"),
        ([*RUN, "--shard", "0/2"], "from 1 to N"),
        ([*RUN, "--results", "small.yaml/results"], "is a file"),
        ([*RUN, "nowhere.yaml"], "nowhere.yaml"),
        (["verify", "results/none"], "no manifest.json"),
    ],
)
def test_bad_input_runs_nothing(cli, tmp_path, no_workers, arguments, words):
    write_config(tmp_path)
    status, out, err = cli(*arguments)
    assert (status, out, no_workers) == (2, "", [])
    assert words in err
