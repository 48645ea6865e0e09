"""One experiment's steps: open its config, check it, compute what is missing, and draw it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ensembench.config.load import Experiment, WrittenConfig, experiment_from
from ensembench.core.errors import InputError
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.execution.progress import Progress
from ensembench.experiment.against import check_joins, with_protocol_of_rivals
from ensembench.experiment.ownership import check_ownership, manifest_to_resume
from ensembench.experiment.plan import Selection, make_plan
from ensembench.experiment.run import Finished, Work, carry_out, plan_work
from ensembench.experiment.studies.files import check_study_files
from ensembench.migrations.format_2 import config_to_resume
from ensembench.report.folder import check_writable
from ensembench.results.store import Store


@dataclass(frozen=True)
class Options:
    """How to run an experiment, and where to write it."""

    results: Path = Path("results")
    report: Path | None = None
    jobs: int | None = None
    selection: Selection = field(default_factory=Selection)
    scheduler: str | None = None
    other_versions: OtherVersions = "stop"
    reuse: bool = False
    replace: bool = False


def open_experiment(
    written: WrittenConfig, options: Options, metric: str | None = None
) -> Experiment:
    """The experiment of a config, with what its rivals or its earlier results settle."""
    data = written.data if metric is None else written.data | {"metric": metric}
    if data.get("against") is not None:
        data = with_protocol_of_rivals(replace(written, data=data))
        return experiment_from(data, written.base, written.origin, written.path)
    previous = None if options.replace else manifest_to_resume(written, options.results)
    resumed = config_to_resume(data, previous or {})
    experiment = experiment_from(resumed, written.base, written.origin, written.path)
    if resumed == data:
        return experiment
    note = (
        f"{experiment.config.name} was begun before tables were checked for leaks and metrics "
        "chosen for them, so it resumes as it was. For today's defaults, add --replace."
    )
    return replace(experiment, notes=(*experiment.notes, note), begun_unchecked=True)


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


def prepare(experiment: Experiment, options: Options, progress: Progress) -> Work:
    """Make every check, and find what is left to do. Nothing is fitted or written."""
    for folder in filter(None, [options.results, options.report]):
        if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
            raise InputError(f"{folder} cannot be a folder, because {blocking[0]} is a file.")
    plan = make_plan(experiment)
    name = experiment.config.name
    check_joins(plan, options.results / name)
    if not options.replace:
        check_ownership(plan, options.results / name)
    check_study_files(list(experiment.config.studies), options.results / name, options.replace)
    if options.report is not None:
        check_writable(options.report, name, options.replace)
    work = plan_work(
        plan, options.selection, options.results, options.other_versions, options.reuse
    )
    if not experiment.proposed:
        _tell_of_tables(experiment, progress)
    for warning in (*experiment.warnings, *plan.warnings):
        progress.warn(warning)
    for note in experiment.notes:
        progress.say(note)
    models = defaultdict(list)
    for (model, strategy), reason in plan.not_applicable.items():
        models[strategy, reason].append(model)
    for (strategy, reason), labels in models.items():
        named = ", ".join(labels)
        progress.say(f"{strategy} is not applicable to {named}, as {reason}; it is left out.")
    return work


@contextmanager
def sole_writer(work: Work, options: Options, progress: Progress) -> Iterator[None]:
    """Wait for any other run of this name, whose results may then turn out not to be ours."""
    if options.selection.shard is not None:
        # Shards are meant to run side by side.
        yield
        return
    store = Store(options.results)
    store.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.folder / f"{work.folder.name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.say(f"Waiting for another run that writes {work.folder}.")
        lock.acquire()
    try:
        if not options.replace:
            check_ownership(work.plan, work.folder)
        yield
    finally:
        lock.release()


def complete(work: Work, options: Options, progress: Progress) -> Finished:
    """Compute and write the results. The caller is their `sole_writer`."""
    timeout = work.plan.experiment.config.protocol.timeout
    execution = Execution(options.jobs, options.scheduler, timeout, options.other_versions == "mix")
    return carry_out(work, execution, progress)


def draw(done: Finished, options: Options) -> Path | None:
    """Refresh the experiment's part of the report, and return the PDF that holds it."""
    if options.report is None or not done.exported:
        return None
    # Plotting and typesetting libraries are slow to import, and often not wanted.
    from ensembench.report.build import refresh_report

    return refresh_report(options.results, options.report, done.results.name, options.replace)


def _tell_of_tables(experiment: Experiment, progress: Progress) -> None:
    for source in experiment.config.datasets:
        if hasattr(source, "target"):
            dataset = experiment.datasets[source.name]
            if not dataset.labels and getattr(source, "task", None) is None:
                progress.say(
                    f"{source.name}: the target is read as a quantity. If its numbers are "
                    "classes, give `task: classification`."
                )
            for finding in dataset.findings:
                progress.say(f"{source.name}: {finding.text} To undo: {finding.undo}.")
            for caveat in dataset.caveats:
                progress.warn(f"{source.name}: {caveat}")
