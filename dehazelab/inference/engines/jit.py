"""Compiles the fused passes from Python to vector instructions, with LLVM.

A kernel is run once on symbols, which record its arithmetic. Its loops over ``loop`` and ``lanes``
become machine loops, and any other Python in it is unrolled. That takes milliseconds, so nothing
is kept on disk; numba takes longer to import than a photograph takes to dehaze.

Nothing checks a kernel's indices, so its caller must check the arrays' shapes.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, partialmethod, reduce
from itertools import chain
from typing import Any

import numpy as np
from llvmlite import binding, ir

from dehazelab.inference.threads import fork_safe_lock

_INDEX, _INT, _FLOAT = ir.IntType(64), ir.IntType(32), ir.FloatType()
_ELEMENTS = {"B": ir.IntType(8), "H": ir.IntType(16), "f": _FLOAT}
_compiling = fork_safe_lock()
_code = ir.IRBuilder()
"""Where the kernel that is being compiled is recorded."""

type Number = Value | float


@dataclass
class Value:
    """An integer, a float32 or a vector of float32, known only when the kernel runs."""

    ir: Any

    def _arithmetic(self, on_integers: str, on_floats: str, other: Number) -> Value:
        left, right = _alike(self, other)
        if left.type == _INDEX:
            return Value(getattr(_code, on_integers)(left, right))
        return Value(getattr(_code, on_floats)(left, right, flags=["contract"]))

    __add__ = __radd__ = partialmethod(_arithmetic, "add", "fadd")
    __mul__ = __rmul__ = partialmethod(_arithmetic, "mul", "fmul")
    __sub__ = partialmethod(_arithmetic, "sub", "fsub")
    __truediv__ = __floordiv__ = partialmethod(_arithmetic, "sdiv", "fdiv")
    __mod__ = partialmethod(_arithmetic, "srem", "frem")

    def __gt__(self, other: Number) -> Value:
        left, right = _alike(self, other)
        compare = _code.icmp_signed if left.type == _INDEX else _code.fcmp_ordered
        return Value(compare(">", left, right))

    def to_float(self) -> Value:
        return Value(_code.sitofp(self.ir, _FLOAT))

    def to_index(self) -> Value:
        return Value(_code.fptosi(self.ir, _INDEX))


@dataclass
class Lanes:
    """``count`` neighbours on an array's last axis, which are read and written as one vector."""

    start: Value
    count: int

    def __add__(self, shift: int) -> Lanes:
        return replace(self, start=self.start + shift)

    def times(self, size: int) -> Lanes:
        """The same places, on an axis that has ``size`` values for each."""
        return Lanes(self.start * size, self.count * size)


@dataclass
class Array:
    """A C-contiguous array of uint8, uint16 or float32, whose elements are read as float32."""

    pointer: Any
    element: Any
    shape: tuple[Value, ...]

    def _locate(self, index: Any) -> tuple[Any, Callable[[Any], Any]]:
        """The address, and what makes an element's type that of all the indexed elements."""
        *outer, last = index if isinstance(index, tuple) else (index,)
        offset = Value(_INDEX(0))
        positions = (*outer, last.start if isinstance(last, Lanes) else last)
        for size, position in zip(self.shape, positions, strict=True):
            offset = offset * size + position
        address = _code.gep(self.pointer, [offset.ir], source_etype=self.element)
        return address, lambda of: ir.VectorType(of, last.count) if isinstance(last, Lanes) else of

    def __getitem__(self, index: Any) -> Value:
        address, sized = self._locate(index)
        value = _code.load(address, typ=sized(self.element), align=1)
        return Value(value if self.element == _FLOAT else _code.uitofp(value, sized(_FLOAT)))

    def __setitem__(self, index: Any, value: Value) -> None:
        """An integer array takes the whole part of a value, which must be in its range."""
        address, sized = self._locate(index)
        stored = value.ir
        if self.element != _FLOAT:
            stored = _code.trunc(_code.fptosi(stored, sized(_INT)), sized(self.element))
        _code.store(stored, address, align=1)


def loop(start: Value | int, stop: Value) -> Iterator[Value]:
    """``range(start, stop)``. Only arrays carry values from one turn to the next."""
    before, (test, body, after) = _code.block, (_code.append_basic_block() for _ in range(3))
    _code.branch(test)
    _code.position_at_end(test)
    index = Value(_code.phi(_INDEX))
    index.ir.add_incoming(_alike(index, start)[1], before)
    _code.cbranch((stop > index).ir, body, after)
    _code.position_at_end(body)
    yield index
    index.ir.add_incoming((index + 1).ir, _code.block)
    _code.branch(test)
    _code.position_at_end(after)


def lanes(length: Value) -> Iterator[Lanes]:
    """Cover ``range(length)`` with whole vectors, and what is left one at a time."""
    width = 16 if binding.get_host_cpu_features().get("avx512f") else 8
    yield from (Lanes(n * width, width) for n in loop(0, length // width))
    yield from (Lanes(n, 1) for n in loop(length - length % width, length))


def when(condition: Value) -> AbstractContextManager[None]:
    return _code.if_then(condition.ir)


def maximum(first: Value, *others: Number) -> Value:
    return reduce(lambda a, b: _select(a > b, a, b), others, first)


def minimum(first: Value, second: Number) -> Value:
    return _select(first > second, second, first)


def interleave(vectors: Sequence[Value]) -> Value:
    """From vectors of red, green and blue, say, one vector of pixels."""
    count = vectors[0].ir.type.count
    joined = _shuffle(
        vectors[0].ir, vectors[0].ir, [n // len(vectors) for n in range(count * len(vectors))]
    )
    size = joined.type.count
    for place, vector in enumerate(vectors[1:], start=1):
        spread = _shuffle(vector.ir, vector.ir, [n // len(vectors) for n in range(size)])
        joined = _shuffle(
            joined, spread, [n + size * (n % len(vectors) == place) for n in range(size)]
        )
    return Value(joined)


def deinterleave(vector: Value, parts: int) -> list[Value]:
    """The inverse of ``interleave``."""
    places = (range(part, vector.ir.type.count, parts) for part in range(parts))
    return [Value(_shuffle(vector.ir, vector.ir, each)) for each in places]


def _shuffle(first: Any, second: Any, places: Sequence[int]) -> Any:
    return _code.shuffle_vector(first, second, ir.VectorType(_INT, len(places))(list(places)))


def _select(condition: Value, chosen: Number, otherwise: Number) -> Value:
    return Value(_code.select(condition.ir, *_alike(chosen, otherwise)))


def _alike(*numbers: Number) -> list[Any]:
    """The numbers in one type: constants take the others' type, and scalars fill a vector."""
    types = [number.ir.type for number in numbers if isinstance(number, Value)]
    vector = next((each for each in types if isinstance(each, ir.VectorType)), None)

    def converted(number: Number) -> Any:
        value = number.ir if isinstance(number, Value) else (_FLOAT if vector else types[0])(number)
        if not vector or value.type == vector:
            return value
        single = _code.insert_element(vector(ir.Undefined), value, _INT(0))
        return _shuffle(single, single, [0] * vector.count)

    return list(map(converted, numbers))


def kernel(source: Callable[..., None]) -> Callable[..., None]:
    """Compile a function of arrays, ints and floats, on first use for each choice of their types.

    Keyword arguments are constants, and get a compilation for each value. It runs without the GIL.
    """

    def run(*arguments: np.ndarray | float, **constants: int) -> None:
        kinds, values = zip(*map(_describe, arguments), strict=True)
        with _compiling:
            function, _ = _compile(source, kinds, **constants)
        function(*chain.from_iterable(values))

    return run


def _describe(argument: np.ndarray | float) -> tuple[Any, Sequence[float]]:
    """What a compilation depends on, and what the machine code is passed."""
    if isinstance(argument, np.ndarray):
        if not (argument.flags.c_contiguous and argument.dtype.isnative):
            raise ValueError("A kernel takes C-contiguous arrays in the machine's byte order.")
        return (argument.dtype.char, argument.ndim), (argument.ctypes.data, *argument.shape)
    return type(argument), (argument,)


@cache
def _compile(source: Callable[..., None], kinds: tuple[Any, ...], **constants: int) -> Any:
    """The function, and the engine that owns its code."""
    global _code
    pointer = ir.PointerType()
    scalars = {int: [_INDEX], float: [_FLOAT]}
    types = [each for kind in kinds for each in scalars.get(kind) or [pointer, *[_INDEX] * kind[1]]]
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), types), "kernel")
    _code, passed = ir.IRBuilder(function.append_basic_block()), iter(function.args)

    def symbol(kind: Any) -> Value | Array:
        if kind in scalars:
            return Value(next(passed))
        return Array(next(passed), _ELEMENTS[kind[0]], tuple(symbol(int) for _ in range(kind[1])))

    source(*map(symbol, kinds), **constants)
    _code.ret_void()

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(
        binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(function.module)), machine)
    engine.finalize_object()
    in_c = {pointer: ctypes.c_void_p, _INDEX: ctypes.c_int64, _FLOAT: ctypes.c_float}
    signature = ctypes.CFUNCTYPE(None, *(in_c[each] for each in types))
    return signature(engine.get_function_address("kernel")), engine
