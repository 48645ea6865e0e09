import subprocess
import sys

import pytest
from commands import scores, write_config

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
RUN = ("run", "small.yaml", "--no-report")

MODELS = """
import numpy as np
from geometry import distances

class Bare:
    '''Nothing of scikit-learn's, and no scores.'''
    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y):
        self.centres = np.array([X[y == label].mean(axis=0) for label in (0, 1)])

    def predict(self, X):
        return distances(X, self.centres, self.power).argmin(axis=1)

class Margin(Bare):
    def decision_function(self, X):
        return -np.diff(distances(X, self.centres, self.power))[:, 0]

class Probable(Bare):
    def predict_proba(self, X):
        positive = 1 / (1 + np.exp(Margin.decision_function(self, X) / -50))
        return np.column_stack([1 - positive, positive])

class Guess(Bare):
    def predict(self, X):
        return np.random.randint(2, size=len(X))

class Signs(Bare):
    def predict(self, X):
        return 2 * super().predict(X) - 1

class Undefined(Bare):
    def decision_function(self, X):
        return np.full(len(X), np.nan)
"""
GEOMETRY = (
    "def distances(X, centres, p):\n    return (abs(X[:, None] - centres) ** p).sum(axis=2)\n"
)


@pytest.fixture(autouse=True)
def sources(tmp_path):
    (tmp_path / "mine.py").write_text(MODELS)
    (tmp_path / "geometry.py").write_text(GEOMETRY)


def own(*names, **entry):
    return {name: {"use": f"mine.py:{name}", **entry} for name in names}


def test_with_probabilities_a_margin_or_neither(cli, tmp_path):
    models = own("Bare", "Margin", "Probable", grid={"power": [2]})
    models["library"] = {"use": "sklearn.neighbors:NearestCentroid"}
    models["by_module"] = {"use": "mine:Margin"}
    write_config(tmp_path, datasets=["heart"], models=models)
    assert cli(*RUN)[0] == 0
    by_model = dict(list(scores(tmp_path).groupby("model")))
    assert len({tuple(rows["accuracy"]) for rows in by_model.values()}) == 1
    assert by_model["Margin"]["roc_auc"].tolist() == by_model["Probable"]["roc_auc"].tolist()
    bare = by_model["Bare"]
    assert bare["roc_auc"].tolist() == pytest.approx(bare["balanced_accuracy"].tolist())
    assert bare["note"].str.contains("gives no scores").all()


@pytest.mark.parametrize("edited", ["mine.py", "geometry.py"])
def test_editing_its_source_reruns_it_and_nothing_else(cli, tmp_path, no_workers, edited):
    write_config(tmp_path, datasets=["wine"], models={**own("Bare"), "stump": None})
    cli(*RUN)
    before = scores(tmp_path)
    source = (tmp_path / edited).read_text()
    (tmp_path / edited).write_text(
        source.replace("argmin", "argmax").replace("return (", "return -(")
    )
    assert "model changed" in cli("verify", "results/small")[1]
    cli(*RUN)
    assert no_workers[6:] == ["mine.py:Bare"] * 3
    assert (scores(tmp_path)["accuracy"] + before["accuracy"])[:3].tolist() == pytest.approx(
        [1] * 3
    )


def test_editing_a_data_file_that_it_reads_reruns_it(cli, tmp_path, no_workers):
    (tmp_path / "flip.txt").write_text("0")
    (tmp_path / "flipped.py").write_text(
        "from mine import Bare, np\nclass Flipped(Bare):\n"
        "    def predict(self, X): return super().predict(X) ^ int(np.loadtxt('flip.txt'))\n"
    )
    models = {"flipped": {"use": "flipped.py:Flipped"}, "stump": None}
    write_config(tmp_path, datasets=["wine"], models=models)
    cli(*RUN)
    before = scores(tmp_path)["accuracy"][:3]
    cli(*RUN)
    (tmp_path / "flip.txt").write_text("1")
    assert "flip.txt" in cli("verify", "results/small")[1]
    assert "changed since" in cli("export", "results/small", "--model", "flipped")[2]
    cli(*RUN)
    assert no_workers[6:] == ["flipped.py:Flipped"] * 3
    assert scores(tmp_path)["accuracy"][:3].tolist() == pytest.approx((1 - before).tolist())


def test_the_global_generator_is_seeded(cli, tmp_path):
    write_config(tmp_path, models=own("Guess"))
    cli(*RUN)
    assert cli("verify", "results/small")[0] == 0


def test_predictions_that_cannot_be_scored_fail_the_task(cli, tmp_path):
    write_config(tmp_path, datasets=["wine"], models=own("Signs", "Undefined"))
    assert cli(*RUN)[0] == 1
    notes = scores(tmp_path).groupby("model")["note"].first()
    assert "the classes 0 and 1" in notes["Signs"]
    assert "not finite" in notes["Undefined"]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"use": "mine.py:Marginn"}, "Did you mean 'Margin'"),
        ({"use": "yours.py:Bare"}, "there is no file"),
        ({"use": "no_such_package.models:Bare"}, "No module named"),
        ({"use": "mine.py:Bare", "grid": {"powr": [1]}}, "Did you mean 'power'"),
        ({"use": "sklearn.preprocessing:StandardScaler"}, "no predict method"),
        ({"use": "broken.py:Model"}, "broken.py, line 2"),
    ],
)
def test_mistakes_are_caught_before_any_fit(cli, tmp_path, entry, words):
    (tmp_path / "broken.py").write_text("x = 1\ndef (:\n")
    write_config(tmp_path, models={"mine": entry})
    status, _, err = cli(*RUN)
    assert status == 2
    assert "small.yaml, line" in err
    assert words in err


def test_the_report_never_runs_it_and_an_export_needs_no_source(cli, tmp_path):
    write_config(tmp_path, datasets=["wine"], models={**own("Probable"), "majority": None})
    cli(*RUN)
    assert "wine-Probable.joblib" in cli("export", "results/small")[1]
    for name in ("mine.py", "geometry.py"):
        (tmp_path / name).write_text("open('ran', 'w').close()")
    assert cli("report")[0] == 0
    use = (
        "import ensembench, joblib; wine = ensembench.load_dataset('wine'); "
        "model = joblib.load('wine-Probable.joblib'); "
        "print((model.predict(wine.X) == [wine.labels[k] for k in wine.y]).mean() > 0.9)"
    )
    assert subprocess.check_output([sys.executable, "-c", use], text=True) == "True\n"
    assert not (tmp_path / "ran").exists()
