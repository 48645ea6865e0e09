"""`ensembench export`."""

import json
import shlex
from pathlib import Path

import click

from ensembench.cli.options import jobs_option


@click.command(short_help="Save a tuned model that predicts from raw rows.")
@click.argument("folder", type=click.Path(path_type=Path), metavar="results/<name>")
@click.option("--dataset", metavar="D", help="Needed when the experiment has several.")
@click.option("--model", metavar="M", help="[default: the best mean score]")
@click.option("--strategy", metavar="S", help="[default: the best mean score]")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path),
              help="[default: <dataset>-<model>.joblib]")  # fmt: skip
@click.option("--replace", is_flag=True, help="Write over any file, not only an earlier export.")
@jobs_option
def command(
    folder: Path,
    dataset: str | None,
    model: str | None,
    strategy: str | None,
    output: Path | None,
    replace: bool,
    jobs: int | None,
) -> None:
    """Tune and fit a model on all rows, and save it for `ensembench predict` or `joblib.load`.

    The saved object's `predict` takes a DataFrame of raw rows, and answers in your own labels.
    """
    from ensembench.cli.progress import ShownProgress
    from ensembench.config.schema import folder_name
    from ensembench.core.files import write_atomically
    from ensembench.deploy.export import choose, export_model
    from ensembench.deploy.model_file import pickled
    from ensembench.deploy.outputs import check_replaceable, record_written
    from ensembench.execution.execute import Execution
    from ensembench.results.stored import read_results

    results, progress = read_results(folder), ShownProgress()
    cell = choose(results, dataset, model, strategy)
    parts = [*cell[:2], *{cell[2]} - {"none"}]
    # `compare` picks a strategy by itself, and that must not move the file.
    unasked = (
        "importance" in results.manifest["config"] and len(results.manifest["strategies"]) == 1
    )
    output = output or Path(f"{folder_name('-'.join(parts[:2] if unasked else parts))}.joblib")
    if not replace:
        check_replaceable(output, "model")
    exported = export_model(results, *cell, Execution(jobs), progress)
    write_atomically(output, pickled(exported.model, exported.codes))
    record_written(output, "model")
    final = exported.model.predictor.final
    for note in final.notes:
        click.echo(f"note: {note}", err=True)
    for warning in exported.warnings:
        progress.warn(warning)
    click.echo(f"Fitted {' + '.join(parts[1:])} on all of {cell[0]}.")
    click.echo(f"Parameters: {json.dumps(final.params, ensure_ascii=False)}")
    if final.rule.probability is not None:
        positive = results.labels(cell[0])[1]
        click.echo(f"It says {positive!r} from a probability of {final.rule.probability:.3g}.")
    click.echo(f"Saved: {output}")
    click.echo(
        f"Next:  ensembench predict {shlex.quote(str(output))} NEW_ROWS.csv -o predictions.csv"
    )
