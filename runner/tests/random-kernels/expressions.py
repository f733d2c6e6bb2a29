"""Random OpenCL C expressions without undefined behaviour.

Most values are linear in the work-item's id and wrap somewhere, and most conditions hold for eight
neighbours together, but not always: that is where code for SIMD lanes goes wrong.
"""

import random
from collections.abc import Callable

BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}
INTEGERS = list(BITS) + ["int", "uint"] * 2
REALS = ["float", "float", "double"]
EDGES = [0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 24, 31, 32, 63, 64, 100, 120, 124, 127, 128, 248, 252, 255, 256, 32760,
         32767, 65528, 65535, 2**31 - 60, 2**31 - 8, 2**31, 2**32 - 20, 2**32 - 8, 2**32 - 1, 2**63 - 12, 2**63,
         2**64 - 16, 2**64 - 8, 2**64 - 3, 2**64 - 1]
# Who agrees on a value, or reaches a statement together.
GROUP, SUB_GROUP, ITEM = range(3)
SOURCES = [
    ["get_group_id(0)", "get_group_id(1)", "get_local_size(0)", "get_global_offset(0)", "n", "wide", "arg.b", "arg.c[1]"],
    ["get_sub_group_id()", "get_sub_group_size()"],
    ["get_global_id(0)"] * 3 + ["get_local_id(0)", "get_local_id(1)", "get_global_id(2)", "id", "id", "lid",
                                "get_sub_group_local_id()"],
]

# A name, a type, and who agrees on the value.
Variable = tuple[str, str, int]


class Expressions:
    """Each method takes the `level` of those that must agree on its result."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.pick, self.below = self.rng.choice, self.rng.randrange
        self.names = 0
        self.variables: list[Variable] = []
        # Those of the loops around, which no statement assigns to.
        self.counters: list[Variable] = []

    def chance(self, p: float) -> bool:
        return self.rng.random() < p

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def constant(self, ty: str) -> str:
        value = self.pick(EDGES) if self.chance(0.8) else self.rng.getrandbits(self.pick([5, 12, 64]))
        return f"({ty}){value % 2**BITS[ty]}ul"

    def source(self, level: int) -> str:
        return self.pick(SOURCES[level if self.chance(0.75) else self.below(level + 1)])

    def linear(self, ty: str, level: int, depth: int) -> str:
        """What a compiler may take to change evenly from one work-item to the next."""
        if depth == 0:
            known = [name for name, of, who in self.variables + self.counters if of in BITS and who <= level]
            return f"({ty}){self.pick(known) if known and self.chance(0.3) else self.source(level)}"
        wide = "ulong" if BITS[ty] == 64 else "uint"
        x = self.linear(ty if self.chance(0.6) else self.pick(INTEGERS), level, depth - 1)
        c, y = self.constant(wide), self.linear(wide, self.pick([GROUP, level]), self.below(depth))
        by = self.pick([0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 13, 24, 28, 29, 31, 32, 60, 61, 63])
        w = f"({wide}){x}"
        return f"({ty})(" + self.pick([
            f"{w} + {c}", f"{w} + {c}", f"{c} - {w}", f"{w} + {y}", f"{w} - {y}", f"-{w}", f"~{x}", f"{w} * {c}",
            f"{w} * {self.pick([2, 3, 4, 8, 12])}", f"{w} << {by}", f"{x} >> {by}", f"{x} >> {by % 5}", f"{x} & {c}",
            f"{x} | {c}", f"{x} ^ {c}", f"{w} ^ {y} << {by}", f"{w} & {y} << {by}", f"{w} | {y} * 8",
            f"{x} / {self.pick([2, 8, 3])}", f"{x} % {self.pick([8, 16, 5])}", x]) + ")"

    def load(self, ty: str, level: int) -> str:
        index = self.pick([f"(uchar){self.linear('uint', level, 2)}", f"(ushort){self.linear('uint', level, 2)}",
                           f"128 + (char){self.linear('int', level, 2)}", f"40000 + (short){self.linear('int', level, 1)}"]
                          + [f"id + {self.below(999)}", f"{9000 + self.below(999)} - (int)id", "id * 3", "id / 8"] * (level == ITEM))
        table = {"float": "floats", "double": "doubles"}.get(ty, f"((global const {ty} *)in)")
        return f"{table}[{index}]"

    def leaf(self, ty: str, level: int) -> str:
        known = [(name, of) for name, of, who in self.variables + self.counters if who <= level]
        roll = self.rng.random()
        if roll < 0.45 and known:
            name, of = self.pick([it for it in known if it[1] == ty] * 3 + known)
            return f"SATURATED({ty}, {name})" if ty in BITS and of not in BITS else f"({ty}){name}"
        if roll < 0.62:
            return self.load(ty, level)
        if roll < 0.88:
            return f"({ty}){self.linear(self.pick(INTEGERS), level, self.below(4))}"
        return self.constant(ty) if ty in BITS else f"({ty}){self.pick(['0.0', '-0.0', '1.0', '-2.5', '0.1', '4e9', 'INFINITY'])}"

    def value(self, ty: str, level: int, depth: int = 2) -> str:
        if depth <= 0:
            return self.leaf(ty, level)
        if ty in BITS:
            patterns = ["W$ + W$", "W$ - W$", "W$ * W$", "W$ << $", "$ >> $", "$ >> U", "W$ << U", "$ & $", "$ | $", "$ ^ $",
                        "~$", "-W$", "$ / (T)(($ & 63) + 1)", "$ % (T)(($ & 63) + 1)", "$ / 7", "min($, $)", "max($, $)",
                        "abs_diff($, $)", "clz($)", "popcount($)", "rotate($, $)", "mul_hi($, $)", "hadd($, $)",
                        "add_sat($, $)", "sub_sat($, $)", "C", "-(int)C", "W$ + C", "C ? $ : $", "C ? $ : $", "S(T, R)", "I"]
        else:
            patterns = ["$ + $", "$ - $", "$ * $", "$ / $", "-$", "fabs($)", "floor($)", "ceil($)", "trunc($)", "rint($)",
                        "round($)", "sqrt($)", "fma($, $, $)", "fmin($, $) + (T)0", "fmax($, $) + (T)0", "C ? $ : $",
                        "C ? $ : $", "C", "R", "I", "I"]
        parts: dict[str, Callable[[], str]] = {
            "$": lambda: self.value(ty, level, self.below(depth)), "C": lambda: self.condition(level, depth - 1),
            "U": lambda: self.leaf("uint", GROUP), "R": lambda: self.value(self.pick(REALS), level, depth - 1),
            "I": lambda: self.value(self.pick(INTEGERS), level, depth - 1), "T": lambda: ty, "S": lambda: "SATURATED",
            "W": lambda: "(ulong)" if BITS[ty] == 64 else "(uint)",
        }
        return f"({ty})(" + "".join(parts[c]() if c in parts else c for c in self.pick(patterns)) + ")"

    def condition(self, level: int, depth: int = 1) -> str:
        roll, relation = self.rng.random(), self.pick(["<", "<", "<=", ">", ">=", "==", "!="])
        if roll < 0.2 and depth > 0:
            a, b = self.condition(level, depth - 1), self.condition(self.pick([GROUP, level]), depth - 1)
            return f"({self.pick(['', '', '!'])}{a} {self.pick(['&&', '||', '&', '|', '^', '==', '!='])} {b})"
        if roll < 0.55:
            ty = self.pick(INTEGERS)
            sides = [self.linear(ty, level, self.below(3)), self.pick([self.constant(ty), f"({ty})n", self.linear(ty, GROUP, 1)])]
            self.rng.shuffle(sides)
            return f"({sides[0]} {relation} {sides[1]})"
        if roll < 0.7:
            return f"(({self.linear('uint', level, 1)} & {self.pick([8, 16, 24, 32])}) != 0)"
        if roll < 0.78:
            return f"({self.leaf('uint', level)} % 37 {self.pick(['==', '!='])} 1)"
        ty = self.pick(INTEGERS + REALS * 2)
        return f"({self.value(ty, level, depth - 1)} {relation} {self.value(ty, level, depth - 1)})"
