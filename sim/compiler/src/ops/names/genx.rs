//! The intrinsics that ESIMD code imports, which `intel/vc-intrinsics` defines.

use spirv::{Op, OpenclStd100Op as Std};

use super::grammar::{core, extended};
use crate::ops::call::Rule;
use crate::ops::integer::Sign::{Signed, Unsigned};
use crate::ops::intrinsic::Direction::{Load, Store};
use crate::ops::intrinsic::Surface::{Flat, Indexed, Local};
use crate::ops::intrinsic::{Atomic, Intrinsic};
use crate::ops::{Arrangement, Import, Operation};

/// `stem` is without its `llvm.genx.` and its types.
pub(super) fn intrinsic(stem: &str) -> Option<Import> {
    if stem == "dummy.mov" || stem.starts_with("lsc.prefetch") {
        return Some(Import::Nothing);
    }
    let operation = standard(stem).or_else(|| rule(stem).map(Operation::new));
    operation.map(Import::Operation).or_else(|| other(stem).map(Import::Esimd))
}

fn standard(stem: &str) -> Option<Operation> {
    Some(extended(match stem {
        "absf" => Std::fabs,
        "absi" => Std::s_abs,
        "fmax" => Std::fmax,
        "fmin" => Std::fmin,
        "smax" => Std::s_max,
        "smin" => Std::s_min,
        "umax" => Std::u_max,
        "umin" => Std::u_min,
        "smulh" => Std::s_mul_hi,
        "umulh" => Std::u_mul_hi,
        "cbit" => Std::popcount,
        "lzd" => Std::clz,
        "rndd" => Std::floor,
        "rndu" => Std::ceil,
        "rnde" => Std::rint,
        "rndz" => Std::trunc,
        "inv" => Std::native_recip,
        "log" => Std::log2,
        "exp" => Std::exp2,
        "sqrt" | "ieee.sqrt" => Std::sqrt,
        "rsqrt" => Std::rsqrt,
        "sin" => Std::sin,
        "cos" => Std::cos,
        "pow" => Std::powr,
        "ieee.div" => return core(Op::FDiv),
        "bfrev" => return core(Op::BitReverse),
        "bfn" => return core(Op::BitwiseFunctionINTEL),
        "any" => return core(Op::Any),
        "all" => return core(Op::All),
        "fptosi.sat" => return core(Op::ConvertFToS),
        "fptoui.sat" => return core(Op::ConvertFToU),
        _ => return None,
    }))
}

/// The first letter of a pair is the sign of the result, and the second that of the operands.
fn rule(stem: &str) -> Option<Rule> {
    Some(match stem {
        "sstrunc.sat" => |c| c.saturating().int_to_int(Signed, Signed),
        "sutrunc.sat" => |c| c.saturating().int_to_int(Unsigned, Signed),
        "ustrunc.sat" => |c| c.saturating().int_to_int(Signed, Unsigned),
        "uutrunc.sat" => |c| c.saturating().int_to_int(Unsigned, Unsigned),
        "ssshl" | "usshl" => |c| c.wide_shift(Signed, None),
        "sushl" | "uushl" => |c| c.wide_shift(Unsigned, None),
        "ssshl.sat" => |c| c.wide_shift(Signed, Some(Signed)),
        "sushl.sat" => |c| c.wide_shift(Unsigned, Some(Signed)),
        "usshl.sat" => |c| c.wide_shift(Signed, Some(Unsigned)),
        "uushl.sat" => |c| c.wide_shift(Unsigned, Some(Unsigned)),
        "ssdp4a" | "usdp4a" => |c| c.add_byte_products(Signed, None),
        "sudp4a" | "uudp4a" => |c| c.add_byte_products(Unsigned, None),
        "ssdp4a.sat" => |c| c.add_byte_products(Signed, Some(Signed)),
        "sudp4a.sat" => |c| c.add_byte_products(Unsigned, Some(Signed)),
        "usdp4a.sat" => |c| c.add_byte_products(Signed, Some(Unsigned)),
        "uudp4a.sat" => |c| c.add_byte_products(Unsigned, Some(Unsigned)),
        "rol" => |c| c.rotation(|e, [x, count]| e.funnel_left([x, x, count])),
        "ror" => |c| c.rotation(|e, [x, count]| e.funnel_right([x, x, count])),
        "fbl" => |c| c.int(|e, [x]| e.found_at(x, e.trailing_zeros(x))),
        "ufbh" => |c| c.int(|e, [x]| e.found_at(x, e.leading_zeros(x))),
        "sfbh" => |c| c.int(|e, [x]| e.first_unlike_sign(x)),
        "bfi" => |c| c.int(|e, operands| e.insert_bits(operands)),
        "sbfe" => |c| c.int(|e, operands| e.extract_bits(Signed, operands)),
        "ubfe" => |c| c.int(|e, operands| e.extract_bits(Unsigned, operands)),
        "addc" => |c| c.int_pair(|e, xy| e.carry_first(e.add_overflow(Unsigned, xy))),
        "subb" => |c| c.int_pair(|e, xy| e.carry_first(e.sub_overflow(Unsigned, xy))),
        "sat" => |c| c.float(|e, [x]| e.clamp_number([x, e.real(0.0), e.real(1.0)])),
        "frc" => |c| c.float(|e, [x]| e.fract(x)[0]),
        "bf.cvt" => |c| c.convert_bfloat(),
        "tf32.cvt" => |c| c.tensor_float_bits(),
        "srnd" => |c| c.round_at_random(),
        _ => return None,
    })
}

fn other(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "rdregioni" | "rdregionf" => ReadRegion,
        "wrregioni" | "wrregionf" => WriteRegion,
        "vload" => LoadVariable,
        "vstore" => StoreVariable,
        "lsc.load.stateless" | "lsc.load.merge.stateless" => Cached(Flat, Load),
        "lsc.load.slm" | "lsc.load.merge.slm" => Cached(Local, Load),
        "lsc.load.bti" | "lsc.load.merge.bti" => Cached(Indexed, Load),
        "lsc.store.stateless" => Cached(Flat, Store),
        "lsc.store.slm" => Cached(Local, Store),
        "lsc.store.bti" => Cached(Indexed, Store),
        "lsc.xatomic.stateless" => CachedAtomic(Flat),
        "lsc.xatomic.slm" => CachedAtomic(Local),
        "lsc.xatomic.bti" => CachedAtomic(Indexed),
        "svm.gather" => Scattered(Flat, Load),
        "svm.scatter" => Scattered(Flat, Store),
        "gather.masked.scaled2" => Scattered(Indexed, Load),
        "scatter.scaled" => Scattered(Indexed, Store),
        "svm.gather4.scaled" => Channels(Flat, Load),
        "svm.scatter4.scaled" => Channels(Flat, Store),
        "gather4.masked.scaled2" => Channels(Indexed, Load),
        "scatter4.scaled" => Channels(Indexed, Store),
        "svm.block.ld" | "svm.block.ld.unaligned" => Block(Flat, Load, 1),
        "svm.block.st" => Block(Flat, Store, 1),
        "oword.ld" => Block(Indexed, Load, 16),
        "oword.ld.unaligned" => Block(Indexed, Load, 1),
        "oword.st" => Block(Indexed, Store, 16),
        "media.ld" => Media(Load),
        "media.st" => Media(Store),
        "raw.send2" => Raw(Load),
        "raw.sends2.noresult" => Raw(Store),
        "lsc.load2d.stateless" => Tile(Load),
        "lsc.store2d.stateless" => Tile(Store),
        "lsc.load.2d.ugm.desc" => DescribedTile(Load, Arrangement::Rows),
        "lsc.load.2d.ugm.desc.transpose" => DescribedTile(Load, Arrangement::Columns),
        "lsc.load.2d.ugm.desc.vnni" => DescribedTile(Load, Arrangement::Packed),
        "lsc.store.2d.ugm.desc" => DescribedTile(Store, Arrangement::Rows),
        "dpas2" => Systolic,
        "dpas" => PackedSystolic { accumulates: true },
        "dpas.nosrc0" => PackedSystolic { accumulates: false },
        "slm.init" => ReserveLocalMemory,
        "fence" => Fence,
        "lsc.fence" => CachedFence,
        "barrier" => Barrier,
        "sbarrier" => SplitBarrier,
        "nbarrier" => NamedBarrier,
        "nbarrier.arrive" => NamedArrival,
        "dp4" => DotOfFours,
        _ => match stem.split_once(".atomic.")? {
            ("svm", name) => Atomic(Flat, atomic(name)?),
            ("dword", name) => Atomic(Indexed, atomic(name)?),
            _ => return None,
        },
    })
}

fn atomic(name: &str) -> Option<Atomic> {
    Some(Atomic::Like(match name {
        "add" => Op::AtomicIAdd,
        "sub" => Op::AtomicISub,
        "inc" => Op::AtomicIIncrement,
        "dec" => Op::AtomicIDecrement,
        "min" => Op::AtomicUMin,
        "max" => Op::AtomicUMax,
        "imin" => Op::AtomicSMin,
        "imax" => Op::AtomicSMax,
        "xchg" => Op::AtomicExchange,
        "cmpxchg" => Op::AtomicCompareExchange,
        "and" => Op::AtomicAnd,
        "or" => Op::AtomicOr,
        "xor" => Op::AtomicXor,
        "fadd" => Op::AtomicFAddEXT,
        "fmin" => Op::AtomicFMinEXT,
        "fmax" => Op::AtomicFMaxEXT,
        "fsub" => return Some(Atomic::SubtractFloat),
        "fcmpwr" => return Some(Atomic::CompareExchangeFloat),
        _ => return None,
    }))
}
