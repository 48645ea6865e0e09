"""A first manuscript: one on any experiments, or a copy of the shipped paper."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import write_together
from ensembench.core.resources import bundled
from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.chapter import open_chapter
from ensembench.report.document import Table
from ensembench.report.experiment import ExperimentView, focus, leaderboard, sections, tuning
from ensembench.report.manuscript import rivals
from ensembench.report.manuscript.numbers import pairs_of
from ensembench.report.manuscript.source import MAIN_FILE, Source
from ensembench.report.studies import KINDS
from ensembench.report.studies.view import StudyView
from ensembench.results.studies import read_studies

_REFERENCES = "references.bib"
_FIGURES = ("spread", "time", "pareto", "residuals")
# What starter.md is told of an experiment, or of a model in it.
_Facts = dict[str, Any]


def write_starter(results_dir: Path, experiments: Sequence[str], folder: Path) -> Path:
    """Write a manuscript whose numbers are calls and whose claims hold today. Returns its paper.md.

    It is about the author's own models, or in an experiment with none, about the best one.
    """
    known = _experiments(results_dir)
    chosen = _unique(experiments)
    for name in chosen:
        if name not in known:
            hint = suggest(name, known)
            raise InputError(f"There is no experiment {name!r} in {results_dir}. {hint}")
    facts = [_experiment(results_dir, name) for name in chosen]
    own = _unique(model for each in facts for model in each.get("own", ()))
    # Delimiters of its own, since what it writes is Jinja too.
    environment = jinja2.Environment("<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True)
    environment.filters["quoted"] = _quoted
    text = files(__package__).joinpath("starter.md").read_text(encoding="utf-8")
    paper = environment.from_string(text + "\n").render(
        title=f"An evaluation of {w.listing(own)}" if own else f"A report on {w.listing(chosen)}",
        experiments=facts,
        models=_unique(model for each in facts for model in each["view"].models),
    )
    references = (bundled("paper") / _REFERENCES).read_bytes()
    return _write(folder, {MAIN_FILE: paper.encode(errors="replace"), _REFERENCES: references})


def write_shipped(results_dir: Path, folder: Path) -> Path:
    """Copy the shipped paper, if the experiments that it needs have been run."""
    known = _experiments(results_dir)
    if lacking := [name for name in Source(bundled("paper")).experiments if name not in known]:
        commands = w.listing(f"`ensembench run {name}`" for name in lacking)
        raise InputError(
            f"The shipped paper needs the results of {w.listing(lacking)}, which {results_dir} "
            f"lacks. Run {commands} first, or write on your own experiments with --starter."
        )
    shipped = [path for path in bundled("paper").iterdir() if path.is_file()]
    return _write(folder, {path.name: path.read_bytes() for path in shipped})


def _experiments(results_dir: Path) -> list[str]:
    return [path.parent.name for path in results_dir.glob("*/manifest.json")]


def _experiment(results_dir: Path, name: str) -> _Facts:
    view = open_chapter(results_dir / name, name).experiment
    studies = (StudyView(name, stored) for stored in read_studies(results_dir / name).values())
    facts = {"name": name, "key": names.key(name), "view": view}
    facts |= {"studies": {study.label: _study_exhibits(study) for study in studies}}
    if view.scores.empty or not view.ranking.order:
        return facts
    own, offered, candidates = focus.models(view), sections.exhibits(view), rivals.candidates(view)
    methods = [method for method in view.methods.values() if method.model in own]
    # The diagram corrects for all pairs, and so could contradict the tests of the author's model.
    figures = _FIGURES if own else ("critical-difference", *_FIGURES)
    return facts | {
        "ranked": True,
        "own": own,
        "own_methods": [method.name for method in methods if method.name in candidates],
        "subjects": [_subject(view, method.model, method.strategy) for method in methods],
        **({} if own else _leader(view)),
        "figures": [figure for figure in figures if figure in offered],
        "offered": list(offered),
        "candidates": candidates,
        "boosters": view.models_using("fourier_boost"),
        "shaped": rivals.shaped(view),
    }


def _subject(whole: ExperimentView, model: str, strategy: str) -> _Facts:
    """One of the author's models, among the rivals that ran under the same strategy."""
    several = len(whole.strategies) > 1
    view = whole.select(strategies=[strategy]) if several else whole
    ranked, margins = model in view.ranking.order, rivals.margins(view, model)
    places = {}
    if ranked and view.ranking.testable:
        places = leaderboard.standing(view)["elo"].rank(ascending=False, method="min")[model]
    return {
        "model": model,
        "strategy": strategy if several else None,
        "key": names.key(view.name, model, *([strategy] if several else [])),
        "place": view.place(model) if ranked else None,
        "ratings": {stage: int(places[stage]) for stage in tuning.STAGES if stage in places},
        "verdicts": rivals.verdicts(view, model),
        "margins": margins,
        "won": sorted(dataset for dataset, row in margins.items() if row["place"] == 1),
    }


def _leader(view: ExperimentView) -> _Facts:
    # With one dataset, the text must agree with the table beside it, which tests against the best.
    tests = pairs_of(view, "best" if view.single else "all")
    first = tests[0].first if tests else view.ranking.order[0]
    tests = [test for test in tests if test.first == first and test.n]
    return {
        "first": first,
        "beaten": [test.second for test in tests if test.better],
        "level": [test.second for test in tests if not test.significant],
    }


def _study_exhibits(study: StudyView) -> list[tuple[str, str]]:
    """The function that places each table or figure, and its name."""
    shown = [
        ("table" if isinstance(each, Table) else "figure", each.key.removeprefix(study.key())[2:])
        for each in KINDS[study.kind](study)
    ]
    # A figure's further pages come with it.
    return [(kind, stem) for kind, stem in shown if not re.search(r"(^|--)\d+$", stem)]


def _unique(labels: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(labels))


def _write(folder: Path, contents: Mapping[str, bytes]) -> Path:
    for name in contents:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is there already. Name another folder with --paper.")
    write_together({folder / name: content for name, content in contents.items()})
    return folder / MAIN_FILE


def _quoted(value: object) -> str:
    """A literal for Jinja and YAML alike, in which nothing could open a comment or a label."""
    return (
        json.dumps(value, ensure_ascii=False)
        .replace("<!--", "\\u003c!--")
        .replace("{#", "\\u007b#")
    )
