"""`ensembench verify`."""

from pathlib import Path

import click

from ensembench.cli.options import jobs_option

_MOST_SHOWN = 30


@click.command(short_help="Recompute stored results and compare.")
@click.argument("folder", type=click.Path(path_type=Path), metavar="results/<name>")
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Recompute N tasks.")
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=100,
    metavar="S",
    show_default=True,
    help="Recompute tasks that took this many CPU seconds in all.",
)
@click.option("--all", "everything", is_flag=True, help="Recompute every task.")
@click.option("--tolerant", is_flag=True, help="In another environment, allow small differences.")
@jobs_option
def command(
    folder: Path,
    sample: int | None,
    seconds: float,
    everything: bool,
    tolerant: bool,
    jobs: int | None,
) -> int:
    """Recompute tasks from the manifest, without the task store, and compare them with the exports.

    The default sample takes about a minute. Results that name Python code run that code.
    """
    from ensembench.cli.progress import ShownProgress
    from ensembench.execution.execute import Execution
    from ensembench.experiment.plan import make_plan
    from ensembench.experiment.reopen import reopen
    from ensembench.experiment.verify import environment_changes, verify
    from ensembench.results.stored import open_results

    if sample and everything:
        raise click.UsageError("Choose one of --sample and --all.")
    results, faults = open_results(folder)
    experiment = reopen(results)
    elsewhere = environment_changes(results)
    execution = Execution(jobs, timeout=experiment.config.protocol.timeout)
    how = (sample, seconds, everything, tolerant and bool(elsewhere), execution, ShownProgress())
    verdict = verify(results, make_plan(experiment), *how)

    findings = [*verdict.changed, *(f"differs: {each}" for each in verdict.differences)]
    findings += [f"differs: {name}: {cause}" for name, cause in faults]
    for finding in findings[:_MOST_SHOWN]:
        click.echo(finding)
    if len(findings) > _MOST_SHOWN:
        click.echo(f"… and {len(findings) - _MOST_SHOWN} more.")
    if verdict.differences or verdict.tolerated:
        click.echo(f"Environment: {'; '.join(elsewhere) or 'the same as that of the run'}.")
    if verdict.outdated:
        click.echo(
            f"not recomputed: {', '.join(verdict.outdated)}, which came from an earlier version of "
            "one of our estimators. Run the config again to renew them."
        )
    if findings:
        return 1
    recomputed = f"{verdict.recomputed:,} recomputed tasks of {results.name}"
    if verdict.tolerated:
        rules = "; ".join(verdict.tolerances)
        click.echo(f"within tolerance: {verdict.tolerated} of {recomputed} differ ({rules}).")
    elif verdict.recomputed:
        click.echo(f"identical: {recomputed}.")
    else:
        click.echo(f"Nothing was verified: {results.name} has no task to recompute.")
        return 1
    return 0
