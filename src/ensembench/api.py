"""The Python interface: `run`, `compare`, and the `Results` that both return."""

import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from ensembench.config.load import ConfigLike, read_config
from ensembench.core.errors import InputError
from ensembench.execution.execute import OtherVersions
from ensembench.execution.progress import Progress
from ensembench.experiment.plan import Selection
from ensembench.results.stored import StoredResults, read_results
from ensembench.workflow.steps import Options, complete, draw, open_experiment, prepare, sole_writer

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
    metric: str | None = None,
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
    metric : str, optional
        Tune and rank by this one, and not by the config's.

    Returns
    -------
    Results
        A task that failed raises a warning, and has its status and cause in ``scores``.

    Raises
    ------
    InputError
        For a mistake in the config or the data, before anything is fitted.
    """
    selection = Selection(_names(datasets), _names(models))
    options = _options(results, report, jobs, selection, scheduler, other_versions, reuse, replace)
    progress = _Warnings()
    work = prepare(open_experiment(read_config(config), options, metric), options, progress)
    with sole_writer(work, options, progress):
        done = complete(work, options, progress)
    draw(done, options)
    return Results._of(done.results)


def _names(given: Collection[str] | None) -> list[str] | None:
    return None if given is None else [given] if isinstance(given, str) else list(given)


def _options(
    results: str | os.PathLike[str],
    report: str | os.PathLike[str] | None,
    jobs: int | None,
    selection: Selection,
    scheduler: str | None,
    other_versions: OtherVersions,
    reuse: bool,
    replace: bool,
) -> Options:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is at least 1, or None for all cores; got {jobs}.")
    if other_versions not in ("stop", "recompute", "mix"):
        raise InputError(f"other_versions is 'stop', 'recompute' or 'mix'; got {other_versions!r}.")
    folder = None if report is None else Path(report)
    return Options(
        Path(results), folder, jobs, selection, scheduler, other_versions, reuse, replace
    )


class _Warnings(Progress):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)
