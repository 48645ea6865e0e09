"""Running configs from start to report: shared by the Python interface and the command line."""

import os
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ensembench.config.load import ConfigLike, Experiment, load_experiment
from ensembench.core.dataset import Dataset
from ensembench.core.errors import InputError
from ensembench.runner.execute import Execution
from ensembench.runner.plan import Selection, make_plan
from ensembench.runner.progress import Progress
from ensembench.runner.run import OtherVersions, Work, carry_out, finish, survey
from ensembench.storage.results import Results
from ensembench.studies.run import StudyPlan, plan_studies, run_studies


@dataclass(frozen=True)
class Options:
    results: Path = Path("results")
    report: Path | None = None
    jobs: int | None = None
    selection: Selection = field(default_factory=Selection)
    scheduler: str | None = None
    other_versions: OtherVersions = "stop"


@dataclass(frozen=True, eq=False)
class Prepared:
    """An experiment that has passed every check."""

    work: Work
    studies: StudyPlan


@dataclass(frozen=True, eq=False)
class Done:
    results: Results
    failures: int
    exported: bool


def run(
    config: ConfigLike,
    *,
    results: str | os.PathLike[str] = "results",
    report: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    datasets: Collection[str] | None = None,
    models: Collection[str] | None = None,
    scheduler: str | None = None,
    other_versions: OtherVersions = "stop",
) -> Results:
    """Run what is not stored yet, write ``results/<name>/``, and return it.

    ``config`` is a path, the name of a bundled config, or a mapping with a config's keys.
    ``report`` is a folder to draw the report in. A task that fails raises a warning, and has its
    status and cause in ``scores``. The other arguments are those of ``ensembench run``.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is at least 1, or None for all cores; got {jobs}.")
    if other_versions not in ("stop", "recompute", "mix"):
        raise InputError(f"other_versions is 'stop', 'recompute' or 'mix'; got {other_versions!r}.")
    datasets, models = ([each] if isinstance(each, str) else each for each in (datasets, models))
    selection = Selection(datasets, models)
    report_folder = None if report is None else Path(report)
    options = Options(Path(results), report_folder, jobs, selection, scheduler, other_versions)
    progress = _Warnings()
    done = complete(prepare(load_experiment(config), options, progress), options, progress)
    draw(done, options)
    return done.results


def prepare(
    experiment: Experiment,
    options: Options,
    progress: Progress,
    loaded: dict[str, Dataset] | None = None,
) -> Prepared:
    for folder in filter(None, [options.results, options.report]):
        if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
            raise InputError(f"{folder} cannot be a folder, because {blocking[0]} is a file.")
    plan = make_plan(experiment, loaded)
    studies = plan_studies(experiment)
    work = survey(plan, options.selection, options.results, options.other_versions)
    for warning in experiment.warnings:
        progress.warn(warning)
    for source in experiment.config.datasets:
        if hasattr(source, "target") and source.name not in (loaded or {}):
            for caveat in plan.data[source.name].dataset.caveats:
                progress.warn(f"{source.name}: {caveat}")
    for (model, strategy), reason in plan.not_applicable.items():
        progress.say(f"{strategy} is not applicable to {model}, as {reason}; it is left out.")
    return Prepared(work, studies)


def refuse_shared_names(experiments: Iterable[Experiment]) -> None:
    seen: dict[str, Experiment] = {}
    for each in experiments:
        first = seen.setdefault(each.config.name.lower(), each)
        if first.config != each.config:
            raise each.origin.error(
                ("name",),
                f"{first.origin.name} is also called {each.config.name!r}, and one would replace "
                "the other's results. Give each its own `name`.",
            )


def complete(prepared: Prepared, options: Options, progress: Progress) -> Done:
    work = prepared.work
    timeout = work.plan.experiment.config.protocol.timeout
    execution = Execution(options.jobs, options.scheduler, timeout, options.other_versions == "mix")
    outcomes = carry_out(work, execution, progress)
    failures = 0
    if options.selection == Selection():
        failures = run_studies(
            prepared.studies, work.folder, execution, options.other_versions, progress
        )
    finished = finish(work, outcomes, progress)
    return Done(finished.results, failures + finished.failures, finished.exported)


def draw(done: Done, options: Options) -> Path | None:
    """Refresh the experiment's part of the report, and return the PDF that holds it."""
    if options.report is None or not done.exported:
        return None
    # Plotting and typesetting libraries are slow to import, and often not wanted.
    from ensembench.report.build import refresh_report

    return refresh_report(options.results, options.report, done.results.name)


class _Warnings(Progress):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)
