"""`ensembench stats`."""

import json
from pathlib import Path
from typing import Any

import click

_PICTURES = (".pdf", ".svg", ".png")


@click.command(short_help="Rank tests and the diagram for any datasets × models table.")
@click.argument("scores", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the numbers as JSON.")
@click.option("--lower-is-better", is_flag=True, help="For errors, losses and times.")
@click.option("--focus", metavar="MODEL", help="Also test this model against the rest.")
@click.option(
    "--metric",
    metavar="M",
    help="What the scores are, such as log_loss. [default: an experiment's own]",
)
@click.option("--diagram", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
              help="Where to draw: .pdf, .svg or .png. [default: <SCORES>-critical-difference.pdf "
                   "in this folder; none with --json]")  # fmt: skip
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--header", type=click.IntRange(min=0), metavar="LINE",
              help="The line that holds the column names.")  # fmt: skip
@click.option("--separator", metavar="CHAR", help="What separates the columns.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250.")
def command(
    scores: Path,
    as_json: bool,
    lower_is_better: bool,
    focus: str | None,
    diagram: Path | None,
    **reading: Any,
) -> None:
    """Rank the models in SCORES, and test whether they differ.

    SCORES has one row for each dataset: its name, then a column for each model. An empty cell is
    a missing score. An experiment's own scores.csv is read too.
    """
    if diagram is not None and diagram.suffix.lower() not in _PICTURES:
        raise click.BadParameter(f"it must end in {', '.join(_PICTURES)}.", param_hint="--diagram")

    from ensembench.analysis.ranking import Ranking
    from ensembench.analysis.score_files import read_scores
    from ensembench.report import stats
    from ensembench.report.render.console import print_blocks
    from ensembench.report.render.fonts import missing_font

    found = read_scores(scores, **reading)
    for remark in found.remarks:
        click.echo(remark, err=True)
    metric = found.metric
    if metric and lower_is_better and not metric.lower_is_better:
        raise click.UsageError(f"A higher {metric.name} is better: leave out --lower-is-better.")
    ranking = Ranking(found.table, metric.lower_is_better if metric else lower_is_better)
    stats.check(ranking, scores, focus)
    subject = metric.title if metric else "score"
    if as_json:
        click.echo(json.dumps(stats.as_json(ranking, focus), indent=1, allow_nan=False))
    else:
        print_blocks(stats.as_blocks(ranking, subject, focus))
        diagram = diagram or Path(f"{scores.stem}-critical-difference.pdf")
    if diagram is not None:
        stats.save_diagram(ranking, subject, diagram)
        if warning := missing_font("".join(ranking.order)):
            click.echo(f"warning: {warning}", err=True)
        click.echo(f"Diagram: {diagram}", err=True)
