"""`ensembench predict`."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from ensembench.cli.options import LAYOUT, comma_list, layout_options
from ensembench.core.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(short_help="Predict the rows of a file with an exported model.")
@click.argument("model", type=_FILE)
@click.argument("file", type=_FILE)
@click.option("--output", "-o", type=_FILE, help="[default: standard output]")
@click.option("--keep", multiple=True, callback=comma_list, metavar="A,B",
              help="Columns to copy into the output, such as an id.")  # fmt: skip
@click.option("--coverage", type=click.FloatRange(0, 1, min_open=True, max_open=True), metavar="P",
              help="The share of true values that the intervals hold. [default: 0.9]")  # fmt: skip
@click.option("--reasons", type=click.IntRange(0, 100), default=0, metavar="N",
              help="Name the N columns that moved each prediction most.")  # fmt: skip
@click.option("--replace", is_flag=True, help="Write over any file, not only earlier predictions.")
@layout_options
def command(
    model: Path,
    file: Path,
    output: Path | None,
    keep: list[str] | None,
    coverage: float | None,
    reasons: int,
    replace: bool,
    **given: Any,
) -> None:
    """Write a CSV with the --keep columns, `prediction`, and `p_<label>` for each class.

    A quantity has `lower` and `upper`, the ends of its interval, in place of probabilities.

    MODEL comes from `ensembench export`; it is a pickle, so load only one that you trust. FILE is
    any table that `compare` reads, and needs the columns that the model was trained on.
    """
    from ensembench.cli.progress import ShownProgress
    from ensembench.core.files import writing_atomically
    from ensembench.deploy.model_file import load_model
    from ensembench.deploy.outputs import check_replaceable, record_written
    from ensembench.deploy.predict import Request, write_predictions
    from ensembench.tables.wording import counted

    if output is not None and output.is_file():
        if any(each.exists() and output.samefile(each) for each in (model, file)):
            raise InputError(f"{output} is an input of this command. Name another file with -o.")
        if not replace:
            check_replaceable(output, "predictions")
    layout = {key: given[key] for key in LAYOUT if given[key] is not None}
    request = Request(keep or (), coverage, reasons)
    how = (load_model(model).predictor, file, request, layout, ShownProgress().warn)
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_predictions(sys.stdout, *how)
        return
    with writing_atomically(output) as out:
        rows = write_predictions(out, *how)
    record_written(output, "predictions")
    click.echo(f"Predicted {counted(rows, 'row')}: {output}", err=True)
