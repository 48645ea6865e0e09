"""A multiclass table with log loss, searches and the ensemble, by real workers."""

import shutil
import signal
import subprocess

import pytest
import yaml
from commands import COMMAND, records, start, wait_until

pytestmark = pytest.mark.slow
CONFIG = {
    "datasets": [{"path": "birds.csv", "target": "species"}],
    "metric": "log_loss",
    "protocol": {"outer": {"folds": 2}, "inner": {"folds": 2}},
    "models": {
        "lightgbm": {"search": {"trials": 2}},
        "svm_rbf": {"search": {"trials": 3}},
        "fourier_boost": {"params": {"max_rounds": 20}},
    },
    "ensemble": "greedy",
    "importance": True,
}


def exports(folder):
    files = (folder / "results/birds").iterdir()
    return {path.name: path.read_bytes() for path in files if path.name != "timings.csv"}


def command(folder, *arguments):
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    from sklearn.datasets import load_iris

    folder, iris = tmp_path_factory.mktemp("birds"), load_iris(as_frame=True)
    iris.data.assign(species=iris.target_names[iris.target]).to_csv(
        folder / "birds.csv", index=False
    )
    (folder / "birds.yaml").write_text(yaml.safe_dump(CONFIG))
    command(folder, "run", "birds.yaml")
    return folder


@pytest.fixture
def fresh(birds, tmp_path):
    for name in ("birds.csv", "birds.yaml"):
        shutil.copy(birds / name, tmp_path)
    return tmp_path


def test_it_goes_from_the_file_to_a_pdf_and_verifies(birds):
    assert (birds / "report/report.pdf").read_bytes().startswith(b"%PDF")
    assert "virginica" in (birds / "report/report.html").read_text()
    assert command(birds, "verify", "results/birds", "--all", "-j1").startswith("identical: 8 ")


def test_a_kill_changes_no_byte(birds, fresh):
    with start(fresh, "run", "birds.yaml", "--no-report", "--jobs", "1") as process:
        wait_until(lambda: len(records(fresh)) >= 2)
        process.send_signal(signal.SIGKILL)
    assert not (fresh / "results/birds").exists()
    command(fresh, "run", "birds.yaml", "--no-report", "--jobs", "1")
    assert exports(fresh) == exports(birds)
