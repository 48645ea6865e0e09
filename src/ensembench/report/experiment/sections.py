"""An experiment's own report, put together from the other modules."""

from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.document import Block, Heading, Items, Paragraph, Ref, Text
from ensembench.report.experiment import (
    across,
    combining,
    focus,
    problems,
    protocol,
    sampling,
    scores,
    speed,
    within,
)
from ensembench.report.experiment.view import Experiment


def summary(experiment: Experiment) -> str:
    compared = w.count(len(experiment.models), "model")
    if len(experiment.strategies) > 1:
        compared += f" under {len(experiment.strategies)} strategies"
    data = "one dataset" if experiment.single else f"{len(experiment.datasets)} datasets"
    text = f"This report scores {compared} on {data}, by {experiment.metric_title}."
    gaps = len(experiment.gaps)
    missing = f"There is no score for {w.count(gaps, 'cell')} of the table." if gaps else ""
    if experiment.ranking.scores.empty:
        return w.sentences(text, missing, "No model could be ranked.")
    if experiment.single:
        # A caveat, such as a column that gives the target away, may undo the whole result.
        caveat = "The data come with caveats, which the first section lists."
        warning = caveat if experiment.facts["caveats"].iloc[0] else ""
        leader, verdict = within.leader_sentence(experiment), within.verdict_sentence(experiment)
        return w.sentences(text, leader, verdict, missing, warning)
    if not experiment.ranking.testable:
        return w.sentences(text, missing)
    ranking = experiment.ranking
    return w.sentences(
        text, ranks.leader_sentence(ranking), ranks.pairs_sentences(ranking), missing
    )


def sections(experiment: Experiment) -> list[Block]:
    """With headings of level 1. A part with nothing to say is left out."""
    ranked = not experiment.ranking.scores.empty
    parts = {
        "Data and protocol": _protocol(experiment),
        "Results": _one_dataset(experiment)
        if experiment.single and ranked
        else _datasets(experiment),
    }
    for model in focus.models(experiment):
        table = focus.focus_table(experiment, model)
        parts[f"{model} against the others"] = [
            _see(focus.findings(experiment, model), table.key),
            table,
        ]
    if ranked:
        parts["Does combining help?"] = _combining(experiment)
        parts["Treating the imbalance"] = _sampling(experiment)
        parts["Other metrics"] = _metrics(experiment)
        parts["Time"] = _speed(experiment)
    parts["Gaps and notes"] = _problems(experiment)
    parts["Limits"] = _limits(experiment)
    return [
        block for title, blocks in parts.items() if blocks for block in (Heading(title), *blocks)
    ]


def extras(experiment: Experiment) -> list[Block]:
    """Tables that are written to files, but are too long or too thin for the report."""
    if experiment.ranking.scores.empty:
        return []
    if experiment.single:
        return [protocol.dataset_table(experiment), scores.score_table(experiment)]
    return _present(scores.confusion_table(experiment), protocol.choices_table(experiment))


def _present(*blocks: Block | None) -> list[Block]:
    return [block for block in blocks if block is not None]


def _see(text: str, *keys: str) -> Paragraph:
    """The text, with the exhibits behind it."""
    refs: list[Text] = [
        ["" if index == 0 else " and " if key == keys[-1] else ", ", Ref(key)]
        for index, key in enumerate(keys)
    ]
    return Paragraph([text, " See " if text else "See ", refs, "."])


def _protocol(experiment: Experiment) -> list[Block]:
    grids = protocol.grid_table(experiment)
    how = Paragraph([protocol.protocol_text(experiment), " ", Ref(grids.key), " lists the models."])
    if experiment.single:
        return [Paragraph(protocol.data_text(experiment)), how, grids]
    table = protocol.dataset_table(experiment)
    data = _see(protocol.data_text(experiment), table.key)
    return _present(data, how, table, protocol.sources_table(experiment), grids)


def _one_dataset(experiment: Experiment) -> list[Block]:
    tables, figure = within.ranking_tables(experiment), within.spread_figure(experiment)
    blocks: list[Block] = [
        _see(within.findings(experiment), tables.key, figure.key),
        tables,
        figure,
    ]
    if (
        len(experiment.ranking.order) > 2
        and len(experiment.cells().splits[experiment.datasets[0]]) > 1
    ):
        blocks.append(within.pairwise_table(experiment))
    return blocks + _present(protocol.choices_table(experiment))


def _datasets(experiment: Experiment) -> list[Block]:
    tables = scores.score_tables(experiment)
    opening = Paragraph(
        [Ref(tables.key), " gives the scores. ", across.dataset_findings(experiment)]
    )
    if not experiment.ranking.testable:
        return [opening, tables, Paragraph(across.findings(experiment))]
    table, diagram = across.rank_table(experiment), across.diagram(experiment)
    pairs = across.pairwise_table(experiment)
    verdict = _see(across.findings(experiment), table.key, diagram.key, pairs.key)
    return [
        opening,
        verdict,
        tables,
        table,
        across.friedman_table(experiment),
        diagram,
        pairs,
    ]


def _combining(experiment: Experiment) -> list[Block]:
    if not (text := combining.findings(experiment)):
        return []
    table = combining.combining_table(experiment)
    return [_see(text, table.key), table]


def _sampling(experiment: Experiment) -> list[Block]:
    if len(experiment.strategies) < 2:
        return []
    tables = sampling.treatment_tables(experiment)
    blocks: list[Block] = [Paragraph([Ref(tables.key), " sets the treatments side by side."])]
    if said := sampling.gain_findings(experiment):
        blocks += [Items(said), tables, sampling.heatmap(experiment)]
        if not experiment.single:
            blocks.append(sampling.dataset_heatmap(experiment))
        blocks.append(sampling.gain_table(experiment))
    else:
        blocks.append(tables)
    if text := sampling.threshold_findings(experiment):
        table = sampling.threshold_table(experiment)
        blocks += [_see(text, table.key), table]
    return blocks


def _metrics(experiment: Experiment) -> list[Block]:
    tables = [scores.metrics_table(experiment)]
    if experiment.single:
        tables.append(scores.confusion_table(experiment))
    return [_see(scores.metrics_findings(experiment), *(table.key for table in tables)), *tables]


def _speed(experiment: Experiment) -> list[Block]:
    table = speed.time_table(experiment)
    if not (text := speed.findings(experiment)):
        return [table]
    figure = speed.time_figure(experiment)
    return [_see(text, figure.key, table.key), figure, table]


def _problems(experiment: Experiment) -> list[Block]:
    said = problems.findings(experiment)
    tables = problems.failure_table(experiment), problems.notes_table(experiment)
    return _present(Items(said) if said else None, *tables)


def _limits(experiment: Experiment) -> list[Block]:
    if experiment.single:
        facts = experiment.facts.iloc[0]
        rare = int(min(facts["positives"], facts["rows"] - facts["positives"]))
        scope = (
            "The splits share their training rows, so a plain t-test would find differences that "
            "are not there; Nadeau and Bengio’s correction, used here, allows for that only "
            f"approximately. The rarer class has {w.count(rare, 'row')}, which more repeats cannot "
            "add to. The findings hold for new rows drawn like these, not for other data."
        )
    else:
        scope = (
            "The tests across datasets treat them as independent draws from the problems of "
            "interest, and the findings extend no further than that is true."
        )
    hindsight = (
        "The best model is picked on the test scores, so its own score is somewhat optimistic. "
        if len(experiment.contestants) > 1
        else ""
    )
    text = f"{scope} {hindsight}Each model is only as good as its grid allows."
    return [Paragraph(text), Paragraph(protocol.environment_text(experiment))]
