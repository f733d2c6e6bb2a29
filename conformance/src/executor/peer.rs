//! The step that a second process takes part in, from both sides.

use super::objects::Buffer;
use super::role::{Handover, Kind, Role, Shared};
use super::{Session, Stop};
use crate::case::{Expect, Hex, Peer};
use crate::client::Object;
use crate::{Failure, Verdict};
use zesim_abi::*;

impl Session<'_> {
    pub(super) fn need_ipc(&mut self, flag: u32, what: &str) -> Result<(), Stop> {
        let lacking = || Stop::Skip(format!("the driver shares no {what} between processes"));
        (self.must(self.client.ipc_flags())? & flag != 0).then_some(()).ok_or_else(lacking)
    }

    fn share(&mut self, name: &str) -> Result<Shared, Stop> {
        let (handle, kind) = if let Some(events) = self.names.pools.get(name).cloned() {
            (self.client.share_pool(self.pool_named(name)?), Kind::Pool { events })
        } else {
            let Buffer { device, address, element } = self.buffer(name)?;
            self.need_execution()?;
            self.need_ipc(ZE_IPC_PROPERTY_FLAG_MEMORY, "memory")?;
            (self.client.share_memory(address), Kind::Memory { device, element })
        };
        Ok(Shared { name: name.to_owned(), handle: Hex(self.must(handle)?.into()), kind })
    }

    pub(super) fn peer(&mut self, peer: &Peer, expect: &Expect) -> Result<(), Stop> {
        let Role::First(run_second) = self.role else {
            return Err(self.fail_at("", "a mistake in the case", "two processes", "a third"));
        };
        let shared = peer.share.iter().map(|name| self.share(name));
        let shared: Vec<_> = shared.collect::<Result<_, _>>()?;
        let inherited = shared.iter().filter(|_| !peer.by_value).map(Shared::descriptor);
        let inherited = Vec::from_iter(inherited);
        match run_second(&Handover { step: self.step, shared }, &inherited) {
            Ok(Verdict::Pass) => self.settle("the second process", Ok(()), expect).map(drop),
            Ok(Verdict::Skip { reason }) => Err(Stop::Skip(reason)),
            Ok(Verdict::Fail(failure)) => {
                let subject = format!("in the second process, {}", failure.subject);
                Err(Stop::Fail(Box::new(Failure { step: self.step, subject, ..failure })))
            }
            Ok(Verdict::NoDriver { reason }) | Err(reason) => {
                Err(self.fail_at("", "the second process", "that it takes its steps", reason))
            }
        }
    }

    /// Opens what the first process has shared, under the same names.
    pub(super) fn take_over(&mut self, handover: &Handover) -> Result<(), Stop> {
        for shared in &handover.shared {
            let name = shared.name.clone();
            match &shared.kind {
                &Kind::Memory { device, element } => {
                    let opened = self.client.open_memory(self.device(device)?, shared.handle());
                    let address = self.must(opened)?;
                    self.names.objects.insert(name.clone(), Object::OpenedMemory(address));
                    self.names.buffers.insert(name, Buffer { device, address, element });
                }
                Kind::Pool { events } => {
                    let pool = self.must(self.client.open_pool(shared.handle()))?;
                    self.names.objects.insert(name, Object::OpenedPool(pool));
                    self.fill_pool(pool, events)?;
                }
            }
        }
        Ok(())
    }
}
