"""`against:` fits only the user's models, and gives what one run of them all would."""

import shutil

import pytest
import yaml
from commands import SMALL, scores, scores_file, write_config

import ensembench

pytestmark = pytest.mark.usefixtures("no_workers")
MINE = {"mine": {"use": "tree", "grid": {"max_depth": [1, 3]}}}


def write(folder, **keys):
    config = {"against": "results/small", "models": MINE, **keys}
    (folder / "mine.yaml").write_text(yaml.safe_dump(config))
    return "mine.yaml"


@pytest.mark.slow
def test_the_rows_are_those_of_one_run_together(cli, finished, no_workers):
    shutil.rmtree(finished / "results/tasks")
    rivals = scores_file(finished).read_bytes()
    status, out, _ = cli("run", write(finished), "--no-report")
    assert (status, set(no_workers)) == (0, {"tree"})
    assert scores_file(finished).read_bytes() == rivals
    assert all(model in out for model in ("mine", "forest", "logistic"))

    together = write_config(finished, "all.yaml", name="all", models=SMALL["models"] | MINE)
    assert cli("run", together, "--no-report")[0] == 0
    assert scores_file(finished, "mine").read_bytes() == scores_file(finished, "all").read_bytes()
    ours, theirs = (ensembench.load_results(f"results/{name}") for name in ("mine", "all"))
    assert ours.inner_cv.equals(theirs.inner_cv)
    assert ours.predictions().equals(theirs.predictions())

    no_workers.clear()
    assert cli("verify", "results/mine", "--all")[0] == 0
    assert set(no_workers) == {"tree"}


@pytest.mark.slow
def test_a_shipped_experiment_keeps_its_ensemble(cli, tmp_path, no_workers):
    config = write(tmp_path, against="leaderboard", datasets=["hayes"], models=["stump"])
    assert cli("run", config, "--no-report")[0] == 0
    results = ensembench.load_results("results/mine")
    assert (set(no_workers), results.metric.name) == ({"stump"}, "log_loss")
    assert {"ensemble", "catboost", "stump"} <= set(results.scores["model"])
    assert set(scores(tmp_path, "mine")["dataset"]) == {"hayes"}
    assert cli("verify", "results/mine")[0] == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"seed": 1}, "`seed` is 1 here and 0 in small"),
        ({"protocol": {"inner": {"folds": 3}}}, "`protocol.inner.folds` is 3 here and 2"),
        ({"metric": "mcc"}, "`metric` is mcc here"),
        ({"strategies": ["smote"]}, "`strategies` is smote here and none"),
        ({"datasets": ["wime"]}, "Did you mean 'wine'"),
        ({"models": ["logistic"]}, "has a 'logistic' already"),
        ({"ensemble": "greedy"}, "not fitted again"),
        ({"against": "leaderbord"}, "Did you mean 'leaderboard'"),
        ({"name": "small"}, "where its rivals are"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_what_could_not_be_compared_is_refused_by_name(cli, finished, no_workers, keys, words):
    status, _, err = cli("run", write(finished, **keys), "--no-report", "--replace")
    assert (status, no_workers) == (2, [])
    assert words in err


@pytest.mark.slow
def test_a_table_that_changed_is_refused(cli, tmp_path):
    table = ensembench.load_dataset("wine")
    table = table.X.assign(y=table.y)
    (tmp_path / "theirs").mkdir()
    table.to_csv("theirs/wine.csv", index=False)
    source = {"path": "wine.csv", "target": "y", "as_is": True}
    theirs = write_config(tmp_path / "theirs", datasets=[source], models=["stump"])
    assert cli("run", theirs, "--no-report")[0] == 0
    assert cli("run", write(tmp_path), "--no-report")[0] == 0
    table[1:].to_csv("theirs/wine.csv", index=False)
    status, _, err = cli("run", "mine.yaml", "--no-report")
    assert status == 2
    assert "wine has changed since small was run" in err
