"""The command line, and the one place that turns errors into messages.

Each command imports its heavy libraries when it runs, so `--help` answers at once.
"""

import errno
import os
import sys
from collections.abc import Sequence

import click

from ensembench.cli import (
    compare,
    datasets,
    draw,
    export,
    models,
    predict,
    report,
    run,
    stats,
    verify,
)
from ensembench.core.errors import InputError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="ensembench")
def commands() -> None:
    """Which ensemble method should I use, and is the difference real?

    Try `ensembench run quick`, or `ensembench compare FILE --target COLUMN` on your own table.
    """


for module in (run, compare, report, verify, stats, export, predict, datasets, models, draw):
    commands.add_command(module.command, module.__name__.rpartition(".")[2])


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        return commands.main(arguments, "ensembench", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        return _stop(f"error: {error}", BAD_INPUT)
    except (click.Abort, KeyboardInterrupt):
        return _stop(
            "Interrupted. Finished tasks are stored; the same command goes on.", INTERRUPTED
        )
    except MemoryError:
        return _stop("error: out of memory. Finished tasks are stored.", FAILED)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "The disk is full: free some space, then run the command again. " if full else ""
        message = f"error: {place}{error.strerror or error}. {advice}Earlier results are untouched."
        return _stop(message, FAILED)


def _stop(message: str, status: int) -> int:
    click.echo(message, err=True)
    return status
