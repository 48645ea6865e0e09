import json

import pandas as pd
import pytest
from click.testing import CliRunner
from report.synthetic import write_experiment

from ensembench.cli.stats import command
from ensembench.core.errors import InputError
from ensembench.core.resources import bundled

DEMSAR = bundled("data") / "published" / "demsar-auc.csv"
PLAIN = "dataset,a,b\nx,0.91,0.8\ny,0.75,0.7\nz,0.6,0.65\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return tmp_path / "t.csv"


def test_json(tmp_path):
    found = as_json(DEMSAR, "--focus", "C4.5+m")
    assert found["ranks"]["C4.5"] == pytest.approx(3.143, abs=5e-4)
    assert found["friedman"]["statistic"] == pytest.approx(10.9524, abs=5e-5)
    assert found["critical_difference"] == pytest.approx(1.2536, abs=5e-5)
    assert [pair["second"] for pair in found["focus"] if pair["significant"]] == ["C4.5"]
    assert as_json(DEMSAR, "--lower-is-better")["ranks"]["C4.5"] == pytest.approx(
        5 - 3.143, abs=5e-4
    )
    assert not list(tmp_path.iterdir())


def test_text_and_diagram(tmp_path):
    text = " ".join(run(DEMSAR).stdout.split())
    assert "χ²(3) = 10.95, p = 0.012" in text
    assert "no pair differs significantly" in text
    assert (tmp_path / "demsar-auc-critical-difference.pdf").read_bytes().startswith(b"%PDF")
    assert run(DEMSAR, "--diagram", "out.doc").exit_code == 2


def test_a_unanimous_ranking_is_still_json(tmp_path):
    found = as_json(saved(tmp_path, "dataset,a,b\nx,2,1\ny,4,3\n"))
    assert (found["iman_davenport"], found["can_reject"]) == (None, False)


@pytest.mark.parametrize(
    "text",
    [
        "Results\r\n\r\ndataset;a;b\r\nx;0,91;0,8\r\ny;0,75;0,7\r\nz;0,6;0,65\r\n",
        ",dataset,a,b\n0,x,0.91,0.8\n1,y,0.75,0.7\n2,z,0.6,0.65\n",
        ",a,b\n31,0.91,0.8\n1461,0.75,0.7\n7,0.6,0.65\n",
        "dataset,a,b\nx,91 ± 1,80 ± 2\ny,75 ± 3,70 ± 1\nz,60 ± 2,65 ± 2\n",
        "dataset,a,a_std,b\nx,0.91,0.1,0.8\ny,0.75,0.1,0.7\nz,0.6,0.1,0.65\n",
        "dataset,a,b\nx,91%,80%\ny,75%,70%\nz,60%,65%\n",
        "b,a,dataset,remarks\n0.8,0.91,x,checked\n0.7,0.75,y,\n0.65,0.6,z,again\n",
        PLAIN + "Mean,0.75,0.72\nAverage Rank,1.33,1.67\n",
        PLAIN + "w,failed,0.5\n",
        PLAIN + "w,,0.5\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert as_json(saved(tmp_path, text, "cp1252"))["ranks"] == pytest.approx(
        {"a": 4 / 3, "b": 5 / 3}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n0.9,0.8,0.7\n0.5,0.6,0.4\n", "first column, 'a', holds numbers"),
        ("model,x,y\na,0.9,0.8\nb,0.5,0.6\n", "rows seem to be models"),
        ("dataset,model,score\nx,a,0.9\nx,b,0.8\n", "which lists the models"),
        ("dataset,fold,a,b\nx,1,0.9,0.8\ny,2,0.8,0.7\n", "average them first"),
        (PLAIN + "x,0.1,0.2\n", "rows 2 and 5 are both 'x'"),
        (PLAIN + ",0.1,0.2\n", "row 5: the dataset has no name"),
        (PLAIN + "w,oops,0.2\n", "row 5: 'oops' is not a"),
        ("dataset,a,b\nx,0.9,0.8\n", "has 1 dataset and 2 models"),
        ("dataset,a\nx,0.9\ny,0.8\n", "has 2 datasets and 1 model"),
        ("dataset,a,b\nx,0.9,\ny,,0.8\n", "too many empty cells"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        run(saved(tmp_path, text))


def test_an_experiments_own_scores(tmp_path):
    results = write_experiment(
        tmp_path, metric="f1", noise=0.3, datasets=5, failed=[("d1", "tree", 2)]
    )

    def expected(metric):
        means = results.scores.groupby(["dataset", "model"])[metric].mean().unstack().drop("d1")
        return pytest.approx(means.rank(axis=1, ascending=False).mean().to_dict())

    found = as_json(results.folder / "scores.csv")
    assert found["ranks"] == expected("f1")
    assert found["left_out"] == {"datasets": ["d1"], "models": []}
    pd.read_csv(results.folder / "scores.csv").to_csv(
        "resaved.csv", sep=";", decimal=",", index=False
    )
    assert as_json("resaved.csv", "--metric", "mcc")["ranks"] == expected("mcc")
    with pytest.raises(InputError, match="give --metric"):
        run("resaved.csv")


def table_of(heading, names):
    return f"{heading},a,b\n" + "".join(f"{name},0.8{i},0.7{i}\n" for i, name in enumerate(names))


@pytest.mark.parametrize(
    "text",
    [
        *(
            table_of(heading, [1, 2, 3])
            for heading in (
                "CV_split",
                "cv_fold",
                "fold_id",
                "foldID",
                "Fold No.",
                "kfold",
                "Run #",
            )
        ),
        table_of("random_state", [42, 7, 123]),
        table_of("Resample", ["first", "second", "third"]),
        table_of("name", ["Fold 1", "Fold 2", "Fold 3"]),
        table_of("dataset", ["iris_split0", "iris_split1", "wine_split0"]),
        table_of("", ["1st fold", "2nd fold", "3rd fold"]),
        "dataset,outer_fold,a,b\nx,0,0.9,0.8\ny,1,0.8,0.7\n",
    ],
)
def test_splits_are_not_taken_for_datasets(tmp_path, text):
    with pytest.raises(InputError, match="average them first"):
        run(saved(tmp_path, text))


def test_datasets_and_models_may_sound_like_splits(tmp_path):
    text = "dataset,svm_cv,best split\nseeds,0.9,0.8\nrun_or_walk,0.8,0.7\nseeds2,0.7,0.6\n"
    assert as_json(saved(tmp_path, text))["ranks"] == {"svm_cv": 1, "best split": 2}


def test_rows_that_are_only_numbered_get_a_warning(tmp_path):
    assert "If they are splits" in run(saved(tmp_path, table_of("pli", [1, 2, 3])), "--json").stderr
    assert not run(saved(tmp_path, table_of("dataset", [1, 2, 3])), "--json").stderr


def test_a_known_metric_brings_its_direction(tmp_path):
    path = saved(tmp_path, PLAIN)
    for flag in ([], ["--lower-is-better"]):
        assert list(as_json(path, "--metric", "log_loss", *flag)["ranks"]) == ["b", "a"]
    assert run(path, "--metric", "f1", "--lower-is-better").exit_code == 2
    with pytest.raises(InputError, match="give --lower-is-better"):
        run(path, "--metric", "rmse")
