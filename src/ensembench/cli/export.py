"""`ensembench export`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ensembench.cli.options import jobs_option
from ensembench.core.errors import InputError

if TYPE_CHECKING:
    from ensembench.deploy.export import Selected
    from ensembench.results.stored import StoredResults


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

    It is a scikit-learn estimator that takes a DataFrame of raw rows. A page beside it, <name>.md,
    says what it predicts, how well, and which columns it needs.
    """
    from ensembench.cli.progress import ShownProgress
    from ensembench.core.files import write_together
    from ensembench.deploy.export import export_model, select
    from ensembench.deploy.model_file import pickled
    from ensembench.deploy.outputs import Kind, check_replaceable, record_written
    from ensembench.deploy.usage import usage_markdown
    from ensembench.execution.execute import Execution
    from ensembench.report.summary import summary_markdown
    from ensembench.results.stored import read_results

    results, progress = read_results(folder), ShownProgress()
    selected = select(results, dataset, model, strategy)
    output = output or _default_output(results, selected)
    page = output.with_name(f"{output.name.removesuffix('.joblib')}.md")
    kinds: dict[Path, Kind] = {output: "model", page: "summary"}

    def check() -> None:
        for path, kind in kinds.items():
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is no ordinary file. Name another with -o.")
            if not replace:
                check_replaceable(path, kind)

    check()
    summary = summary_markdown(results, *selected)
    exported = export_model(results, *selected, Execution(jobs), progress)
    predictor, content = exported.model.predictor, pickled(exported.model, exported.codes)
    text = f"{summary.rstrip()}\n\n{usage_markdown(exported, output.name)}"
    # Again, since the fit may have taken hours.
    check()
    write_together({output: content, page: text.encode(errors="replace")})
    for path, kind in kinds.items():
        record_written(path, kind)

    for note in predictor.final.notes:
        click.echo(f"note: {note}", err=True)
    for warning in exported.warnings:
        progress.warn(warning)
    click.echo(f"Fitted {' + '.join(_method(selected))} on all of {selected.dataset}.")
    for finding in exported.findings:
        click.echo(finding.text)
    click.echo(f"Parameters: {json.dumps(predictor.final.params, ensure_ascii=False)}")
    if (threshold := predictor.final.rule.probability) is not None:
        click.echo(f"It says {predictor.labels[1]!r} from a probability of {threshold:.3g}.")
    click.echo(f"Saved: {output}, and a page about it in {page}")
    click.echo(
        f"Next:  ensembench predict {shlex.quote(str(output))} NEW_ROWS.csv -o predictions.csv"
    )


def _method(selected: "Selected") -> list[str]:
    return [selected.model] if selected.strategy == "none" else [selected.model, selected.strategy]


def _default_output(results: "StoredResults", selected: "Selected") -> Path:
    from ensembench.config.schema import folder_name

    manifest, method = results.manifest, _method(selected)
    if "importance" in manifest["config"] and len(manifest["strategies"]) == 1:
        # `compare` picks a strategy by itself, and that must not move the file.
        method = [selected.model]
    return Path(f"{folder_name('-'.join([selected.dataset, *method]))}.joblib")
