"""`--dry-run`: what a run would compute."""

from collections import Counter

import click

from ensembench.cli.listing import print_listing
from ensembench.execution.display import duration
from ensembench.execution.execute import Execution
from ensembench.experiment.estimate import Fits, estimate
from ensembench.experiment.run import Work
from ensembench.experiment.tasks import StudyTask


def print_plan(work: Work, jobs: int | None = None) -> None:
    """List the tasks of each method and study, then the fits of the whole run, and their time."""
    left = estimate(work)
    # An ensemble's members count, even where they were not selected.
    members = (member for task in work.pending.tasks for member in task.members)
    tasks = list(dict.fromkeys([*work.selected, *members]))
    parts = {task: task.study if isinstance(task, StudyTask) else task.method for task in tasks}
    planned, to_run = Counter(parts.values()), Counter(map(parts.get, work.pending.among(tasks)))
    rows: list[list[object]] = []
    lines = []
    for part, total in planned.items():
        stored, fits = total - to_run[part], left.parts.get(part, Fits())
        if isinstance(part, str):
            kind = work.plan.experiment.config.studies[part].kind
            lines.append(
                f"study {part} ({kind}): {total:,} tasks; {stored:,} stored, "
                f"{to_run[part]:,} to run, in {fits} fits."
            )
        else:
            candidates = len(part.recipe.candidates)
            rows.append([part.model, part.strategy, candidates, total, stored, to_run[part], fits])
    if left.importance.most:
        lines.append(f"importance: {left.importance} fits, to make the best model again.")
    if rows:
        header = ["model", "strategy", "candidates", "tasks", "stored", "to run", "fits to run"]
        print_listing(header, rows)
    datasets = len({task.data.dataset.name for task in tasks})
    lines.append(
        f"{work.plan.experiment.config.name}: {len(tasks):,} tasks on {datasets} "
        f"{'dataset' if datasets == 1 else 'datasets'}; {len(tasks) - to_run.total():,} stored, "
        f"{to_run.total():,} to run, in {left.fits} fits."
    )
    if hint := work.reuse_hint():
        lines.append(hint)
    if left.jobs and (workers := Execution(jobs).workers):
        cores = "1 core" if workers == 1 else f"{workers} cores"
        lines.append(f"A rough guess at the time: {duration(left.seconds(workers))} on {cores}.")
    click.echo("\n".join(lines))
