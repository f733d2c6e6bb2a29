//! The opcodes that we use, as Intel's manual numbers them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Opcode {
    /// 0, `0x66`, `0xf3` or `0xf2`.
    pub(super) prefix: u8,
    /// 0 for none, then `0f`, `0f 38` and `0f 3a`.
    pub(super) map: u8,
    pub(super) byte: u8,
    pub(super) is_wide: bool,
    /// For an SSE or AVX instruction, the bytes of its vectors.
    pub(super) vector: u8,
    /// Whether it names the low byte of a register.
    pub(super) is_byte: bool,
}

impl Opcode {
    pub(super) const fn wide(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }

    pub(super) const fn on(self, vector: u8) -> Self {
        Self { vector, ..self }
    }

    pub(super) const fn xmm(self) -> Self {
        self.on(16)
    }

    pub(super) const fn plus(self, distance: u8) -> Self {
        Self { byte: self.byte + distance, ..self }
    }

    /// The form of a `ps` instruction for doubles, for one element, or both.
    pub(super) const fn of_floats(self, is_double: bool, is_single: bool) -> Self {
        let prefix = [[0, 0x66], [0xf3, 0xf2]][is_single as usize][is_double as usize];
        Self { prefix, vector: if is_single { 16 } else { 32 }, ..self }
    }

    /// The form of a 32-bit instruction for this many bytes, where that of a byte comes just before.
    pub(super) const fn sized(self, bytes: u32) -> Self {
        match bytes {
            1 => Self { byte: self.byte - 1, is_byte: true, ..self },
            2 => Self { prefix: 0x66, ..self },
            _ => self.wide(bytes == 8),
        }
    }
}

const fn general(map: u8, byte: u8) -> Opcode {
    Opcode { prefix: 0, map, byte, is_wide: false, vector: 0, is_byte: false }
}

const fn vector(prefix: u8, map: u8, byte: u8) -> Opcode {
    Opcode { prefix, vector: 32, ..general(map, byte) }
}

macro_rules! opcodes {
    ($make:ident: $($name:ident $($field:literal)+),* $(,)?) => {
        $(pub(super) const $name: Opcode = $make($($field),+);)*
    };
}

opcodes! { general:
    MOV 0 0x8b, MOV_TO 0 0x89, MOV_IMMEDIATE 0 0xc7, MOVSXD 0 0x63, MOVZX_BYTE 1 0xb6,
    MOVZX_WORD 1 0xb7, LEA 0 0x8d, IMUL 1 0xaf, IMUL_IMMEDIATE 0 0x69, UNARY 0 0xf7,
    ALU 0 0x03, ALU_TO 0 0x01, ALU_IMMEDIATE 0 0x81, ALU_SHORT 0 0x83, SHIFT 0 0xd3,
    SHIFT_IMMEDIATE 0 0xc1, BSF 1 0xbc, BSR 1 0xbd, CMOV 1 0x40, SET 1 0x90, INDIRECT 0 0xff,
    XADD 1 0xc1, CMPXCHG 1 0xb1, XCHG 0 0x87, BT 1 0xa3, BTR 1 0xb3,
}

opcodes! { vector:
    MOVUPS 0 1 0x10, MOVUPS_TO 0 1 0x11, MOVAPS 0 1 0x28, MOVD_IN 0x66 1 0x6e, MOVD_OUT 0x66 1 0x7e,
    MOVMSKPS 0 1 0x50, SQRTPS 0 1 0x51, ANDPS 0 1 0x54, ORPS 0 1 0x56, XORPS 0 1 0x57,
    ADDPS 0 1 0x58, MULPS 0 1 0x59, CVTPS2PD 0 1 0x5a, CVTDQ2PS 0 1 0x5b, SUBPS 0 1 0x5c,
    MINPS 0 1 0x5d, DIVPS 0 1 0x5e, MAXPS 0 1 0x5f, CMPPS 0 1 0xc2, SHUFPS 0 1 0xc6,
    UNPCKLPS 0 1 0x14, UNPCKHPS 0 1 0x15, CVTSI2SS 0 1 0x2a, CVTTSS2SI 0 1 0x2c,
    CVTTPS2DQ 0xf3 1 0x5b, CVTDQ2PD 0xf3 1 0xe6, CVTTPD2DQ 0x66 1 0xe6, ROUNDPS 0x66 3 0x08,
    BLENDVPS 0x66 3 0x4a, PBLENDD 0x66 3 0x02, FMADD132PS 0x66 2 0x98,
    PADDD 0x66 1 0xfe, PADDQ 0x66 1 0xd4, PSUBD 0x66 1 0xfa, PSUBQ 0x66 1 0xfb, PMULLD 0x66 2 0x40,
    PMULUDQ 0x66 1 0xf4, PAND 0x66 1 0xdb, POR 0x66 1 0xeb, PXOR 0x66 1 0xef, PMINSD 0x66 2 0x39,
    PMINUD 0x66 2 0x3b, PMAXSD 0x66 2 0x3d, PMAXUD 0x66 2 0x3f, PCMPEQD 0x66 1 0x76,
    PCMPEQQ 0x66 2 0x29, PCMPGTD 0x66 1 0x66, PCMPGTQ 0x66 2 0x37, PSHIFTD 0x66 1 0x72,
    PSRLVD 0x66 2 0x45, PSRAVD 0x66 2 0x46, PSLLVD 0x66 2 0x47, PSHUFD 0x66 1 0x70,
    PERMD 0x66 2 0x36, PERMQ 0x66 3 0x00, INSERTI128 0x66 3 0x38,
    EXTRACTI128 0x66 3 0x39, PBROADCASTD 0x66 2 0x58, PMOVSXDQ 0x66 2 0x25, PMOVZXDQ 0x66 2 0x35,
    PMOVZXBD 0x66 2 0x31, PMOVZXWD 0x66 2 0x33, PACKUSDW 0x66 2 0x2b, PACKUSWB 0x66 1 0x67,
    MASKMOVPS 0x66 2 0x2c, MASKMOVPS_TO 0x66 2 0x2e, PGATHERDD 0x66 2 0x90,
}

/// What the `reg` field selects in [`ALU_IMMEDIATE`], and eight times which is added to [`ALU`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

/// The `reg` field of [`SHIFT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Left = 4,
    Right = 5,
    Arithmetic = 7,
}

/// A condition code. Its lowest bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Flags(pub(super) u8);

impl Flags {
    pub(super) const BELOW: Self = Self(2);
    pub(super) const EQUAL: Self = Self(4);
    pub(super) const NOT_EQUAL: Self = Self(5);
    pub(super) const ABOVE: Self = Self(7);
    pub(super) const SIGN: Self = Self(8);
    pub(super) const LESS: Self = Self(12);
    pub(super) const GREATER: Self = Self(15);

    pub(super) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}
