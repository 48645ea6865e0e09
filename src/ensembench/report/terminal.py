"""An experiment's results in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from ensembench.report import recommendation
from ensembench.report.document import Block, Heading, Items, Paragraph
from ensembench.report.experiment import (
    ExperimentView,
    across,
    combining,
    focus,
    leaderboard,
    problems,
    sampling,
    scores,
    tuning,
    within,
)
from ensembench.report.experiment.task_types import report_of
from ensembench.report.render.console import print_blocks, print_labelled, print_lines
from ensembench.results.stored import StoredResults

_MOST_IN_MATRIX = 10  # models; a larger matrix is only written to the report


def print_results(
    results: StoredResults, footer: Sequence[str] = (), commands: bool = True
) -> None:
    """Print the results to stdout. For one dataset, they end with a recommendation.

    Under `against`, the places of the user's models come last.

    Parameters
    ----------
    results
        The experiment.
    footer
        Lines that follow the tables, and come before the recommendation.
    commands
        Whether the recommendation says how to export the model and predict with it.
    """
    view = ExperimentView(results)
    if results.scores.empty:
        studies = ", ".join(view.config.get("studies") or {})
        said = f"{results.name} compares no models."
        if studies:
            said += f" Its studies: {studies}."
        print_blocks([Paragraph(said)])
        print_lines(footer)
    elif view.single and not view.ranking.scores.empty:
        print_blocks([*_problems(view), within.short_ranking_table(view), *_remarks(view)])
        print_lines([*footer, ""] if footer else [])
        print_blocks([Heading("Recommendation")])
        steps = recommendation.commands(view, _short(results.folder)) if commands else []
        print_labelled(recommendation.lines(view), "Next", steps)
    else:
        print_blocks([*_datasets(view), *_remarks(view), *_problems(view)])
        print_lines(footer)
    if not results.scores.empty and view.rivals and (places := focus.places(view)):
        print_lines([""])
        print_blocks([Heading(f"Against {results.manifest['against']['name']}"), Items(places)])


def _short(folder: Path) -> str:
    here = Path.cwd().resolve()
    return str(folder.relative_to(here) if folder.is_relative_to(here) else folder)


def _datasets(view: ExperimentView) -> list[Block]:
    ranking = view.ranking
    blocks: list[Block] = [scores.score_table(view)]
    if ranking.testable:
        blocks += [across.rank_table(view), across.friedman_table(view)]
        if len(ranking.order) <= _MOST_IN_MATRIX:
            blocks.append(across.pairwise_table(view))
    said = [across.findings(view), across.dataset_findings(view), problems.time_caveat(view)]
    blocks += [Paragraph(text) for text in said if text]
    if not ranking.scores.empty:
        blocks += report_of(view).in_terminal(view)
    if ranking.testable and tuning.searched(view):
        blocks.append(leaderboard.elo_table(view))
    if combining.findings(view):
        blocks.append(combining.combining_table(view))
    if len(view.strategies) > 1:
        blocks.append(sampling.treatment_table(view))
        if gains := sampling.gain_findings(view):
            blocks.append(Items(gains))
    return blocks + [focus.focus_table(view, model) for model in focus.models(view)]


def _remarks(view: ExperimentView) -> list[Block]:
    said = [
        *(focus.findings(view, model) for model in focus.models(view) if not view.rivals),
        sampling.threshold_findings(view),
        tuning.edges_findings(view),
        *scores.disagreements(view),
    ]
    return [Items(list(filter(None, said)))] if any(said) else []


def _problems(view: ExperimentView) -> list[Block]:
    blocks: list[Block] = []
    if missing := problems.findings(view):
        blocks += [Heading("Missing scores"), Items(missing)]
    if failures := problems.failure_table(view):
        blocks.append(failures)
    if noted := int(((view.scores["status"] == "ok") & (view.scores["note"] != "")).sum()):
        blocks.append(Paragraph(f"Tasks with a note in scores.csv: {noted} of {len(view.scores)}."))
    return blocks
