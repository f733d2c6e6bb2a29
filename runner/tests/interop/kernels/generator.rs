//! Random OpenCL C kernels whose results the specification fixes to the bit.
//!
//! They mix all scalar and vector types with built-ins, branches, loops, private arrays, local
//! memory and atomics. Every value that they compute goes into a hash, so no error is lost.

use std::fmt::{self, Display};

use fastrand::Rng;

/// The sizes are those of `host.c`.
pub const PRELUDE: &str = "\
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
enum { GROUP = 24, ITEMS = 3 * GROUP };
__attribute__((noinline)) ulong stir(ulong h, ulong x) {
  h = (h ^ x) * 0x9e3779b97f4a7c15ul;
  return h ^ h >> 31;
}
";

const ELEMENTS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

/// In a pattern, `$` is a fresh operand, `@` one that is no NaN, `T` the type, `S` the signed
/// integer type of its shape, and `W` one in which arithmetic wraps.
const ANY: &[&str] =
    &["select($, $, (S)($ < $))", "select($, $, (S)($ == $))", "(($ >= $) ? $ : $)"];
const INTEGER: &[&str] = &[
    "convert_T(convert_W($) + convert_W($))",
    "convert_T(convert_W($) - convert_W($))",
    "convert_T(convert_W($) * convert_W($))",
    "convert_T(convert_W($) << convert_W($))",
    "(T)($ >> $)",
    "(T)($ & $)",
    "(T)($ | ~$)",
    "(T)($ ^ $)",
    "(T)($ / max($, (T)1))",
    "(T)($ % max($, (T)1))",
    "(T)($ / (T)7)",
    "(T)($ % (T)10)",
    "as_T(abs($))",
    "as_T(abs_diff($, $))",
    "add_sat($, $)",
    "sub_sat($, $)",
    "hadd($, $)",
    "rhadd($, $)",
    "min($, $)",
    "max($, $)",
    "clamp($, (T)3, (T)100)",
    "mul_hi($, $)",
    "mad_sat($, $, $)",
    "rotate($, $)",
    "clz($)",
    "popcount($)",
    "bitselect($, $, $)",
];
const REAL: &[&str] = &[
    "($ + $)",
    "($ - $)",
    "($ * $)",
    "($ / $)",
    "(-$)",
    "fma($, $, $)",
    "sqrt(fabs($))",
    "floor($)",
    "ceil($)",
    "trunc($)",
    "rint($)",
    "round($)",
    "(fmin($, $) + (T)0)",
    "(fmax($, $) + (T)0)",
    "fdim($, $)",
    "copysign($, @)",
    "sign($)",
    "step(@, @)",
    "nextafter($, $)",
];

#[derive(Clone, Copy, PartialEq)]
struct Type {
    element: &'static str,
    lanes: usize,
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => out.write_str(self.element),
            lanes => write!(out, "{}{lanes}", self.element),
        }
    }
}

impl Type {
    fn is_real(self) -> bool {
        matches!(self.element, "float" | "double")
    }

    fn signed(self) -> Self {
        let element = match self.element {
            "float" => "int",
            "double" => "long",
            element => element.trim_start_matches('u'),
        };
        Self { element, ..self }
    }

    fn unsigned(self) -> Self {
        let signed = self.signed().element;
        Self { element: ELEMENTS.into_iter().find(|name| name[1..] == *signed).unwrap(), ..self }
    }

    /// C promotes narrow scalars to `int`, whose overflow is undefined.
    fn wrapping(self) -> Self {
        let is_promoted = self.lanes == 1 && matches!(self.signed().element, "char" | "short");
        if is_promoted { Self { element: "uint", lanes: 1 } } else { self.unsigned() }
    }

    fn lane(self, value: &str, index: usize) -> String {
        if self.lanes == 1 { value.into() } else { format!("{value}.s{index:x}") }
    }
}

struct Generator {
    rng: Rng,
    variables: Vec<Type>,
}

pub fn kernel(name: &str, seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), variables: Vec::new() };
    let lanes = generator.pick(&[1, 2, 3, 4, 8, 16]);
    let declarations: String =
        [1, 1, 1, lanes, lanes, lanes].map(|n| generator.declare(n)).concat();
    let body: String = (0..5).map(|_| generator.uniform_statement()).collect();
    format!(
        "// Seed {seed}
kernel void {name}(global const ulong *in, global ulong *out) {{
local ulong shared[GROUP];
uint id = get_global_id(0), place = get_local_id(0);
ulong h = stir(0, id), spare[5] = {{1, 2, 3, 4, 5}};
{declarations}{body}out[id] = h;
}}
"
    )
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn input(&mut self, ty: Type) -> String {
        let lane = |_| {
            let word = format!("in[(id * {} + {}) % 256]", self.rng.u32(..9), self.rng.u32(..256));
            match ty.is_real() {
                true => format!("({})(int){word} / {}", ty.element, 1 << self.rng.u32(..24)),
                false => format!("({}){word}", ty.element),
            }
        };
        format!("({ty})({})", (0..ty.lanes).map(lane).collect::<Vec<_>>().join(", "))
    }

    fn declare(&mut self, lanes: usize) -> String {
        let ty = Type { element: self.pick(&ELEMENTS), lanes };
        self.variables.push(ty);
        format!("{ty} v{} = {};\n", self.variables.len() - 1, self.input(ty))
    }

    /// A variable, or some of its components, converted to a type.
    fn leaf(&mut self, ty: Type) -> String {
        let index = self.rng.usize(..self.variables.len());
        let (from, mut value) = (self.variables[index], format!("v{index}"));
        let source = Type { lanes: ty.lanes, ..from };
        if from != source || self.rng.u32(..4) == 0 {
            let lanes = (0..ty.lanes).map(|_| from.lane(&value, self.rng.usize(..from.lanes)));
            value = format!("({source})({})", lanes.collect::<Vec<_>>().join(", "));
        }
        let saturate = !ty.is_real() && (from.is_real() || self.rng.bool());
        let rounding = if ty.is_real() || from.is_real() { self.pick(&ROUNDINGS) } else { "" };
        format!("convert_{ty}{}{rounding}({value})", if saturate { "_sat" } else { "" })
    }

    fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(ty);
        }
        let own = if ty.is_real() { REAL } else { INTEGER };
        let patterns = self.pick(&[ANY, own, own, own, own]);
        let pattern = self.pick(patterns);
        let expand = |symbol| match symbol {
            '$' => {
                let depth = self.rng.u32(..depth);
                self.expression(ty, depth)
            }
            '@' => self.leaf(ty),
            'T' => ty.to_string(),
            'S' => ty.signed().to_string(),
            'W' => ty.wrapping().to_string(),
            _ => symbol.into(),
        };
        format!("({ty})({})", pattern.chars().map(expand).collect::<String>())
    }

    /// The sign and payload of a NaN are open, so none is kept.
    fn assignment(&mut self) -> String {
        let index = self.rng.usize(..self.variables.len());
        let (ty, name) = (self.variables[index], format!("v{index}"));
        let mut text = format!("{name} = {};\n", self.expression(ty, 3));
        if ty.is_real() {
            text += &format!("{name} = isnan({name}) ? {} : {name};\n", self.input(ty));
        }
        let bits = format!("as_{}({name})", ty.unsigned());
        text + &(0..ty.lanes)
            .map(|lane| format!("h = stir(h, {});\n", ty.lane(&bits, lane)))
            .collect::<String>()
    }

    fn condition(&mut self) -> String {
        let ty = Type { element: self.pick(&ELEMENTS), lanes: 1 };
        match self.rng.u32(..3) {
            0 => format!("h >> {} & 1", self.rng.u32(..64)),
            1 => format!("place < {}", self.rng.u32(..24)),
            _ => format!("{} < {}", self.expression(ty, 1), self.leaf(ty)),
        }
    }

    /// A statement that work-items may run a different number of times.
    fn statement(&mut self, depth: u32) -> String {
        let kind = self.rng.u32(..if depth == 0 { 5 } else { 10 });
        let inner = |generator: &mut Self| generator.statement(depth - 1);
        match kind {
            0..3 => self.assignment(),
            3 => "spare[h % 5] += h;\nh = stir(h, spare[(h >> 8) % 5]);\n".into(),
            4 => {
                let (counter, name) = self.pick(&[(0, "add"), (1, "xor"), (2, "max"), (3, "sub")]);
                format!("atomic_{name}((global uint *)(out + ITEMS) + {counter}, (uint)h);\n")
            }
            5 | 6 => {
                format!(
                    "if ({}) {{\n{}}} else {{\n{}}}\n",
                    self.condition(),
                    inner(self),
                    inner(self)
                )
            }
            7 | 8 => format!(
                "for (uint n = h % 5; n > 0; n--) {{\n{}if ({}) {};\n{}}}\n",
                inner(self),
                self.condition(),
                self.pick(&["break", "continue"]),
                inner(self),
            ),
            _ => format!(
                "switch (h % 7) {{\ncase 1:;\n{}case 2: case 5:;\n{}break;\ndefault:;\n{}}}\n",
                inner(self),
                inner(self),
                inner(self),
            ),
        }
    }

    /// A statement that the whole work-group reaches, so that it may hold barriers.
    fn uniform_statement(&mut self) -> String {
        let barrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";
        let exchange =
            format!("shared[place] = h;\n{barrier}h = stir(h, shared[h % GROUP]);\n{barrier}");
        let statement = self.statement(2);
        match self.rng.u32(..6) {
            0 => statement + &exchange,
            1 => {
                format!("for (uint n = 0; n <= get_group_id(0); n++) {{\n{statement}{exchange}}}\n")
            }
            _ => statement,
        }
    }
}
