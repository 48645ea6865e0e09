"""`ensembench compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ensembench.cli.options import comma_list, read_options, run_options
from ensembench.cli.run import act_on

_SOURCE_OPTIONS = (
    "target", "positive", "drop", "groups", "folds", "categorical", "missing", "sheet", "header",
    "separator", "decimal", "encoding",
)  # fmt: skip


@click.command(short_help="Compare the models on your own table, with no config.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--positive", multiple=True, metavar="VALUE", help="The positive label, or A,B.")
@click.option("--drop", multiple=True, metavar="A,B", help="Columns to leave out.")
@click.option("--groups", metavar="COLUMN", help="Keep rows that share this value on one side.")
@click.option("--folds", metavar="COLUMN", help="A column of ready-made folds.")
@click.option("--metric", metavar="M", help="[default: accuracy, or f1 if a class is under 30 %]")
@click.option("--categorical", multiple=True, metavar="A,B", help="Columns to read as categories.")
@click.option("--missing", multiple=True, callback=comma_list, metavar="A,B",
              help="More words that mean a missing value.")  # fmt: skip
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--header", type=click.IntRange(min=0), metavar="LINE",
              help="The line that holds the column names; 0 for none.")  # fmt: skip
@click.option("--separator", metavar="CHAR", help="What separates the columns.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250.")
@run_options
def command(file: Path, metric: str | None, dry_run: bool, **given: Any) -> int:
    """Compare the models on FILE: CSV or TSV (also gzipped), xlsx, parquet or ARFF.

    Says how it read the file, runs nested cross-validation, and ends with the ranking. The config
    that it used is saved beside the results, to edit and pass to `ensembench run`.
    """
    from ensembench.api import prepare
    from ensembench.cli.progress import ShownProgress
    from ensembench.config.proposal import propose, save_config
    from ensembench.datasets.sources import FileSource, read_source

    options, progress = read_options(given), ShownProgress()
    keys = {key: given[key] for key in _SOURCE_OPTIONS if given[key] not in (None, ())}
    source = FileSource(path=str(file), **keys)
    reading = read_source(source, Path.cwd())
    for line in reading.account:
        click.echo(line)
    for caveat in reading.dataset.caveats:
        progress.warn(caveat)
    proposal = propose(source, reading.dataset, metric, given["models"], options.results)
    for line in proposal.reasons:
        click.echo(line)
    options = replace(options, selection=replace(options.selection, models=None))
    prepared = prepare(proposal.experiment, options, progress, {source.name: reading.dataset})
    if not dry_run:
        click.echo(f"Config, to edit and pass to `ensembench run`: {save_config(proposal)}")
    click.echo()
    return act_on(prepared, options, progress, dry_run)
