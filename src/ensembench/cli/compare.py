"""`ensembench compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ensembench.cli.options import LAYOUT, comma_list, layout_options, read_options, run_options
from ensembench.cli.run import act_on

_ROLES = ("target", "positive", "drop", "groups", "folds", "time", "categorical")
_COST = click.FloatRange(min=0)


@click.command(short_help="Compare the models on your own table, with no config.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--positive", multiple=True, metavar="VALUE", help="The positive label, or A,B.")
@click.option("--drop", multiple=True, metavar="A,B", help="Columns to leave out.")
@click.option("--time", metavar="COLUMN", help="Train on the past and test on the future.")
@click.option("--groups", metavar="COLUMN", help="Keep rows that share this value on one side.")
@click.option("--folds", metavar="COLUMN", help="A column of ready-made folds.")
@click.option("--metric", metavar="M", help="[default: accuracy, or f1 if a class is rare]")
@click.option("--cost-fp", type=_COST, metavar="X", help="Choose by cost: that of a false alarm.")
@click.option("--cost-fn", type=_COST, metavar="Y", help="And that of a missed positive.")
@click.option("--strategies", multiple=True, callback=comma_list, metavar="A,B",
              help="[default: threshold if a class is rare, or else none]")  # fmt: skip
@click.option("--effort", type=click.Choice(["quick", "standard", "thorough"]), default="standard",
              show_default=True, help="A higher one reuses a lower one's trials.")  # fmt: skip
@click.option("--name", metavar="NAME", help="The folder in results/. [default: the file's name]")
@click.option("--categorical", multiple=True, metavar="A,B", help="Columns to read as categories.")
@layout_options
@run_options
def command(file: Path, dry_run: bool, **given: Any) -> int:
    """Compare the models on FILE: CSV or TSV, xlsx, parquet, ARFF or LIBSVM, maybe compressed.

    Says how it read the file, runs nested cross-validation, and ends with a recommendation. The
    config that it used is saved beside the results, to edit and pass to `ensembench run`.
    """
    from pydantic import ValidationError

    from ensembench.api import prepare
    from ensembench.cli.progress import ShownProgress
    from ensembench.config.proposal import CompareOptions, propose
    from ensembench.config.saved import check_config, save_config
    from ensembench.datasets.sources import FileSource, read_source

    options, progress = read_options(given), ShownProgress()
    keys = {key: given[key] for key in (*_ROLES, *LAYOUT) if given[key] not in (None, ())}
    try:
        source = FileSource(path=str(file), **keys)
    except ValidationError as error:
        raise click.UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    reading = read_source(source, Path.cwd())
    for line in reading.account:
        click.echo(line)
    for caveat in reading.dataset.caveats:
        progress.warn(caveat)
    costs = {kind: cost for kind in ("fp", "fn") if (cost := given[f"cost_{kind}"]) is not None}
    wishes = CompareOptions(
        costs={"fp": 1.0, "fn": 1.0} | costs if costs else None,
        **{key: given[key] for key in ("name", "metric", "models", "strategies", "effort")},
    )
    proposal = propose(source, reading.dataset, wishes, options.results)
    for line in proposal.reasons:
        click.echo(line)
    options = replace(options, selection=replace(options.selection, models=None))
    prepared = prepare(proposal.experiment, options, progress, {source.name: reading.dataset})
    check_config(proposal, options.replace)
    for line in () if dry_run else save_config(proposal):
        click.echo(line)
    click.echo()
    return act_on(prepared, options, progress, dry_run)
