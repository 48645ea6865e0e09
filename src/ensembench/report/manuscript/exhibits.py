"""A manuscript's `table` and `figure`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ensembench.core.errors import InputError, suggest
from ensembench.report import names
from ensembench.report.document import ByMetric, Exhibit, Figure, Table
from ensembench.report.experiment import (
    across,
    focus,
    leaderboard,
    protocol,
    scores,
    sections,
    speed,
)
from ensembench.report.manuscript.markdown import paper_key
from ensembench.report.manuscript.selection import Library, Selection, Where
from ensembench.report.manuscript.template import Placed
from ensembench.report.manuscript.values import AbsentError, Functions
from ensembench.report.studies import KINDS


class Exhibits:
    """The two functions. `absent` says whether any exhibit was lost with its results."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._of_view = cache(sections.exhibits)
        self.recipes: dict[str, tuple[str, str]] = {}
        self.absent = False

    def functions(self) -> Functions:
        return {"table": self.table, "figure": self.figure}

    def table(
        self,
        where: Where,
        *name: str,
        label: str | None = None,
        caption: str | None = None,
        std: bool = True,
        wide: bool = False,
        **choice: Any,
    ) -> list[Placed]:
        chosen, [table] = self._find(Table, where, name, choice, std)
        label = label or self._label(chosen, name)
        if isinstance(table, ByMetric):
            keys = (
                paper_key(f"{label}-{title}" if at else label)
                for at, title in enumerate(table.tables)
            )
            table = ByMetric(
                {
                    title: replace(each, key=next(keys), wide=wide)
                    for title, each in table.tables.items()
                }
            )
        else:
            assert isinstance(table, Table)
            table = replace(table, key=paper_key(label), wide=wide)
        return [Placed(table, label, self._library.template.place, _text(caption))]

    def figure(
        self,
        where: Where,
        *name: str,
        label: str | None = None,
        caption: str | None = None,
        height: float | None = None,
        **choice: Any,
    ) -> list[Placed]:
        chosen, found = self._find(Figure, where, name, choice)
        label, placed = label or self._label(chosen, name), []
        if height is not None and not 0.5 <= height <= 8.5:
            raise InputError(f"a figure's height is from 0.5 to 8.5 inches, and this is {height}.")
        for page, figure in enumerate(found):
            assert isinstance(figure, Figure)
            own = f"{label}-{page + 1}" if page else label
            # A whole study's figure is drawn for its experiment already.
            if height or chosen.keys() != {"experiment", "study"}:
                size = (figure.size[0], height or figure.size[1])
                recipe = json.dumps([figure.key, chosen, size], default=str, sort_keys=True)
                self.recipes[paper_key(own)] = chosen["experiment"], recipe
                figure = replace(figure, key=paper_key(own), size=size)
            placed.append(Placed(figure, own, self._library.template.place, _text(caption)))
        return placed

    def _label(self, chosen: Selection, name: tuple[str, ...]) -> str:
        return names.key(chosen["experiment"], *filter(None, [chosen.get("study")]), *name)

    def _find(
        self, kind: type, where: Where, name: tuple[str, ...], choice: Selection, std: bool = True
    ) -> tuple[Selection, list[Exhibit]]:
        """An exhibit, and those that continue it on further pages."""
        try:
            shown = choice.pop("names", None)
            if name and isinstance(where, str) and name[0].startswith("study--"):
                _, study, *rest = "--".join(name).split("--")
                name, choice = tuple(rest), {**choice, "study": study}
            if not name and isinstance(where, str) and "--" in where:
                where, *rest = where.split("--", 1)
                return self._find(kind, where, tuple(rest), choice | {"names": shown}, std)
            chosen = self._library.select(where, **choice)
            offered = self._offered(chosen, name, shown or {}, std)
        except AbsentError:
            self.absent = True
            raise
        offered = {
            key: each
            for key, each in offered.items()
            if isinstance(each, Figure) == (kind is Figure)
        }
        wanted = "--".join(name) if "--".join(name) in offered else names.key(*name)
        if not name and "study" in chosen and wanted not in offered and len(offered) == 1:
            [wanted] = offered
        if wanted not in offered:
            noun, hint = kind.__name__.lower(), suggest("--".join(name), offered)
            raise InputError(f"{chosen['experiment']} has no {noun} {'--'.join(name)!r}. {hint}")
        pages = (f"{wanted}--{page}".removeprefix("--") for page in range(2, len(offered) + 1))
        more = [offered[key] for key in pages if key in offered and kind is Figure]
        return chosen, [offered[wanted], *more]

    def _offered(
        self, chosen: Selection, name: tuple[str, ...], shown: dict[str, str], std: bool
    ) -> Mapping[str, Exhibit]:
        library = self._library
        if "study" in chosen:
            study = library.study(chosen)
            found = KINDS[study.kind](study)
            return {each.key.removeprefix(study.key()).removeprefix("--"): each for each in found}
        run = library.chapter(chosen["experiment"]).experiment.models
        shown = {m: text for m, text in library.source.names.items() if m in run} | shown
        view = library.view(chosen, shown)
        # Those that a paper asks for in many selections are made without all the others.
        if name == ("scores",):
            return {
                "scores": scores.score_tables(view) if std else scores.score_table(view, std=False)
            }
        if name == ("critical-difference",) and view.ranking.testable:
            return {"critical-difference": across.diagram(view)}
        if name == ("elo",) and view.ranking.testable:
            return {"elo": leaderboard.elo_table(view)}
        if len(name) == 2 and name[0] == "focus":
            model = library.known(view.name, "model", name[1], view.models)
            return {names.key(*name): focus.focus_table(view, model)}
        if name == ("grids",):
            return {"grids": protocol.grid_table(view)}
        if name == ("datasets",):
            return {"datasets": protocol.dataset_table(view)}
        if name == ("time",) and not view.ranking.scores.empty:
            return {"time": speed.time_figure(view)}
        return self._of_view(view)


def _text(caption: str | None) -> str | None:
    return None if caption is None else str(caption)
