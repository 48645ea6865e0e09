"""A first manuscript: one on any experiment, or a copy of the shipped paper."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import write_together
from ensembench.core.resources import bundled
from ensembench.report.chapter import open_chapter
from ensembench.report.document import Table
from ensembench.report.experiment import sections
from ensembench.report.manuscript.numbers import pairs_of
from ensembench.report.manuscript.source import MAIN_FILE
from ensembench.report.studies import KINDS
from ensembench.report.studies.view import StudyView
from ensembench.results.studies import read_studies

_REFERENCES = "references.bib"


def write_starter(results_dir: Path, name: str, folder: Path) -> Path:
    """Its numbers are calls, and its claims are those that hold today. Returns its paper.md."""
    known = [path.parent.name for path in results_dir.glob("*/manifest.json")]
    if name not in known:
        raise InputError(
            f"There is no experiment {name!r} in {results_dir}. {suggest(name, known)}"
        )
    view = open_chapter(results_dir / name, name).experiment
    order = [] if view.scores.empty else view.ranking.order
    # With one dataset, the text must agree with the table beside it, which tests against the best.
    family = "best" if view.single else "all"
    tests = pairs_of(view, family) if order else []
    first = tests[0].first if tests else "".join(order[:1])
    tests = [test for test in tests if test.first == first and test.n]
    studies = []
    for stored in read_studies(results_dir / name).values():
        study = StudyView(name, stored)
        shown = [
            (
                "table" if isinstance(each, Table) else "figure",
                each.key.removeprefix(study.key())[2:],
            )
            for each in KINDS[study.kind](study)
        ]
        # A figure's further pages come with it.
        studies.append((study.label, [s for s in shown if not re.search(r"(^|--)\d+$", s[1])]))
    # Delimiters of its own, since what it writes is Jinja too.
    environment = jinja2.Environment("<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True)
    environment.filters["quoted"] = _quoted
    text = files(__package__).joinpath("starter.md").read_text(encoding="utf-8")
    paper = environment.from_string(text + "\n").render(
        name=name,
        view=view,
        first=first,
        family=', family="best"' * view.single,
        beaten=[test.second for test in tests if test.better],
        level=[test.second for test in tests if not test.significant],
        offered=sections.exhibits(view) if not view.scores.empty else {},
        studies=studies,
    )
    references = (bundled("paper") / _REFERENCES).read_bytes()
    return _write(folder, {MAIN_FILE: paper.encode(errors="replace"), _REFERENCES: references})


def write_shipped(folder: Path) -> Path:
    shipped = [path for path in bundled("paper").iterdir() if path.is_file()]
    return _write(folder, {path.name: path.read_bytes() for path in shipped})


def _write(folder: Path, contents: Mapping[str, bytes]) -> Path:
    for name in contents:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is there already. Name another folder with --paper.")
    write_together({folder / name: content for name, content in contents.items()})
    return folder / MAIN_FILE


def _quoted(value: object) -> str:
    """For Jinja and YAML alike, with nothing left that could open a comment or a label."""
    return (
        json.dumps(value, ensure_ascii=False)
        .replace("<!--", "\\u003c!--")
        .replace("{#", "\\u007b#")
    )
