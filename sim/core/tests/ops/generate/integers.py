"""Operations on integers and booleans."""

import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from values import (
    INTS,
    Function,
    int_edges,
    mangle,
    read,
    saturate,
    signed,
    table,
    unsigned,
    width,
)

WIDTHS = (*INTS, "i4", "i24", "i48")


def bits_of(x: int, bits: int) -> str:
    return f"{unsigned(x, bits):0{bits}b}"


def spellings(names: str, types: Sequence[str], is_signed: bool) -> list[str]:
    """Fills in {s} or {S} for the sign, and {I} for Intel's; `cl:` marks an OpenCL C name."""
    letter = "s" if is_signed else "u"
    found = []
    for name in names.format(s=letter, S=letter.upper(), I="I" if is_signed else "U").split():
        if name.startswith("llvm."):
            found.append(f"{name}.{types[0]}")
        elif not name.startswith("cl:"):
            found.append(name)
        elif types[0] in ("i8", "i64"):
            found.append(mangle(name[3:], types, is_signed))
    return found


class Integers:
    """The operations at one width and sign."""

    def __init__(self, ty: str, is_signed: bool) -> None:
        self.ty, self.bits, self.is_signed = ty, width(ty), is_signed
        self.edges = int_edges(ty)

    def read(self, x: int) -> int:
        return read(x, self.bits, self.is_signed)

    def fits(self, x: int) -> bool:
        return self.read(x) == x

    def saturate(self, x: int) -> int:
        return saturate(x, self.bits, self.is_signed)

    def table(
        self,
        names: str,
        function: Function,
        operands: int | Sequence[Sequence[int]] = 2,
        result: str = "",
        options: str = "",
    ) -> str:
        if isinstance(operands, int):
            operands = [int_edges(self.ty, few=operands > 2)] * operands
        types = [self.ty] * len(operands)
        return table(
            spellings(names, types, self.is_signed),
            f"{' '.join(types)} -> {result or self.ty}",
            lambda *row: function(*map(self.read, row)),
            operands,
            f"lanewise {options}",
        )

    def counts(self) -> list[int]:
        return [0, 1, self.bits // 2, self.bits - 1, self.bits, -1]

    def shift(self, names: str, function: Function) -> str:
        def defined(x: int, count: int) -> Any:
            return function(x, count) if 0 <= count < self.bits else None

        return self.table(names, defined, [self.edges, self.counts()], options="constant")

    def division(self, name: str, function: Function) -> str:
        def defined(x: int, y: int) -> Any:
            return function(x, y) if y and self.fits(int(Fraction(x, y))) else None

        return self.table(name, defined, options="constant")

    def by_sign(self) -> Iterator[str]:
        """Those with a signed and an unsigned form."""
        ty, bits, table = self.ty, self.bits, self.table
        yield self.division("Op{S}Div", lambda x, y: int(Fraction(x, y)))
        yield self.division("Op{S}Mod", operator.mod)
        right = "OpShiftRightArithmetic" if self.is_signed else "OpShiftRightLogical"
        yield self.shift(right, operator.rshift)
        yield self.shift("llvm.{s}shl.sat", lambda x, count: self.saturate(x << count))
        yield table("Op{S}LessThan", operator.lt, result="bool")
        yield table("Op{S}LessThanEqual", operator.le, result="bool")
        yield table("Op{S}GreaterThan", operator.gt, result="bool")
        yield table("Op{S}GreaterThanEqual", operator.ge, result="bool")
        yield table("llvm.{s}cmp", lambda x, y: (x > y) - (x < y), result="i8")
        yield table("{s}_max llvm.{s}max cl:max", max)
        yield table("{s}_min llvm.{s}min cl:min", min)
        yield table("{s}_clamp cl:clamp", lambda x, a, b: min(max(x, a), b) if a <= b else None, 3)
        yield table("{s}_abs cl:abs", abs, 1)
        yield table("{s}_abs_diff OpAbs{I}SubINTEL cl:abs_diff", lambda x, y: abs(x - y))
        yield table("{s}_hadd Op{I}AverageINTEL cl:hadd", lambda x, y: (x + y) >> 1)
        yield table("{s}_rhadd Op{I}AverageRoundedINTEL cl:rhadd", lambda x, y: (x + y + 1) >> 1)
        yield table("{s}_mul_hi cl:mul_hi", lambda x, y: x * y >> bits)
        yield table("{s}_mad_hi cl:mad_hi", lambda x, y, z: (x * y >> bits) + z, 3)
        yield table("{s}_mad_sat cl:mad_sat", lambda x, y, z: self.saturate(x * y + z), 3)
        yield table("Op{S}MulExtended", lambda x, y: [x * y, x * y >> bits], result=f"{ty} {ty}")
        yield from self.overflows("add", operator.add)
        yield from self.overflows("sub", operator.sub)
        yield from self.overflows("mul", operator.mul)
        yield table("OpBitField{S}Extract", self.extract, [self.edges, *self.fields()])
        if ty in INTS[:3]:
            result = f"i{2 * bits}"
            names = "{s}_upsample cl:upsample"
            yield table(names, lambda x, y: x << bits | unsigned(y, bits), result=result)
        if ty == "i32":
            short = [self.read(x) for x in (0, 5, 0x7FFFFF, -0x800000 if self.is_signed else 1)]
            yield table("{s}_mul24", operator.mul, [short, short])
            yield table("{s}_mad24", lambda x, y, z: x * y + z, [short, short, self.edges])
            yield table("Op{I}Mul32x16INTEL", lambda x, y: x * read(y, 16, self.is_signed))

    def overflows(self, name: str, function: Function) -> Iterator[str]:
        def with_flag(x: int, y: int) -> list[int]:
            return [function(x, y), not self.fits(function(x, y))]

        yield self.table(f"llvm.{{s}}{name}.with.overflow", with_flag, result=f"{self.ty} bool")
        if name == "mul":
            return
        names = f"{{s}}_{name}_sat llvm.{{s}}{name}.sat Op{{I}}{name.title()}SatINTEL cl:{name}_sat"
        yield self.table(names, lambda x, y: self.saturate(function(x, y)))
        if not self.is_signed:
            op = "OpIAddCarry" if name == "add" else "OpISubBorrow"
            yield self.table(op, with_flag, result=f"{self.ty} {self.ty}")

    def fields(self) -> list[list[int]]:
        return [[0, 1, self.bits - 1], [0, 1, 3, self.bits]]

    def extract(self, x: int, offset: int, count: int) -> int | None:
        if offset + count > self.bits:
            return None
        return read(x >> offset, count, self.is_signed) if count else 0

    def insert(self, x: int, field: int, offset: int, count: int) -> int | None:
        mask = ((1 << count) - 1) << offset
        return x & ~mask | field << offset & mask if offset + count <= self.bits else None

    def look_up(self, a: int, b: int, c: int, truth: int) -> int:
        rows = zip(*(bits_of(x, self.bits) for x in (c, b, a)), strict=True)
        return int("".join(str(truth >> int("".join(row), 2) & 1) for row in rows), 2)

    def funnel(self, start: Function, high: int, low: int, count: int) -> int:
        both = bits_of(high, self.bits) + bits_of(low, self.bits)
        return int(both[start(count % self.bits) :][: self.bits], 2)

    def signless(self) -> Iterator[str]:
        """Those with one form, read as unsigned."""
        bits, table, edges = self.bits, self.table, self.edges
        yield table("OpIAdd", operator.add)
        yield table("OpISub", operator.sub)
        yield table("OpIMul", operator.mul, options="constant")
        yield table("OpSNegate", operator.neg, 1)
        yield table("OpNot", operator.invert, 1)
        yield table("OpBitwiseAnd", operator.and_)
        yield table("OpBitwiseOr", operator.or_)
        yield table("OpBitwiseXor", operator.xor)
        yield table("OpIEqual", operator.eq, result="bool")
        yield table("OpINotEqual", operator.ne, result="bool")
        yield table("OpExpectKHR llvm.expect", lambda x, _: x, [edges, [1]])
        yield self.shift("OpShiftLeftLogical", operator.lshift)
        yield table("OpBitFieldInsert", self.insert, [[0, -1], edges[-2:], *self.fields()])
        left = partial(self.funnel, lambda count: count)
        right = partial(self.funnel, lambda count: bits - count)
        yield table("llvm.fshl", left, [edges[-3:], edges[-3:], self.counts()])
        yield table("llvm.fshr", right, [edges[-3:], edges[-3:], self.counts()])
        rotation = [edges, self.counts()]
        yield table("rotate cl:rotate", lambda x, n: left(x, x, n), rotation, options="constant")
        yield table("bitselect cl:bitselect", lambda x, y, z: x & ~z | y & z, [edges[-3:]] * 3)
        yield table("OpBitCount popcount llvm.ctpop cl:popcount", int.bit_count, 1)
        yield table("clz OpUCountLeadingZerosINTEL cl:clz", self.leading_zeros, 1)
        yield table("ctz OpUCountTrailingZerosINTEL cl:ctz", self.trailing_zeros, 1)
        yield table("OpBitReverse llvm.bitreverse cl:bit_reverse", self.reverse, 1)
        yield self.with_flag("llvm.ctlz", self.leading_zeros)
        yield self.with_flag("llvm.cttz", self.trailing_zeros)
        yield self.with_flag("llvm.abs", lambda x: abs(signed(x, bits)))
        if bits % 16 == 0:
            yield table("llvm.bswap", lambda x: int.from_bytes(x.to_bytes(bits // 8)[::-1]), 1)
        if bits == 32:
            operands = [edges[-1:], [0x3C3C_A5A5], [0x0FF0_9966], [0, 0xCA, 0x96, 0xE8, 2, 0xFF]]
            yield table("OpBitwiseFunctionINTEL", self.look_up, operands, options="constant")

    def reverse(self, x: int) -> int:
        return int(bits_of(x, self.bits)[::-1], 2)

    def leading_zeros(self, x: int) -> int:
        return self.bits - x.bit_length()

    def trailing_zeros(self, x: int) -> int:
        return self.leading_zeros(self.reverse(x))

    def with_flag(self, name: str, function: Function) -> str:
        """An intrinsic whose last operand would allow a poison result."""
        signature = f"{self.ty} bool -> {self.ty}"
        names = [f"{name}.{self.ty}"]
        return table(names, signature, lambda x, _: function(self.read(x)), [self.edges, [0]])


def booleans() -> Iterator[str]:
    truths = [False, True]
    functions = {"And": operator.and_, "Or": operator.or_, "Equal": operator.eq}
    for name, function in {**functions, "NotEqual": operator.ne}.items():
        yield table([f"OpLogical{name}"], "bool bool -> bool", function, [truths] * 2, "lanewise")
    yield table(["OpLogicalNot"], "bool -> bool", operator.not_, [truths], "lanewise")


def pointers_and_hints() -> Iterator[str]:
    edges = int_edges("i64", few=True)
    yield table(["OpPtrEqual"], "ptr ptr -> bool", operator.eq, [edges] * 2)
    yield table(["OpPtrNotEqual"], "ptr ptr -> bool", operator.ne, [edges] * 2)
    yield table(["llvm.ptrmask.p1.i64"], "ptr i64 -> ptr", operator.and_, [edges, [-16]])
    names = ["llvm.launder.invariant.group.p1", "llvm.strip.invariant.group.p1"]
    yield table(names, "ptr -> ptr", int, [edges])
    for name, ty in ("llvm.annotation.i64.p1", "i64"), ("llvm.ptr.annotation.p1.p1", "ptr"):
        yield table([name], f"{ty} ptr ptr i32 -> {ty}", lambda x, *_: x, [edges, [0], [0], [7]])
    names = ["llvm.expect.with.probability.i64"]
    yield table(names, "i64 i64 f64 -> i64", lambda x, *_: x, [edges, [1], [0.5]])


def tables() -> Iterator[str]:
    for ty in WIDTHS:
        with_sign, without = Integers(ty, True), Integers(ty, False)
        yield from with_sign.by_sign()
        yield with_sign.division("OpSRem", lambda x, y: x - y * int(Fraction(x, y)))
        yield from without.by_sign()
        yield from without.signless()
    yield from booleans()
    yield from pointers_and_hints()
