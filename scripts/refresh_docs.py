"""Rewrite the measured parts of the README and the docs from results/.

Each part stands between ``<!-- name -->`` and ``<!-- /name -->``. With ``--check``, nothing is
written, and the exit status says whether everything was current.
"""

import re
import sys
from pathlib import Path

from benchmarks import harness

from ensembench import load_results
from ensembench.report.experiment.scores import score_table
from ensembench.report.experiment.view import ExperimentView
from ensembench.storage.studies import read_studies

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results"
GROUPS = ("balanced", "imbalanced")


def experiment(name: str) -> ExperimentView:
    return ExperimentView(load_results(RESULTS / name))


def main_table() -> str:
    table = score_table(experiment("balanced"))

    def text(cell: object) -> str:
        if isinstance(cell, str):
            return cell
        shown = str(cell.text).replace(" ", "\u00a0")
        return (f"**{shown}**" if cell.bold else shown) + cell.mark

    rows = [[text(cell) for cell in row] for row in (*table.rows, *table.footer)]
    body = harness.table([str(column.header) for column in table.columns], rows)
    return f"{table.caption} {table.note}\n\n{body}"


def headline() -> str:
    rows = []
    for name in GROUPS:
        each = experiment(name)
        ranking, first = each.ranking, each.ranking.order[0]
        means, ranks = 100 * ranking.scores.mean(), ranking.average_ranks
        described = {m: f"`{m}` {ranks[m]:.2f} ({means[m]:.1f} %)" for m in ranking.order}
        worse = [m for m in ranking.order[1:] if ranking.pair(first, m).significant]
        rows.append(
            [
                f"{len(each.datasets)} {name}, by {each.metric_title}",
                ", ".join(described[m] for m in ranking.order[:3]),
                f"{described['rff_boost']}, place {ranking.order.index('rff_boost') + 1} "
                f"of {len(ranking.order)}",
                ", ".join(f"`{m}`" for m in worse) or "none",
            ]
        )
    headings = ["Datasets", "Best average ranks (mean score)", "RFF boosting"]
    table = harness.table([*headings, "Significantly behind the first"], rows)
    return f"{table}\n\n{speed()}"


def speed() -> str:
    trees = next(r for r in benchmarks() if r["benchmark"] == "rff_fit" and "XGB" in r["against"])
    scores = [case["scores"] for case in trees["cases"]]
    behind = sum(each["RFF boosting"] < min(each["LightGBM"], each["XGBoost"]) for each in scores)
    return (
        f"At 100 rounds, RFF boosting fits {trees['targets'][0]['value']:.1f} times as fast as the "
        f"faster of LightGBM and XGBoost, as a geometric mean over\n{len(scores)} "
        f"[benchmark](docs/benchmarks.md) sets. It is less accurate than both on {behind} of them."
    )


def costs() -> str:
    rows = []
    for manifest in sorted(RESULTS.glob("*/manifest.json")):
        results = load_results(manifest.parent)
        studies = read_studies(results.folder).values()
        statuses = [*results.scores["status"], *(r["status"] for s in studies for r in s.records)]
        seconds = results.timings.filter(like="_seconds").to_numpy().sum()
        seconds += sum(each.get("total", 0) for study in studies for each in study.seconds)
        failed = sum(status in ("failed", "timeout") for status in statuses)
        counts = [f"{len(statuses):,}", str(failed), f"{seconds / 60:.1f}"]
        rows.append([f"`{results.name}`", *counts, results.manifest["environment"]["cpu"]])
    return harness.table(["Config", "Tasks", "Failed", "CPU minutes", "CPU"], rows)


def benchmarks() -> list[dict]:
    return harness.load(RESULTS / "benchmarks.json")


PARTS = {
    "README.md": {"headline": headline, "main table": main_table},
    "docs/benchmarks.md": {
        "targets": lambda: harness.summary(benchmarks()),
        "measurements": lambda: "\n\n".join(map(harness.details, benchmarks())),
        "costs": costs,
    },
}


def main() -> int:
    stale = []
    for file, parts in PARTS.items():
        text = before = (ROOT / file).read_text(encoding="utf-8")
        for name, render in parts.items():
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
