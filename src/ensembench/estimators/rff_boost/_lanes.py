# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""A SIMD value for compiled code: many floats on which ``+``, ``-`` and ``*`` act at once.

Writing the vectors out, where LLVM's vectoriser would need ``fastmath``, fixes the order of every
sum and so the bits of the result. LLVM maps them to whatever registers the CPU has.

The functions here run at compile time: each returns a Numba signature and its code generator.
Array positions are flat, and are not checked.
"""

import operator

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


def _floats_per_register() -> int:
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    flags = features.split(",")
    return 16 if "+avx512f" in flags else 8 if "+avx" in flags else 4


NARROW = _floats_per_register()
# Four registers a value: their instructions are independent, which hides each other's latency.
WIDE = 4 * NARROW

_INT32 = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype, count):
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}x{count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager, lanes):
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _pick(builder, vector, positions):
    mask = ir.Constant(ir.VectorType(_INT32, len(positions)), list(positions))
    return builder.shuffle_vector(vector, vector, mask)


def _spread(context, builder, value, given, lanes):
    """Copy a scalar to every lane; leave lanes as they are."""
    if isinstance(given, Lanes):
        return value
    blank = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    scalar = context.cast(builder, value, given, lanes.dtype)
    return _pick(builder, builder.insert_element(blank, scalar, _INT32(0)), [0] * lanes.count)


def _operands(context, builder, signature, values):
    pairs = zip(values, signature.args, strict=True)
    return [_spread(context, builder, *pair, signature.return_type) for pair in pairs]


def _call(builder, name, *vectors):
    kind = vectors[0].type
    symbol = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    prototype = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), vectors)


def _common(*operands):
    """The one lanes type among operands that are otherwise numbers."""
    found = {kind for kind in operands if not isinstance(kind, types.Number)}
    lanes = found.pop() if len(found) == 1 else None
    return lanes if isinstance(lanes, Lanes) else None


def _define_operator(operation, instruction):
    type_callable(operation)(lambda context: lambda left, right: _common(left, right))

    @lower_builtin(operation, Lanes, Lanes)
    @lower_builtin(operation, Lanes, types.Number)
    @lower_builtin(operation, types.Number, Lanes)
    def generate(context, builder, signature, values):
        return getattr(builder, instruction)(*_operands(context, builder, signature, values))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _address(context, builder, signature, values, count):
    array = signature.args[0]
    data = context.make_array(array)(context, builder, values[0]).data
    kind = ir.VectorType(context.get_data_type(array.dtype), count)
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


def _arithmetic(array):
    return types.float32 if isinstance(array.dtype, types.Integer) else array.dtype


def _loader(count):
    def load(typing, array, position):
        lanes = Lanes(_arithmetic(array), count)

        def generate(context, builder, signature, values):
            vector = builder.load(_address(context, builder, signature, values, count), align=1)
            if isinstance(array.dtype, types.Integer):
                return builder.sitofp(vector, context.get_value_type(lanes))
            return vector

        return lanes(array, types.intp), generate

    return intrinsic(load)


# Consecutive items of an array; integers become float32.
load = _loader(WIDE)
load_narrow = _loader(NARROW)


@intrinsic
def store(typing, array, position, lanes):
    def generate(context, builder, signature, values):
        address = _address(context, builder, signature, values, lanes.count)
        builder.store(values[2], address, align=1)

    if array.dtype == lanes.dtype:
        return types.void(array, types.intp, lanes), generate
    return None


@intrinsic
def prefetch(typing, array, position):
    """Ask for the memory that ``load`` would read. A position out of bounds does no harm."""

    def generate(context, builder, signature, values):
        start = _address(context, builder, signature, values, WIDE)
        start = builder.bitcast(start, cgutils.voidptr_t)
        prototype = ir.FunctionType(ir.VoidType(), [start.type, _INT32, _INT32, _INT32])
        hint = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        for line in range(0, WIDE * array.dtype.bitwidth // 8, 64):
            builder.call(hint, [builder.gep(start, [_INT32(line)]), *map(_INT32, (0, 3, 1))])

    return types.void(array, types.intp), generate


@intrinsic
def filled(typing, array, value):
    """Lanes of the kind that ``load(array, …)`` gives, each holding ``value``."""
    lanes = Lanes(_arithmetic(array), WIDE)

    def generate(context, builder, signature, values):
        return _spread(context, builder, values[1], value, lanes)

    return lanes(array, value), generate


@intrinsic
def to_float32(typing, x):
    lanes = Lanes(types.float32, x.count)

    def generate(context, builder, signature, values):
        return builder.fptrunc(values[0], context.get_value_type(lanes))

    return lanes(x), generate


@intrinsic
def fma(typing, a, b, c):
    """a·b + c, in one instruction where the CPU has it."""

    def generate(context, builder, signature, values):
        return _call(builder, "fmuladd", *_operands(context, builder, signature, values))

    return _common(a, b, c)(a, b, c), generate


@intrinsic
def add_product(typing, array, position, a, b):
    """Add each quarter of a·b to the ``NARROW`` items of an array from this position."""

    def generate(context, builder, signature, values):
        address = _address(context, builder, signature, values, NARROW)
        result = builder.load(address, align=1)
        for start in range(0, WIDE, NARROW):
            factors = [_pick(builder, value, range(start, start + NARROW)) for value in values[2:]]
            result = _call(builder, "fmuladd", *factors, result)
        builder.store(result, address, align=1)

    return types.void(array, types.intp, a, b), generate


@intrinsic
def polynomial(typing, x, coefficients):
    """c₀ + c₁x + c₂x² + … by Horner's rule."""

    def generate(context, builder, signature, values):
        scalars = cgutils.unpack_tuple(builder, values[1])
        terms = [_spread(context, builder, scalar, coefficients.dtype, x) for scalar in scalars]
        result = terms.pop()
        while terms:
            result = _call(builder, "fmuladd", result, values[0], terms.pop())
        return result

    return x(x, coefficients), generate


@intrinsic
def nearest_integer(typing, x):
    return x(x), lambda context, builder, signature, values: _call(builder, "rint", *values)


@intrinsic
def clip(typing, x, low, high):
    def generate(context, builder, signature, values):
        result, low, high = _operands(context, builder, signature, values)
        result = builder.select(builder.fcmp_ordered(">", result, low), result, low)
        return builder.select(builder.fcmp_ordered("<", result, high), result, high)

    return x(x, low, high), generate


@intrinsic
def power_of_two(typing, whole):
    """2ᵏ for whole numbers k from −126 to 127, built in a float32's exponent."""

    def generate(context, builder, signature, values):
        # Adding 2²³ leaves k plus the exponent's bias in the lowest bits.
        shifted = builder.fadd(values[0], ir.Constant(values[0].type, 2.0**23 + 127))
        integers = ir.VectorType(_INT32, whole.count)
        exponent = builder.shl(builder.bitcast(shifted, integers), ir.Constant(integers, 23))
        return builder.bitcast(exponent, values[0].type)

    return (whole(whole), generate) if whole.dtype == types.float32 else None


@intrinsic
def total(typing, lanes):
    """The sum of the lanes, added by halves."""

    def generate(context, builder, signature, values):
        vector = values[0]
        while (half := vector.type.count // 2) >= 1:
            low, high = (_pick(builder, vector, range(at, at + half)) for at in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _INT32(0))

    return lanes.dtype(lanes), generate
