//! Counter-based events that come from no pool.

use super::context::check_device;
use super::event::{Event, Origin, for_lists};
use super::{check_at_most, getters};
use crate::Result;
use crate::caller::{Out, chained};
use crate::error::require;
use std::any::Any;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Device, EventTraits};

/// An event's counters and tickets stay valid until this many later ones have been asked for.
const KEPT_EXPORTS: usize = 64;

impl Event {
    pub(super) fn keep(&self, export: Arc<dyn Any + Send + Sync>) {
        let mut exported = self.exported.lock();
        exported.truncate(KEPT_EXPORTS - 1);
        exported.push_front(export);
    }
}

pub(crate) fn zeEventCounterBasedCreate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_event_counter_based_desc_t,
    out: Out<ze_event_handle_t>,
) -> Result<()> {
    check_at_most(0x7f, desc.flags, "flags")?;
    check_device(&context, &device)?;
    let (platform, has) = (device.platform.clone(), |flag| desc.flags & flag != 0);
    let clocks =
        [ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP, ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP];
    platform.demand(!clocks.into_iter().all(has), || {
        "the flags DEVICE_TIMESTAMP and HOST_TIMESTAMP exclude each other".into()
    });
    let traits = EventTraits {
        context: Some(context.id()),
        has_timestamps: clocks.into_iter().any(has),
        crosses_graphs: has(ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL),
        ..for_lists(EventTraits::default(), desc.flags)
    };
    platform.demand(!(traits.has_timestamps && has(ZE_EVENT_COUNTER_BASED_FLAG_IPC)), || {
        "an event with timestamps cannot be shared with other processes".into()
    });
    // SAFETY: the chain belongs to a descriptor from the caller.
    let (external, aggregate) = unsafe {
        (
            chained::<ze_event_counter_based_external_sync_allocation_desc_t>(desc.pNext),
            chained::<ze_event_counter_based_external_aggregate_storage_desc_t>(desc.pNext),
        )
    };
    let both = external.is_some() && aggregate.is_some();
    require!(!both, INVALID_ARGUMENT, "external and aggregate storage exclude each other");
    let mut origin = Origin {
        signal_scope: desc.signal,
        wait_scope: desc.wait,
        counter_flags: desc.flags,
        ..Origin::default()
    };
    // The program must keep both addresses of an external counter alike, so one will do.
    let external = external.map(|it| (it.deviceAddress, it.completionValue, None));
    let aggregate =
        aggregate.map(|it| (it.deviceAddress, it.completionValue, Some(it.incrementValue)));
    let core = match external.or(aggregate) {
        None => zesim_core::Event::counter_based(platform, traits),
        Some((address, completion, increment)) => {
            origin.counter = Some((address.addr(), completion));
            // SAFETY: the caller answers for its counter.
            unsafe {
                zesim_core::Event::on_counter(
                    platform,
                    traits,
                    address.addr(),
                    completion,
                    increment,
                )
            }?
        }
    };
    out.set(Event::create(core, origin)?);
    Ok(())
}

pub(crate) fn zeEventCounterBasedGetDeviceAddress(
    event: Arc<Event>,
    completion: Out<u64>,
    address: Out<u64>,
) -> Result<()> {
    let (at, value) = match event.origin.counter.filter(|_| event.core.is_remote()) {
        Some(own) => own,
        None => {
            let counter = event.core.new_counter()?;
            event.keep(counter.clone());
            (counter.address, counter.completion)
        }
    };
    address.set(at as u64);
    completion.set(value);
    Ok(())
}

getters! {
    zeDeviceGetAggregatedCopyOffloadIncrementValue(_device: Device) -> u32 = 1;
    zeDeviceGetCounterBasedEventMaxValue(_device: Device) -> u64 = u64::MAX;
}
