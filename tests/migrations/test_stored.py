"""What a released version stored must open whole in every later one."""

import io
import json
import shutil
from pathlib import Path

import joblib
import pandas as pd
import pytest

from ensembench import load_results
from ensembench.cli import main

RELEASES = sorted((Path(__file__).parents[1] / "stored").glob("format-*"))
CONFIGS = [config for release in RELEASES for config in sorted(release.glob("*.yaml"))]
MODELS = [model for release in RELEASES for model in sorted(release.glob("models/*.[jp][oi]*"))]


def _id(path):
    return path.relative_to(RELEASES[0].parent).as_posix()


@pytest.fixture(params=RELEASES, ids=_id)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "project")


def test_the_exports_and_the_store_open(stored):
    results = load_results(stored / "results" / "sample")
    assert (len(results.scores), len(results.inner_cv), len(results.datasets)) == (8, 16, 1)
    assert set(results.params["C"].dropna()) <= {0.1, 1}
    rows = results.predictions()
    right = (rows["y_true"] == rows["y_pred"]).groupby(
        [rows[c] for c in ("model", "strategy", "split")]
    )
    assert right.mean().tolist() == pytest.approx(results.scores["accuracy"].tolist())


@pytest.mark.parametrize("config", CONFIGS, ids=_id)
def test_a_run_resumes_with_nothing_to_compute(config, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(config.parent, tmp_path / "project"))
    store = {path: path.read_bytes() for path in Path("results/tasks").glob("*/*")}
    assert main(["run", config.name, "--no-report", "--mix-versions"]) == 0
    assert ", 0 to run" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("results/tasks").glob("*/*")} == store
    before = config.parent / "results" / config.stem
    then, now = (
        pd.read_csv(folder / "scores.csv", dtype=str)
        for folder in (before, Path("results", config.stem))
    )
    assert now[then.columns].equals(then)
    for study in set(before.glob("studies/*")) - set(before.glob("studies/*.seconds.json")):
        again = Path("results", config.stem, "studies", study.name)
        assert json.loads(again.read_text())["records"] == json.loads(study.read_text())["records"]


@pytest.mark.parametrize("path", MODELS, ids=_id)
def test_a_saved_model_predicts_the_same(path):
    rows = pd.read_csv(path.parent.parent / "customers.csv").head(20)
    if path.suffix == ".pickle":
        rows = rows[["age", "spend"]].fillna(40).to_numpy() / 30
    model = joblib.load(path)
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    assert model.predict(rows).tolist() == expected.pop("predict")
    assert expected
    for method, values in expected.items():
        assert getattr(model, method)(rows) == pytest.approx(pd.DataFrame(values).squeeze().values)


@pytest.mark.slow
def test_the_report_is_drawn_from_them(stored):
    assert (
        main(["report", "--results", str(stored / "results"), "--report", str(stored / "r")]) == 0
    )
    assert (stored / "r" / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("path", [each for each in MODELS if each.suffix == ".joblib"], ids=_id)
def test_the_predict_command_takes_a_saved_model(path, capsys):
    assert main(["predict", str(path), str(path.parent.parent / "customers.csv")]) == 0
    answers = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    assert answers["prediction"][:20].tolist() == expected["predict"]


def test_format_1_shows_the_later_metrics_as_missing():
    results = load_results(RELEASES[0] / "results" / "sample")
    assert results.scores[["log_loss", "brier"]].isna().all(axis=None)
    assert results.predictions().filter(like="p_").isna().all(axis=None)
