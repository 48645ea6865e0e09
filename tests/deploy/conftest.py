"""Small tables, and the models that are exported from them."""

import io
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import ensembench
from ensembench.cli import main
from ensembench.execution import execute


@dataclass
class Deployed:
    rows: pd.DataFrame
    results: Path
    file: Path

    @property
    def model(self):
        return joblib.load(self.file)


def _run_here(jobs, _workers):
    return ((position, job.call(job.shared)) for position, job in enumerate(jobs))


@pytest.fixture(scope="session")
def deploy(tmp_path_factory):
    """Runs the models on two folds of these rows, and exports the best or the ensemble."""

    def deploy(rows, target, models, *, source=None, separator=",", **config):
        folder = tmp_path_factory.mktemp("deployed")
        rows.to_csv(folder / "table.csv", index=False, sep=separator)
        config |= {
            "name": "table",
            "datasets": [{"path": str(folder / "table.csv"), "target": target, **(source or {})}],
            "protocol": {"outer": {"folds": 2, "repeats": 1}, "inner": {"folds": 2}},
            "models": {name: {"grid": {}} for name in models},
        }
        deployed = Deployed(rows, folder / "results/table", folder / "model.joblib")
        chosen = ["--model", "ensemble"] if "ensemble" in config else []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(execute, "run_jobs", _run_here)
            ensembench.run(config, results=folder / "results")
            assert main(["export", str(deployed.results), "-o", str(deployed.file), *chosen]) == 0
        return deployed

    return deploy


@pytest.fixture(scope="session")
def customers():
    generator, rows = np.random.default_rng(0), 400
    plan, spend = generator.choice(["basic", "élite", "pro"], rows), generator.normal(size=rows)
    left = (plan == "basic") + 2 * spend + generator.normal(size=rows) > 2.5
    return pd.DataFrame(
        {
            "id": [f"{row:05}" for row in range(rows)],
            "plan": plan,
            "spend": (50 + 10 * spend).round(2),
            "noise": generator.normal(size=rows).round(3),
            "status": np.where(left, "churned", "stayed"),
        }
    )


@pytest.fixture(scope="session")
def churn(deploy, customers):
    """An ensemble with a threshold, whose positive class sorts first."""
    return deploy(
        customers,
        "status",
        ["logistic", "tree"],
        source={"positive": "churned"},
        ensemble="greedy",
        metric="f1",
        strategies=["threshold"],
    )


@pytest.fixture(scope="session")
def homes(deploy):
    """A linear model of a price, from a number, a category, a date, a text and a list."""
    generator, rows = np.random.default_rng(1), 300
    area, days = generator.uniform(40, 200, rows).round(1), generator.integers(0, 700, rows)
    town, damp = generator.choice(["Ely", "Rye", "Wem"], rows), generator.random(rows) < 0.3
    filler = [
        "a",
        "the",
        "house",
        "with",
        "near",
        "road",
        "school",
        "garden",
        "kitchen",
        "small",
        "large",
        "quiet",
        "old",
        "new",
    ]
    notes = [
        " ".join([*generator.choice(filler, 8), "damp walls" if each else "sound walls"])
        for each in damp
    ]
    extras = generator.choice(["pool", "shed", "pool;shed", "garage;shed", "garage;pool"], rows)
    price = 2000 * area + 30_000 * (town == "Rye") - 80_000 * damp + generator.normal(0, 9000, rows)
    table = {
        "area": [f"{each} sqm" for each in area],
        "town": town,
        "sold": (pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y"),
        "notes": notes,
        "extras": extras,
        "price": (price + 100_000).round(),
    }
    return deploy(pd.DataFrame(table), "price", ["linear"])


@pytest.fixture
def predict(cli, capfd):
    """`ensembench predict` on these rows: its status, its table with ids as text, and stderr."""

    def predict(deployed, rows, *more, **saving):
        capfd.readouterr()
        rows.to_csv("new.csv", index=False, **saving)
        status, out, err = cli("predict", deployed.file, "new.csv", *more)
        if not out:
            return status, None, err
        return status, pd.read_csv(io.StringIO(out), dtype={"id": str}, keep_default_na=False), err

    return predict
