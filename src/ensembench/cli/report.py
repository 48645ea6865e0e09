"""`ensembench report`."""

from pathlib import Path

import click

from ensembench.cli.options import FOLDER


@click.command(short_help="Rebuild the tables, figures, PDF and web page from the results.")
@click.option("--results", type=FOLDER, default="results", metavar="DIR", show_default=True,
              help="The folder that holds the experiments.")  # fmt: skip
@click.option("--report", type=FOLDER, default="report", metavar="DIR", show_default=True,
              help="The folder to write.")  # fmt: skip
def command(results: Path, report: Path) -> None:
    """Rebuild the whole report from the results alone. No model is fitted, and no code is run."""
    from ensembench.report.build import build_report

    build_report(results, report)
    for document in [*sorted(report.glob("report.*")), *sorted(report.glob("experiments/*.pdf"))]:
        click.echo(document)
