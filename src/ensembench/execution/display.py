"""Showing progress: the count and the time left in words, and a bar in a notebook."""

import html
import time
import warnings
from importlib import import_module
from typing import Any

from rich.console import Console

from ensembench.execution.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.25


class CountingProgress(Progress):
    """Counts a stage's tasks, and words the time that it has left or has taken."""

    def __init__(self) -> None:
        self.title, self.total, self.done, self.time_left = "", 0, 0, ""
        self._started = self._shown = 0.0

    def begin(self, title: str, total: int) -> None:
        self.title, self.total, self.done, self.time_left = title, total, 0, ""
        self._started = self._shown = time.monotonic()

    def advance(self, seconds_left: float | None = None) -> None:
        self.done += 1
        elapsed = time.monotonic() - self._started
        if seconds_left is None:
            seconds_left = elapsed / self.done * (self.total - self.done)
        if self.done == self.total:
            self.time_left = f"done in {duration(elapsed)}"
        else:
            self.time_left = f"about {duration(seconds_left)} left"

    @property
    def line(self) -> str:
        count = f"{self.title}: {self.done}/{self.total} tasks"
        return f"{count}, {self.time_left}" if self.time_left else count

    def is_due(self, seconds: float) -> bool:
        """Whether to show the count now, if that is done at the end and every so many seconds."""
        if self.done < self.total and time.monotonic() - self._shown < seconds:
            return False
        self._shown = time.monotonic()
        return True


class PythonProgress(CountingProgress):
    """For a caller in Python: warnings, and in a notebook also messages and a bar."""

    def __init__(self) -> None:
        super().__init__()
        self._in_notebook = Console().is_jupyter
        self._bar: Any = None

    def say(self, message: str) -> None:
        if self._in_notebook:
            print(message)

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)

    def begin(self, title: str, total: int) -> None:
        super().begin(title, total)
        if self._in_notebook:
            display = import_module("IPython.display").display
            self._bar = display(self._output(), raw=True, display_id=True)

    def advance(self, seconds_left: float | None = None) -> None:
        super().advance(seconds_left)
        if self._bar is not None and self.is_due(_SECONDS_BETWEEN_UPDATES):
            self._bar.update(self._output(), raw=True)

    def end(self) -> None:
        if self._bar is not None and self.done < self.total:
            self.time_left = "stopped"
            self._bar.update(self._output(), raw=True)
        self._bar = None

    def _output(self) -> dict[str, str]:
        """Plain HTML, which needs no widget extension and stays in a saved notebook."""
        bar = f'<progress value="{self.done}" max="{self.total}"></progress>'
        return {"text/html": f"{bar} {html.escape(self.line)}", "text/plain": self.line}


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
