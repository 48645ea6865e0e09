"""`ensembench compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ensembench.cli.options import LAYOUT, comma_list, layout_options, read_options, run_options
from ensembench.cli.run import show

_ROLES = (
    "target",
    "positive",
    "drop",
    "groups",
    "folds",
    "time",
    "categorical",
    "text",
    "task",
    "trust",
)
_CHOICES = ("name", "metric", "models", "strategies", "effort", "minutes")
_COST = click.FloatRange(min=0)


@click.command(short_help="Compare the models on your own table, with no config.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--task", type=click.Choice(["classification", "regression"]),
              help="[default: regression for over ten different numbers]")  # fmt: skip
@click.option("--positive", multiple=True, metavar="VALUE", help="The positive label, or A,B.")
@click.option("--drop", multiple=True, metavar="A,B", help="Columns to leave out.")
@click.option("--trust", multiple=True, metavar="A,B", help="Features, whatever the checks say.")
@click.option("--as-is", is_flag=True, help="Make no checks for leaks, and use plain folds.")
@click.option("--time", metavar="COLUMN", help="Train on the past and test on the future.")
@click.option("--groups", metavar="COLUMN", help="Keep rows that share this value on one side.")
@click.option("--folds", metavar="COLUMN", help="A column of ready-made folds.")
@click.option("--metric", metavar="M", help="[default: accuracy; f1 for a rare class; rmse]")
@click.option("--cost-fp", type=_COST, metavar="X", help="Choose by cost: that of a false alarm.")
@click.option("--cost-fn", type=_COST, metavar="Y", help="And that of a missed positive.")
@click.option("--strategies", multiple=True, callback=comma_list, metavar="A,B",
              help="[default: threshold if a class is rare, or else none]")  # fmt: skip
@click.option("--effort", type=click.Choice(["quick", "standard", "thorough"]), default="standard",
              show_default=True, help="A higher one reuses a lower one's trials.")  # fmt: skip
@click.option("--minutes", type=click.FloatRange(min=0, min_open=True), metavar="N",
              help="Size the search to this time, in place of --effort.")  # fmt: skip
@click.option("--name", metavar="NAME", help="The folder in results/. [default: the file's name]")
@click.option("--categorical", multiple=True, metavar="A,B", help="Columns to read as categories.")
@click.option("--text", multiple=True, metavar="A,B", help="Columns to read as free text.")
@layout_options
@run_options
def command(file: Path, dry_run: bool, **given: Any) -> int:
    """Compare the models on FILE: CSV or TSV, xlsx, parquet, ARFF or LIBSVM, maybe compressed.

    Says how it read the file, runs nested cross-validation, and ends with a recommendation. The
    config that it used is saved beside the results, to edit and pass to `ensembench run`.
    """
    from ensembench.cli.dry_run import print_plan
    from ensembench.cli.progress import ShownProgress
    from ensembench.config.proposal import CompareOptions, costs_of
    from ensembench.workflow.comparison import file_source, plan_comparison, run_comparison

    options, progress = read_options(given), ShownProgress()
    options = replace(options, selection=replace(options.selection, models=None))
    keys = {key: given[key] for key in (*_ROLES, *LAYOUT)}
    source = file_source({"path": file, "as_is": given["as_is"] or None, **keys})
    asked = CompareOptions(
        costs=costs_of(given["cost_fp"], given["cost_fn"]),
        **{key: given[key] for key in _CHOICES},
    )
    comparison = plan_comparison(source, asked, options, progress, click.echo)
    if dry_run:
        click.echo()
        print_plan(comparison.work, options.jobs)
        return 0
    return show(run_comparison(comparison, options, progress, click.echo), options, progress)
