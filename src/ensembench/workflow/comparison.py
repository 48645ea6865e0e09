"""`compare`: from a user's table to a proposed experiment, and through it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from pydantic import ValidationError

from ensembench.config.proposal import CompareOptions, Proposal, propose
from ensembench.config.saved import check_config, save_config
from ensembench.core.errors import InputError
from ensembench.datasets.sources import FileSource, read_source
from ensembench.execution.progress import Progress
from ensembench.execution.workers import kept_workers
from ensembench.experiment.run import Finished, Work
from ensembench.workflow.steps import Options, complete, prepare, sole_writer
from ensembench.workflow.time_budget import TimeBudget

Tell = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Comparison:
    """A proposal that has passed every check."""

    proposal: Proposal
    work: Work
    budget: TimeBudget | None


def file_source(keys: dict[str, Any]) -> FileSource:
    """A table's entry, from the options that were given."""
    try:
        return FileSource(**{k: v for k, v in keys.items() if v is not None and v != ()})
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{first['loc'][0]}: " if first["loc"] else ""
        raise InputError(place + first["msg"].removeprefix("Value error, ")) from None


def plan_comparison(
    source: FileSource, asked: CompareOptions, options: Options, progress: Progress, tell: Tell
) -> Comparison:
    """Read the table, and say how it was read and what is chosen for it. Nothing is written."""
    started = monotonic()
    reading = read_source(source, Path.cwd())
    for line in reading.account:
        tell(line)
    for finding in reading.dataset.findings:
        tell(f"{finding.text} To undo: {finding.undo}.")
    for caveat in reading.dataset.caveats:
        progress.warn(caveat)
    proposal = propose(source, reading.dataset, asked, options.results)
    budget = None
    if asked.minutes is not None:
        budget = TimeBudget(started, asked.minutes * 60, proposal, options)
        proposal = proposal.with_trials(budget.first_trials())
    for line in proposal.reasons:
        tell(line)
    work = prepare(proposal.experiment, options, progress)
    check_config(proposal, options.replace)
    return Comparison(proposal, work, budget)


def run_comparison(
    comparison: Comparison, options: Options, progress: Progress, tell: Tell
) -> Finished:
    proposal, work = comparison.proposal, comparison.work
    with sole_writer(work, options, progress), kept_workers():
        check_config(proposal, options.replace)
        if comparison.budget is not None:
            proposal = _grown(proposal, comparison.budget, options, progress, tell)
            work = prepare(proposal.experiment, options, Progress())
        for line in save_config(proposal):
            tell(line)
        tell("")
        return complete(work, options, progress)


def _grown(
    proposal: Proposal, budget: TimeBudget, options: Options, progress: Progress, tell: Tell
) -> Proposal:
    """Time some trials and add more, in stages. The last stage is left to the caller."""
    is_last = False
    while not is_last:
        stage = proposal.with_trials(proposal.trials, bare=True)
        # Each stage leaves a config and results that agree, should the run be stopped.
        for line in save_config(stage)[:-1]:
            tell(line)
        started = monotonic()
        work = prepare(stage.experiment, replace(options, report=None), Progress())
        timings = complete(work, options, progress).results.timings
        trials, is_last = budget.next_trials(proposal.trials, timings, monotonic() - started)
        proposal = proposal.with_trials(trials)
    counts = ", ".join(f"{model} {count}" for model, count in proposal.trials.items())
    tell(f"Trials that fit the time: {counts}.")
    return proposal
