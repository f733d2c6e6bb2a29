"""Random statements in which work-items meet: barriers, and operations on whole and partial groups."""

from expressions import BITS, GROUP, ITEM, SUB_GROUP
from statements import Statements

WIDE = ["int", "uint", "long", "ulong"]
LOCAL_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


class Groups(Statements):
    def __init__(self, seed: int, omitted: int | None) -> None:
        super().__init__(seed, omitted)
        self.sub_group = self.pick([8, 16, 32])
        # Local variables can be declared only at the top of the kernel.
        self.local_arrays: list[str] = []
        self.is_in_function = False

    def receive(self, value: str) -> str:
        name, ty, _ = self.pick([it for it in self.variables if it[2] == ITEM and it[1] in BITS])
        return f"{name} = {value}; " + self.keep(name, ty) * self.chance(0.8)

    def fold(self, ty: str) -> str:
        """A sum of signed numbers could overflow."""
        folds = ["reduce_min", "reduce_max", "scan_inclusive_min", "scan_inclusive_max"]
        return self.pick(folds + ["reduce_add", "scan_inclusive_add", "scan_exclusive_add"] * 2 * ty.startswith("u"))

    def collective(self, level: int) -> str:
        group = self.pick(["work_group", "sub_group"]) if level == GROUP else "sub_group"
        ty, roll = self.pick(WIDE), self.rng.random()
        if roll < 0.35:
            return self.exchange(group)
        if roll < 0.45 and level == GROUP and not self.is_in_function:
            return self.histogram()
        if roll < 0.48 and level == GROUP:
            return self.copy()
        if roll < 0.55:
            return self.receive(f"{group}_{self.pick(['any', 'all'])}({self.condition(ITEM)}) != 0")
        x = self.pick([f"({ty})h", self.value(ty, ITEM, 1)])
        if roll < 0.68:
            name, who = self.pick([("broadcast", SUB_GROUP), ("shuffle", ITEM)])
            return self.receive(f"sub_group_{name}({x}, {self.leaf('uint', who)} % get_sub_group_size())")
        return self.receive(f"{group}_{self.fold(ty)}({x})")

    def partial(self, mask: str) -> str:
        """An operation of those work-items that have come the same way, which `mask` tells the reference.

        The constant keeps the optimiser from merging the operations of two branches.
        """
        ty = self.pick(WIDE)
        x = f"({ty})({self.pick(['h', self.leaf(ty, ITEM)])} ^ {self.below(1 << 30)})"
        return self.receive(self.pick([f"PARTIAL({mask}, {self.fold(ty)}, {x})"] * 4 + [
            f"BALLOT({mask}, (int)({x} & 64))", f"({ty})FIRST({mask}, {x})"]))

    def exchange(self, group: str) -> str:
        """Through memory. Each sub-group has its own part of `pool`, and each group of `scratch`."""
        ty = self.pick(["uchar", "short", "uint", "uint", "ulong"])
        if group == "sub_group":
            wait, own, size = f"sub_group_{LOCAL_BARRIER}", "get_sub_group_local_id()", "get_sub_group_size()"
            cells = f"((local {ty} *)(pool + get_sub_group_id() * {self.sub_group}))"
        elif self.chance(0.7):
            wait, own, size, cells = LOCAL_BARRIER, "lid", "width", f"((local {ty} *)tile)"
        else:
            wait, own, size = "barrier(CLK_GLOBAL_MEM_FENCE);", "lid", "width"
            cells = f"((global {ty} *)(scratch + (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * width))"
        other = self.pick([f"{size} - 1 - {own}", f"({own} + 1) % {size}", "0", f"{self.leaf('uint', ITEM)} % {size}"])
        crosses = f"from != {own}"
        steps = [f"{{ uint from = {other}; {cells}[{own}] = {self.value(ty, ITEM, 1)};"]
        roll = self.rng.random()
        if roll < 0.25:
            steps += [wait, f"for (uint s = 1; s < {size}; s *= 2) {{",
                      f"if ({own} % (2 * s) == 0 && {own} + s < {size}) {cells}[{own}] ^= {cells}[{own} + s] >> 1;",
                      self.needed("race", wait, f"{size} > 2"), "}"]
        else:
            steps += [self.needed("race", wait, crosses)]
        if roll > 0.7:
            steps += [f"KEEP({cells}[from]);", self.needed("race", wait, crosses), f"{cells}[{own}] = h;", wait]
        return " ".join([*steps, f"KEEP({cells}[from]);", wait, "}"])

    def copy(self) -> str:
        source, stride = f"in + {self.leaf('uint', GROUP)} % 999", 1 + self.below(3)
        return (f"{{ event_t e = async_work_group_strided_copy(tile, {source}, width, {stride}, 0); "
                f"wait_group_events(1, &e); ulong t = tile[h % width]; KEEP64(t); {LOCAL_BARRIER} }}")

    def histogram(self) -> str:
        """Local counters that hand out tickets, whose squares add up to the same in any order."""
        bins = self.fresh("bins")
        self.local_arrays.append(f"LOCAL uint {bins}[4];")
        clear = self.needed("uninit", f"for (uint j = lid; j < 4; j += width) {bins}[j] = 0;")
        wait = self.needed("race", LOCAL_BARRIER, "width > 4")
        count = f"{{ uint t = atomic_inc({bins} + h % 3); atomic_add({bins} + 3, t * t); }}"
        return f"{clear} {wait} {count} {LOCAL_BARRIER} KEEP({bins}[h % 4]); {LOCAL_BARRIER}"
