//! Rounding and flush modes. The processor's own modes give the expected results.

#![cfg(target_arch = "x86_64")]

use std::arch::asm;
use std::hint::black_box;

use fastrand::Rng;
use rstest::rstest;

use crate::harness::{LOAD_X, Run};

const ITEMS: u32 = 2048;

/// Computes with these bits of MXCSR set.
fn on_processor<T>(bits: u32, operands: [T; 3], compute: fn([T; 3]) -> T) -> T {
    let set = |mode: u32| {
        // SAFETY: only the opaque call below runs before the default is back.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    };
    set(0x1f80 | bits);
    let result = black_box(black_box(compute)(black_box(operands)));
    set(0x1f80);
    result
}

macro_rules! operations {
    ($float:ty) => {
        [
            ("OpFAdd %real %x0 %x1", (|[x, y, _]| x + y) as fn([$float; 3]) -> $float),
            ("OpFSub %real %x0 %x1", |[x, y, _]| x - y),
            ("OpFMul %real %x0 %x1", |[x, y, _]| x * y),
            ("OpFDiv %real %x0 %x1", |[x, y, _]| x / y),
            ("OpExtInst %real %std sqrt %x0", |[x, _, _]| x.sqrt()),
            ("OpExtInst %real %std fma %x0 %x1 %x2", |[x, y, z]| x.mul_add(y, z)),
        ]
    };
}

/// Words whose high bits make neighbours equal, opposite, close or extreme as floats or doubles.
fn words() -> Vec<u32> {
    let mut rng = Rng::with_seed(7);
    let highs = [
        0,
        0x0010_0000,
        0x0080_0000,
        0x3f80_0000,
        0x3ff0_0000,
        0x7f7f_0000,
        0x7fef_0000,
        0x7f80_0000,
        0x7ff0_0000,
    ];
    let word = |_| match rng.u32(..3) {
        0 => rng.u32(..),
        kind => rng.choice(highs).unwrap() | rng.u32(..2) << 31 | (rng.u32(..1 << 20) * (kind - 1)),
    };
    (0..ITEMS).map(word).collect()
}

/// Operand `n` starts at word `id + n`. The result is a hash of the bits, or 1 for any NaN.
fn source(width: u32, header: &str, operation: &str) -> String {
    let load = |n: u32| {
        format!(
            "%sum{n} = OpIAdd %u32 %id %c{n}
            %index{n} = OpUMod %u32 %sum{n} %c{ITEMS}
            %at{n} = OpPtrAccessChain %global %in %index{n}
            %w{n} = OpLoad %u32 %at{n}\n"
        )
    };
    let operand = |n: u32| match width {
        32 => format!("%x{n} = OpBitcast %real %w{n}\n"),
        _ => format!(
            "%p{n} = OpCompositeConstruct %pair %w{} %w{n}\n%x{n} = OpBitcast %real %p{n}\n",
            n + 1
        ),
    };
    let hash = match width {
        32 => "%hash = OpBitcast %u32 %result",
        _ => {
            "%bits = OpBitcast %u64 %result\n%rest = OpUMod %u64 %bits %l4294967291\n%hash = OpUConvert %u32 %rest"
        }
    };
    format!(
        "{header}\n%std = OpExtInstImport \"OpenCL.std\"\n%pair = OpTypeVector %u32 2\n---\n{}{}
        %result = {operation}\n{hash}\n%is_nan = OpIsNan %bool %result\n%r = OpSelect %u32 %is_nan %c1 %hash",
        String::from_iter((0..4).map(load)),
        String::from_iter((0..3).map(operand)),
    )
    .replace("%real", if width == 32 { "%float" } else { "%double" })
}

fn check(header: impl Fn(u32) -> String, float_bits: u32, double_bits: u32) {
    let words = words();
    let word = |index: u32| words[(index % ITEMS) as usize];
    let run = || Run { input: words.clone(), ..Run::new(ITEMS / 64, 64) };
    for (operation, compute) in operations!(f32) {
        run().expect(&source(32, &header(32), operation), |id| {
            let operands = [0, 1, 2].map(|n| f32::from_bits(word(id + n)));
            let result = on_processor(float_bits, operands, compute);
            if result.is_nan() { 1 } else { result.to_bits() }
        });
    }
    for (operation, compute) in operations!(f64) {
        run().expect(&source(64, &header(64), operation), |id| {
            let bits = |n| u64::from(word(id + n)) << 32 | u64::from(word(id + n + 1));
            let result =
                on_processor(double_bits, [0, 1, 2].map(bits).map(f64::from_bits), compute);
            if result.is_nan() { 1 } else { (result.to_bits() % 4_294_967_291) as u32 }
        });
    }
}

#[rstest]
#[case("OpExecutionMode %k RoundingModeRTZ WIDTH", 0x6000)]
#[case("OpExecutionMode %k RoundingModeRTPINTEL WIDTH", 0x4000)]
#[case("OpDecorate %k FunctionRoundingModeINTEL WIDTH RTN", 0x2000)]
#[case("OpExecutionMode %k RoundingModeRTZ WIDTH\nOpDecorate %result FPRoundingMode RTP", 0x4000)]
#[case("OpExecutionMode %k RoundingModeRTZ WIDTH\nOpDecorate %result FPRoundingMode RTE", 0)]
fn arithmetic_is_rounded_as_asked(#[case] header: &str, #[case] bits: u32) {
    check(|width| header.replace("WIDTH", &width.to_string()), bits, bits);
}

#[test]
fn a_mode_holds_for_its_own_width() {
    let header =
        "OpExecutionMode %k DenormFlushToZero 32\nOpExecutionMode %k RoundingModeRTNINTEL 64";
    check(|_| header.into(), 0x8040, 0x2000);
}

/// 2^24 + 3 lies between two floats, and the nearest even one is above it.
#[test]
fn a_mode_holds_for_conversions_in_a_called_function() {
    let source = format!(
        "OpExecutionMode %k RoundingModeRTZ 32
        %f = OpFunction %u32 DontInline %unary
        %n = OpFunctionParameter %u32
        %top = OpLabel
        %real = OpConvertUToF %float %n
        %back = OpConvertFToU %u32 %real
        OpReturnValue %back
        OpFunctionEnd
        ---{LOAD_X}%r = OpFunctionCall %u32 %f %x"
    );
    Run { input: vec![(1 << 24) + 3; 8], ..Run::new(1, 8) }.expect(&source, |_| (1 << 24) + 2);
}
