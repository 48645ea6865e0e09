"""Polynomial cos, sin and exp on lanes: the C library's versions take one number at a time.

Angles are in turns (1 turn = 2π), so that removing whole turns is exact at any size, and
exponents are in base 2. The short polynomials are minimax fits on [−½, ½].
"""

import math
from typing import Any, TypeAlias

from ensembench.estimators._compile import inlined
from ensembench.estimators.rff_boost._lanes import fma, nearest_integer, polynomial, power_of_two

Lanes: TypeAlias = Any

TURN = 2 * math.pi
LOG2_E = 1 / math.log(2)

_COS = (1.0, -19.7392058, 64.9391622, -85.4507693, 60.1719039, -25.9814507, 6.5458771)
_SIN = (6.28305579, -41.3312135, 81.3668018, -74.4779219, 32.7812346)
_EXP2M1 = (0.693147143, 0.240223513, 0.0555050021, 0.00966625023, 0.0013333548)
_TAYLOR_COS = tuple((-1) ** k * TURN ** (2 * k) / math.factorial(2 * k) for k in range(15))


@inlined
def cos_sin(turns: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine within 1e-6, and the sine, which only steers the searches, within 1e-5."""
    rest = turns - nearest_integer(turns)
    square = rest * rest
    return polynomial(square, _COS), rest * polynomial(square, _SIN)


@inlined
def precise_cos(turns: Lanes) -> Lanes:
    """The cosine within 1e-14, for float64 lanes."""
    rest = turns - nearest_integer(turns)
    return polynomial(rest * rest, _TAYLOR_COS)


@inlined
def exp2(x: Lanes) -> tuple[Lanes, Lanes]:
    """2ˣ and 2ˣ − 1, each within a relative 1e-6, for float32 lanes with |x| ≤ 125."""
    whole = nearest_integer(x)
    rest = x - whole
    scale = power_of_two(whole)
    excess = rest * polynomial(rest, _EXP2M1)
    return fma(scale, excess, scale), fma(scale, excess, scale - 1.0)
