//! The steps for virtual and physical memory.

use super::objects::Buffer;
use super::{Session, Stop};
use crate::case::{Access, Code, Element, Expect, Map, Pages, SetAccess, Span};
use crate::client::{Called, Object};
use zesim_abi::ze_result_t;

fn supported<T>(result: Called<T>) -> Result<Called<T>, Stop> {
    match result {
        Err(error) if error.code == ze_result_t::UNSUPPORTED_FEATURE => {
            Err(Stop::Skip("the driver has no virtual memory".to_owned()))
        }
        other => Ok(other),
    }
}

impl Session<'_> {
    /// A step that expects an error may have any size.
    fn need_whole_pages(&mut self, step: &Pages, expect: &Expect) -> Result<(), Stop> {
        let page = self.client.page_size(self.device(step.device)?, step.size.max(1));
        let (page, size) = (self.must(supported(page)?)?, step.size);
        let may_fail = expect.result.as_ref().is_some_and(|it| **it != [Code::SUCCESS]);
        let unfit = || Stop::Skip(format!("{size} bytes are not whole pages of {page}"));
        (may_fail || size.is_multiple_of(page)).then_some(()).ok_or_else(unfit)
    }

    pub(super) fn reserve(&mut self, step: &Pages, expect: &Expect) -> Result<(), Stop> {
        self.need_whole_pages(step, expect)?;
        let reserved =
            supported(self.client.reserve(step.size))?.map(|it| Object::Reservation(it, step.size));
        if let Some(Object::Reservation(address, _)) = self.define(&step.name, reserved, expect)? {
            let buffer = Buffer { device: step.device, address, element: Element::U8 };
            self.names.buffers.insert(step.name.clone(), buffer);
        }
        Ok(())
    }

    pub(super) fn physical(&mut self, step: &Pages, expect: &Expect) -> Result<(), Stop> {
        self.need_whole_pages(step, expect)?;
        let physical = self.client.create_physical(step.device, step.size).map(Object::Physical);
        self.define(&step.name, physical, expect).map(drop)
    }

    pub(super) fn map(&mut self, step: &Map, expect: &Expect) -> Result<(), Stop> {
        let start = self.buffer(&step.buffer)?.at(step.offset);
        let physical = (self.physical_named(&step.physical)?, step.physical_offset);
        let mapped = self.client.map((start, step.size), physical, step.access);
        self.settle("zeVirtualMemMap", mapped, expect).map(drop)
    }

    pub(super) fn unmap(&mut self, step: &Span, expect: &Expect) -> Result<(), Stop> {
        let mapping = Object::Mapping(self.buffer(&step.buffer)?.at(step.offset), step.size);
        self.settle("zeVirtualMemUnmap", self.client.destroy(mapping), expect).map(drop)
    }

    pub(super) fn set_access(&mut self, step: &SetAccess, expect: &Expect) -> Result<(), Stop> {
        let start = self.buffer(&step.buffer)?.at(step.offset);
        let set = self.client.set_access(start, step.size, step.access);
        self.settle("zeVirtualMemSetAccessAttribute", set, expect).map(drop)
    }

    pub(super) fn get_access(&mut self, step: &Span, expect: &Expect) -> Result<(), Stop> {
        let found = self.client.access(self.buffer(&step.buffer)?.at(step.offset), step.size);
        let found = self.settle("zeVirtualMemGetAccessAttribute", found, expect)?;
        let Some((access, alike)) = found else { return Ok(()) };
        self.same("text", "the access", expect.text.clone(), Access::word(access))?;
        self.same("size", "the bytes with that access", expect.size, alike)
    }
}
