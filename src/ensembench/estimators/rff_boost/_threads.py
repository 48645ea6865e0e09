# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""Threads that run one compiled function side by side, and a barrier at which they meet.

Numba's own thread pool is not used: depending on the system it does not survive a fork, or two
fits at once.
"""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import intrinsic

from ensembench.estimators._compile import helper
from ensembench.estimators.rff_boost._problem import Array

if sys.platform == "win32":
    _system_yield = ctypes.windll.kernel32.SwitchToThread
else:
    _system_yield = ctypes.CDLL(None).sched_yield
binding.add_symbol("ensembench_yield", ctypes.cast(_system_yield, ctypes.c_void_p).value)
_yield_core = types.ExternalFunction("ensembench_yield", types.int32())

_ARRIVALS, _CANCELLED = 0, 1


@intrinsic
def _atomic_add(typing, array, position, amount):
    def generate(context, builder, signature, values):
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "seq_cst")

    return types.int64(array, types.intp, types.int64), generate


@helper(_nrt=False)
def meet(barrier: Array, n_threads: int) -> None:
    """Return when all the threads have called this equally often, or the work is cancelled."""
    goal = (_atomic_add(barrier, _ARRIVALS, 1) // n_threads + 1) * n_threads
    while _atomic_add(barrier, _ARRIVALS, 0) < goal and not _atomic_add(barrier, _CANCELLED, 0):
        _yield_core()


def run_together(work: Callable[[int, Array], None], n_threads: int) -> None:
    """Call ``work(rank, barrier)`` on each of ``n_threads`` threads, this one among them."""
    barrier = np.zeros(2, dtype=np.int64)
    if n_threads == 1:
        work(0, barrier)
        return

    def work_or_cancel(rank: int) -> None:
        try:
            work(rank, barrier)
        except BaseException:
            barrier[_CANCELLED] = 1
            raise

    with ThreadPoolExecutor(n_threads - 1) as pool:
        try:
            others = [pool.submit(work_or_cancel, rank) for rank in range(1, n_threads)]
            work(0, barrier)
            for other in others:
                other.result()
        finally:
            barrier[_CANCELLED] = 1  # After Ctrl-C nobody may be left waiting for this thread.
