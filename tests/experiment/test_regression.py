"""A quantity, from a config to its exports, and through `verify` and `--reuse`."""

import json
import shutil

import pytest
from commands import write_config
from experiment.forgery import edit, pretend_another_cpu
from experiment.homes import CONFIG, HOMES, write_homes
from sklearn.metrics import root_mean_squared_error
from studies import tiny

import ensembench

pytestmark = pytest.mark.usefixtures("no_workers")
VERIFY = ("verify", "results/small", "--all")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    write_homes(folder := tmp_path_factory.mktemp("homes"))
    tiny.run(write_config(folder, **CONFIG), folder / "results")
    return folder


@pytest.fixture
def homes(original, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "results" / "tasks")
    return tmp_path


def test_the_scores_are_those_of_the_stored_predictions(homes):
    results = ensembench.load_results(homes / "results" / "small")
    by_task = results.predictions().groupby(["model", "split"])
    errors = [root_mean_squared_error(rows["y_true"], rows["y_pred"]) for _, rows in by_task]
    assert results.scores["rmse"].tolist() == pytest.approx(errors)
    means = results.scores.groupby("model")["rmse"].mean()
    assert means["ensemble"] < 120_000 < 400_000 < means["mean"]


def test_it_verifies(cli, homes):
    assert cli(*VERIFY)[:2] == (0, "identical: 12 recomputed tasks of small.\n")


@pytest.mark.parametrize(
    ("rows", "factor", "words"),
    [
        ([0], 1.05, "within tolerance: 1 of"),
        ([0], 1.2, "rmse is"),
        (range(12), 1.01, "another RMSE"),
    ],
)
def test_the_tolerance_is_relative(cli, homes, rows, factor, words):
    def scale(table):
        table.loc[rows, "rmse"] = (table.loc[rows, "rmse"].astype(float) * factor).map(str)
        return table

    edit(homes, scale)
    pretend_another_cpu(homes)
    status, out, _ = cli(*VERIFY, "--tolerant")
    assert (status, words in out) == (int("within" not in words), True)


def test_reuse_fits_nothing_and_changes_no_byte(homes, no_workers):
    def exports():
        return {path.name: path.read_bytes() for path in homes.glob("results/small/*")}

    before = exports()
    ensembench.run(homes / "small.yaml", results=homes / "results", reuse=True)
    assert (no_workers, exports()) == ([], before)


def test_what_does_not_apply_is_said_before_the_run(cli, homes):
    write_config(homes, **CONFIG | {"strategies": ["none", "smote"]})
    status, out, err = cli("run", "small.yaml", "--dry-run")
    assert (status, "smote" in out) == (0, False)
    assert "smote is not applicable" in err


def test_a_study_refuses_a_quantity(homes):
    study = {"kind": "comparison", "datasets": HOMES, "models": ["tree"]}
    (homes / "c.yaml").write_text(json.dumps({"studies": {"s": study}}))
    with pytest.raises(ensembench.InputError, match="the target of homes is a quantity"):
        ensembench.run(homes / "c.yaml", results=homes / "results")
