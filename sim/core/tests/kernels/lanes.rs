//! Seeded random kernels, whose scalar and SIMD code must both agree with an evaluation in Rust.

use std::fmt::Write;

use fastrand::Rng;

use crate::harness::{LOAD_X, Run, input, kernel};

const GROUPS: u32 = 3;
const SIZE: u32 = 16;
const ITEMS: u32 = GROUPS * SIZE;
const VARIABLES: usize = 5;

/// Around the places where lanes wrap, and the bits in which they differ.
const CONSTANTS: [u32; 14] =
    [0, 1, 2, 3, 4, 7, 8, 15, 20, 31, 0x7fff_fffb, 0xffff_fff8, 0xffff_fffd, 0xffff_ffff];

type Binary = fn(u32, u32) -> u32;

/// Each computes `%$` from `%a` and `%b`; other names that start with `$` are its own.
#[rustfmt::skip]
const OPERATIONS: [(&str, Binary); 19] = [
    ("%$ = OpIAdd %u32 %a %b", u32::wrapping_add),
    ("%$ = OpISub %u32 %a %b", u32::wrapping_sub),
    ("%$ = OpIMul %u32 %a %b", u32::wrapping_mul),
    ("%$ = OpBitwiseAnd %u32 %a %b", |a, b| a & b),
    ("%$ = OpBitwiseOr %u32 %a %b", |a, b| a | b),
    ("%$ = OpBitwiseXor %u32 %a %b", |a, b| a ^ b),
    ("%$ = OpShiftLeftLogical %u32 %a %c2", |a, _| a << 2),
    ("%$ = OpShiftRightLogical %u32 %a %c2", |a, _| a >> 2),
    ("%$ = OpShiftRightArithmetic %u32 %a %c3", |a, _| (a as i32 >> 3) as u32),
    ("%$w = OpSConvert %u64 %a\n%$h = OpIMul %u64 %$w %l12345678901\n%$s = OpShiftRightLogical %u64 %$h %l32\n%$ = OpUConvert %u32 %$s",
        |a, _| ((a as i32 as u64).wrapping_mul(12_345_678_901) >> 32) as u32),
    ("%$w = OpUConvert %u64 %a\n%$c = OpULessThan %bool %$w %l20\n%$ = OpSelect %u32 %$c %b %a", |a, b| if a < 20 { b } else { a }),
    ("%$n = OpUConvert %u8 %a\n%$ = OpSConvert %u32 %$n", |a, _| a as i8 as u32),
    ("%$p = OpSLessThan %bool %a %b\n%$q = OpINotEqual %bool %a %c3\n%$c = OpLogicalAnd %bool %$p %$q\n%$ = OpSelect %u32 %$c %a %c9",
        |a, b| if (a as i32) < b as i32 && a != 3 { a } else { 9 }),
    ("%$x = OpConvertSToF %float %a\n%$y = OpFDiv %float %$x %f3\n%$ = OpConvertFToS %u32 %$y", |a, _| (a as i32 as f32 / 3.0) as i32 as u32),
    ("%$x = OpConvertUToF %double %a\n%$y = OpConvertSToF %double %b\n%$c = OpFOrdLessThan %bool %$x %$y\n%$d = OpFSub %double %$y %$x
      %$z = OpSelect %double %$c %$d %$x\n%$ = OpConvertFToU %u32 %$z", |a, b| if i64::from(a) < i64::from(b as i32) { b - a } else { a }),
    ("%$i = OpBitwiseAnd %u32 %a %c31\n%$p = OpPtrAccessChain %global %in %$i\n%$ = OpLoad %u32 %$p", |a, _| input(a & 31)),
    ("%$m = OpBitwiseAnd %u32 %a %c31\n%$i = OpISub %u32 %c40 %$m\n%$p = OpPtrAccessChain %global %in %$i\n%$ = OpLoad %u32 %$p", |a, _| input(40 - (a & 31))),
    ("%$ = OpUMod %u32 %a %c5", |a, _| a % 5),
    ("%$ = OpNot %u32 %a", |a, _| !a),
];

#[derive(Clone, Copy)]
enum Term {
    Variable(usize),
    Constant(u32),
    Id,
}

enum Statement {
    Assign(usize, usize, Term, Term),
    IfLess(Term, Term, Vec<Statement>, Vec<Statement>),
    /// One to four times, by the term's low bits.
    Repeat(Term, Vec<Statement>),
    /// Takes the variable from the next work-item of the group.
    Rotate(usize),
}

fn term(rng: &mut Rng) -> Term {
    match rng.u32(..5) {
        0 | 1 => Term::Variable(rng.usize(..VARIABLES)),
        2 | 3 => Term::Constant(CONSTANTS[rng.usize(..CONSTANTS.len())]),
        _ => Term::Id,
    }
}

fn statements(rng: &mut Rng, depth: u32, in_step: bool) -> Vec<Statement> {
    let count = if depth == 0 { 8 } else { rng.usize(1..4) };
    let statement = |_| match rng.u32(..10) {
        0 if depth < 2 => Statement::IfLess(
            term(rng),
            term(rng),
            statements(rng, depth + 1, false),
            statements(rng, depth + 1, false),
        ),
        1 if depth < 2 => {
            let count = term(rng);
            Statement::Repeat(
                count,
                statements(rng, depth + 1, in_step && matches!(count, Term::Constant(_))),
            )
        }
        2 if in_step => Statement::Rotate(rng.usize(..VARIABLES)),
        _ => Statement::Assign(
            rng.usize(..VARIABLES),
            rng.usize(..OPERATIONS.len()),
            term(rng),
            term(rng),
        ),
    };
    (0..count).map(statement).collect()
}

type Item = (u32, [u32; VARIABLES]);

fn value(term: Term, (id, variables): &Item) -> u32 {
    match term {
        Term::Variable(index) => variables[index],
        Term::Constant(value) => value,
        Term::Id => *id,
    }
}

/// Runs those work-items that are `active`, all of a statement at a time.
fn evaluate(statements: &[Statement], items: &mut [Item], active: &[usize]) {
    for statement in statements {
        match statement {
            &Statement::Assign(to, operation, a, b) => active.iter().for_each(|&at| {
                items[at].1[to] =
                    OPERATIONS[operation].1(value(a, &items[at]), value(b, &items[at]));
            }),
            Statement::IfLess(a, b, yes, no) => {
                let is_less =
                    |&at: &usize| (value(*a, &items[at]) as i32) < value(*b, &items[at]) as i32;
                let (less, others): (Vec<_>, Vec<_>) = active.iter().copied().partition(is_less);
                evaluate(yes, items, &less);
                evaluate(no, items, &others);
            }
            Statement::Repeat(count, body) => {
                let last: Vec<u32> = items.iter().map(|item| value(*count, item) & 3).collect();
                for turn in 0..4 {
                    evaluate(
                        body,
                        items,
                        &Vec::from_iter(active.iter().copied().filter(|&at| turn <= last[at])),
                    );
                }
            }
            &Statement::Rotate(index) => {
                let (old, size) = (items.to_vec(), SIZE as usize);
                active.iter().for_each(|&at| {
                    items[at].1[index] = old[at - at % size + (at + 1) % size].1[index]
                });
            }
        }
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    names: u32,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%n{}_", self.names)
    }

    fn term(&mut self, term: Term) -> String {
        let name = self.name();
        match term {
            Term::Variable(index) => {
                writeln!(self.text, "{name} = OpLoad %u32 %v{index}").map(|()| name).unwrap()
            }
            Term::Constant(value) => format!("%c{value}"),
            Term::Id => "%id".into(),
        }
    }

    /// Writes lines in which `%$` is `own`, and `%a` and `%b` are the terms.
    fn lines(&mut self, own: &str, template: &str, terms: &[Term]) {
        let mut text = template.replace("%$", own).replace('\n', " \n") + " \n";
        for (name, &term) in ["%a ", "%b "].into_iter().zip(terms) {
            text = text.replace(name, &(self.term(term) + " "));
        }
        self.text += &text;
    }

    fn statement(&mut self, statement: &Statement) {
        let own = &self.name();
        match statement {
            &Statement::Assign(to, operation, a, b) => {
                self.lines(own, &format!("{}\nOpStore %v{to} %$", OPERATIONS[operation].0), &[a, b])
            }
            Statement::IfLess(a, b, yes, no) => {
                self.lines(own, "%$ = OpSLessThan %bool %a %b\nOpBranchConditional %$ %$yes %$no\n%$yes = OpLabel", &[*a, *b]);
                yes.iter().for_each(|inner| self.statement(inner));
                self.lines(own, "OpBranch %$end\n%$no = OpLabel", &[]);
                no.iter().for_each(|inner| self.statement(inner));
                self.lines(own, "OpBranch %$end\n%$end = OpLabel", &[]);
            }
            Statement::Repeat(count, body) => {
                let head = "%$last = OpBitwiseAnd %u32 %a %c3\nOpBranch %$start\n%$start = OpLabel\nOpBranch %$loop
                    %$loop = OpLabel\n%$ = OpPhi %u32 %c0 %$start %$next %$latch";
                self.lines(own, head, &[*count]);
                body.iter().for_each(|inner| self.statement(inner));
                let latch = "OpBranch %$latch\n%$latch = OpLabel\n%$next = OpIAdd %u32 %$ %c1
                    %$more = OpULessThan %bool %$ %$last\nOpBranchConditional %$more %$loop %$end\n%$end = OpLabel";
                self.lines(own, latch, &[]);
            }
            &Statement::Rotate(index) => {
                let barrier = "OpControlBarrier %c2 %c2 %c272";
                let text = format!(
                    "OpStore %mine %a\n{barrier}\n%$ = OpLoad %u32 %theirs\n{barrier}\nOpStore %v{index} %$"
                );
                self.lines(own, &text, &[Term::Variable(index)]);
            }
        }
    }
}

fn source(program: &[Statement]) -> String {
    let mut writer = Writer::default();
    program.iter().for_each(|statement| writer.statement(statement));
    let mut sum = String::from("%c0");
    for index in 0..VARIABLES {
        let own = writer.name();
        writer.lines(
            &own,
            &format!("%$s = OpIMul %u32 {sum} %c31\n%$ = OpIAdd %u32 %$s %a"),
            &[Term::Variable(index)],
        );
        sum = own;
    }
    format!(
        "%row = OpTypeArray %u32 %c{SIZE}
        %row_pointer = OpTypePointer Workgroup %row
        %tile = OpVariable %row_pointer Workgroup
        ---
        {LOAD_X}
        %v0 = OpVariable %private Function %x
        %v1 = OpVariable %private Function %id
        %v2 = OpVariable %private Function %lid
        %v3 = OpVariable %private Function %c3
        %v4 = OpVariable %private Function %c20
        %following = OpIAdd %u32 %lid %c1
        %neighbour = OpUMod %u32 %following %c{SIZE}
        %mine = OpAccessChain %local %tile %lid
        %theirs = OpAccessChain %local %tile %neighbour
        {}
        %r = OpCopyObject %u32 {sum}",
        writer.text
    )
}

pub fn random_source(seed: u64) -> String {
    source(&statements(&mut Rng::with_seed(seed), 0, true))
}

/// `ZESIM_SEEDS` makes it a longer run.
#[test]
fn random_kernels_agree_with_their_evaluation() {
    for seed in 0..std::env::var("ZESIM_SEEDS").map_or(40, |count| count.parse().unwrap()) {
        let program = statements(&mut Rng::with_seed(seed), 0, true);
        let mut items: Vec<Item> =
            (0..ITEMS).map(|id| (id, [input(id), id, id % SIZE, 3, 20])).collect();
        evaluate(&program, &mut items, &Vec::from_iter(0..ITEMS as usize));
        let sum = |id: u32| {
            items[id as usize]
                .1
                .iter()
                .fold(0u32, |sum, &value| sum.wrapping_mul(31).wrapping_add(value))
        };
        Run::new(GROUPS, SIZE).expect(&source(&program), sum);
    }
}

#[test]
fn only_what_has_no_vector_instruction_goes_lane_by_lane() {
    let unrolled = |source: &str| {
        let mut trace = zesim_compiler::Trace::default();
        kernel(source).compile(&<_>::default(), &mut trace).unwrap();
        trace.unrolled.len()
    };
    assert_eq!(unrolled(&random_source(0)), 0);
    let conversion = "%big = OpIMul %u64 %id64 %l81985529216486895
        %real = OpConvertSToF %float %big
        %r = OpBitcast %u32 %real";
    assert_eq!(
        unrolled(conversion),
        usize::from(zesim_runtime::best_target() == zesim_contract::Target::Simd)
    );
}
