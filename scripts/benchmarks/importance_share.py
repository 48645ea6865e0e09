"""The share of a quick run that importance takes, from narrow tables to very wide ones."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from sklearn.datasets import make_classification

from benchmarks.harness import CPU, Case, Row, Target
from ensembench.config.proposal import EFFORTS
from ensembench.config.schema import Outer
from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.final import Pick
from ensembench.evaluation.importance import explain
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.splits import outer_splits
from ensembench.evaluation.trials import run_trial
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.reference import ENSEMBLE, ModelReference

SHAPES = ((300, 10), (2_000, 20), (500, 200), (100, 5_000))
FOLDS, INFORMATIVE = 5, 4


def run(_options: Namespace) -> Iterator[Row]:
    for name in EFFORTS["quick"].trials:
        CATALOGUE[name].warm_up()
    cases = [_case(*shape) for shape in SHAPES]
    shares = [100 * case.seconds["importance"] / sum(case.seconds.values()) for case in cases]
    yield Row(
        "Importance",
        "the whole run",
        "The trials of `--effort quick`, and the importance of their ensemble, which costs most. "
        f"CPU time on one thread; the trials' is {FOLDS} times that of one of the {FOLDS} splits.",
        [Target("its largest share", max(shares), "at most", 20, " %")],
        [replace(c, scores={"importance": s}) for c, s in zip(cases, shares, strict=True)],
        score_name="share of the run, %",
    )


def _case(rows: int, columns: int) -> Case:
    X, y = make_classification(
        rows, columns, n_informative=INFORMATIVE, n_redundant=0, shuffle=False, random_state=0
    )
    table, started = CodedTable(X, y), CPU()
    split, picks = outer_splits(table, Outer(folds=FOLDS), 0, None)[0], {}
    for name, (trials, _) in EFFORTS["quick"].trials.items():
        recipe = Recipe(ModelReference(name), search=Search(trials, CATALOGUE[name].space))
        picks |= {f"{name}#{n}": Pick(recipe, each) for n, each in enumerate(recipe.candidates)}
    members = {name: run_trial(p.recipe, p.candidate, table, split, 0) for name, p in picks.items()}
    ensemble = Recipe(ModelReference(ENSEMBLE))
    weights = combine(ensemble, members, table).params
    chosen, fitted = [replace(picks[name], weight=w) for name, w in weights.items()], CPU()
    found = explain(ensemble, [(chosen, split, 0)], table)["importance"]
    seconds = {"trials": FOLDS * (fitted - started), "importance": CPU() - fitted}
    informative = sum(column < INFORMATIVE for column, *_ in found[:INFORMATIVE])
    extra = {
        "columns measured": len(found),
        f"informative among the top {INFORMATIVE}": informative,
    }
    return Case(f"{rows:,} × {columns:,}", seconds, extra=extra)
