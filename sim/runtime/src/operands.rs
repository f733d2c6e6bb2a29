//! One request in hand: its operands and answers, lane by lane.

use zesim_contract::context::{SLOT_BYTES, slot_offset};
use zesim_contract::{Operand, Request, Site};

use crate::arena::Arena;

/// The accesses of neighbouring lanes, each right after the one before.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) address: u64,
    /// That of each access. It is a power of two if there are several.
    pub(crate) size: u64,
    pub(crate) first: u64,
    pub(crate) count: u64,
}

impl Run {
    #[inline]
    pub(crate) fn bytes(self) -> u64 {
        self.size * self.count
    }

    #[inline]
    pub(crate) fn end(self) -> u64 {
        self.address.saturating_add(self.bytes())
    }

    /// Each lane and its address.
    pub(crate) fn each(self) -> impl Iterator<Item = (u64, u64)> {
        (0..self.count).map(move |index| (self.first + index, self.address + index * self.size))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) request: &'a Request,
    /// Its number in its artifact.
    pub(crate) number: u32,
    pub(crate) arena: &'a Arena,
    pub(crate) mask: u64,
    /// The machine stack pointer of the function that made it.
    pub(crate) stack: usize,
}

pub(crate) fn lanes_of(mask: u64) -> impl Iterator<Item = u64> + Clone {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros().into())
}

impl Call<'_> {
    pub(crate) fn site(&self) -> &Site {
        &self.request.site
    }

    pub(crate) fn lanes(&self) -> impl Iterator<Item = u64> + Clone + use<> {
        lanes_of(self.mask)
    }

    pub(crate) fn first_lane(&self) -> u64 {
        self.lanes().next().unwrap_or(0)
    }

    #[inline]
    fn cell<T>(&self, slot: u32, lane: u64) -> *mut T {
        (self.arena.at(slot_offset(slot)) as *mut T).wrapping_add(lane as usize)
    }

    /// An operand as a function of the lane.
    #[inline]
    fn column(&self, index: usize) -> impl Fn(u64) -> u64 {
        let Operand { base, constant, stride, vector } = self.request.operands[index];
        // SAFETY: the slots lie in this thread's arena, are aligned, and have room for every lane.
        let base = base
            .map_or(0, |slot| unsafe { self.cell::<u64>(slot, 0).read() })
            .wrapping_add(constant);
        let vector = vector.map(|vector| (vector, self.cell::<u64>(vector.slot, 0)));
        move |lane| {
            // SAFETY: as above.
            let element = vector.map_or(0, |(vector, start)| unsafe {
                let element = match (vector.bytes, vector.is_signed) {
                    (8, _) => start.add(lane as usize).read(),
                    (_, true) => start.cast::<i32>().add(lane as usize).read() as u64,
                    (_, false) => start.cast::<u32>().add(lane as usize).read().into(),
                };
                element.wrapping_mul(vector.scale)
            });
            base.wrapping_add(stride.wrapping_mul(lane)).wrapping_add(element)
        }
    }

    #[inline]
    pub(crate) fn operand(&self, index: usize, lane: u64) -> u64 {
        self.column(index)(lane)
    }

    #[inline]
    pub(crate) fn operands<const N: usize>(&self, lane: u64) -> [u64; N] {
        std::array::from_fn(|index| self.operand(index, lane))
    }

    #[inline]
    pub(crate) fn is_uniform(&self, index: usize) -> bool {
        matches!(self.request.operands[index], Operand { stride: 0, vector: None, .. })
    }

    /// Whether an operand is zero in every lane.
    #[inline]
    pub(crate) fn is_zero(&self, index: usize) -> bool {
        let lanes = lanes_of(if self.is_uniform(index) { 1 } else { self.mask });
        lanes.map(self.column(index)).fold(0, |any, bits| any | bits) == 0
    }

    /// For a request whose first operands are an address and a size.
    #[inline]
    pub(crate) fn runs(&self, mut visit: impl FnMut(Run)) {
        if self.is_uniform(1) {
            return self.runs_of(self.operand(1, 0), visit);
        }
        for first in self.lanes() {
            let [address, size] = self.operands(first);
            visit(Run { address, size, first, count: 1 });
        }
    }

    /// For a request whose first operand is the address of `size` bytes.
    #[inline]
    pub(crate) fn runs_of(&self, size: u64, mut visit: impl FnMut(Run)) {
        let Operand { stride, vector, .. } = self.request.operands[0];
        let can_join = size.is_power_of_two() && size <= u32::MAX.into();
        let (mut rest, mut run) = (self.mask, Run { address: 0, size, first: 0, count: 0 });
        let is_row = can_join && vector.is_none() && stride == size;
        let addresses = self.column(0);
        while rest != 0 {
            let first = u64::from(rest.trailing_zeros());
            let count = if is_row { (rest >> first).trailing_ones().into() } else { 1 };
            let next = Run { address: addresses(first), size, first, count };
            rest &= u64::MAX.unbounded_shl((first + count) as u32);
            if can_join
                && run.count > 0
                && (run.first + run.count, run.end()) == (first, next.address)
            {
                run.count += count;
            } else if let done @ Run { count: 1.., .. } = std::mem::replace(&mut run, next) {
                visit(done);
            }
        }
        if run.count > 0 {
            visit(run);
        }
    }

    /// Of each stretch of lanes that name one address, only the first and the last.
    #[inline]
    pub(crate) fn without_repeats(&self) -> Self {
        let Operand { stride, vector, .. } = self.request.operands[0];
        let repeats = match (vector, stride) {
            (None, 0) => {
                return Self {
                    mask: self.mask & (1 << self.first_lane() | 1 << self.mask.max(1).ilog2()),
                    ..*self
                };
            }
            (None, _) => 0,
            (Some(_), _) => {
                let (addresses, pairs) = (self.column(0), lanes_of(self.mask & self.mask << 1));
                pairs.fold(0, |all, lane| {
                    all | u64::from(addresses(lane) == addresses(lane - 1)) << lane
                })
            }
        };
        Self { mask: self.mask & !(repeats & repeats >> 1), ..*self }
    }

    #[inline]
    pub(crate) fn clear_answers(&self) {
        for &(slot, _) in &self.request.answers {
            // SAFETY: as for the operands.
            unsafe {
                match self.mask >> 16 {
                    0 => self.cell::<[u64; 16]>(slot, 0).write([0; _]),
                    _ => self.cell::<[u8; SLOT_BYTES]>(slot, 0).write([0; _]),
                }
            }
        }
    }

    /// Does nothing if the code has no use for this answer.
    #[inline]
    pub(crate) fn answer(&self, index: usize, lane: u64, bits: u64) {
        // SAFETY: as for the operands.
        unsafe {
            match self.request.answers.get(index) {
                Some(&(slot, 8)) => self.cell::<u64>(slot, lane).write(bits),
                Some(&(slot, _)) => self.cell::<u32>(slot, lane).write(bits as u32),
                None => {}
            }
        }
    }
}
