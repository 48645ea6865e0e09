"""What a released version stored must open whole in every later one."""

import io
import json
import shutil
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from ensembench import InputError, load_results
from ensembench.cli import main
from ensembench.core.files import FORMAT

RELEASES = sorted((Path(__file__).parents[1] / "stored").glob("format-*"))
CONFIGS = [config for release in RELEASES for config in sorted(release.glob("*.yaml"))]
CONFIGS += [config for release in RELEASES for config in sorted(release.glob("results/*/*.yaml"))]
# It holds the booster's first version.
OUTDATED = RELEASES[1] / "own.yaml"
CONFIGS.remove(OUTDATED)
MODELS = [model for release in RELEASES for model in sorted(release.glob("models/*.[jp][oi]*"))]
EXPORTED = [each for each in MODELS if each.suffix == ".joblib" and "sklearn" not in each.stem]
FORMAT_2, FORMAT_3 = RELEASES[1:3]


def _id(path):
    return path.relative_to(RELEASES[0].parent).as_posix()


def _table_of(model):
    """The table that a stored model was trained on: `customers`, unless it is named after one."""
    own = model.parent.parent / f"{model.stem.partition('-')[0]}.csv"
    return own if own.exists() else own.with_name("customers.csv")


def _skip_if_bytecode(model):
    if model.stem == "mine" and sys.version_info[:2] != (3, 11):
        pytest.skip("a user's code is pickled as the bytecode of the Python that saved it")


@pytest.fixture(params=RELEASES, ids=_id)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "project")


@pytest.mark.parametrize("stored", RELEASES[:2], ids=_id, indirect=True)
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
    release = next(each for each in RELEASES if each in config.parents)
    name = config.stem if config.parent == release else config.parent.name
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "project"))
    store = {path: path.read_bytes() for path in Path("results/tasks").glob("*/*")}
    assert main(["run", str(config.relative_to(release)), "--no-report", "--mix-versions"]) == 0
    assert ", 0 to run" in capsys.readouterr().err
    after = {path: path.read_bytes() for path in Path("results/tasks").glob("*/*")}
    assert after.items() >= store.items()
    # Importance is measured otherwise since format 3, in one more record.
    remeasured = release == FORMAT_2 and "importance: true" in config.read_text()
    assert len(after) - len(store) == int(remeasured)
    before = release / "results" / name
    then, now = (
        pd.read_csv(folder / "scores.csv", dtype=str) for folder in (before, Path("results", name))
    )
    assert now[then.columns].equals(then)
    for study in set(before.glob("studies/*")) - set(before.glob("studies/*.seconds.json")):
        again = Path("results", name, "studies", study.name)
        assert json.loads(again.read_text())["records"] == json.loads(study.read_text())["records"]


@pytest.mark.usefixtures("no_workers")
def test_an_estimator_s_earlier_version_costs_only_its_own_rows(cli):
    shutil.copytree(FORMAT_2, ".", dirs_exist_ok=True)
    status, out, err = cli("verify", "results/own", "--all", "--tolerant")
    assert status == 0, out + err
    assert "not recomputed: ensemble, fourier_boost" in out
    assert "6 recomputed tasks" in out

    store = {path: path.read_bytes() for path in Path("results/tasks").glob("*/*")}
    assert ", 4 to run" in cli("run", OUTDATED.name, "--no-report", "--mix-versions")[2]
    assert all(path.read_bytes() == then for path, then in store.items())
    then, now = (
        pd.read_csv(folder / "results/own/scores.csv", dtype=str).query(
            "model not in ('ensemble', 'fourier_boost')"
        )
        for folder in (FORMAT_2, Path())
    )
    assert now[then.columns].equals(then)


@pytest.mark.parametrize("path", MODELS, ids=_id)
def test_a_saved_model_predicts_the_same(path):
    _skip_if_bytecode(path)
    rows = pd.read_csv(_table_of(path), keep_default_na=False, na_values=[""]).head(20)
    if path.stem.endswith("-categories"):
        rows = rows[["age", "spend", "plan"]].astype({"plan": "category"})
    elif path.suffix == ".pickle":
        rows = rows[["age", "spend"]].fillna(40).to_numpy() / 30
    model = joblib.load(path)
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    assert model.predict(rows).tolist() == pytest.approx(expected.pop("predict"))
    assert expected
    for method, values in expected.items():
        assert np.asarray(getattr(model, method)(rows)) == pytest.approx(np.squeeze(values))


@pytest.mark.slow
def test_the_report_is_drawn_from_them(stored):
    assert (
        main(["report", "--results", str(stored / "results"), "--report", str(stored / "r")]) == 0
    )
    assert (stored / "r" / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("path", EXPORTED, ids=_id)
def test_the_predict_command_takes_a_saved_model(path, capsys):
    _skip_if_bytecode(path)
    assert main(["predict", str(path), str(_table_of(path))]) == 0
    answers = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    assert answers["prediction"][:20].tolist() == pytest.approx(expected["predict"])


def test_format_1_shows_the_later_metrics_as_missing():
    results = load_results(RELEASES[0] / "results" / "sample")
    assert results.scores[["log_loss", "brier"]].isna().all(axis=None)
    assert results.predictions().filter(like="p_").isna().all(axis=None)


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize("name", ["orders", "mine"])
def test_old_results_verify_and_export_the_same_model(name, cli):
    """`orders` has an id, dates and copies, which its release took as they were."""
    shutil.copytree(FORMAT_2, ".", dirs_exist_ok=True)
    status, out, err = cli("verify", f"results/{name}", "--all", "--tolerant")
    assert status == 0, out + err
    model = {"orders": "ensemble", "mine": "mine"}[name]
    assert cli("export", f"results/{name}", "--model", model, "-o", "again.joblib")[0] == 0
    stored = Path(f"models/{name}.joblib")
    rows = pd.read_csv(_table_of(stored), keep_default_na=False, na_values=[""]).head(20)
    expected = json.loads(stored.with_name("expected.json").read_text())[stored.name]
    again = joblib.load("again.joblib")
    assert again.predict(rows).tolist() == expected["predict"]
    assert again.score_samples(rows) == pytest.approx(expected["score_samples"])


@pytest.mark.parametrize(
    ("name", "classes"),
    [("orders", ["delivered", "cancelled"]), ("orders-to_sklearn", ["cancelled", "delivered"])],
)
def test_a_saved_model_keeps_its_order_of_classes(name, classes):
    assert joblib.load(FORMAT_2 / "models" / f"{name}.joblib").classes_.tolist() == classes


def test_an_old_model_says_how_to_get_reasons():
    rows = pd.read_csv(FORMAT_2 / "customers.csv")
    with pytest.raises(InputError, match="Export it again"):
        joblib.load(FORMAT_2 / "models" / "ensemble.joblib").reasons(rows)


def test_format_3_keeps_schemas_findings_and_intervals():
    visits, homes = (load_results(FORMAT_3 / "results" / name) for name in ("visits", "homes"))
    roles = visits.schema("visits").roles
    assert [roles[name] for name in ("visit", "booked", "note")] == ["id", "date", "text"]
    assert ("visit",) in [finding.columns for finding in visits.findings("visits")]
    rows = homes.predictions()
    inside = rows["y_true"].between(rows["lower"], rows["upper"])
    covered = inside.groupby([rows["model"], rows["split"]], sort=False).mean()
    assert covered.tolist() == pytest.approx(homes.scores["coverage"].tolist())


def test_a_blend_with_pairs_cells_and_a_logarithm_predicts_the_same():
    rows = pd.read_csv(FORMAT_3 / "estimators" / "FourierBoostRegressor.csv")
    expected = rows.pop("expected").tolist()
    model = joblib.load(FORMAT_3 / "estimators" / "FourierBoostRegressor.pickle")
    assert model.predict(rows).tolist() == pytest.approx(expected, rel=1e-5)


def test_the_current_format_has_a_sample():
    assert RELEASES[-1].name == f"format-{FORMAT}"


def test_results_of_a_later_release_are_refused_in_words(tmp_path):
    manifest = shutil.copytree(FORMAT_3 / "results" / "homes", tmp_path / "homes") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format": FORMAT + 1}))
    with pytest.raises(InputError, match=rf"format {FORMAT + 1}.*Upgrade"):
        load_results(manifest.parent)
