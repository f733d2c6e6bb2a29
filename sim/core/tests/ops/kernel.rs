//! Writes the kernel for a table, in which each work-item works on one row.

use crate::table::{Passing, Scalar, Table, Type};

/// A row has this many bytes for each operand and then each result.
pub const SLOT: usize = 256;

#[derive(Default)]
struct Module {
    decorations: Vec<String>,
    declarations: Vec<String>,
    imports: Vec<String>,
    body: Vec<String>,
}

const BYTE: Type = Type { scalar: Scalar::Int(8), lanes: 1, passing: Passing::Value };
const LONG: Type = Type { scalar: Scalar::Int(64), ..BYTE };

/// Booleans and odd widths lie in memory as the next size up.
fn stored(ty: Type) -> Type {
    match ty.scalar {
        Scalar::Bool | Scalar::Int(_) => {
            Type { scalar: Scalar::Int(8 * ty.scalar.bytes() as u32), ..ty }
        }
        _ => ty,
    }
}

impl Module {
    fn declare(&mut self, definition: String) -> String {
        let known = self.declarations.iter().position(|known| *known == definition);
        let index = known.unwrap_or_else(|| {
            self.declarations.push(definition);
            self.declarations.len() - 1
        });
        format!("%d{index}")
    }

    fn emit(&mut self, instruction: String) -> String {
        let id = format!("%v{}", self.body.len());
        self.body.push(format!("{id} = {instruction}"));
        id
    }

    fn ty(&mut self, ty: Type) -> String {
        let scalar = match ty.scalar {
            Scalar::Bool => self.declare("OpTypeBool".into()),
            Scalar::Int(bits) => self.declare(format!("OpTypeInt {bits} 0")),
            Scalar::Real(bits) => self.declare(format!("OpTypeFloat {bits}")),
            Scalar::Pointer => self.pointer(BYTE),
        };
        match ty.lanes {
            1 => scalar,
            lanes => self.declare(format!("OpTypeVector {scalar} {lanes}")),
        }
    }

    fn pointer(&mut self, pointee: Type) -> String {
        let pointee = self.ty(pointee);
        self.declare(format!("OpTypePointer CrossWorkgroup {pointee}"))
    }

    fn constant(&mut self, ty: Type, value: u64) -> String {
        let (scalar, vector) = (self.ty(Type { lanes: 1, ..ty }), self.ty(ty));
        let lane = self.declare(format!("OpConstant {scalar} {value}"));
        match ty.lanes {
            1 => lane,
            lanes => self
                .declare(format!("OpConstantComposite {vector} {}", vec![lane; lanes].join(" "))),
        }
    }

    fn slot(&mut self, index: usize, pointee: Type) -> String {
        let (bytes, pointer) = (self.pointer(BYTE), self.pointer(pointee));
        let offset = self.constant(LONG, (index * SLOT) as u64);
        let address = self.emit(format!("OpPtrAccessChain {bytes} %row {offset}"));
        self.emit(format!("OpBitcast {pointer} {address}"))
    }

    /// An operand's type and value.
    fn operand(&mut self, index: usize, ty: Type) -> (String, String) {
        if ty.passing != Passing::Value {
            let pointee = if ty.passing == Passing::Out { ty } else { Type { lanes: 1, ..ty } };
            return (self.pointer(pointee), self.slot(index, pointee));
        }
        let (id, memory, slot) = (self.ty(ty), self.ty(stored(ty)), self.slot(index, stored(ty)));
        let value = self.emit(format!("OpLoad {memory} {slot}"));
        let value = match ty.scalar {
            _ if id == memory => value,
            Scalar::Bool => {
                let zero = self.constant(stored(ty), 0);
                self.emit(format!("OpINotEqual {id} {value} {zero}"))
            }
            _ => self.emit(format!("OpUConvert {id} {value}")),
        };
        (id, value)
    }

    fn store(&mut self, index: usize, ty: Type, value: String) {
        let (id, memory, slot) = (self.ty(ty), self.ty(stored(ty)), self.slot(index, stored(ty)));
        let value = match ty.scalar {
            _ if id == memory => value,
            Scalar::Bool => {
                let [one, zero] = [1, 0].map(|value| self.constant(stored(ty), value));
                self.emit(format!("OpSelect {memory} {value} {one} {zero}"))
            }
            _ => self.emit(format!("OpUConvert {memory} {value}")),
        };
        self.body.push(format!("OpStore {slot} {value}"));
    }

    fn import(&mut self, name: &str, result: &str, parameters: &[String]) {
        let ty = self.declare(format!("OpTypeFunction {result} {}", parameters.join(" ")));
        self.decorations.push(format!("OpDecorate %import LinkageAttributes \"{name}\" Import"));
        self.imports.push(format!("%import = OpFunction {result} None {ty}"));
        for (index, ty) in parameters.iter().enumerate() {
            self.imports.push(format!("%p{index} = OpFunctionParameter {ty}"));
        }
        self.imports.push("OpFunctionEnd".into());
    }

    fn operation(
        &mut self,
        spelling: &str,
        result: &str,
        operands: Vec<(String, String)>,
    ) -> String {
        let (decorations, words): (Vec<_>, Vec<_>) =
            spelling.split(' ').partition(|word| word.starts_with('+'));
        let (types, values): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let (name, operands) = (words[0], format!("{} {}", values.join(" "), words[1..].join(" ")));
        let value = if name.starts_with("Op") {
            self.emit(format!("{name} {result} {operands}"))
        } else if name.starts_with("_Z") || name.starts_with("llvm.") {
            self.import(name, result, &types);
            self.emit(format!("OpFunctionCall {result} %import {operands}"))
        } else {
            self.emit(format!("OpExtInst {result} %std {name} {operands}"))
        };
        for decoration in decorations {
            let kind = if decoration.starts_with("+RT") { "FPRoundingMode" } else { "" };
            self.decorations.push(format!("OpDecorate {value} {kind} {}", &decoration[1..]));
        }
        value
    }

    fn compute(&mut self, table: &Table<'_>, spelling: &str, last_operand: Option<u64>) {
        let mut operands: Vec<_> =
            table.operands.iter().enumerate().map(|(index, &ty)| self.operand(index, ty)).collect();
        let count = operands.len();
        if let Some(value) = last_operand {
            operands[count - 1].1 = self.constant(table.operands[count - 1], value);
        }
        let members: Vec<_> = table.results.iter().map(|&ty| self.ty(ty)).collect();
        let result = match &members[..] {
            [] => "%void".into(),
            [only] => only.clone(),
            _ => self.declare(format!("OpTypeStruct {}", members.join(" "))),
        };
        let whole = self.operation(spelling, &result, operands);
        for (index, (&ty, member)) in table.results.iter().zip(&members).enumerate() {
            let value = match members.len() {
                1 => whole.clone(),
                _ => self.emit(format!("OpCompositeExtract {member} {whole} {index}")),
            };
            self.store(count + index, ty, value);
        }
    }
}

pub fn row_size(table: &Table<'_>) -> usize {
    (table.operands.len() + table.results.len()) * SLOT
}

/// The text of a kernel `test`, whose one parameter points to the rows.
pub fn text(table: &Table<'_>, spelling: &str, last_operand: Option<u64>) -> String {
    let mut module = Module::default();
    let (bytes, long) = (module.pointer(BYTE), module.ty(LONG));
    let ids = module.ty(Type { lanes: 3, ..LONG });
    let row_size = module.constant(LONG, row_size(table) as u64);
    module.compute(table, spelling, last_operand);
    let declarations = module.declarations.iter().enumerate();
    let declarations = declarations.map(|(index, text)| format!("%d{index} = {text}")).collect();
    let [decorations, declarations, imports, body] =
        [module.decorations, declarations, module.imports, module.body]
            .map(|lines| lines.join("\n"));
    format!(
        r#"OpCapability Addresses
OpCapability Linkage
OpCapability Kernel
OpCapability Vector16
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %test "test" %id
OpDecorate %id BuiltIn GlobalInvocationId
{decorations}
%void = OpTypeVoid
{declarations}
%input = OpTypePointer Input {ids}
%id = OpVariable %input Input
%kernel = OpTypeFunction %void {bytes}
{imports}
%test = OpFunction %void None %kernel
%rows = OpFunctionParameter {bytes}
%entry = OpLabel
%ids = OpLoad {ids} %id
%index = OpCompositeExtract {long} %ids 0
%start = OpIMul {long} %index {row_size}
%row = OpPtrAccessChain {bytes} %rows %start
{body}
OpReturn
OpFunctionEnd
"#
    )
}
