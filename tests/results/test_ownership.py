"""We write only over what we made for the same thing, and notice what was done to it."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import write_config

import ensembench

pytestmark = pytest.mark.usefixtures("no_workers")
QUICK = ("--target", "y", "--models", "majority", "--effort", "quick", "--no-report")
FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1"


def write_table(path, seed=0):
    generator, path = np.random.default_rng(seed), Path(path)
    path.parent.mkdir(exist_ok=True)
    table = pd.DataFrame(generator.normal(size=(40, 2)), columns=["x", "leak"])
    table.assign(y=np.arange(40) % 2, other=np.arange(40) // 20).to_csv(path, index=False)
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused(cli, no_workers, arguments, *words):
    before = snapshot(".")
    no_workers.clear()
    status, _, err = cli(*arguments)
    assert (status, no_workers, snapshot(".")) == (2, [], before)
    assert all(word in err for word in (*words, "--replace")), err
    assert cli(*arguments, "--replace")[0] == 0


@pytest.mark.usefixtures("finished")
def test_a_table_does_not_replace_the_experiment_of_its_name(cli, no_workers):
    table = write_table("small.csv")
    assert cli("compare", table, *QUICK, "--name", "mine")[0] == 0
    assert_refused(cli, no_workers, ("compare", table, *QUICK), "another experiment", "--name")


@pytest.mark.parametrize("second", [("b/data.csv",), ("a/data.csv", "--target", "other")])
def test_two_questions_do_not_share_a_folder(cli, no_workers, second):
    assert cli("compare", write_table("a/data.csv"), *QUICK)[0] == 0
    write_table("b/data.csv", seed=1)
    assert_refused(cli, no_workers, ("compare", *QUICK, *second), "y of ../../a/data.csv")


def test_a_table_that_grew_or_moved_is_the_same_question(cli):
    assert cli("compare", write_table("a/data.csv"), *QUICK)[0] == 0
    assert cli("compare", write_table("a/data.csv", seed=1), *QUICK)[0] == 0
    assert cli("compare", Path("a").rename("b") / "data.csv", *QUICK)[0] == 0


def test_an_edited_config_reruns_and_another_of_its_name_does_not(cli, finished, no_workers):
    edited = write_config(finished, datasets=["haberman"], models=["majority"])
    assert cli("run", edited, "--no-report")[0] == 0
    other = write_config(finished / "elsewhere", models=["majority"])
    assert_refused(
        cli, no_workers, ("run", other, "--no-report"), "haberman, from ../../small.yaml"
    )


def test_results_of_format_1_are_guarded_too(cli, tmp_path, no_workers):
    shutil.copytree(FORMAT_1 / "results", tmp_path / "results")
    assert_refused(cli, no_workers, ("compare", write_table("sample.csv"), *QUICK), "hayes")


@pytest.mark.parametrize("name", ["scores.csv", "manifest.json", "importance.csv", "config.yaml"])
def test_a_users_own_file_is_not_overwritten(cli, tmp_path, no_workers, name):
    (tmp_path / "results/d").mkdir(parents=True)
    (tmp_path / "results/d" / name).write_text("mine\n")
    assert_refused(cli, no_workers, ("compare", write_table("d.csv"), *QUICK), name)


def test_config_yaml_is_the_latest_compare(cli, tmp_path, no_workers):
    compare, config = ("compare", write_table("d.csv"), *QUICK), tmp_path / "results/d/config.yaml"
    assert cli(*compare)[0] == cli(*compare, "--drop", "leak")[0] == 0
    assert list(config.parent.glob("*.yaml")) == [config]
    assert cli("run", config, "--no-report")[0] == 0
    assert ensembench.load_results(config.parent).datasets["features"].tolist() == [2]

    config.write_text(edited := config.read_text() + "  stump:\n")
    assert_refused(cli, no_workers, compare, "your own edits", "--name")
    assert config.with_name("config.old-1.yaml").read_text() == edited


@pytest.mark.parametrize("name", ["scores.csv", "timings.csv"])
@pytest.mark.parametrize("format_1", [False, True])
def test_a_file_that_was_cut_anywhere_in_its_last_row_is_refused(finished, name, format_1):
    folder = finished / "results/small"
    if format_1:
        folder = shutil.copytree(FORMAT_1 / "results/sample", finished / "sample")
    whole = (folder / name).read_bytes()
    last_row = len(whole.splitlines()[-1]) + 1
    for cut in (1, 2, 30, last_row):
        for ending in (b"", b"\n")[: 1 + (cut == 30 and name == "scores.csv")]:
            (folder / name).write_bytes(whole[:-cut] + ending)
            with pytest.raises(ensembench.InputError, match=f"{name} is missing or damaged"):
                ensembench.load_results(folder)


def test_an_edited_score_is_refused_and_other_line_endings_are_not(finished):
    path = finished / "results/small/scores.csv"
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"\n", b"\r\n"))
    assert len(ensembench.load_results(path.parent).scores) == 12
    path.write_bytes(whole.replace(b",0.9", b",0.8", 1))
    with pytest.raises(ensembench.InputError, match="checksum"):
        ensembench.load_results(path.parent)
