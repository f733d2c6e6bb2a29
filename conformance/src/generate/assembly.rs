//! A program, or one part of it, as SPIR-V text.

use super::program::{Linkage, Operation, Program, Symbol, uses};
use std::collections::BTreeSet;

/// The id that a part's constant has in the module of the whole program, where none may clash.
pub fn id_in_whole(part: usize, id: u32) -> u32 {
    100 * part as u32 + id
}

const TYPES: &str = "\
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %u32
%function = OpTypeFunction %u32 %u32
%kernel = OpTypeFunction %void %pointer";

/// The sections of a module, each as its lines.
#[derive(Default)]
struct Writer {
    /// Of the integer types besides that of 32 bits.
    widths: BTreeSet<u32>,
    has_link_once: bool,
    entry_points: Vec<String>,
    names: Vec<String>,
    decorations: Vec<String>,
    /// Each with its width.
    numbers: BTreeSet<(u32, u32)>,
    globals: Vec<String>,
    declarations: Vec<String>,
    code: Vec<String>,
    results: usize,
}

/// With no part, the whole program as one module that imports nothing.
pub fn module(program: &Program, part: Option<usize>) -> String {
    let is_here = |owner| part.is_none_or(|part| part == owner);
    let defines = |linkage: Linkage| linkage.part().is_none_or(is_here);
    let kernels = || program.kernels.iter().filter(|kernel| is_here(kernel.part));
    let owned = program.symbols().filter(|&it| program.linkage(it).part().is_some_and(is_here));
    let roots = owned.chain(kernels().flat_map(|kernel| uses(&kernel.body)));

    let mut writer = Writer::default();
    for (owner, source) in program.parts.iter().enumerate().filter(|(owner, _)| is_here(*owner)) {
        for (index, constant) in source.constants.iter().enumerate() {
            let id = if part.is_some() { constant.id } else { id_in_whole(owner, constant.id) };
            let (name, ty) = (format!("%spec{owner}_{index}"), writer.integer(constant.bits));
            writer.decorations.push(format!("OpDecorate {name} SpecId {id}"));
            writer.globals.push(format!("{name} = OpSpecConstant {ty} {:#x}", constant.default));
        }
    }
    for symbol in program.closure(roots, defines) {
        writer.symbol(program, symbol, defines(program.linkage(symbol)));
    }
    for kernel in kernels() {
        let id = format!("%{}", kernel.name);
        writer.entry_points.push(format!("OpEntryPoint Kernel {id} \"{}\"", kernel.name));
        writer.name(&id, kernel.debug_name.as_deref());
        writer.code.push(format!("{id} = OpFunction %void None %kernel"));
        let cell = writer.emit("OpFunctionParameter %pointer");
        let block = writer.emit("OpLabel");
        let start = writer.emit(&format!("OpLoad %u32 {cell}"));
        let result = writer.body(program, &kernel.body, block, start);
        writer.code.push(format!("OpStore {cell} {result}\nOpReturn\nOpFunctionEnd"));
    }
    writer.finish(part.map_or(2, |part| program.parts[part].minor_version))
}

/// A module whose only export has this name and is a variable, or else a function of so many
/// parameters.
pub fn stranger(name: &str, parameters: Option<usize>) -> String {
    let mut writer = Writer::default();
    let one = writer.number(32, 1);
    writer.decorations.push(format!("OpDecorate %it LinkageAttributes \"{name}\" Export"));
    let Some(count) = parameters else {
        writer.globals.push(format!("%it = OpVariable %pointer CrossWorkgroup {one}"));
        return writer.finish(2);
    };
    let ty = if count == 1 { "%function" } else { "%other" };
    if count != 1 {
        writer.globals.push(format!("%other = OpTypeFunction %u32{}", " %u32".repeat(count)));
    }
    writer.code.push(format!("%it = OpFunction %u32 None {ty}"));
    for _ in 0..count {
        writer.emit("OpFunctionParameter %u32");
    }
    writer.emit("OpLabel");
    writer.code.push(format!("OpReturnValue {one}\nOpFunctionEnd"));
    writer.finish(2)
}

fn id(symbol: Symbol) -> String {
    match symbol {
        Symbol::Function(index) => format!("%f{index}"),
        Symbol::Variable(index) => format!("%v{index}"),
    }
}

impl Writer {
    fn integer(&mut self, bits: u32) -> String {
        self.widths.extend(Some(bits).filter(|&bits| bits != 32));
        format!("%u{bits}")
    }

    fn number(&mut self, bits: u32, value: u32) -> String {
        self.numbers.insert((bits, value));
        format!("%n{bits}_{value:x}")
    }

    fn fresh(&mut self) -> String {
        self.results += 1;
        format!("%r{}", self.results)
    }

    /// Returns the instruction's result.
    fn emit(&mut self, instruction: &str) -> String {
        let result = self.fresh();
        self.code.push(format!("{result} = {instruction}"));
        result
    }

    fn binary(&mut self, op: &str, x: &str, y: &str) -> String {
        self.emit(&format!("Op{op} %u32 {x} {y}"))
    }

    fn name(&mut self, id: &str, name: Option<&str>) {
        self.names.extend(name.map(|name| format!("OpName {id} \"{name}\"")));
    }

    fn symbol(&mut self, program: &Program, symbol: Symbol, is_defined: bool) {
        let (id, name) = (id(symbol), program.name(symbol));
        let linkage = match program.linkage(symbol) {
            Linkage::Exported(_) => Some(if is_defined { "Export" } else { "Import" }),
            Linkage::Private(_) => None,
            Linkage::LinkOnce => {
                self.has_link_once = true;
                Some("LinkOnceODR")
            }
        };
        self.decorations
            .extend(linkage.map(|it| format!("OpDecorate {id} LinkageAttributes \"{name}\" {it}")));
        let header = format!("{id} = OpFunction %u32 None %function");
        match symbol {
            Symbol::Variable(index) => {
                let initial = is_defined.then(|| self.number(32, program.variables[index].initial));
                let line = format!(
                    "{id} = OpVariable %pointer CrossWorkgroup {}",
                    initial.unwrap_or_default()
                );
                self.globals.push(line.trim_end().into());
            }
            Symbol::Function(index) if is_defined => {
                let function = &program.functions[index];
                self.name(&id, function.debug_name.as_deref());
                self.code.push(header);
                let (start, block) = (self.emit("OpFunctionParameter %u32"), self.emit("OpLabel"));
                let result = self.body(program, &function.body, block, start);
                self.code.push(format!("OpReturnValue {result}\nOpFunctionEnd"));
            }
            Symbol::Function(_) => {
                self.declarations
                    .push(format!("{header}\n{id}_x = OpFunctionParameter %u32\nOpFunctionEnd"));
            }
        }
    }

    fn body(
        &mut self,
        program: &Program,
        body: &[Operation],
        mut block: String,
        start: String,
    ) -> String {
        body.iter().fold(start, |value, &operation| {
            let target = operation.symbol().map(id).unwrap_or_default();
            let call = format!("OpFunctionCall %u32 {target} {value}");
            match operation {
                Operation::Mix { factor, term } => {
                    let [shift, factor, term] = [15, factor, term].map(|it| self.number(32, it));
                    let high = self.binary("ShiftRightLogical", &value, &shift);
                    let folded = self.binary("BitwiseXor", &value, &high);
                    let product = self.binary("IMul", &folded, &factor);
                    self.binary("IAdd", &product, &term)
                }
                Operation::Call(_) => self.emit(&call),
                Operation::CallIf { bit, .. } => {
                    let mask = self.number(32, 1 << bit);
                    let masked = self.binary("BitwiseAnd", &value, &mask);
                    let is_set = self.emit(&format!("OpIEqual %bool {masked} {mask}"));
                    let (taken, join) = (self.fresh(), self.fresh());
                    self.code.push(format!(
                        "OpBranchConditional {is_set} {taken} {join}\n{taken} = OpLabel"
                    ));
                    let called = self.emit(&call);
                    self.code.push(format!("OpBranch {join}\n{join} = OpLabel"));
                    let before = std::mem::replace(&mut block, join);
                    self.emit(&format!("OpPhi %u32 {called} {taken} {value} {before}"))
                }
                Operation::Read(_) | Operation::Update(_) => {
                    let old = self.emit(&format!("OpLoad %u32 {target}"));
                    let sum = self.binary("IAdd", &value, &old);
                    if matches!(operation, Operation::Update(_)) {
                        self.code.push(format!("OpStore {target} {sum}"));
                    }
                    sum
                }
                Operation::Constant { part, index } => {
                    let bits = program.parts[part].constants[index].bits;
                    self.add_constant(&value, format!("%spec{part}_{index}"), bits)
                }
            }
        })
    }

    fn add_constant(&mut self, value: &str, constant: String, bits: u32) -> String {
        if bits == 32 {
            return self.binary("IAdd", value, &constant);
        }
        let low = self.emit(&format!("OpUConvert %u32 {constant}"));
        let sum = self.binary("IAdd", value, &low);
        if bits < 64 {
            return sum;
        }
        let half = self.number(64, 32);
        let shifted = self.emit(&format!("OpShiftRightLogical %u64 {constant} {half}"));
        let high = self.emit(&format!("OpUConvert %u32 {shifted}"));
        self.binary("IAdd", &sum, &high)
    }

    fn finish(self, minor_version: u8) -> String {
        let mut lines = vec![format!("; spirv-version: 1.{minor_version}")];
        lines.extend(["Addresses", "Linkage", "Kernel"].map(|it| format!("OpCapability {it}")));
        lines.extend(self.widths.iter().map(|bits| format!("OpCapability Int{bits}")));
        lines.extend(self.has_link_once.then(|| "OpExtension \"SPV_KHR_linkonce_odr\"".into()));
        lines.push("OpMemoryModel Physical64 OpenCL".into());
        lines
            .extend([self.entry_points, self.names, self.decorations, vec![TYPES.into()]].concat());
        lines.extend(self.widths.iter().map(|bits| format!("%u{bits} = OpTypeInt {bits} 0")));
        let number = |(bits, value)| format!("%n{bits}_{value:x} = OpConstant %u{bits} {value:#x}");
        lines.extend(self.numbers.into_iter().map(number));
        lines.extend([self.globals, self.declarations, self.code].concat());
        lines.join("\n") + "\n"
    }
}
