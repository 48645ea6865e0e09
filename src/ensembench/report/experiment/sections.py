"""An experiment's own report, put together from the other modules."""

from ensembench.report import document, ranks, recommendation
from ensembench.report import wording as w
from ensembench.report.document import (
    Block,
    ByMetric,
    Code,
    Figure,
    Heading,
    Items,
    Paragraph,
    Ref,
    Strong,
    Table,
    Text,
    present,
)
from ensembench.report.experiment import (
    across,
    columns,
    combining,
    focus,
    leaderboard,
    problems,
    protocol,
    sampling,
    scores,
    speed,
    tuning,
    within,
)
from ensembench.report.experiment.task_types import report_of
from ensembench.report.experiment.view import ExperimentView
from ensembench.report.names import SEPARATOR, key


def abstract(view: ExperimentView) -> str:
    compared = w.count(len(view.models), "model")
    if len(view.strategies) > 1:
        compared += f" under {len(view.strategies)} strategies"
    data = view.datasets[0] if view.single else f"{len(view.datasets)} datasets"
    text = f"This report scores {compared} on {data}, by {view.metric_title}."
    missing = ""
    if view.missing:
        missing = f"There is no score for {w.count(len(view.missing), 'cell')} of the table."
    ranking = view.ranking
    if ranking.scores.empty:
        return w.sentences(text, missing, "No model could be ranked.")
    if not ranking.testable:
        return w.sentences(text, missing)
    own = focus.places(view) if view.rivals else []
    return w.sentences(
        text, ranks.leader_sentence(ranking), ranks.pairs_sentences(ranking), *own, missing
    )


def sections(view: ExperimentView) -> list[Block]:
    """With headings of level 1. A part with nothing to say is left out."""
    ranked = not view.ranking.scores.empty
    if view.single and ranked:
        parts = {"Recommendation": _recommendation(view), "Results": _one_dataset(view)}
    else:
        parts = {"Data and protocol": _protocol(view), "Results": _datasets(view)}
        parts["Leaderboard"] = _leaderboard(view)
    if ranked:
        parts[report_of(view).heading] = report_of(view).diagnostics(view)
    figures = columns.importance_figure(view), *columns.effects_figures(view)
    parts["Which columns matter"] = _shown(columns.findings(view), *figures)
    for model in focus.models(view):
        said, table = focus.findings(view, model), focus.focus_table(view, model)
        parts[f"{view.shown(model)} against the others"] = _shown(said, table)
    if ranked:
        if said := combining.findings(view):
            parts["Does combining help?"] = _shown(said, combining.combining_table(view))
        parts["Treating the imbalance"] = _sampling(view)
        parts["Tuning"] = _tuning(view)
        parts["Other metrics"] = _shown(scores.metrics_findings(view), scores.metrics_table(view))
        parts["Time"] = _speed(view)
    parts.setdefault("Data and protocol", _protocol(view))
    parts["Missing scores and notes"] = _problems(view)
    parts["Limits"] = _limits(view)
    return [
        block for title, blocks in parts.items() if blocks for block in (Heading(title), *blocks)
    ]


def extras(view: ExperimentView) -> list[Block]:
    """Tables that are written to files, but are too long or too thin for the report."""
    if view.ranking.scores.empty:
        return []
    if view.single:
        return [protocol.dataset_table(view), scores.score_table(view)]
    return present(tuning.choices_table(view), *report_of(view).extras(view))


def exhibits(view: ExperimentView) -> dict[str, Table | Figure]:
    """Every table and figure, by its key less the experiment's name and the view's choice."""
    start = key(view.name) + SEPARATOR
    end = view.key("stem").removeprefix(f"{start}stem")
    found = document.exhibits([*sections(view), *extras(view)])
    return {each.key.removeprefix(start).removesuffix(end): each for each in found}


def _shown(text: str, *blocks: Table | ByMetric | Figure | None) -> list[Block]:
    """The text, which points to the exhibits behind it, and then those."""
    keys = [block.key for block in blocks if block is not None]
    refs: list[Text] = [
        ["" if index == 0 else " and " if each == keys[-1] else ", ", Ref(each)]
        for index, each in enumerate(keys)
    ]
    return (
        present(Paragraph([text, " See " if text else "See ", refs, "."]), *blocks) if keys else []
    )


def _recommendation(view: ExperimentView) -> list[Block]:
    items: list[Text] = [[Strong(f"{label}: "), text] for label, text in recommendation.lines(view)]
    items += scores.disagreements(view)
    export, predict = recommendation.commands(view, f"results/{view.name}")
    items.append([Strong("Next: "), Code(export), ", then ", Code(predict)])
    return [Paragraph(abstract(view)), Items(items)]


def _protocol(view: ExperimentView) -> list[Block]:
    how = _shown(protocol.protocol_text(view), protocol.grid_table(view))
    if view.single:
        return [Paragraph(protocol.data_text(view)), *how]
    tables = protocol.dataset_table(view), protocol.sources_table(view)
    return _shown(protocol.data_text(view), *tables) + how


def _one_dataset(view: ExperimentView) -> list[Block]:
    tested = len(view.ranking.order) > 2 and len(view.cells().splits[view.datasets[0]]) > 1
    pairs = within.pairwise_table(view) if tested else None
    return _shown(
        within.findings(view), within.ranking_tables(view), within.spread_figure(view), pairs
    )


def _datasets(view: ExperimentView) -> list[Block]:
    blocks = _shown(across.dataset_findings(view), scores.score_tables(view))
    said = w.sentences(across.findings(view), *scores.disagreements(view))
    if not view.ranking.testable:
        return [*blocks, Paragraph(said)]
    makers = across.rank_table, across.friedman_table, across.diagram, across.pairwise_table
    return blocks + _shown(said, *(make(view) for make in makers))


def _leaderboard(view: ExperimentView) -> list[Block]:
    if not (view.ranking.testable and tuning.searched(view)):
        return []
    makers = leaderboard.elo_table, leaderboard.elo_figure, leaderboard.pareto_figure
    blocks = _shown(leaderboard.findings(view), *(make(view) for make in makers))
    if leaderboard.subsets(view):
        said = "The order may depend on the kind of table."
        blocks += _shown(said, leaderboard.subsets_table(view), leaderboard.subsets_figure(view))
    return blocks


def _sampling(view: ExperimentView) -> list[Block]:
    if len(view.strategies) < 2:
        return []
    blocks = _shown("The treatments stand side by side.", sampling.treatment_tables(view))
    if said := sampling.gain_findings(view):
        by_dataset = None if view.single else sampling.dataset_heatmap(view)
        blocks += present(
            Items(said), sampling.heatmap(view), by_dataset, sampling.gain_table(view)
        )
    if text := sampling.threshold_findings(view):
        blocks += _shown(text, sampling.threshold_table(view))
    return blocks


def _tuning(view: ExperimentView) -> list[Block]:
    blocks = _shown(tuning.edges_findings(view), tuning.edges_table(view))
    if tuning.searched(view):
        # Two trials make no curve.
        curve = tuning.budget_figure(view) if tuning.budget(view)["trials"].max() > 2 else None
        blocks += present(tuning.stage_table(view), curve)
    return blocks + present(tuning.choices_table(view) if view.single else None)


def _speed(view: ExperimentView) -> list[Block]:
    said = speed.findings(view)
    # A ranking of one dataset shows the times itself, and a leaderboard has its Pareto front.
    drawn = said and not view.single and not tuning.searched(view)
    return _shown(said, speed.time_figure(view) if drawn else None, speed.time_table(view))


def _problems(view: ExperimentView) -> list[Block]:
    said = problems.findings(view)
    return present(
        Items(said) if said else None, problems.failure_table(view), problems.notes_table(view)
    )


def _limits(view: ExperimentView) -> list[Block]:
    if view.single:
        scope = (
            "The splits share their training rows, so a plain t-test would find differences that "
            "are not there; Nadeau and Bengio’s correction, used here, allows for that only "
            f"approximately. {report_of(view).sample_text(view)}, which more repeats cannot add "
            "to. The findings hold for new rows drawn like these, not for other data."
        )
    else:
        scope = (
            "The tests across datasets treat them as independent draws from the problems of "
            "interest, and the findings extend no further than that is true."
        )
        related = view.facts.index[view.facts["family"].duplicated(keep=False)]
        if len(related):
            scope += f" They count {w.listing(related)} one by one, though some share their rows."
    text = w.sentences(scope, problems.time_caveat(view))
    if len(view.methods) > 1:
        text += " The best model is picked on the test scores, so its own score is optimistic."
    text += " Each model is only as good as its grid or search allows."
    return [Paragraph(text), Paragraph(protocol.environment_text(view))]
