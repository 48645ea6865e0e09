"""An experiment's results in the terminal."""

from ensembench.report.document import Block, Heading, Items, Paragraph
from ensembench.report.experiment import (
    Experiment,
    across,
    combining,
    focus,
    problems,
    sampling,
    scores,
    within,
)
from ensembench.report.render.console import print_blocks
from ensembench.storage.results import Results

_MOST_IN_MATRIX = 10  # models; a larger matrix is only written to the report


def print_results(results: Results) -> None:
    """To stdout: the result table, the ranks and tests, and the gaps."""
    experiment = Experiment(results)
    if results.scores.empty:
        studies = ", ".join(experiment.config.get("studies") or {})
        print_blocks(
            [
                Paragraph(
                    f"{results.name} compares no models."
                    + f" Its studies: {studies}." * bool(studies)
                )
            ]
        )
        return
    blocks = [*_ranking(experiment), *_questions(experiment)]
    if missing := problems.findings(experiment):
        blocks += [Heading("Gaps"), Items(missing)]
    if failures := problems.failure_table(experiment):
        blocks.append(failures)
    if noted := int(((results.scores["status"] == "ok") & (results.scores["note"] != "")).sum()):
        blocks.append(
            Paragraph(f"Tasks with a note in scores.csv: {noted} of {len(results.scores)}.")
        )
    print_blocks(blocks)


def _ranking(experiment: Experiment) -> list[Block]:
    ranking = experiment.ranking
    if experiment.single and not ranking.scores.empty:
        return [within.ranking_table(experiment), Paragraph(within.findings(experiment))]
    blocks: list[Block] = [scores.score_table(experiment)]
    if ranking.testable:
        blocks += [across.rank_table(experiment), across.friedman_table(experiment)]
        if len(ranking.order) <= _MOST_IN_MATRIX:
            blocks.append(across.pairwise_table(experiment))
    said = [across.findings(experiment), across.dataset_findings(experiment)]
    return [*blocks, *(Paragraph(text) for text in said if text)]


def _questions(experiment: Experiment) -> list[Block]:
    blocks: list[Block] = []
    if combining.findings(experiment) and not experiment.single:
        blocks.append(combining.combining_table(experiment))
    if len(experiment.strategies) > 1:
        blocks.append(sampling.treatment_table(experiment))
        if said := sampling.gain_findings(experiment):
            blocks.append(Items(said))
        if text := sampling.threshold_findings(experiment):
            blocks.append(Paragraph(text))
    for model in focus.models(experiment):
        blocks += [
            focus.focus_table(experiment, model),
            Paragraph(focus.findings(experiment, model)),
        ]
    return blocks
