//! A generated program, split into modules at random and linked, equals the whole.

use crate::support::link_all;
use fastrand::Rng;
use std::collections::{BTreeSet, HashMap};
use zesim_spirv::spirv::Decoration;
use zesim_spirv::{Id, Instruction, LinkOptions, Module};

/// A function or a variable. It uses only the items before it.
struct Item {
    is_function: bool,
    is_kernel: bool,
    uses: Vec<usize>,
    text: String,
}

/// Types and constants that every module declares for itself, each with what it needs before it.
const DECLARATIONS: [&str; 5] = [
    "%f32 = OpTypeFloat 32",
    "%p_u32 = OpTypePointer CrossWorkgroup %u32\n%kernel_t = OpTypeFunction %void %p_u32",
    "%function_t = OpTypeFunction %u32 %u32",
    "%two = OpConstant %u32 2\n%pair = OpTypeArray %u32 %two\n%loose = OpTypeStruct %u32 %pair",
    "%v2 = OpTypeVector %u32 2\n%tight = OpTypeStruct %u32 %v2",
];

fn generate(rng: &mut Rng) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let count = rng.usize(3..25);
    for n in 0..count {
        let is_kernel = n == count - 1 || rng.u8(..6) == 0;
        if !is_kernel && rng.u8(..4) == 0 {
            let text = format!(
                "%start{n} = OpConstant %u32 {}\n%s{n} = OpVariable %p_u32 CrossWorkgroup %start{n}\n",
                rng.u8(..4)
            );
            items.push(Item { is_function: false, is_kernel, uses: Vec::new(), text });
            continue;
        }
        let usable = (0..n).filter(|&earlier| !items[earlier].is_kernel);
        let uses: Vec<usize> = usable.filter(|_| rng.u8(..3) == 0).collect();
        let text = function_text(rng, n, is_kernel, &uses, &items);
        items.push(Item { is_function: true, is_kernel, uses, text });
    }
    items
}

fn function_text(
    rng: &mut Rng,
    n: usize,
    is_kernel: bool,
    uses: &[usize],
    items: &[Item],
) -> String {
    let mut lines = vec![match is_kernel {
        true => format!(
            "%s{n} = OpFunction %void None %kernel_t\n%out{n} = OpFunctionParameter %p_u32\n\
             %entry{n} = OpLabel\n%v{n}_0 = OpLoad %u32 %out{n} Aligned 4"
        ),
        false => format!(
            "%s{n} = OpFunction %u32 None %function_t\n%v{n}_0 = OpFunctionParameter %u32\n\
             %entry{n} = OpLabel"
        ),
    }];
    for (step, &used) in uses.iter().enumerate() {
        let (last, next) = (format!("%v{n}_{step}"), format!("%v{n}_{}", step + 1));
        lines.push(match items[used].is_function {
            true => format!("{next} = OpFunctionCall %u32 %s{used} {last}"),
            false => format!("{next} = OpAtomicIAdd %u32 %s{used} %two %two {last}"),
        });
    }
    let (value, aggregate) = (format!("%v{n}_{}", uses.len()), ["loose", "tight"][rng.usize(..2)]);
    lines.push(format!(
        "%box{n} = OpUndef %{aggregate}\n%full{n} = OpCompositeInsert %{aggregate} {value} %box{n} 1 {}\n\
         OpSwitch {value} %done{n} {} %done{n}\n%done{n} = OpLabel",
        rng.u8(..2),
        rng.u8(..40)
    ));
    lines.push(match is_kernel {
        true => format!("OpStore %out{n} {value}\nOpReturn\nOpFunctionEnd\n"),
        false => format!("OpReturnValue {value}\nOpFunctionEnd\n"),
    });
    lines.join("\n")
}

/// A module that defines the items in `own`, with the linkage that `linkage` gives to each.
fn module_of(
    rng: &mut Rng,
    items: &[Item],
    own: &BTreeSet<usize>,
    linkage: impl Fn(usize) -> Option<&'static str>,
) -> Module {
    let mut head = format!(
        "; Version: 1.{}\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n\
         OpDecorate %tight CPacked\n%void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n",
        rng.u8(..7)
    );
    let mut declarations = DECLARATIONS;
    rng.shuffle(&mut declarations);
    head += &(declarations.join("\n") + "\n");
    let mut functions = String::new();
    let used: BTreeSet<usize> = own.iter().flat_map(|&n| items[n].uses.clone()).collect();
    for &n in used.difference(own) {
        head += &format!("OpDecorate %s{n} LinkageAttributes \"s{n}\" Import\n");
        match items[n].is_function {
            true => {
                functions += &format!(
                    "%s{n} = OpFunction %u32 None %function_t\n%x{n} = OpFunctionParameter %u32\n\
                     OpFunctionEnd\n"
                );
            }
            false => head += &format!("%s{n} = OpVariable %p_u32 CrossWorkgroup\n"),
        }
    }
    for &n in own {
        if items[n].is_kernel {
            head += &format!("OpEntryPoint Kernel %s{n} \"s{n}\"\n");
        } else if let Some(linkage) = linkage(n) {
            head += &format!("OpDecorate %s{n} LinkageAttributes \"s{n}\" {linkage}\n");
        }
        *(if items[n].is_function { &mut functions } else { &mut head }) += &items[n].text;
    }
    Module::from_text(&(head + &functions)).unwrap()
}

fn split(rng: &mut Rng, items: &[Item]) -> Vec<(String, Module)> {
    let mut parts = vec![BTreeSet::new(); rng.usize(1..6)];
    let is_copied: Vec<bool> =
        items.iter().map(|item| !item.is_kernel && rng.u8(..4) == 0).collect();
    for (n, &is_copied) in is_copied.iter().enumerate() {
        for _ in 0..if is_copied { 3 } else { 1 } {
            let part = rng.usize(..parts.len());
            parts[part].insert(n);
        }
    }
    let module = |(number, own): (usize, &BTreeSet<usize>)| {
        let others = || parts.iter().filter(|&part| part != own).flatten();
        let linkage = |n: usize| match is_copied[n] {
            true => Some("LinkOnceODR"),
            false => others().any(|&user| items[user].uses.contains(&n)).then_some("Export"),
        };
        (format!("part {number}"), module_of(rng, items, own, linkage))
    };
    parts.iter().enumerate().map(module).collect()
}

/// Writes out what the kernels reach, with ids numbered as they are met, and with types and
/// constants spelled in full. So two modules give the same text if they are the same program.
struct Canonical<'a> {
    module: &'a Module,
    numbers: HashMap<Id, usize>,
    pending: Vec<Id>,
}

impl Canonical<'_> {
    fn of(module: &Module) -> Vec<String> {
        let mut kernels: Vec<_> = module.kernels().collect();
        kernels.sort_by_key(|kernel| kernel.name);
        let mut walk = Canonical { module, numbers: HashMap::new(), pending: Vec::new() };
        let mut lines: Vec<_> =
            kernels.iter().map(|k| format!("{} {}", k.name, walk.id(k.function))).collect();
        while let Some(id) = walk.pending.pop() {
            match module.function(id) {
                Some(function) => lines.extend(function.instructions().map(|i| walk.line(i, true))),
                None => lines.push(walk.line(module.definition(id).unwrap(), true)),
            }
        }
        lines
    }

    fn id(&mut self, id: Id) -> String {
        let definition = self.module.definition(id).unwrap();
        if definition.op().is_type() || definition.op().is_constant() {
            let packed = self.module.decoration(id, Decoration::CPacked).is_some();
            return format!("({} {packed})", self.line(definition, false));
        }
        if !self.numbers.contains_key(&id) {
            self.numbers.insert(id, self.numbers.len());
            self.pending.push(id);
        }
        format!("%{}", self.numbers[&id])
    }

    fn line(&mut self, instruction: Instruction, with_result: bool) -> String {
        let words = (instruction.offset()..).zip(instruction.words());
        let spell = |(offset, &word): (usize, &u32)| match self.module.is_id(offset) {
            true if !with_result && Some(word) == instruction.result_id() => String::new(),
            true => self.id(word),
            false => word.to_string(),
        };
        words.map(spell).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn a_split_program_links_to_the_whole() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let items = generate(rng);
        let whole = module_of(rng, &items, &(0..items.len()).collect(), |_| None);
        let mut parts = split(rng, &items);
        rng.shuffle(&mut parts);

        let link = |parts: &[_], options| {
            link_all(parts, options).unwrap_or_else(|log| panic!("seed {seed}: {log}"))
        };
        let linked = link(&parts, LinkOptions::default());
        assert_eq!(linked.as_bytes(), link(&parts, LinkOptions::default()).as_bytes());
        assert_eq!(
            Canonical::of(&linked.to_module().unwrap()),
            Canonical::of(&whole),
            "seed {seed}"
        );

        let mut rest = parts.split_off(parts.len().div_ceil(2));
        rest.push(("partial".into(), link(&parts, crate::support::PARTIAL).to_module().unwrap()));
        let in_two_steps = link(&rest, LinkOptions::default()).to_module().unwrap();
        assert_eq!(
            Canonical::of(&in_two_steps),
            Canonical::of(&whole),
            "seed {seed}, in two steps"
        );
    }
}
