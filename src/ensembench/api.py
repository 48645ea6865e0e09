"""The Python interface: `run`, `compare`, and the `Results` that both return."""

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ensembench.config.load import ConfigLike, read_config
from ensembench.config.proposal import CompareOptions, costs_of
from ensembench.config.schema import folder_name, usable_name
from ensembench.core.errors import InputError
from ensembench.core.task_type import TaskName
from ensembench.execution.display import PythonProgress
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.experiment.plan import Selection
from ensembench.results.stored import StoredResults, read_results
from ensembench.workflow.comparison import file_source, plan_comparison, run_comparison
from ensembench.workflow.python_inputs import (
    FrameCopy,
    folder_of,
    removed_if_refused,
    with_objects_saved,
)
from ensembench.workflow.steps import Options, complete, draw, open_experiment, prepare, sole_writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ensembench.deploy.model import ExportedModel
    from ensembench.report.recommendation import Recommendation

Names = str | Collection[str] | None


class Results(StoredResults):
    """One experiment, as `run`, `compare` and `load_results` return it.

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

    @property
    def recommendation(self) -> "Recommendation":
        """The model to take, and why. It prints, shows in a notebook, and has the ``model``."""
        from ensembench.report.recommendation import recommend

        return recommend(self)

    def export(
        self,
        *,
        dataset: str | None = None,
        model: str | None = None,
        strategy: str | None = None,
        jobs: int | None = None,
    ) -> "ExportedModel":
        """Tune and fit one model on all rows, as ``ensembench export`` does.

        Parameters
        ----------
        dataset, model, strategy : str, optional
            Labels in `scores`. What is left open is filled with the best mean score.
        jobs : int, optional
            Workers. By default, one for each core.

        Returns
        -------
        estimator
            A fitted scikit-learn estimator that takes raw rows.
        """
        from ensembench.deploy.export import export_model

        progress = PythonProgress()
        exported = export_model(self, dataset, model, strategy, Execution(jobs), progress)
        for warning in exported.warnings:
            progress.warn(warning)
        return exported.model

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
        A YAML file, the name of a bundled config, or a mapping with a config's keys. In a
        mapping, a dataset may be ``{"data": frame, "target": …}``, and a model a class or an
        estimator.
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
    progress, written = PythonProgress(), read_config(config)
    folder = folder_of(written, options.results)
    with removed_if_refused(folder):
        experiment = open_experiment(with_objects_saved(written, folder), options, metric)
        work = prepare(experiment, options, progress)
    with sole_writer(work, options, progress):
        done = complete(work, options, progress)
    draw(done, options)
    return Results._of(done.results)


def compare(
    table: pd.DataFrame | str | os.PathLike[str],
    target: str,
    *,
    task: TaskName | None = None,
    positive: Any = None,
    drop: Names = None,
    trust: Names = None,
    as_is: bool = False,
    time: str | None = None,
    groups: str | None = None,
    folds: str | None = None,
    categorical: Names = None,
    text: Names = None,
    metric: str | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    strategies: Names = None,
    models: Names = None,
    effort: str = "standard",
    minutes: float | None = None,
    name: str | None = None,
    missing: Names = None,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    results: str | os.PathLike[str] = "results",
    report: str | os.PathLike[str] | None = "report",
    no_report: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    other_versions: OtherVersions = "stop",
    reuse: bool = False,
    replace: bool = False,
) -> Results:
    """Compare the models on one table, as ``ensembench compare`` does.

    Every keyword is the command's flag of that name, with the same default.

    Parameters
    ----------
    table : pandas.DataFrame or path
        A frame's dtypes are kept as declared, and a copy is saved beside the results.
    target : str
        The column to predict.
    task : {"classification", "regression"}, optional
        By default, a target with over ten different numbers is a quantity.
    positive : label or list of labels, optional
        The class that matters.
    drop, trust, categorical, text : str or list of str, optional
        Columns to leave out; to keep whatever the checks say; to read as categories; as free text.
    as_is : bool, default False
        Make no checks for leaks.
    time, groups, folds : str, optional
        The column that orders the rows; that keeps them together; that holds ready-made folds.
    metric : str, optional
        By default accuracy, F1 if a class is rare, and RMSE for a quantity.
    cost_fp, cost_fn : float, optional
        Choose by cost: that of a false alarm, and of a missed positive.
    strategies, models : str or list of str, optional
        Names from ``ensembench models``, in place of the usual ones.
    effort : {"quick", "standard", "thorough"}, default "standard"
    minutes : float, optional
        Size the search to this time, in place of `effort`.
    name : str, optional
        The folder in `results`. By default the file's name, or a frame's target and checksum.
    missing, sheet, header, separator, decimal, encoding : optional
        How a file was saved, where that cannot be told from it.
    report : path or None, default "report"
        Where the report is drawn, unless this is None or `no_report` is set.
    results, jobs, scheduler, other_versions, reuse, replace
        As in `run`.

    Returns
    -------
    Results
        With its ``recommendation``, and ``export()`` for the model.

    Raises
    ------
    InputError
        For a mistake in the table or the keywords, before anything is fitted.
    """
    report = None if no_report else report
    options = _options(
        results, report, jobs, Selection(), scheduler, other_versions, reuse, replace
    )
    keys = {
        "path": table, "target": target, "task": task, "positive": positive, "drop": _names(drop),
        "trust": _names(trust), "as_is": as_is or None, "time": time, "groups": groups,
        "folds": folds, "categorical": _names(categorical), "text": _names(text),
        "missing": _names(missing, ","), "sheet": sheet, "header": header, "separator": separator,
        "decimal": decimal, "encoding": encoding,
    }  # fmt: skip
    progress = PythonProgress()
    with ExitStack() as undoing:
        if isinstance(table, pd.DataFrame):
            copy = FrameCopy(table)
            name = usable_name(name or folder_name(f"{str(target)[:25]}-{copy.digest[:6]}"))
            undoing.enter_context(removed_if_refused(options.results / name))
            keys |= {"path": copy.save(options.results / name), "name": target}
        costs = costs_of(cost_fp, cost_fn)
        asked = CompareOptions(
            name, metric, costs, _names(models, ","), _names(strategies, ","), effort, minutes
        )
        comparison = plan_comparison(file_source(keys), asked, options, progress, progress.say)
    done = run_comparison(comparison, options, progress, progress.say)
    draw(done, options)
    return Results._of(done.results)


def _names(given: Names, separator: str | None = None) -> list[str] | None:
    if isinstance(given, str):
        return [each.strip() for each in given.split(separator)] if separator else [given]
    return None if given is None else list(given)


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
