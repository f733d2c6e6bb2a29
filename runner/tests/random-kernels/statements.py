"""Random statements that a work-item can run alone. Whatever they compute goes into the hash `h`."""

from expressions import BITS, GROUP, INTEGERS, ITEM, REALS, Expressions

VECTORS = [("uchar", 4), ("ushort", 2), ("ushort", 8), ("uint", 2), ("uint", 3), ("uint", 4), ("ulong", 2)]
# Ways to give each work-item a cell of its own.
PLACES = ["id", "id", "id", "(int)id", "items - 1 - id", "id ^ 1", "id ^ 8", "2 * id + 1", "(id + 3) % items"]


class Statements(Expressions):
    """Each method takes the level of those that reach its statement together."""

    def __init__(self, seed: int, omitted: int | None) -> None:
        super().__init__(seed)
        self.has_memory, self.has_structs, self.has_vector = (self.chance(p) for p in (0.3, 0.2, 0.25))
        self.vector = self.pick(VECTORS)
        self.planes = [(self.pick(INTEGERS + REALS), self.pick(PLACES)) for _ in range(3)]
        self.omitted = omitted
        # For each piece that a mutant may omit, the check that must then speak.
        self.omissions: list[str] = []

    def needed(self, check: str, code: str, when: str = "1") -> str:
        """A barrier or initialisation without which the kernel has a bug, if `when` ever holds there."""
        self.omissions.append(check)
        return f"OMITTED({when}, {code})" if len(self.omissions) - 1 == self.omitted else code

    @staticmethod
    def keep(name: str, ty: str) -> str:
        bits = name if ty in BITS else f"{ty.upper()}_BITS({name})"
        return f"KEEP64({bits});" if ty in ("long", "ulong", "double") else f"KEEP({bits});"

    def assignment(self, level: int) -> str:
        name, ty, who = self.pick([it for it in self.variables if it[2] >= level])
        if ty in BITS and self.chance(0.45):
            step = f"({ty})((ulong){name} + {self.pick([self.constant('ulong'), self.linear('ulong', GROUP, 1)])})"
            value = self.pick([step, self.linear(ty, who, 1 + self.below(4))])
        else:
            value = self.value(ty, who, 1 + self.below(3))
        return f"{name} = {value}; " + self.keep(name, ty) * self.chance(0.6)

    def output(self, _: int) -> str:
        plane = self.below(len(self.planes))
        ty, place = self.planes[plane]
        cell = f"((global {ty} *)(out + {2 * plane + 1} * MOST_ITEMS))[{place}]"
        if self.chance(0.25):
            return f"{{ {ty} t = {cell}; {self.keep('t', ty)} }}"
        return f"{{ {ty} t = {self.value(ty, ITEM, 1)}; {cell} = {'t' if ty in BITS else 't != t ? 1 : t'}; }}"

    def atomic(self, _: int) -> str:
        index, amount = f"{self.leaf('uint', ITEM)} % {self.pick([1, 3, 64, 500])}", self.leaf("uint", ITEM)
        return self.pick([f"atomic_add(sums + {index}, {amount});"] * 3 + [
            f"atomic_sub(sums + {index}, {amount});", f"atomic_xor(sums + 512 + {index}, {amount});",
            f"atomic_max(sums + 1024 + {index}, {amount});",
            f"atom_add((global ulong *)sums + 1024 + {index}, {self.leaf('ulong', ITEM)});"])

    def vectors(self, _: int) -> str:
        element, count = self.vector
        ty, lane = f"{element}{count}", f"s{self.below(count)}"
        other = self.pick([f"({ty})({self.leaf(element, ITEM)})", "vec.s" + "".join(str(self.below(count)) for _ in range(count)),
                           f"((global const {ty} *)in)[id + {self.below(99)}]"])
        return self.pick([
            f"vec = vec {self.pick(['+', '-', '*', '^', '<<', '>>'])} {other};", f"vec = vec < {other} ? vec + vec : ~vec;",
            f"vec.{lane} = {self.value(element, ITEM, 1)};", f"KEEP(vec[{self.leaf('uint', ITEM)} % {count}]);",
            f"vec[{self.leaf('uint', ITEM)} % {count}] = h;",
            f"vec += __builtin_convertvector(__builtin_convertvector(vec, char{count}) >> 1, {ty});",
        ]) + f" KEEP(vec.s{self.below(count)});"

    def structs(self, _: int) -> str:
        def part() -> str:
            name, count = self.pick([("l", 2), ("i", 4), ("s", 8), ("b", 16)])
            return f"mixed.{name}[{f'h % {count}' if self.has_memory and self.chance(0.3) else self.below(count)}]"
        x = self.leaf("uint", ITEM)
        return self.pick([
            f"{part()} = {self.value('ulong', ITEM, 1)};", f"{part()} ^= {part()};", f"mixed.l[1] = as_ulong(as_uint2(mixed.l[0]).yx + {x});",
            f"rec = turned(rec, {x});", f"if {self.condition(ITEM)} rec = arg;", f"bump(&rec.b, {x});",
            f"rec.c[{self.below(3)}] = {part()};", "rec = turned(((global const Record *)in)[id], rec.b);",
        ]) + f" KEEP({part()}); KEEP(rec.{self.pick(['a', 'b', 'c[2]', 'd'])});"

    def memory(self, _: int) -> str:
        x, y = self.leaf("uint", ITEM), self.leaf("uint", ITEM)
        return self.pick([
            f"spare[{x} % 7] += {y}; KEEP(spare[h % 7]);", f"{{ uint t = steps({x}, spare + h % 7); KEEP(t); }}",
            f"{{ uint t = descend({x}, {y} % 4, spare + h % 7); KEEP(t); }}",
            f"{{ uint t = CALL_EITHER({self.condition(ITEM)}, steps, halved, {x}, spare + h % 7); KEEP(t); }}",
            f"bump({self.condition(ITEM)} ? &h : &spare[2], {x});",
            f"{{ const uint *p = {self.condition(ITEM)} ? (const uint *)spare : (const uint *)in; KEEP(p[{x} % 7]); }}"])

    def table(self, _: int) -> str:
        """A private array that is filled in two steps, at places which no compiler can foresee."""
        name = self.fresh("t")
        rest = self.needed("uninit", f"for (uint j = 1; j < 5; j++) {name}[(at + j) % 5] = h + j;")
        return (f"{{ uint {name}[5], at = h % 5; {name}[at] = {self.leaf('uint', ITEM)}; {rest} "
                f"KEEP({name}[at]); KEEP({name}[(at + 1 + {self.leaf('uint', ITEM)} % 4) % 5]); }}")

    def atomic_result(self, _: int) -> str:
        """Whatever the order, a counter hands out the same tickets, and a cell of one's own has one history."""
        x, slot = self.leaf("uint", ITEM), f"{self.leaf('uint', ITEM)} % {self.pick([1, 3, 64])}"
        return self.pick([
            f"{{ uint at = {slot}, t = atomic_inc(sums + TICKETS + at); atomic_add(sums + at, t * t ^ t >> 1); }}",
            f"{{ uint at = {slot} % 3; add_under_lock(sums + LOCKS + at, sums + GUARDED + at, {x}); }}",
            f"add_in_loop(sums + {slot}, {x});",
            f"{{ uint t = atomic_{self.pick(['add', 'sub', 'xor', 'max', 'xchg'])}(sums + OWN + id, {x}); KEEP(t); }}",
            f"{{ uint t = atomic_cmpxchg(sums + OWN + id, {self.pick(['0', 'h % 2'])}, {x}); KEEP(t); }}"])

    def array(self, _: int) -> str:
        """A private array whose address goes nowhere, seen through types of two sizes."""
        name, ty, other = self.fresh("a"), self.pick(INTEGERS + ["uint2", "uchar4"]), self.pick(INTEGERS)
        count, element = self.pick([8, 24, 80]), ty.rstrip("24")

        def cell(view: str) -> str:
            index = self.pick(["j", "j", "h", self.leaf("uint", GROUP), self.leaf("uint", ITEM)])
            part = self.pick([".x", ".y"]) if view == "own" and element != ty else ""
            return f"{name}.{view}[({index}) % (sizeof {name}.{view} / sizeof *{name}.{view})]{part}"
        steps = [f"{cell('own')} = {self.leaf(element, ITEM)};", f"{cell('other')} ^= h;", f"{cell('own')} += {cell('other')};",
                 f"if {self.condition(ITEM, 0)} {cell('own')} = j;", f"{name}.own[j] = {name}.own[h % {count}];"]
        return (f"{{ union {{ {ty} own[{count}]; {other} other[{count} * sizeof({ty}) / sizeof({other})]; }} {name} = {{{{1, 2}}}}; "
                f"_Pragma(\"nounroll\") for (uint j = 0; j < {self.pick(['1', '5', '8', 'n % 8'])}; j++) "
                f"{{ {' '.join(self.rng.sample(steps, 2))} KEEP64({cell('own')}); KEEP({cell('other')}); }} }}")

    def fixed_loops(self, _: int) -> str:
        """Short loops, with loads that are the same in each outer turn unless a store comes between."""
        plane = self.below(len(self.planes))
        ty, place = self.planes[plane]
        cell = f"((global {ty} *)(out + {2 * plane + 1} * MOST_ITEMS))[{place}]"
        inner = self.pick(["int j = 0; j < 3; j++", "uint j = 7; j > 2; j -= 2", "uchar j = 254; j != 2; j++", "long j = -1; j <= 0; j++"])
        reads = [f"KEEP(((global const {self.pick(INTEGERS)} *)in)[{self.pick(['id', 'id / 2', 'n % 9'])} * 3 + 1 + j]);",
                 f"KEEP(PRIMES[{self.pick(['h', 'j', 'id'])} & 7]);", f"{{ {ty} t = {cell}; {self.keep('t', ty)} }}"]
        store = f"{cell} = h % 100;" * self.chance(0.4)
        return (f"_Pragma(\"nounroll\") for (uint i = 0; i < {self.pick(['2', '40', 'n % 3 + 1', 'id % 3'])}; i++) {{ "
                f"_Pragma(\"nounroll\") for ({inner}) {{ {' '.join(self.rng.sample(reads, 2))} }} {store} }}")
