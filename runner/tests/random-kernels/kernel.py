"""Random OpenCL C kernels without undefined behaviour, races or unset memory, and mutants that have one bug."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from expressions import GROUP, INTEGERS, ITEM, REALS, SUB_GROUP
from groups import Groups

IDS = ["get_global_linear_id()", ("get_global_id(0) - get_global_offset(0) + get_local_size(0) * get_num_groups(0) "
       "* (get_global_id(1) + get_global_size(1) * get_local_id(2))")]
PLACE = ("size_t items = get_global_size(0) * get_global_size(1) * get_local_size(2);\n"
         "uint lid = get_local_linear_id(), width = get_local_size(0) * get_local_size(1) * get_local_size(2);")


@dataclass
class Scope:
    """The levels up to which work-items may leave the loop around, and the function."""

    loop: int | None
    returns: int | None


class Generator(Groups):
    """In control flow, `level` says who is sure to be there together. Each statement is one line."""

    def __init__(self, seed: int, omitted: int | None) -> None:
        super().__init__(seed, omitted)
        self.seed = seed
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.has_groups = self.chance(0.75)
        # Kernels stay small: that is cheap, and one statement can change how all of a kernel is run.
        self.budget = self.pick([3, 6, 9, 16])

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def simple(self, level: int) -> None:
        kinds: list[Callable[[int], str]] = [self.assignment] * 4 + [self.output, self.atomic, self.atomic_result]
        kinds += [self.vectors] * 3 * self.has_vector + [self.structs] * 3 * self.has_structs
        kinds += [self.memory, self.memory, self.table] * self.has_memory + [self.array, self.fixed_loops]
        kinds += [self.collective] * 6 * (self.has_groups and level < ITEM)
        self.emit(self.pick(kinds)(level))

    def block(self, level: int, depth: int, scope: Scope) -> None:
        for _ in range(1 + self.below(2)):
            self.statement(level, depth, scope)

    def branch(self, level: int, depth: int, scope: Scope) -> None:
        self.emit(f"if {self.condition(level)} {{")
        self.block(level, depth, scope)
        if self.chance(0.6):
            self.emit("} else {")
            self.block(level, depth, scope)
        self.emit("}")

    def loop(self, level: int, depth: int, scope: Scope) -> None:
        i, ty = self.fresh("i"), self.pick(["uint", "uint", "ulong", "uchar", "ushort"])
        step = self.pick([1, 1, 3, 8, 40])
        turns = f"{self.leaf('uint', self.pick([GROUP, level, level]))} {self.pick(['', '/ 8', '/ 16'])} % 4"
        self.emit(f"for ({ty} {i} = {self.linear(ty, level, 1)}, {i}end = {i} + {turns} * {step}; {i} != {i}end; {i} += {step}) {{")
        self.counters.append((i, ty, level))
        self.block(level, depth, Scope(level, scope.returns))
        self.counters.pop()
        self.emit("}")

    def switch(self, level: int, depth: int, scope: Scope) -> None:
        ty, scale = self.pick(["uint", "int", "ulong", "uchar"]), self.pick([1, 1, 37, -1])
        selector = f"{self.linear('uint', level, 1)} {self.pick(['', '/ 8', '/ 8'])} % 6"
        self.emit(f"switch (({ty})({selector} * {'(ulong)' * (ty == 'ulong')}{scale})) {{")
        for label in [f"case ({ty}){k * scale}" for k in self.rng.sample(range(6), 2)] + ["default"]:
            self.emit(f"{label}:;")
            self.statement(level, depth, Scope(None, scope.returns))
            if self.chance(0.7):
                self.emit("break;")
        self.emit("}")

    def jumps(self, level: int, depth: int, scope: Scope) -> None:
        """A loop with two entries, which a jump may leave from within a loop of its own."""
        turns, top, middle, end = (self.fresh(prefix) for prefix in ("n", "top", "middle", "end"))
        self.emit(f"{{ uint {turns} = {self.leaf('uint', level)} % 3; if {self.condition(level)} goto {middle};")
        self.emit(f"{top}:;")
        self.statement(level, depth, Scope(None, scope.returns))
        self.emit(f"{middle}:;")
        self.statement(level, depth, Scope(None, scope.returns))
        if self.chance(0.5):
            self.emit(f"for (uint j = 0; j < {turns}; j++) {{ KEEP(j); if {self.condition(level)} goto {self.pick([end, end, f'{top}again'])}; }}")
        self.emit(f"KEEP({turns}); {top}again: if ({turns}--) goto {top}; {end}:; }}")

    def rejoin(self, level: int, depth: int, scope: Scope) -> None:
        """Some groups or sub-groups enter; their work-items part, and must meet again for a group operation."""
        level = max(level, self.pick([GROUP, SUB_GROUP, SUB_GROUP]))
        who = self.pick(["get_group_id(0)", "n"]) if level == GROUP else "get_sub_group_id()"
        self.emit(f"if {self.pick([self.condition(level), f'({who} % 2 == {self.below(2)})', f'({who} == 0)'])} {{")
        self.pick([self.branch, self.branch, self.loop, self.switch, self.jumps])(ITEM, min(depth, self.below(2)), scope)
        self.emit(self.collective(level))
        self.emit("}")

    def tangle(self, mask: str, depth: int) -> None:
        """Branches and loops that split the work-items in `mask`, with operations on each part."""
        inner, condition = self.fresh("m"), self.fresh("c")
        if self.chance(0.7):
            self.emit(f"{{ bool {condition} = {self.condition(ITEM)}; uint {inner} = AMONG({mask}, {condition}); if ({condition}) {{")
            self.tangled_block(inner, depth)
            if self.chance(0.5):
                self.emit(f"}} else {{ {inner} = {mask} & ~{inner};")
                self.tangled_block(inner, depth)
            self.emit("} }")
        else:
            self.emit(f"for (uint {condition} = {self.leaf('uint', ITEM)} % 4, {inner} = {mask}; "
                      f"({inner} = AMONG({inner}, {condition}), {condition}); {condition}--) {{")
            self.tangled_block(inner, depth)
            self.emit("}")

    def tangled_block(self, mask: str, depth: int) -> None:
        if depth > 0 and self.chance(0.4):
            self.tangle(mask, depth - 1)
        elif self.chance(0.5):
            self.statement(ITEM, min(depth, 1), Scope(None, None))
        self.emit(self.partial(mask))

    def call(self, level: int) -> None:
        """Of a new function that is not inlined, and may hold whatever those at `level` can do."""
        name, outer = f"f{self.seed}_{self.fresh('')}", (self.lines, self.variables, self.counters)
        self.lines, self.variables, self.counters, self.is_in_function = [], [], [], True
        self.body(level, 2, 1)
        self.functions.append("\n".join([
            f"__attribute__((noinline)) static uint {name}(PARAMETERS, local ulong *tile, size_t id, uint h) {{",
            PLACE, *self.lines, "return h;", "}"]))
        (self.lines, self.variables, self.counters), self.is_in_function = outer, False
        self.emit(f"h = {name}(ARGUMENTS, tile, id, h);")

    def statement(self, level: int, depth: int, scope: Scope) -> None:
        self.budget -= 1
        roll = self.rng.random() if depth > 0 and self.budget > 0 else self.rng.uniform(0.62, 1)
        inner = max(level, self.pick([GROUP, SUB_GROUP, ITEM, ITEM]))
        can_meet = self.has_groups and level < ITEM
        if roll < 0.18 and can_meet:
            self.rejoin(level, depth - 1, scope)
        elif roll < 0.28 and can_meet:
            self.tangle("ALL_LANES", depth - 1)
        elif roll < 0.56:
            self.pick([self.branch] * 3 + [self.loop] * 3 + [self.switch, self.jumps])(inner, depth - 1, scope)
        elif roll < 0.62 and not self.is_in_function:
            self.call(level)
        elif 0.62 < roll < 0.7 and scope.loop is not None and level <= scope.loop:
            self.emit(f"if {self.condition(scope.loop)} {self.pick(['break', 'continue'])};")
        elif 0.7 < roll < 0.76 and scope.returns is not None and level <= scope.returns:
            leave = "return h;" if self.is_in_function else "{ out[id] = h; return; }"
            self.emit(f"if ({self.condition(scope.returns)} && {self.condition(scope.returns, 0)}) {leave}")
        else:
            self.simple(level)

    def body(self, level: int, variables: int, statements: int) -> None:
        """Once some may have returned, no later statement counts on them."""
        kinds = [("uint", ITEM), (self.pick(INTEGERS), self.pick([GROUP, SUB_GROUP]))]
        kinds += [(self.pick(INTEGERS + REALS * 2), self.pick([GROUP, ITEM, ITEM, ITEM])) for _ in range(variables - 2)]
        for ty, who in kinds:
            name = self.fresh("v")
            self.emit(f"{ty} {name} = {self.leaf(ty, who)};")
            self.variables.append((name, ty, who))
        if self.has_vector:
            self.emit("{0}{1} vec = ((global const {0}{1} *)in)[id];".format(*self.vector))
        if self.has_structs:
            self.emit("Record rec = arg; Mixed mixed; mixed.l[0] = wide; mixed.l[1] = in[id];")
        if self.has_memory:
            self.emit("uint spare[7] = {1, 2, 3};")
        for who in sorted(max(level, self.pick([GROUP, GROUP, GROUP, SUB_GROUP, ITEM])) for _ in range(statements)):
            self.statement(who, 1 + self.below(3), Scope(None, who))
        self.lines += [self.keep(name, ty) for name, ty, _ in self.variables]

    def text(self, name: str) -> str:
        self.body(GROUP, 4, 1 + self.budget // 3)
        return "\n".join([
            *self.functions, f"SUB_GROUP({self.sub_group}) kernel void {name}(PARAMETERS) {{",
            "LOCAL ulong tile[MOST_IN_GROUP];", *self.local_arrays, f"size_t id = {self.pick(IDS)};", "uint h = 1;",
            PLACE, *self.lines, "out[id] = h;", "}\n"])


@dataclass
class Kernel:
    name: str
    source: str
    # For a mutant, the check that must find its bug.
    check: str = ""


def intact(seed: int) -> Kernel:
    generator = Generator(seed, None)
    name = f"k{seed}_{generator.sub_group}"
    return Kernel(name, generator.text(name))


def mutant(seed: int) -> Kernel | None:
    """The kernel of that seed less one barrier or initialisation, if it has any."""
    generator = Generator(seed, None)
    name = f"k{seed}_{generator.sub_group}"
    generator.text(name)
    if not generator.omissions:
        return None
    omitted = random.Random(seed).randrange(len(generator.omissions))
    return Kernel(name, Generator(seed, omitted).text(name), generator.omissions[omitted])
