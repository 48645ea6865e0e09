"""BLAS adds in an order that depends on its thread count, and so would our bits."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_fits = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first fit in sets it and the last out lifts it."""
    global _fits
    with _lock:
        if not _fits:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _fits += 1
    try:
        yield
    finally:
        with _lock:
            _fits -= 1
            if not _fits:
                _limit.close()
