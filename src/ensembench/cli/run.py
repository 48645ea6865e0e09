"""`ensembench run`."""

from typing import TYPE_CHECKING, Any

import click

from ensembench.cli.options import read_options, run_options

if TYPE_CHECKING:
    from ensembench.execution.progress import Progress
    from ensembench.experiment.run import Finished
    from ensembench.workflow.steps import Options


@click.command(short_help="Run the experiments that configs describe.")
@click.argument("configs", nargs=-1, required=True, metavar="CONFIG...")
@click.option("--metric", metavar="M", help="Tune and rank by this metric, not the config's.")
@run_options
def command(configs: tuple[str, ...], metric: str | None, dry_run: bool, **given: Any) -> int:
    """Run what is not stored yet, write results/<name>/, and refresh the report.

    CONFIG is a YAML file, or the name of a bundled one such as `quick`. A config that names
    Python code (`use: file.py:Class`) runs that code.
    """
    from ensembench.cli.dry_run import print_plan
    from ensembench.cli.progress import ShownProgress
    from ensembench.config.load import read_config
    from ensembench.workflow.steps import (
        complete,
        open_experiment,
        prepare,
        refuse_shared_names,
        sole_writer,
    )

    options, progress = read_options(given), ShownProgress()
    experiments = [open_experiment(read_config(config), options, metric) for config in configs]
    refuse_shared_names(experiments)
    status = 0
    # A mistake in the last config should not wait for the first to finish.
    for work in [prepare(experiment, options, progress) for experiment in experiments]:
        if dry_run:
            print_plan(work, options.jobs)
            continue
        with sole_writer(work, options, progress):
            done = complete(work, options, progress)
        status = max(status, show(done, options, progress))
    return status


def show(done: "Finished", options: "Options", progress: "Progress") -> int:
    """Draw the report and print the results. Returns the exit status."""
    from ensembench.workflow.steps import draw

    footer = [f"Results: {options.results / done.results.name}"] if done.exported else []
    try:
        if pdf := draw(done, options):
            footer.append(f"Report:  {pdf}, and {pdf.with_suffix('.html').name} beside it")
    finally:
        # A shard holds some splits of each cell, whose means would mislead.
        if (done.exported or options.selection.shard is None) and not done.results.scores.empty:
            from ensembench.report.terminal import print_results

            print_results(done.results, footer, commands=done.exported)
        elif footer:
            click.echo("\n".join(footer))
    if done.failures:
        progress.warn(f"failed tasks: {done.failures}. The same command retries just those.")
    return 1 if done.failures else 0
