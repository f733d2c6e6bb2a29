//! The calls that fill a caller's buffer, and what they really wrote.

use super::{Called, Client, pointer_if, read_text};
use zesim_abi::*;

const WORD: usize = size_of::<usize>();
const UNTOUCHED: u8 = 0xa5;

#[derive(Clone, Copy)]
pub(crate) enum Query {
    KernelName(ze_kernel_handle_t),
    KernelNames(ze_module_handle_t),
    Log(ze_module_build_log_handle_t),
    NativeBinary(ze_module_handle_t),
}

pub(crate) struct Filled {
    pub(crate) result: Called,
    /// The size or count that the driver left.
    pub(crate) size: usize,
    /// The buffer, as far as both the stated and the reported size go.
    pub(crate) bytes: Vec<u8>,
    /// How many bytes past the stated size the driver wrote.
    pub(crate) overrun: usize,
}

impl Query {
    fn unit(self) -> usize {
        if matches!(self, Self::KernelNames(_)) { WORD } else { 1 }
    }
}

impl Client<'_> {
    /// The size that the whole answer needs.
    pub(crate) fn size_of(&self, query: Query) -> Called<usize> {
        let Filled { result, size, .. } = self.fill(query, 0, None);
        result.map(|()| size)
    }

    /// States `size`, and passes a buffer that really has `room` for more, or null.
    pub(crate) fn fill(&self, query: Query, size: usize, room: Option<usize>) -> Filled {
        let (stated, unit) = (size, query.unit());
        let words = (room.unwrap_or(0).max(stated) * unit).div_ceil(WORD) + 8;
        let mut words = vec![usize::from_ne_bytes([UNTOUCHED; WORD]); words];
        let out = pointer_if(room.is_some(), words.as_mut_ptr());
        let (mut size, mut count) = (stated, stated as u32);
        let note = format!("{stated}, {}", if out.is_null() { "NULL" } else { "a buffer" });
        let result = match query {
            Query::KernelName(it) => {
                ze!(self, zeKernelGetName(it, &mut size, out.cast()), "{it:?}, {note}")
            }
            Query::Log(it) => {
                ze!(self, zeModuleBuildLogGetString(it, &mut size, out.cast()), "{it:?}, {note}")
            }
            Query::NativeBinary(it) => {
                ze!(self, zeModuleGetNativeBinary(it, &mut size, out.cast()), "{it:?}, {note}")
            }
            Query::KernelNames(it) => {
                ze!(self, zeModuleGetKernelNames(it, &mut count, out.cast()), "{it:?}, {note}")
                    .inspect(|()| size = count as usize)
            }
        };
        let mut bytes: Vec<u8> = words.into_iter().flat_map(usize::to_ne_bytes).collect();
        let beyond = &bytes[stated * unit..];
        let overrun = beyond.iter().rposition(|it| *it != UNTOUCHED).map_or(0, |last| last + 1);
        bytes.truncate(if room.is_some() { size.min(stated) * unit } else { 0 });
        Filled { result, size, bytes, overrun }
    }

    /// The whole answer, by the usual two calls.
    pub(crate) fn fetch(&self, query: Query) -> Called<Vec<u8>> {
        let size = self.size_of(query)?;
        if size == 0 {
            return Ok(Vec::new());
        }
        let Filled { result, bytes, .. } = self.fill(query, size, Some(size));
        result.map(|()| bytes)
    }

    pub(crate) fn names_of_kernels(&self, module: ze_module_handle_t) -> Called<Vec<String>> {
        self.fetch(Query::KernelNames(module)).map(|bytes| self.names_in(&bytes))
    }

    /// Follows the pointers that a successful [`Query::KernelNames`] wrote.
    pub(crate) fn names_in(&self, bytes: &[u8]) -> Vec<String> {
        let name = |pointer: &[u8; WORD]| match *pointer {
            untouched if untouched == [UNTOUCHED; WORD] => "(not written)".to_owned(),
            // SAFETY: the driver wrote it, and its names live as long as the module.
            pointer => unsafe { read_text(usize::from_ne_bytes(pointer) as *const c_char) },
        };
        bytes.as_chunks().0.iter().map(name).collect()
    }
}
