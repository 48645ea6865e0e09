import gzip
import json
import shutil

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC
from studies import tiny

import ensembench
from ensembench.cli import main
from ensembench.core.errors import InputError, NewerFormatError
from ensembench.core.files import FORMAT
from ensembench.core.metrics import METRICS
from ensembench.datasets.generators import generate
from ensembench.evaluation.studies.choice import choose
from ensembench.models.reference import ModelReference
from ensembench.results.studies import (
    FIELD_SIZE,
    POINT_STEPS,
    pack_field,
    read_studies,
    unpack_field,
)

MOONS = generate("moons", n=60)
X, Y = MOONS.X.to_numpy(), MOONS.y
FOLDS = RepeatedStratifiedKFold(n_splits=3, n_repeats=1, random_state=3)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tiny.run(tiny.config(), tmp_path_factory.mktemp("results")).folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.parent, tmp_path / "results") / "tiny"


def records(folder, label, **cell):
    return [r for r in read_studies(folder)[label].records if cell.items() <= r["cell"].items()]


def numbers(folder):
    paths = [path for path in folder.glob("studies/*") if "seconds" not in path.name]
    return {path.name: path.read_bytes() for path in paths}


def test_a_grid_has_the_scores_of_plain_scikit_learn(original):
    grid = [
        {"nusvc__nu": [nu], "nusvc__gamma": [1 / (2 * sigma**2)]}
        for nu in (0.1, 0.3, 0.6)
        for sigma in (0.02, 1, 2)
    ]
    expected = GridSearchCV(
        make_pipeline(StandardScaler(), NuSVC()), grid, scoring=["accuracy", "f1"],
        refit="accuracy", cv=FOLDS, return_train_score=True,
    ).fit(X, Y)  # fmt: skip
    for split in range(3):
        [fold] = records(original, "search", dataset="moons", model="nu", split=split)
        for column in ("train_accuracy", "test_accuracy", "train_f1", "test_f1"):
            wanted = expected.cv_results_[f"split{split}_{column}"]
            # The third, the smallest ν with the widest kernel, may be degenerate.
            assert np.delete(fold[column], 2).tolist() == pytest.approx(
                np.delete(wanted, 2), abs=1e-6
            )
    [best] = records(original, "search", dataset="moons", role="best")
    assert best["params"]["nu"] == expected.best_params_["nusvc__nu"]
    assert best["vectors"] == sorted(expected.best_estimator_[-1].support_)


def test_a_comparison_is_nested_cross_validation(original):
    grid = [{"svc__C": [C], "svc__gamma": [1 / (2 * s**2)]} for C in (1, 10) for s in (0.3, 1)]
    for split, (train, test) in enumerate(FOLDS.split(X, Y)):
        inner = StratifiedKFold(2, shuffle=True, random_state=3 + split)
        search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=inner)
        search.fit(X[train], Y[train])
        [record] = records(original, "nested", model="svm", split=split)
        assert record["accuracy"] == pytest.approx(search.score(X[test], Y[test]), abs=1e-6)
        assert record["complexity"] == len(search.best_estimator_[-1].support_)


def test_a_stored_plane_is_the_models_output_where_the_points_are_drawn(original):
    study = read_studies(original)["planes"]
    [record] = records(original, "planes", dataset="moons", varied={"nu": 0.6})
    expected = make_pipeline(StandardScaler(), NuSVC(nu=0.6, gamma=0.5)).fit(X, Y)
    places = np.array(study.heading["datasets"][0]["points"]) / POINT_STEPS
    across, up = np.rint(places * (FIELD_SIZE - 1)).astype(int).T
    drawn = unpack_field(record["output"])[up, across]
    assert drawn == pytest.approx(expected.decision_function(X), abs=0.06)


def test_packing_moves_no_value_across_the_boundary():
    random = np.random.default_rng(0)
    values = random.normal(size=FIELD_SIZE**2) * 10.0 ** random.integers(-9, 7, FIELD_SIZE**2)
    assert np.array_equal(unpack_field(pack_field(values)).ravel() > 0, values > 0)
    assert not unpack_field(pack_field(0 * values)).any()


def test_an_infeasible_nu_has_no_score_and_is_no_failure(original):
    [panel] = records(original, "planes", dataset="rare", varied={"nu": 0.6})
    assert panel["status"] == "infeasible"
    [fold] = records(original, "search", dataset="rare", model="nu", split=0)
    assert [score is None for score in fold["test_accuracy"]] == [False] * 6 + [True] * 3


def test_the_simplest_is_the_smallest_within_one_standard_error():
    # The best has a mean of 0.9 and a standard error of 0.05.
    scores = [[0.85, 0.86, 0.84, None], [0.95, 0.86, 0.84, 1.0]]
    folds = [{"status": "ok", "test_f1": each, "complexity": [50, 20, 5, 1]} for each in scores]
    f1 = METRICS["f1"]
    assert choose(folds, f1) == {"best": 0, "simplest": 1}
    losses = [fold | {"test_brier": fold["test_f1"]} for fold in folds]
    assert choose(losses, METRICS["brier"]) == {"best": 2, "simplest": 2}
    assert choose([{**fold, "complexity": [7] * 4} for fold in folds], f1) == {"best": 0}
    assert choose([folds[0], {"status": "timeout"}], f1) == {}


def test_a_rerun_computes_only_what_is_new(folder, tmp_path, capsys):
    before = numbers(folder)
    with tiny.no_workers() as ran:
        ensembench.run(tiny.config(), results=folder.parent)
        assert not ran
        assert numbers(folder) == before
        more = tiny.only("nested", models={"renamed": tiny.SVM, "naive_bayes": None})
        (config := tmp_path / "more.yaml").write_text(json.dumps(more))
        main(["run", str(config), "--results", str(folder.parent), "--dry-run", "--replace"])
        assert "study nested (comparison): 6 tasks; 3 stored, 3 to run," in capsys.readouterr().out
        ensembench.run(more, results=folder.parent)
    assert len(ran) == 3
    assert list(numbers(folder)) == ["01-nested.json"]


def test_other_library_versions_stop_a_run_unless_told(folder):
    for path in folder.parent.glob("tasks/*/*"):
        content = json.loads(gzip.decompress(path.read_bytes()))
        content["piece"]["environment"]["numpy"] = "1.0"
        path.write_bytes(gzip.compress(json.dumps(content).encode()))
    given = tiny.only("steps")
    with tiny.no_workers() as ran:
        with pytest.raises(InputError, match=r"numpy: 1\.0 then"):
            ensembench.run(given, results=folder.parent)
        ensembench.run(given, results=folder.parent, other_versions="mix")
        assert not ran
        ensembench.run(given, results=folder.parent, other_versions="recompute")
    assert len(ran) == 1


def test_a_newer_format_is_not_overwritten(folder):
    tiny.edit(folder, "steps", lambda study: study.update(format=FORMAT + 1))
    before = numbers(folder)
    with pytest.raises(NewerFormatError):
        tiny.run(tiny.config(), folder.parent)
    assert numbers(folder) == before


@pytest.mark.slow
def test_workers_survive_a_crash_and_give_the_same_numbers(original, tmp_path):
    (tmp_path / "bad.py").write_text(
        "import os\nclass Crash:\n"
        "    def fit(self, X, y): os._exit(3)\n    def predict(self, X): pass\n"
    )
    models = {"svm": tiny.SVM, "crash": {"use": f"{tmp_path / 'bad.py'}:Crash"}}
    with pytest.warns(UserWarning, match="crash on moons failed"):
        done = ensembench.run(tiny.only("tuned", models=models), results=tmp_path, jobs=1)
    good, bad = records(done.folder, "tuned")
    assert [good] == records(original, "tuned", model="svm")
    assert (bad["status"], "exit status 3" in bad["note"]) == ("failed", True)
    assert len(list(tmp_path.glob("tasks/*/*"))) == 1


@pytest.mark.slow
def test_untouched_results_verify_without_the_store(folder):
    shutil.rmtree(folder.parent / "tasks")
    verdict = tiny.verify(folder)
    assert (verdict.differences, verdict.changed) == ([], [])
    assert verdict.recomputed == sum(len(each.records) for each in read_studies(folder).values())


def nudge(study, by=1e-6):
    study["records"][-1]["accuracy"] += by


def test_an_edited_digit_shows_even_outside_the_sample(folder):
    tiny.edit(folder, "harder", nudge, reseal=False)
    [found] = tiny.verify(folder, sample=1).differences
    assert "study harder: svm_rbf on moons" in found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("label", "change", "message"),
    [
        ("nested", nudge, "accuracy is stored as"),
        ("nested", lambda study: study["records"][0]["cell"].update(split=9), "missing from"),
        (
            "steps",
            lambda study: study["records"][0]["rounds"][1].update(alpha=9),
            "rounds[1].alpha",
        ),
        ("steps", lambda study: study["datasets"][0]["points"][3].reverse(), "points[3][0]"),
        ("tuned", lambda study: study["records"][0]["output"].update(levels="AAAA"), "output"),
        ("search", lambda study: study["choices"]["moons"]["ada"].update(best=7), "choices"),
    ],
)
def test_a_forgery_is_found_by_computing_again(folder, label, change, message):
    tiny.run(tiny.only(label), folder.parent)
    tiny.edit(folder, label, change)
    assert message in " ".join(tiny.verify(folder).differences)


@pytest.mark.parametrize(("by", "tolerated"), [(-0.05, 1), (-0.35, 0)])
def test_the_tolerance_is_a_real_limit(folder, by, tolerated):
    tiny.run(tiny.only("nested"), folder.parent)
    tiny.edit(folder, "nested", lambda study: nudge(study, by))
    verdict = tiny.verify(folder, tolerant=True)
    assert (verdict.tolerated, len(verdict.differences)) == (tolerated, 1 - tolerated)


def test_changed_data_and_changed_code_are_named(tmp_path, monkeypatch):
    path = tmp_path / "mine.csv"
    MOONS.X.assign(y=Y).to_csv(path, index=False)
    given = tiny.only("steps", datasets={"path": str(path), "target": "y"})
    folder = tiny.run(given, tmp_path).folder
    assert tiny.verify(folder).recomputed == 1
    MOONS.X.assign(y=Y[::-1]).to_csv(path, index=False)
    monkeypatch.setattr(ModelReference, "revision", lambda self: 99)
    data, code = tiny.verify(folder).changed
    assert data.startswith("data changed: mine")
    assert code.startswith("model changed")
