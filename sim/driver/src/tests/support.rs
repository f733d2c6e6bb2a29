//! Keeps docs/support.md true. `ZESIM_UPDATE=1` rewrites it.

use rspirv::grammar::INSTRUCTION_TABLE;
use std::collections::BTreeMap;
use zesim_abi::{TABLES, ze_result_t};

/// The capabilities that allow a type rather than instructions.
const TYPES: &[(&str, &str)] = &[
    ("Int8", "OpTypeInt 8 0"),
    ("Int16", "OpTypeInt 16 0"),
    ("Int64", "OpTypeInt 64 0"),
    ("Float16", "OpTypeFloat 16"),
    ("Float16Buffer", "OpTypeFloat 16"),
    ("Float64", "OpTypeFloat 64"),
    ("Vector16", "OpTypeVector %u32 16"),
    ("GenericPointer", "OpTypePointer Generic %u32"),
    ("ArbitraryPrecisionIntegersINTEL", "OpTypeInt 24 0"),
    ("BFloat16TypeKHR", "OpTypeFloat 16 BFloat16KHR"),
    ("Float8EXT", "OpTypeFloat 8 Float8E4M3EXT"),
    ("ImageBasic", "OpTypeImage %u32 2D 0 0 0 0 Unknown ReadOnly"),
    ("LiteralSampler", "OpTypeSampler"),
];

fn accepts(capability: &str, declaration: &str) -> bool {
    let text = format!(
        "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\n\
         OpCapability {capability}\nOpMemoryModel Physical64 OpenCL\n\
         OpEntryPoint Kernel %kernel \"kernel\"\n\
         %u32 = OpTypeInt 32 0\n%type = {declaration}\n\
         %void = OpTypeVoid\n%signature = OpTypeFunction %void\n\
         %kernel = OpFunction %void None %signature\n%entry = OpLabel\n\
         %used = OpUndef %type\nOpReturn\nOpFunctionEnd\n"
    );
    super::Gpu::new().build(&zesim_spirv::assemble(&text).unwrap()).0 == ze_result_t::SUCCESS
}

/// With `zeDriverGetDefaultContext`, whose slot is of another shape.
fn core_functions() -> usize {
    let is_core = |name: &str| name.as_bytes()[2].is_ascii_uppercase();
    1 + zesim_abi::slots().filter(|slot| slot.declared && is_core(slot.name)).count()
}

fn functions() -> String {
    let rows = TABLES.iter().filter(|table| !table.slots.is_empty()).map(|table| {
        let [present, absent] = [true, false].map(|declared| {
            let slots = table.slots.iter().filter(|slot| slot.declared == declared);
            Vec::from_iter(slots.map(|slot| slot.name)).join(", ")
        });
        let name = table.getter.replace("Get", " ").replace("ProcAddrTable", "");
        format!("| {name} | {present} | {absent} |\n")
    });
    rows.collect()
}

/// Shaders and other vendors' extensions share some instructions with kernels.
fn is_foreign(name: &str) -> bool {
    let words = ["Shader", "StorageBuffer", "VariablePointers", "Partition", "AMD", "NV"];
    words.iter().any(|word| name.contains(word))
}

fn capabilities() -> String {
    let mut instructions = BTreeMap::<_, [Vec<_>; 2]>::new();
    for instruction in INSTRUCTION_TABLE.iter().filter(|one| !is_foreign(one.opname)) {
        let names = instruction.capabilities.iter().map(|capability| format!("{capability:?}"));
        for name in names.filter(|name| !is_foreign(name)) {
            let lists = instructions.entry(name).or_default();
            lists[usize::from(zesim_compiler::supports(instruction.opcode))]
                .push(instruction.opname);
        }
    }
    let rows = instructions.iter().filter(|(_, [_, present])| !present.is_empty());
    let by_instruction = rows.map(|(name, [absent, _])| match &absent[..] {
        [] => format!("| {name} | all |\n"),
        absent => format!("| {name} | all but Op{} |\n", absent.join(", Op")),
    });
    by_instruction.collect()
}

fn types() -> String {
    let rows = [(true, "Supported"), (false, "Not supported")].map(|(wanted, label)| {
        let types = TYPES.iter().filter(|(name, text)| accepts(name, text) == wanted);
        format!("| {label} | {} |\n", Vec::from_iter(types.map(|(name, _)| *name)).join(", "))
    });
    rows.concat()
}

#[test]
fn the_support_tables_are_current() {
    let page = format!(
        "# What the simulator supports

A test keeps this page current: `ZESIM_UPDATE=1 cargo test -p zesim-driver support` rewrites it.

## Level Zero functions

The driver reports API version 1.17. Every function that is not supported, or not listed, answers
`UNSUPPORTED_FEATURE`, apart from `zeDriverGetDefaultContext` and the four `zer` functions, which work.
Of the 248 core functions, {} work. The [default profile](../sim/control/profiles/default.yaml) lists the extensions,
and a test uses each extension and flag that a built-in profile advertises. These are not advertised:

| What | Why |
|---|---|
| Ray tracing (19 functions) | Its structures have a format that only the hardware knows |
| Cache reservation (2 functions) | There is no cache to divide |
| `zeKernelGetBinaryExp` | It gives the GPU's machine code, and we make none |
| Metrics, debugging and tracing (`zet`); firmware | They concern the hardware. Tracing is the [loader's](simulator.md#the-loader) |
| Planar views and media layouts | They serve the video engines |
| LUIDs, Win32 and Direct3D handles | They exist only on Windows |

| Table | Supported | Not supported |
|---|---|---|
{}
## SPIR-V capabilities

A module is judged by what it uses, not by what it declares. An instruction or type that is not supported fails
`zeModuleCreate`, and the log names it. These capabilities allow types:

| Types | Capabilities |
|---|---|
{}
These allow instructions. A capability that is not listed is not supported.

| Capability | Instructions supported |
|---|---|
{}",
        core_functions(),
        functions(),
        types(),
        capabilities()
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/support.md");
    if std::env::var_os("ZESIM_UPDATE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let current = std::fs::read_to_string(path).is_ok_and(|committed| committed == page);
    assert!(current, "run `ZESIM_UPDATE=1 cargo test -p zesim-driver support`");
}
