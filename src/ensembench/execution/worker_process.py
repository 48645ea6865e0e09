"""What runs inside a worker. Its imports are light, so that it is set up before any library."""

import ctypes
import faulthandler
import gc
import math
import os
import pickle
import signal
import sys
import textwrap
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import psutil
from joblib.externals.loky import process_executor

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
# Kept pickled, so that no job sees what an earlier one did to its copy.
_tables: dict[int, bytes] = {}


@dataclass(frozen=True)
class Preparation:
    """What a worker lacks for a job. None of it counts against the job's deadline."""

    # Sending the job's function imports its module.
    function: object
    warm_ups: Iterable[Callable[[], object]]
    new_tables: dict[int, bytes]
    old_tables: list[int]


class Reply(NamedTuple):
    result: Any
    failure: str | None
    left_processes: bool


def become_worker(parent: int, group: int | None) -> None:
    """Set up a new process, which joins the process group ``group``."""
    # Until the libraries are imported there is little to collect, and much to walk.
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32" and group is not None:
        os.setpgid(0, group)
        # Outside the terminal's own group, printing could otherwise suspend it.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    # Whatever a model prints is not a result.
    os.dup2(2, 1)
    # loky would retire a worker that has grown by 300 MB, which one large table is enough for.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        # The kernel's kill also reaches a worker that is stuck in C with the interpreter locked.
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # A process that a job detaches becomes this one's child, and so can be found.
        prctl(_PR_SET_CHILD_SUBREAPER, 1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def serve(
    preparation: Preparation | None, call: Callable[..., Any] | None, table: int | None
) -> Reply:
    """Prepare, then make the call; either may be absent."""
    try:
        if preparation is not None:
            _prepare(preparation)
        if call is None:
            return Reply(None, None, False)
        result = call() if table is None else call(pickle.loads(_tables[table]))
    except BaseException as error:
        return Reply(None, describe_error(error), _has_children())
    return Reply(result, None, _has_children())


def describe_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 300, placeholder='…')}"


def _prepare(preparation: Preparation) -> None:
    # A crash is reported in the results, not as a traceback on the user's terminal.
    faulthandler.disable()
    for key in preparation.old_tables:
        del _tables[key]
    _tables.update(preparation.new_tables)
    try:
        for warm_up in preparation.warm_ups:
            warm_up()
    finally:
        if preparation.warm_ups or not gc.isenabled():
            # The libraries' objects live for ever; the collector need not walk them again.
            gc.freeze()
            gc.enable()


def _has_children() -> bool:
    if sys.platform == "win32":
        return bool(psutil.Process().children())
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    return False


def _exit_with(parent: int) -> None:
    while psutil.pid_exists(parent) and (sys.platform == "win32" or os.getppid() == parent):
        time.sleep(0.5)
    os._exit(1)
