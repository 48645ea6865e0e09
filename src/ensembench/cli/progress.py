"""Progress on stderr: a bar in a terminal, plain lines elsewhere."""

import sys

import click
from rich import progress as bars
from rich.console import Console

from ensembench.execution.display import CountingProgress

_SECONDS_BETWEEN_LINES = 10


class ShownProgress(CountingProgress):
    """The command line's progress."""

    _bar: bars.Progress | None = None

    def say(self, message: str) -> None:
        if self._bar is None:
            click.echo(message, err=True)
        else:
            self._bar.console.out(message, highlight=False)

    def warn(self, message: str) -> None:
        self.say(f"warning: {message}")

    def begin(self, title: str, total: int) -> None:
        super().begin(title, total)
        if sys.stderr.isatty():
            self._bar = bars.Progress(
                bars.TextColumn("{task.description}", markup=False),
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeElapsedColumn(),
                bars.TextColumn("{task.fields[left]}"),
                console=Console(stderr=True),
                refresh_per_second=4,
                redirect_stdout=False,
            )
            self._bar.add_task(title, total=total, left="")
            self._bar.start()

    def advance(self, seconds_left: float | None = None) -> None:
        super().advance(seconds_left)
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self.done, left=self.time_left)
        # By a fifth of the way, the time left has been measured.
        elif self.is_due(_SECONDS_BETWEEN_LINES) or self.done == self.total // 5 + 1:
            self.say(self.line)

    def end(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
