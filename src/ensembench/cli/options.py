"""The options that commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from ensembench.workflow.steps import Options

Command = TypeVar("Command", bound=Callable[..., Any])
FOLDER = click.Path(file_okay=False, path_type=Path)


def comma_list(_context: object, _option: object, given: tuple[str, ...]) -> list[str] | None:
    names = [name.strip() for text in given for name in text.split(",") if name.strip()]
    if given and not names:
        raise click.BadParameter("it names nothing.")
    return names or None


def _shard(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"write I/N with I from 1 to N, such as 2/8; got {text!r}.")
    return int(found[1]), int(found[2])


def together(options: list[Callable[[Any], Any]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Workers. [default: all cores]"
)
run_options = together([
    click.option("--results", type=FOLDER, default="results", metavar="DIR", show_default=True,
                 help="Where results and the task store are kept."),
    click.option("--report", type=FOLDER, default="report", metavar="DIR", show_default=True,
                 help="Where tables, figures and the PDF go."),
    click.option("--no-report", is_flag=True, help="Leave the report as it is."),
    jobs_option,
    click.option("--datasets", multiple=True, callback=comma_list, metavar="A,B",
                 help="Only these datasets."),
    click.option("--models", multiple=True, callback=comma_list, metavar="X,Y",
                 help="Only these models."),
    click.option("--reuse", is_flag=True,
                 help="Take unchanged cells from the experiment's exports."),
    click.option("--replace", is_flag=True,
                 help="Replace another experiment of this name, or files that are not ours."),
    click.option("--dry-run", is_flag=True, help="Show the tasks, the fits and what is stored."),
    click.option("--shard", callback=_shard, metavar="I/N",
                 help="Only the I-th of N equal parts, counting from 1."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option("--recompute", is_flag=True,
                 help="Recompute stored tasks that other library versions made."),
    click.option("--mix-versions", is_flag=True,
                 help="Keep stored tasks that other library versions made."),
])  # fmt: skip
# How a file was saved, where that cannot be told from the file.
LAYOUT = ("missing", "sheet", "header", "separator", "decimal", "encoding")
layout_options = together([
    click.option("--missing", multiple=True, callback=comma_list, metavar="A,B",
                 help="More words that mean a missing value."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--header", type=click.IntRange(min=0), metavar="LINE",
                 help="The line that holds the column names; 0 for none."),
    click.option("--separator", metavar="CHAR", help="What separates the columns."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250."),
])  # fmt: skip


def read_options(given: dict[str, Any]) -> "Options":
    from ensembench.experiment.plan import Selection
    from ensembench.workflow.steps import Options

    if given["recompute"] and given["mix_versions"]:
        raise click.UsageError("Choose one of --recompute and --mix-versions.")
    return Options(
        results=given["results"],
        report=None if given["no_report"] else given["report"],
        jobs=given["jobs"],
        selection=Selection(given["datasets"], given["models"], given["shard"]),
        scheduler=given["scheduler"],
        other_versions=(
            "recompute" if given["recompute"] else "mix" if given["mix_versions"] else "stop"
        ),
        reuse=given["reuse"],
        replace=given["replace"],
    )
