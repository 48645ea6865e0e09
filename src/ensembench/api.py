"""Running configs from start to report: shared by the Python interface and the command line."""

import os
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from ensembench.config.load import ConfigLike, Experiment, load_experiment
from ensembench.core.errors import InputError
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.execution.progress import Progress
from ensembench.experiment.ownership import check_ownership
from ensembench.experiment.plan import Selection, make_plan
from ensembench.experiment.run import Finished, Work, carry_out, plan_work
from ensembench.experiment.studies.run import check_study_files
from ensembench.report.folder import check_writable
from ensembench.results.stored import StoredResults, read_results
from ensembench.tables.dataset import Dataset

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(StoredResults):
    """One experiment, as `run` and `load_results` return it.

    A cell is one dataset, model, strategy and outer split.

    Attributes
    ----------
    folder : pathlib.Path
    manifest : dict
        The config with its defaults filled in, checksums, library versions and the CPU.
    scores : pandas.DataFrame
        A row per cell: its status, chosen parameters and every metric, as a fraction.
    timings : pandas.DataFrame
        CPU seconds of each finished cell.
    inner_cv : pandas.DataFrame
        The inner scores of every candidate or trial.
    datasets : pandas.DataFrame
        Sizes, labels, credits and caveats.
    """

    @classmethod
    def _of(cls, stored: StoredResults) -> Self:
        return cls(**{each.name: getattr(stored, each.name) for each in fields(stored)})

    def tables(self) -> dict[str, pd.DataFrame]:
        """The report's tables, by name."""
        from ensembench.report import notebook

        return dict(notebook.tables(self))

    def figures(self) -> Mapping[str, "Figure"]:
        """The report's figures, by name. Each is drawn when it is asked for."""
        from ensembench.report import notebook

        return notebook.figures(self)

    def _repr_html_(self) -> str:
        from ensembench.report import notebook

        return notebook.summary_html(self)

    def __repr__(self) -> str:
        return f"<Results {self.name!r}: {len(self.scores)} tasks, in {self.folder}>"


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Open an experiment's results, of this release or of any earlier one.

    Parameters
    ----------
    folder : path
        Such as ``results/quick``.

    Returns
    -------
    Results

    Raises
    ------
    InputError
        If a file is missing, was cut short or edited, or comes from a later release.
    """
    return Results._of(read_results(folder))


@dataclass(frozen=True)
class Options:
    results: Path = Path("results")
    report: Path | None = None
    jobs: int | None = None
    selection: Selection = field(default_factory=Selection)
    scheduler: str | None = None
    other_versions: OtherVersions = "stop"
    reuse: bool = False
    replace: bool = False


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
    reuse: bool = False,
    replace: bool = False,
) -> Results:
    """Run what is not stored yet, write ``results/<name>/``, and return it.

    Parameters
    ----------
    config : path, str or mapping
        A YAML file, the name of a bundled config, or a mapping with a config's keys.
    results : path, default "results"
        Where the results and the task store are kept.
    report : path, optional
        A folder to draw the report in. By default none is drawn.
    jobs : int, optional
        Workers. By default, one for each core.
    datasets, models : collection of str, optional
        Run only these.
    scheduler : str, optional
        The address of a Dask scheduler to run on.
    other_versions : {"stop", "recompute", "mix"}, default "stop"
        What to do with stored tasks that other library versions computed.
    reuse : bool, default False
        Take unchanged cells from the experiment's exports.
    replace : bool, default False
        Consent to replace another experiment of the same name, or files that are not ours.

    Returns
    -------
    Results
        A task that failed raises a warning, and has its status and cause in ``scores``.

    Raises
    ------
    InputError
        For a mistake in the config or the data, before anything is fitted.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is at least 1, or None for all cores; got {jobs}.")
    if other_versions not in ("stop", "recompute", "mix"):
        raise InputError(f"other_versions is 'stop', 'recompute' or 'mix'; got {other_versions!r}.")
    datasets, models = ([each] if isinstance(each, str) else each for each in (datasets, models))
    selection = Selection(datasets, models)
    report_folder = None if report is None else Path(report)
    options = Options(
        Path(results), report_folder, jobs, selection, scheduler, other_versions, reuse, replace
    )
    progress = _Warnings()
    done = complete(prepare(load_experiment(config), options, progress), options, progress)
    draw(done, options)
    return Results._of(done.results)


def prepare(
    experiment: Experiment,
    options: Options,
    progress: Progress,
    loaded: dict[str, Dataset] | None = None,
) -> Work:
    """Make every check, and find what is left to do. Nothing is fitted or written."""
    for folder in filter(None, [options.results, options.report]):
        if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
            raise InputError(f"{folder} cannot be a folder, because {blocking[0]} is a file.")
    plan = make_plan(experiment, loaded)
    name = experiment.config.name
    if not options.replace:
        check_ownership(plan, options.results / name, from_table=loaded is not None)
    check_study_files(list(experiment.config.studies), options.results / name, options.replace)
    if options.report is not None:
        check_writable(options.report, name, options.replace)
    work = plan_work(
        plan, options.selection, options.results, options.other_versions, options.reuse
    )
    of_studies = [w for s in work.studies for c in s.contenders.values() for w in c.warnings]
    for warning in (*experiment.warnings, *plan.warnings, *of_studies):
        progress.warn(warning)
    for source in experiment.config.datasets:
        if hasattr(source, "target") and source.name not in (loaded or {}):
            for caveat in plan.data[source.name].dataset.caveats:
                progress.warn(f"{source.name}: {caveat}")
    for (model, strategy), reason in plan.not_applicable.items():
        progress.say(f"{strategy} is not applicable to {model}, as {reason}; it is left out.")
    return work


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


def complete(work: Work, options: Options, progress: Progress) -> Finished:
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


class _Warnings(Progress):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)
