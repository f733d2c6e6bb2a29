//! Instructions as bytes, with labels and a pool of constants.

use rustc_hash::FxHashMap;

use super::encoding::*;

/// General registers are 0 to 15, and vector registers 16 to 31.
pub(super) type Register = u8;

/// These three and `SPARE` are never allocated, so any instruction may use them.
pub(super) const RAX: Register = 0;
pub(super) const RCX: Register = 1;
pub(super) const RDX: Register = 2;
pub(super) const RSP: Register = 4;
pub(super) const FRAME: Register = 5;
pub(super) const RSI: Register = 6;
pub(super) const RDI: Register = 7;
pub(super) const BUNDLE: Register = 14;
pub(super) const CONTEXT: Register = 15;
pub(super) const SPARE: Register = 31;

pub(super) const GENERAL: [Register; 9] = [3, 6, 7, 8, 9, 10, 11, 12, 13];
pub(super) const VECTORS: [Register; 15] =
    [16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label(u32);

/// What the `r/m` field names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rm {
    Register(Register),
    Memory { base: Register, index: Option<(Register, u8)>, offset: i32 },
    Code(Label),
}

pub(super) fn at(base: Register, offset: i32) -> Rm {
    Rm::Memory { base, index: None, offset }
}

pub(super) fn context(offset: usize) -> Rm {
    at(CONTEXT, offset as i32)
}

impl From<Register> for Rm {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// Four bytes that are to hold the distance from `end` to a label.
struct Fixup {
    position: usize,
    end: usize,
    label: Label,
}

pub(super) struct Assembler {
    pub(super) has_avx: bool,
    /// In code for a debugger: from each offset on, the stack holds this many bytes more.
    pub(super) stack_moves: Option<Vec<(usize, i32)>>,
    bytes: Vec<u8>,
    labels: Vec<usize>,
    fixups: Vec<Fixup>,
    pool: Vec<(Label, [u8; 32])>,
    constants: FxHashMap<[u8; 32], Label>,
}

impl Assembler {
    pub(super) fn new(has_avx: bool, is_debugged: bool) -> Self {
        let (bytes, labels, fixups, pool, constants) = Default::default();
        Self {
            has_avx,
            stack_moves: is_debugged.then(Vec::new),
            bytes,
            labels,
            fixups,
            pool,
            constants,
        }
    }

    pub(super) fn is_debugged(&self) -> bool {
        self.stack_moves.is_some()
    }

    pub(super) fn position(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.bytes.len();
    }

    pub(super) fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub(super) fn offset_of(&self, label: Label) -> usize {
        self.labels[label.0 as usize]
    }

    pub(super) fn constant(&mut self, bytes: [u8; 32]) -> Label {
        self.constants.get(&bytes).copied().unwrap_or_else(|| {
            let label = self.label();
            self.pool.push((label, bytes));
            self.constants.insert(bytes, label);
            label
        })
    }

    /// A constant whose elements, of 4 or 8 bytes, are given by their index.
    pub(super) fn elements(&mut self, size: u32, element: impl Fn(u64) -> u64) -> Label {
        let mut bytes = [0; 32];
        for (index, chunk) in (0..).zip(bytes.chunks_mut(size as usize)) {
            chunk.copy_from_slice(&element(index).to_le_bytes()[..size as usize]);
        }
        self.constant(bytes)
    }

    pub(super) fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Pads with instructions that do nothing.
    pub(super) fn align(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 4] =
            [&[0x90], &[0x66, 0x90], &[0x0f, 0x1f, 0x40, 0], &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]];
        while let gap @ 1.. = self.position().next_multiple_of(alignment) - self.position() {
            self.raw(NOPS[gap.ilog2().min(3) as usize]);
        }
    }

    pub(super) fn finish(&mut self) -> Vec<u8> {
        self.align(64);
        for (label, bytes) in std::mem::take(&mut self.pool) {
            self.bind(label);
            self.raw(&bytes);
        }
        for &Fixup { position, end, label } in &self.fixups {
            let distance = i32::try_from(self.offset_of(label) as i128 - end as i128);
            let distance = distance.expect("every label is bound, and the code is under 2 GiB");
            self.bytes[position..position + 4].copy_from_slice(&distance.to_le_bytes());
        }
        std::mem::take(&mut self.bytes)
    }

    fn relative(&mut self, label: Label, trailing: usize) {
        let position = self.position();
        self.fixups.push(Fixup { position, end: position + 4 + trailing, label });
        self.raw(&[0; 4]);
    }

    /// `extra` is the register in an AVX instruction's prefix. Without AVX it must equal `register`.
    pub(super) fn encode(
        &mut self,
        opcode: Opcode,
        register: u8,
        extra: Option<Register>,
        rm: Rm,
        immediate: &[u8],
    ) {
        let (base, index) = match rm {
            Rm::Register(base) => (base, 0),
            Rm::Memory { base, index, .. } => (base, index.map_or(0, |(index, _)| index)),
            Rm::Code(_) => (0, 0),
        };
        let extensions = (register >> 3 & 1) << 2 | (index >> 3 & 1) << 1 | base >> 3 & 1;
        if opcode.vector != 0 && self.has_avx {
            let prefix =
                [0, 0x66, 0xf3, 0xf2].iter().position(|&it| it == opcode.prefix).unwrap_or(0);
            let tail =
                (!extra.unwrap_or(0) & 15) << 3 | u8::from(opcode.vector == 32) << 2 | prefix as u8;
            if extensions & 3 == 0 && opcode.map == 1 && !opcode.is_wide {
                self.raw(&[0xc5, (!extensions & 4) << 5 | tail]);
            } else {
                self.raw(&[
                    0xc4,
                    (!extensions & 7) << 5 | opcode.map,
                    u8::from(opcode.is_wide) << 7 | tail,
                ]);
            }
        } else {
            self.bytes.extend((opcode.prefix != 0).then_some(opcode.prefix));
            let rex = u8::from(opcode.is_wide) << 3 | extensions;
            self.bytes.extend((rex != 0 || opcode.is_byte).then_some(0x40 | rex));
            self.raw([&[][..], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]][usize::from(opcode.map)]);
        }
        self.bytes.push(opcode.byte);
        self.operands((register & 7) << 3, rm, immediate.len());
        self.raw(immediate);
    }

    fn operands(&mut self, register: u8, rm: Rm, trailing: usize) {
        match rm {
            Rm::Register(other) => self.bytes.push(0xc0 | register | other & 7),
            Rm::Code(label) => {
                self.bytes.push(register | 5);
                self.relative(label, trailing);
            }
            Rm::Memory { base, index, offset } => {
                let (mode, length) = match offset {
                    0 if base & 7 != 5 => (0, 0),
                    -128..=127 => (0x40, 1),
                    _ => (0x80, 4),
                };
                match index.or((base & 7 == 4).then_some((RSP, 1))) {
                    Some((index, scale)) => {
                        let sib = (scale.ilog2() as u8) << 6 | (index & 7) << 3 | base & 7;
                        self.raw(&[mode | register | 4, sib]);
                    }
                    None => self.bytes.push(mode | register | base & 7),
                }
                self.raw(&offset.to_le_bytes()[..length]);
            }
        }
    }

    pub(super) fn op(&mut self, opcode: Opcode, register: u8, rm: impl Into<Rm>) {
        self.encode(opcode, register, None, rm.into(), &[]);
    }

    /// The same on 64 bits.
    pub(super) fn op64(&mut self, opcode: Opcode, register: u8, rm: impl Into<Rm>) {
        self.op(opcode.wide(true), register, rm);
    }

    pub(super) fn op3(&mut self, opcode: Opcode, result: Register, x: Register, y: impl Into<Rm>) {
        self.encode(opcode, result, Some(x), y.into(), &[]);
    }

    pub(super) fn alu(&mut self, alu: Alu, is_wide: bool, register: Register, rm: impl Into<Rm>) {
        self.op(ALU.plus(8 * alu as u8).wide(is_wide), register, rm);
    }

    pub(super) fn alu_imm(&mut self, alu: Alu, is_wide: bool, rm: impl Into<Rm>, immediate: i32) {
        let (opcode, length) =
            if i8::try_from(immediate).is_ok() { (ALU_SHORT, 1) } else { (ALU_IMMEDIATE, 4) };
        self.encode(
            opcode.wide(is_wide),
            alu as u8,
            None,
            rm.into(),
            &immediate.to_le_bytes()[..length],
        );
    }

    pub(super) fn shift_imm(&mut self, shift: Shift, is_wide: bool, register: Register, count: u8) {
        if count != 0 {
            self.encode(
                SHIFT_IMMEDIATE.wide(is_wide),
                shift as u8,
                None,
                register.into(),
                &[count],
            );
        }
    }

    /// Leaves the flags as they are.
    pub(super) fn number(&mut self, register: Register, bits: u64) {
        let is_wide = bits > u32::MAX.into();
        if is_wide && let Ok(short) = i32::try_from(bits.cast_signed()) {
            return self.encode(
                MOV_IMMEDIATE.wide(true),
                0,
                None,
                register.into(),
                &short.to_le_bytes(),
            );
        }
        let rex = u8::from(is_wide) << 3 | register >> 3;
        self.bytes.extend((rex != 0).then_some(0x40 | rex));
        self.bytes.push(0xb8 | register & 7);
        self.raw(&bits.to_le_bytes()[..if is_wide { 8 } else { 4 }]);
    }

    fn mover(register: Register, bytes: u8, general: Opcode, vector: Opcode) -> Opcode {
        match bytes {
            _ if register < 16 => general.wide(true),
            4 | 8 => vector.of_floats(bytes == 8, true),
            _ => vector.on(bytes),
        }
    }

    /// `bytes` is the size of a vector register's value.
    pub(super) fn load(&mut self, register: Register, from: impl Into<Rm>, bytes: u8) {
        match from.into() {
            Rm::Register(other) if other == register => {}
            from @ Rm::Register(16..) => self.op(MOVAPS.on(bytes.max(16)), register, from),
            from => self.op(Self::mover(register, bytes, MOV, MOVUPS), register, from),
        }
    }

    pub(super) fn store(&mut self, to: Rm, register: Register, bytes: u8) {
        self.op(Self::mover(register, bytes, MOV_TO, MOVUPS_TO), register, to);
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.bytes.push(0xe9);
        self.relative(label, 0);
    }

    pub(super) fn jump_if(&mut self, flags: Flags, label: Label) {
        self.raw(&[0x0f, 0x80 | flags.0]);
        self.relative(label, 0);
    }

    pub(super) fn call(&mut self, label: Label) {
        self.bytes.push(0xe8);
        self.relative(label, 0);
    }

    pub(super) fn call_through(&mut self, rm: impl Into<Rm>) {
        self.op(INDIRECT, 2, rm);
    }

    pub(super) fn jump_through(&mut self, rm: Rm) {
        self.op(INDIRECT, 4, rm);
    }

    pub(super) fn push(&mut self, register: Register) {
        self.bytes.extend((register >= 8).then_some(0x41));
        self.bytes.push(0x50 | register & 7);
        self.note_stack(8);
    }

    pub(super) fn pop(&mut self, register: Register) {
        self.bytes.extend((register >= 8).then_some(0x41));
        self.bytes.push(0x58 | register & 7);
        self.note_stack(-8);
    }

    pub(super) fn push_flags(&mut self) {
        self.bytes.push(0x9c);
        self.note_stack(8);
    }

    /// Takes room on the stack, or gives it back.
    pub(super) fn grow_stack(&mut self, bytes: i32) {
        self.alu_imm(Alu::Sub, true, RSP, bytes);
        self.note_stack(bytes);
    }

    pub(super) fn note_stack(&mut self, bytes: i32) {
        if let Some(moves) = &mut self.stack_moves {
            moves.push((self.bytes.len(), bytes));
        }
    }

    pub(super) fn ret(&mut self) {
        self.bytes.push(0xc3);
    }

    pub(super) fn lock(&mut self) {
        self.bytes.push(0xf0);
    }

    /// SSE code runs slowly while the upper halves of the vector registers are in use.
    pub(super) fn leave_avx(&mut self) {
        if self.has_avx {
            self.raw(&[0xc5, 0xf8, 0x77]);
        }
    }
}
