"""`ensembench report`."""

from pathlib import Path

import click

from ensembench.cli.options import FOLDER


@click.command(short_help="Build the tables, the figures and the paper from the results.")
@click.option("--results", type=FOLDER, default="results", metavar="DIR", show_default=True,
              help="The folder that holds the experiments.")  # fmt: skip
@click.option("--report", type=FOLDER, default="report", metavar="DIR", show_default=True,
              help="The folder to write.")  # fmt: skip
@click.option("--paper", type=click.Path(path_type=Path), metavar="DIR",
              help="Build DIR/paper.md. The report remembers it.")  # fmt: skip
@click.option("--starter", metavar="EXPERIMENT", multiple=True,
              help="First write a paper on it, in paper/ or --paper. Repeatable.")  # fmt: skip
@click.option("--copy-shipped", is_flag=True,
              help="First copy the shipped paper there instead, to edit it.")  # fmt: skip
@click.option("--replace", is_flag=True,
              help="Overwrite report files that are not ensembench's, or were edited.")  # fmt: skip
@click.pass_context
def command(
    context: click.Context,
    results: Path,
    report: Path,
    paper: Path | None,
    starter: tuple[str, ...],
    copy_shipped: bool,
    replace: bool,
) -> None:
    """Build the report from the results alone. No model is fitted, and none of your code is run.

    If the results no longer support a claim of the paper, the sentence is marked and named, and
    the exit status is 1.
    """
    from ensembench.report.build import build_report
    from ensembench.report.manuscript.starter import write_shipped, write_starter
    from ensembench.report.wording import count

    if starter and copy_shipped:
        raise click.UsageError("Choose one of --starter and --copy-shipped.")
    if paper and paper.name == "paper.md":
        paper = paper.parent
    if starter or copy_shipped:
        paper = paper or Path("paper")
        written = (
            write_starter(results, starter, paper) if starter else write_shipped(results, paper)
        )
        click.echo(written)
    stale = build_report(results, report, replace, paper)
    for pattern in ("report.*", "paper.tex", "experiments/*.pdf"):
        for document in sorted(report.glob(pattern)):
            click.echo(document)
    if stale:
        click.echo("\n".join(stale), err=True)
        click.echo(f"Mend {count(len(stale), 'place')}, marked in the paper.", err=True)
        context.exit(1)
