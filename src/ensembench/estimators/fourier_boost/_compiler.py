"""How the kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

f32 = np.float32
index = np.uintp  # Unsigned, so that Numba does not test for a negative index.


def kernel(function: Function, reorder: bool = False) -> Function:
    flags = {"contract", "nsz", "reassoc"} if reorder else {"contract", "nsz"}
    options = {"nogil": True, "error_model": "numpy", "fastmath": flags}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written to, so each process compiles.
        return cast(Function, numba.njit(**options)(function))


def summing_kernel(function: Function) -> Function:
    """A sum vectorises only if its terms may be reordered."""
    return kernel(function, reorder=True)
