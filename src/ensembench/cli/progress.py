"""Progress on stderr: a bar in a terminal, plain lines elsewhere."""

import sys
import time

import click
from rich import progress as bars
from rich.console import Console

from ensembench.execution.progress import Progress

_SECONDS_BETWEEN_LINES = 10


class ShownProgress(Progress):
    def __init__(self) -> None:
        self._bar: bars.Progress | None = None
        self._title, self._total, self._done = "", 0, 0
        self._started = self._last_line = 0.0

    def say(self, message: str) -> None:
        if self._bar is None:
            click.echo(message, err=True)
        else:
            self._bar.console.out(message, highlight=False)

    def warn(self, message: str) -> None:
        self.say(f"warning: {message}")

    def begin(self, title: str, total: int) -> None:
        self._title, self._total, self._done = title, total, 0
        self._started = self._last_line = time.monotonic()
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
        self._done += 1
        now, last = time.monotonic(), self._done == self._total
        if seconds_left is None:
            seconds_left = (now - self._started) / self._done * (self._total - self._done)
        left = f"about {_duration(seconds_left)} left"
        left = f"done in {_duration(now - self._started)}" if last else left
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done, left=left)
        elif last or self._done == 1 or now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            self.say(f"{self._title}: {self._done}/{self._total} tasks, {left}")

    def end(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
