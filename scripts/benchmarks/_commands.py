"""Running the product as a user does, on a bundled table that is saved as their own."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import ensembench

TARGET = "label"


def as_table(name: str) -> pd.DataFrame:
    dataset = ensembench.load_dataset(name)
    return dataset.X.assign(
        **{TARGET: np.array([f"c{k}" for k in range(len(dataset.labels))])[dataset.y]}
    )


def command(folder: Path | str, *arguments: str) -> str:
    line = [sys.executable, "-m", "ensembench", *arguments]
    return subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True).stdout


def compare(folder: Path | str, table: pd.DataFrame, *options: str) -> ensembench.Results:
    table.to_csv(Path(folder, "table.csv"), index=False)
    positive = ["--positive", "c1"] if table[TARGET].nunique() == 2 else []
    command(folder, "compare", "table.csv", "--target", TARGET, *positive, *options)
    return ensembench.load_results(Path(folder, "results", "table"))
