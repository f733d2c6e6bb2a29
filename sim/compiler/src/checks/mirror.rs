//! Keeps the shadow of a small private array in the frame beside it, so that `uninit` need not ask
//! the host about each access.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zesim_contract::{Access, AccessKind, Object, Provenance, Space};

use super::propagate::{Shadow, shadow_type};
use crate::ir::Type::I32;
use crate::ir::{Alignments, Binary, Builder, Function, Marker, Mirror, Offset, Op, Type, Value};

/// The bytes that share a tag.
const WORD: u32 = 4;
const BITS: usize = 0;
const TAGS: usize = 1;

/// Those of the variables that nothing but aligned loads and stores reach.
pub(super) struct Mirrors(FxHashMap<*const Object, Mirror>);

impl Mirrors {
    pub(super) fn new(function: &Function) -> Self {
        let all = function.tables.mirrors.iter().map(|it| (Arc::as_ptr(&it.of), it.clone()));
        let mut mirrors: FxHashMap<_, _> = all.collect();
        if mirrors.is_empty() {
            return Self(mirrors);
        }
        let alignments = Alignments::new(function);
        for (user, variable) in function.variable_users() {
            if !alignments.is_aligned(
                function,
                user,
                function.piece_type(user).bytes().clamp(1, WORD),
            ) {
                mirrors.remove(&variable);
            }
        }
        Self(mirrors)
    }

    /// The mirror of the variable that an instruction's first operand accesses.
    pub(super) fn of(&self, function: &Function, user: Value) -> Option<Mirror> {
        self.0.get(&function.variable_of(*function[user].args.first()?)?).cloned()
    }
}

/// One half of a mirror, opened at some offset.
struct Cell {
    access: Value,
    address: Value,
}

impl Cell {
    fn load(&self, out: &mut Builder, offset: u32, ty: Type) -> Value {
        out.emit(Op::Load { offset: offset as i32 }, ty, &[self.access, self.address])
    }

    fn store(&self, out: &mut Builder, offset: u32, value: Value) {
        out.effect(Op::Store { offset: offset as i32 }, &[self.access, self.address, value]);
    }
}

impl Mirror {
    /// `user` names an access of the variable itself.
    fn open(
        &self,
        out: &mut Builder,
        user: Value,
        half: usize,
        offset: Value,
        kind: AccessKind,
    ) -> Cell {
        let (distance, object) = self.halves[half].clone();
        let base = out.func[out.func[user].args[0]].args[2];
        let base = out.iadd_imm(base, distance);
        let (address, none) = (out.iadd(base, offset), out.word(0));
        let provenance = Provenance::Object(object);
        let access = Access { kind, provenance, ..Access::unchecked_read(Space::Private) };
        let marker = Marker { access, place: Default::default() };
        Cell { access: out.mark(marker, [address, none, base, none, none]), address }
    }

    fn cells(&self, out: &mut Builder, piece: Value, kind: AccessKind) -> [Cell; 2] {
        let offset = Offset::of_piece(&out.func, piece).expect("only such pieces are mirrored");
        let (offset, bytes) = (offset.value(out), out.func.piece_type(piece).bytes());
        // The program's own access may be out of bounds, and then be left out.
        let last = self.of.size.saturating_sub(bytes.into());
        let last = out.word(last);
        let offset = out.binary(Binary::MinU, offset, last);
        let offset = out.band_imm(offset, !u64::from(bytes.min(WORD) - 1));
        let word = if bytes < WORD { out.band_imm(offset, !u64::from(WORD - 1)) } else { offset };
        let tags_kind = if bytes < WORD && kind.writes() { AccessKind::Update } else { kind };
        [self.open(out, piece, BITS, offset, kind), self.open(out, piece, TAGS, word, tags_kind)]
    }

    pub(super) fn read(&self, out: &mut Builder, load: Value) -> Shadow {
        let ([bits, tags], ty) = (self.cells(out, load, AccessKind::Read), out.type_of(load));
        let (bits, none) = (bits.load(out, 0, shadow_type(ty)), out.number(I32, 0));
        let tag = words(ty.bytes()).fold(none, |greatest, at| {
            let tag = tags.load(out, at, I32);
            out.binary(Binary::MaxU, greatest, tag)
        });
        Shadow::new(bits, out.select(bits, tag, none))
    }

    pub(super) fn write(&self, out: &mut Builder, store: Value, shadow: Shadow) {
        let [bits, tags] = self.cells(out, store, AccessKind::Write);
        let (bytes, mut tag) = (out.func.piece_type(store).bytes(), shadow.tag);
        bits.store(out, 0, shadow.bits);
        if bytes < WORD {
            let of_neighbours = tags.load(out, 0, I32);
            tag = out.select(tag, tag, of_neighbours);
        }
        words(bytes).for_each(|at| tags.store(out, at, tag));
    }

    /// Gives every word of the variable one shadow.
    pub(super) fn fill(&self, out: &mut Builder, user: Value, shadow: Shadow) {
        for (half, value) in [(BITS, shadow.bits), (TAGS, shadow.tag)] {
            let start = out.word(0);
            let cell = self.open(out, user, half, start, AccessKind::Write);
            words(self.of.size as u32).for_each(|at| cell.store(out, at, value));
        }
    }
}

fn words(bytes: u32) -> impl Iterator<Item = u32> {
    (0..bytes).step_by(WORD as usize)
}
