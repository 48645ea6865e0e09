"""Rewrite the measured parts of the docs from results/.

Each part stands between ``<!-- name -->`` and ``<!-- /name -->``. With ``--check``, nothing is
written, and the exit status says whether everything was current.
"""

import re
import sys
from pathlib import Path
from statistics import geometric_mean

import pandas as pd
from benchmarks import fourier_arena as arena
from benchmarks import harness

from ensembench import load_results
from ensembench.models.reference import ENSEMBLE
from ensembench.report.experiment.leaderboard import elo_table
from ensembench.report.experiment.view import ExperimentView
from ensembench.results.studies import read_studies

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results"
OURS = ("fourier_boost", "rff_boost")


def headline() -> str:
    groups = [
        ("balanced", "none", "accuracy"),
        ("imbalanced", "threshold", "f1"),
        ("imbalanced", "threshold", "average_precision"),
    ]
    rows = []
    for name, strategy, metric in groups:
        view = ExperimentView(load_results(RESULTS / name), strategies=[strategy], metric=metric)
        ranking, scale = view.ranking, view.scale()
        order, means = ranking.order, ranking.scores.mean()
        beaten = sum(ranking.pair(order[0], model).better for model in order[1:])
        rows.append(
            [
                f"{len(view.datasets)} {name}, by {view.metric_title}",
                ", ".join(f"`{model}` {scale.score(means[model])}" for model in order[:3]),
                f"{beaten} of {len(order) - 1}",
                ", ".join(
                    f"`{model}` {scale.score(means[model])}, place {order.index(model) + 1}"
                    for model in OURS
                    if model in order
                ),
            ]
        )
    headings = ["Datasets", "Best ranked (mean score, %)", "The first significantly beats", "Ours"]
    return harness.table(headings, rows)


def leaderboard(name: str) -> str:
    table = elo_table(ExperimentView(load_results(RESULTS / name)))
    rows = [
        [f"`{model}`", *(cell.text for cell in cells), datasets]
        for model, *cells, datasets in table.rows
    ]
    return harness.table([column.header for column in table.columns], rows)


def costs() -> str:
    rows = []
    for manifest in sorted(RESULTS.glob("*/manifest.json")):
        results = load_results(manifest.parent)
        studies = read_studies(results.folder).values()
        statuses = [*results.scores["status"], *(r["status"] for s in studies for r in s.records)]
        # The ensemble's time is that of its members, which have rows of their own.
        seconds = results.timings.loc[results.timings["model"] != ENSEMBLE, "total_seconds"].sum()
        seconds += sum(each.get("total", 0) for study in studies for each in study.seconds)
        failed = sum(status in ("failed", "timeout") for status in statuses)
        counts = [f"{len(statuses):,}", str(failed), f"{seconds / 60:.1f}"]
        rows.append([f"`{results.name}`", *counts, results.manifest["environment"]["cpu"]])
    return harness.table(["Config", "Tasks", "Failed", "CPU minutes", "CPU"], rows)


def benchmarks() -> list[dict]:
    return harness.load(RESULTS / "benchmarks.json")


def methods() -> str:
    firsts = {row["benchmark"]: row for row in reversed(benchmarks())}
    return "\n".join(f"- `{name}`: {row['method']}" for name, row in sorted(firsts.items()))


def arena_tables() -> list[dict]:
    """Each table of the arena, with the contenders' errors and times as shares of CatBoost's."""
    cases = next(row for row in benchmarks() if row["benchmark"] == "fourier_arena")["cases"]
    return [
        {
            "table": case["name"],
            "rows": case["extra"]["Rows"],
            "quantity": case["name"] in arena.QUANTITIES,
            "overlaps": case["name"] in arena.OVERLAPPING,
            **{
                f"{name}_{what}": round(case[key][who] / case[key][arena.CATBOOST], 5)
                for name, who in (("ours", arena.OURS), ("chimera", arena.CHIMERA))
                for what, key in (("error", "scores"), ("time", "seconds"))
            },
        }
        for case in cases
    ]


def arena_summary() -> str:
    tables = pd.DataFrame(arena_tables())
    parts = {
        "All": tables,
        "Less polish_bankruptcy": tables[tables["table"] != "polish_bankruptcy"],
        "No overlap with bundled sets": tables[~tables["overlaps"]],
        "Classes": tables[~tables["quantity"]],
        "Quantities": tables[tables["quantity"]],
    }
    rows = []
    for rival in (arena.CATBOOST, arena.CHIMERA):
        for name, part in parts.items():
            error, time = (
                part[f"ours_{what}"] / (part[f"chimera_{what}"] if rival == arena.CHIMERA else 1)
                for what in ("error", "time")
            )
            ratios = [
                f"{each:.3f}" for each in (geometric_mean(error), error.median(), error.max())
            ]
            wins, faster = f"{(error < 1).sum()} of {len(part)}", 1 / geometric_mean(time)
            rows.append([rival, name, wins, *ratios, f"{faster:.1f}×"])
    headings = [
        "Against",
        "Tables",
        "Lower error on",
        "Error ratio",
        "Median",
        "Worst",
        "Fit is faster by",
    ]
    return harness.table(headings, rows)


def ablation(benchmark: str) -> str:
    cases = next(row for row in benchmarks() if row["benchmark"] == benchmark)["cases"]
    rows = [
        [
            case["name"][0].upper() + case["name"][1:],
            *(f"{change + 0:+.1f}".replace("-", "−") for change in case["extra"].values()),
        ]
        for case in cases[1:]
    ]
    return harness.table(["", *cases[0]["extra"]], rows)


# Whole files.
FILES = {
    "paper/arena.csv": lambda: pd.DataFrame(arena_tables()).to_csv(index=False, lineterminator="\n")
}
PARTS = {
    "docs/fourier-boosting.md": {
        "arena": arena_summary,
        "blend": lambda: ablation("fourier_blend"),
        "ablation": lambda: ablation("fourier_ablation"),
    },
    "docs/benchmarks.md": {
        "leaderboard": lambda: leaderboard("leaderboard"),
        "regression": lambda: leaderboard("regression"),
        "headline": headline,
        "figures": lambda: harness.summary(benchmarks(), with_targets=False),
        "methods": methods,
        "costs": costs,
    },
}


def main() -> int:
    stale = []
    for file in (*PARTS, *FILES):
        before = (ROOT / file).read_text(encoding="utf-8")
        text = FILES[file]() if file in FILES else before
        for name, render in PARTS.get(file, {}).items():
            found = re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", text, re.DOTALL)
            if found is None:
                sys.exit(f"{file} has no part called {name!r}.")
            text = f"{text[: found.start(1)]}\n\n{render()}\n\n{text[found.end(1) :]}"
        if text != before:
            stale.append(file)
            if "--check" not in sys.argv:
                (ROOT / file).write_text(text, encoding="utf-8")
    if stale and "--check" in sys.argv:
        sys.exit(f"Out of date: {', '.join(stale)}. Run scripts/refresh_docs.py.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
