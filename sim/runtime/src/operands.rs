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

    fn cell<T>(&self, slot: u32, lane: u64) -> *mut T {
        (self.arena.at(slot_offset(slot)) as *mut T).wrapping_add(lane as usize)
    }

    #[inline]
    pub(crate) fn operand(&self, index: usize, lane: u64) -> u64 {
        let Operand { base, constant, stride, vector } = self.request.operands[index];
        // SAFETY: the slots lie in this thread's arena, are aligned, and have room for every lane.
        let (base, element) = unsafe {
            let element = vector.map_or(0, |vector| {
                let element = match (vector.bytes, vector.is_signed) {
                    (8, _) => self.cell::<u64>(vector.slot, lane).read(),
                    (_, true) => self.cell::<i32>(vector.slot, lane).read() as u64,
                    (_, false) => self.cell::<u32>(vector.slot, lane).read().into(),
                };
                element.wrapping_mul(vector.scale)
            });
            (base.map_or(0, |slot| self.cell::<u64>(slot, 0).read()), element)
        };
        base.wrapping_add(constant).wrapping_add(stride.wrapping_mul(lane)).wrapping_add(element)
    }

    #[inline]
    pub(crate) fn operands<const N: usize>(&self, lane: u64) -> [u64; N] {
        std::array::from_fn(|index| self.operand(index, lane))
    }

    #[inline]
    fn is_uniform(&self, index: usize) -> bool {
        matches!(self.request.operands[index], Operand { stride: 0, vector: None, .. })
    }

    /// Whether an operand is zero in every lane.
    #[inline]
    pub(crate) fn is_zero(&self, index: usize) -> bool {
        let lanes = lanes_of(if self.is_uniform(index) { 1 } else { self.mask });
        lanes.fold(0, |any, lane| any | self.operand(index, lane)) == 0
    }

    /// For a request whose first operands are an address and a size.
    #[inline]
    pub(crate) fn has_one_place(&self) -> bool {
        self.is_uniform(0) && self.is_uniform(1)
    }

    /// The same.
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
        let mut rest = self.mask;
        while rest != 0 {
            let first = u64::from(rest.trailing_zeros());
            let (address, active) =
                (self.operand(0, first), u64::from((rest >> first).trailing_ones()));
            let follows =
                |&index: &u64| self.operand(0, first + index) == address.wrapping_add(index * size);
            let count = match vector {
                _ if !size.is_power_of_two() || size > u32::MAX.into() => 1,
                Some(_) => 1 + (1..active).take_while(follows).count() as u64,
                None if stride == size => active,
                None => 1,
            };
            visit(Run { address, size, first, count });
            rest &= u64::MAX.unbounded_shl((first + count) as u32);
        }
    }

    #[inline]
    pub(crate) fn clear_answers(&self) {
        for &(slot, _) in &self.request.answers {
            // SAFETY: as for the operands.
            unsafe { self.cell::<[u8; SLOT_BYTES]>(slot, 0).write([0; _]) };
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
