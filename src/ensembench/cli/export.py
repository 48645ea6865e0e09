"""`ensembench export`."""

import json
from pathlib import Path

import click


@click.command(short_help="Save a tuned model that predicts from raw rows.")
@click.argument("folder", type=click.Path(path_type=Path), metavar="results/<name>")
@click.option("--dataset", metavar="D", help="Needed when the experiment has several.")
@click.option("--model", metavar="M", help="[default: the best mean score]")
@click.option("--strategy", metavar="S", help="[default: the best mean score]")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: <dataset>-<model>.joblib]",
)
def command(
    folder: Path, dataset: str | None, model: str | None, strategy: str | None, output: Path | None
) -> None:
    """Tune and fit a model on all rows, and save it for `joblib.load`.

    The saved object's `predict` takes a DataFrame of raw rows, and answers in your own labels.
    """
    from ensembench.config.schema import folder_name
    from ensembench.core.files import write_atomically
    from ensembench.runner.predictor import export_predictor
    from ensembench.storage.results import load_results

    exported = export_predictor(load_results(folder), dataset, model, strategy)
    parts = [exported.dataset, exported.model, *{exported.strategy} - {"none"}]
    output = output or Path(f"{folder_name('-'.join(parts))}.joblib")
    write_atomically(output, exported.pickled)
    for note in exported.notes:
        click.echo(f"note: {note}", err=True)
    click.echo(f"Fitted {' + '.join(parts[1:])} on all of {exported.dataset}.")
    click.echo(f"Parameters: {json.dumps(exported.params, ensure_ascii=False)}")
    click.echo(f"Saved: {output}")
