//! The functions of numbers that the host computes for a kernel.

/// Operands and results are `double`s unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Routine {
    Acos, Acosh, Acospi, Asin, Asinh, Asinpi, Atan, Atanh, Atanpi, Atan2, Atan2pi,
    Cos, Cosh, Cospi, Sin, Sinh, Sinpi, Tan, Tanh, Tanpi,
    Exp, Exp2, Exp10, Expm1, Log, Log2, Log10, Log1p, Pow, Powr, Rootn, Cbrt, Hypot,
    Erf, Erfc, Tgamma, Lgamma, GammaSign,
    Fmod, Modulo, Remainder, QuotientBits,
    Logb, Ilogb,
    Rint, Trunc, Ceil, Floor, Fma,
    /// On `float`s.
    FmaFloat,
    /// Gives the bits of a number rounded to a format: the number, the format's width, the mode.
    FromDouble, FromSigned, FromUnsigned,
    /// Gives the bits of a result rounded to a format: three operands, the width, the mode.
    Directed(Basic),
    /// Of three integers that are extended to 64 bits.
    MadSaturating { width: u8, is_signed: bool },
}

/// IEEE 754's basic operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    MultiplyAdd,
}
