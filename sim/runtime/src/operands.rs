//! One request in hand: its operands and answers, lane by lane.

use zesim_contract::context::slot_offset;
use zesim_contract::{Operand, Request, Site};

use crate::arena::Arena;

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
