import gzip
import shutil

import pandas as pd
import pytest
from commands import scores_file, write_config
from experiment.forgery import edit, pretend_another_cpu

from ensembench import load_dataset
from ensembench.core.formulas import Counts
from ensembench.core.metrics import METRICS

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
VERIFY = ("verify", "results/small")


def move_rows(table, position, rows):
    """Turn true negatives into false positives, keeping the row's arithmetic right."""
    tp, fp, tn, fn = (int(table.loc[position, name]) for name in Counts._fields)
    counts = Counts(tp, fp + rows, tn - rows, fn)
    values = counts._asdict() | {
        k: float(m.of_counts(counts)) for k, m in METRICS.items() if m.of_counts
    }
    table.loc[position, list(values)] = list(map(str, values.values()))
    return table


def test_identical_without_the_store(cli, finished, no_workers):
    shutil.rmtree(finished / "results" / "tasks")
    assert cli(*VERIFY, "--all")[:2] == (0, "identical: 12 recomputed tasks of small.\n")
    assert not (finished / "results" / "tasks").exists()
    assert cli(*VERIFY, "--sample", "2")[0] == 0
    assert sorted(no_workers[12:]) == ["logistic", "random_forest"]


@pytest.mark.parametrize("column", ["roc_auc", "f1", "tp", "n_train", "complexity", "params"])
def test_one_edited_digit_is_caught(cli, finished, column):
    def change(table):
        text = table.loc[1, column]
        at = max(i for i, character in enumerate(text) if character.isdigit())
        table.loc[1, column] = f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"
        return table

    edit(finished, change)
    status, out, _ = cli(*VERIFY, "--all")
    assert status == 1
    assert f"differs: forest on hayes, split 1: {column} is stored as" in out
    assert "the same as that of the run" in out


def test_rows_outside_the_sample_are_checked_too(cli, finished):
    edit(finished, lambda table: table.assign(mcc="0.123").drop(index=4))
    status, out, _ = cli(*VERIFY, "--sample", "1")
    assert status == 1
    assert out.count("the row's counts give") == 11
    assert "logistic on hayes, split 1: missing" in out


def test_an_edited_inner_score_is_caught(cli, finished):
    path = scores_file(finished).with_name("inner_cv.csv.gz")
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b",0.9", b",0.8", 1)))
    assert "inner_cv.csv.gz[" in cli(*VERIFY, "--all")[1]


def test_the_tolerance_holds_only_elsewhere_and_only_so_far(cli, finished):
    edit(finished, lambda table: move_rows(table, 0, 1))
    assert cli(*VERIFY, "--all", "--tolerant")[0] == 1
    pretend_another_cpu(finished)
    status, out, _ = cli(*VERIFY, "--all")
    assert status == 1
    assert "cpu: an abacus then" in out
    status, out, _ = cli(*VERIFY, "--all", "--tolerant")
    assert status == 0
    assert "within tolerance: 1 of 12" in out
    edit(finished, lambda table: move_rows(table, 0, 8))
    assert cli(*VERIFY, "--all", "--tolerant")[0] == 1


def test_a_small_bias_in_every_cell_is_not_tolerated(cli, finished):
    pretend_another_cpu(finished)
    for position in range(12):
        edit(finished, lambda table, position=position: move_rows(table, position, 1))
    status, out, _ = cli(*VERIFY, "--all", "--tolerant")
    assert status == 1
    assert "12 of 12 tasks have other confusion counts" in out


def test_a_moved_project_verifies_until_its_data_change(cli, tmp_path):
    wine = load_dataset("wine")
    table = wine.X.assign(y=wine.y)
    write_config(tmp_path / "old", datasets=[{"path": "t.csv", "target": "y", "positive": 1}])
    table.to_csv("old/t.csv", index=False)
    assert cli("run", "old/small.yaml", "--results", "old/results", "--no-report")[0] == 0
    shutil.move("old", "new")
    assert cli("verify", "new/results/small")[0] == 0
    table.iloc[3, 0] += 0.01
    table.to_csv("new/t.csv", index=False)
    status, out, _ = cli("verify", "new/results/small")
    assert status == 1
    assert out.startswith("data changed: t ")


@pytest.mark.parametrize(("seconds", "count"), [("0.001", 1), ("1000", 12)])
def test_seconds_size_the_sample_which_is_never_empty(cli, finished, seconds, count):
    status, out, _ = cli(*VERIFY, "--seconds", seconds)
    assert (status, out) == (0, f"identical: {count} recomputed tasks of small.\n")


def test_a_long_task_does_not_take_the_time_of_the_other_models(cli, finished, no_workers):
    path = finished / "results" / "small" / "timings.csv"
    timings = pd.read_csv(path).assign(total_seconds=0.9)
    timings.loc[timings.drop_duplicates("model", keep="last").index, "total_seconds"] = 0.4
    timings.to_csv(path, index=False)
    assert cli(*VERIFY, "--seconds", "1")[0] == 0
    assert set(no_workers) == {"logistic", "random_forest"}
