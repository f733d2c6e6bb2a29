//! Event pools and events.

use super::capture::Graph;
use super::{check_at_most, getters, timeout};
use crate::caller::{self, Array, Out, chained};
use crate::error::require;
use crate::{Error, Result, handles, state};
use parking_lot::Mutex;
use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use zesim_abi::*;
use zesim_control::Severity;
use zesim_core::{Context, Device, EventTraits, Lifetime, SharedEvents, Span};

pub(crate) struct EventPool {
    pub(super) context: ze_context_handle_t,
    pub(super) flags: u32,
    pub(super) count: u32,
    /// The counter-based flags of its events, if they are that.
    pub(super) counter_flags: Option<u32>,
    pub(super) traits: EventTraits,
    pub(super) lifetime: Arc<Lifetime>,
    pub(super) shared: Option<Arc<SharedEvents>>,
    /// The last event made at each index.
    pub(super) events: Mutex<BTreeMap<u32, ze_event_handle_t>>,
}

pub(crate) struct Event {
    pub(super) core: Arc<zesim_core::Event>,
    pub(super) origin: Origin,
    /// The graph that has recorded a command to signal it.
    pub(super) graph: Mutex<Weak<Graph>>,
    /// What the program has been given the address of, or a ticket to.
    pub(super) exported: Mutex<VecDeque<Arc<dyn Any + Send + Sync>>>,
}

/// What an event was made with.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub pool: ze_event_pool_handle_t,
    pub signal_scope: u32,
    pub wait_scope: u32,
    pub counter_flags: u32,
    /// The address and the completion value of a counter of the program's.
    pub counter: Option<(usize, u64)>,
}

impl EventPool {
    pub(super) fn new(handle: ze_context_handle_t, flags: u32, count: u32) -> Result<Self> {
        let context = handles::get(handle)?;
        let lifetime = Lifetime::new("event pool", Some(&context.lifetime));
        let timestamps =
            ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP;
        context.platform().demand(flags & timestamps != timestamps, || {
            "the flags KERNEL_TIMESTAMP and KERNEL_MAPPED_TIMESTAMP exclude each other".into()
        });
        let traits = EventTraits {
            context: Some(context.id()),
            hidden_from_host: flags & (ZE_EVENT_POOL_FLAG_HOST_VISIBLE | timestamps) == 0,
            has_timestamps: flags & timestamps != 0,
            parent: Some(lifetime.clone()),
            ..EventTraits::default()
        };
        let (counter_flags, shared, events) = Default::default();
        Ok(Self { context: handle, flags, count, counter_flags, traits, lifetime, shared, events })
    }
}

impl Event {
    pub(super) fn create(core: zesim_core::Event, origin: Origin) -> Result<ze_event_handle_t> {
        check_at_most(0x7, origin.signal_scope, "signal")?;
        check_at_most(0x7, origin.wait_scope, "wait")?;
        let (graph, exported) = Default::default();
        Ok(handles::create(Arc::new(Self { core: Arc::new(core), origin, graph, exported })))
    }

    /// The graph that is still being recorded with a command to signal it.
    pub(super) fn recording_graph(&self) -> Option<Arc<Graph>> {
        self.graph.lock().upgrade().filter(|graph| graph.is_recording())
    }

    /// For the host, which cannot wait for what has only been recorded.
    fn unrecorded(&self) -> Result<&zesim_core::Event> {
        let recorded = self.recording_graph().is_some();
        require!(!recorded, GRAPH_CAPTURE_UNSUPPORTED, "the event's command is being recorded");
        Ok(&self.core)
    }

    fn times(&self) -> Result<(Span, ze_kernel_timestamp_result_t)> {
        let (span, device) = self.core.times()?;
        let device = device.map_or_else(|| handles::get(state::driver()?.devices[0]), Ok)?;
        let in_host_time =
            self.origin.counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP != 0;
        let [kernelStart, kernelEnd] = [span.start, span.end]
            .map(|time| if in_host_time { time } else { device.kernel_ticks(time) });
        let ticks = ze_kernel_timestamp_data_t { kernelStart, kernelEnd };
        Ok((span, ze_kernel_timestamp_result_t { global: ticks, context: ticks }))
    }
}

/// Adds which kinds of list may signal a counter-based event. A pool's flags have the same bits.
pub(super) fn for_lists(traits: EventTraits, counter_flags: u32) -> EventTraits {
    let regular = counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE != 0;
    let immediate = counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE != 0 || !regular;
    EventTraits { not_for_immediate_lists: !immediate, not_for_regular_lists: !regular, ..traits }
}

pub(crate) fn zeEventPoolCreate(
    context: ze_context_handle_t,
    desc: &ze_event_pool_desc_t,
    device_count: u32,
    devices: Array<ze_device_handle_t>,
    out: Out<ze_event_pool_handle_t>,
) -> Result<()> {
    let _: Arc<Context> = handles::get(context)?;
    let devices = handles::get_all(devices, device_count)?;
    let ze_event_pool_desc_t { flags, count, pNext, .. } = *desc;
    check_at_most(0xf, flags, "flags")?;
    require!(count > 0, INVALID_SIZE, "the pool has no events");
    let mut pool = EventPool::new(context, flags, count)?;
    // SAFETY: the chain belongs to a descriptor from the caller.
    if let Some(counter) = unsafe { chained::<ze_event_pool_counter_based_exp_desc_t>(pNext) } {
        pool.counter_flags = Some(counter.flags & 0b11);
        pool.traits = for_lists(pool.traits, counter.flags);
    } else {
        pool.traits.cards = devices.iter().map(|device| device.card).collect();
        let is_shared = flags & ZE_EVENT_POOL_FLAG_IPC != 0;
        pool.shared = is_shared.then(|| SharedEvents::new(count)).transpose()?;
    }
    out.set(handles::create(Arc::new(pool)));
    Ok(())
}

pub(crate) fn zeEventPoolDestroy(pool: ze_event_pool_handle_t) -> Result<()> {
    let (lifetime, platform) = (&handles::get(pool)?.lifetime, &state::driver()?.platform);
    platform.check_childless(lifetime, "events");
    platform.end(lifetime, Severity::Error);
    handles::destroy(pool)
}

pub(crate) fn zeEventCreate(
    handle: ze_event_pool_handle_t,
    desc: &ze_event_desc_t,
    out: Out<ze_event_handle_t>,
) -> Result<()> {
    let (pool, platform) = (handles::get(handle)?, &state::driver()?.platform);
    let (index, count, traits) = (desc.index, pool.count, pool.traits.clone());
    require!(index < count, INVALID_ARGUMENT, "index {index} is outside a pool of {count} events");
    let core = match (pool.shared.clone(), pool.counter_flags) {
        (Some(shared), _) => shared.event(platform.clone(), traits, index)?,
        (None, Some(_)) => zesim_core::Event::counter_based(platform.clone(), traits),
        (None, None) => zesim_core::Event::plain(platform.clone(), traits),
    };
    let origin = Origin {
        pool: handle,
        signal_scope: desc.signal,
        wait_scope: desc.wait,
        counter_flags: pool.counter_flags.unwrap_or(0),
        counter: None,
    };
    out.set(Event::create(core, origin)?);
    let former = pool.events.lock().insert(index, out.get());
    platform.demand(!former.is_some_and(handles::is_live), || {
        format!("index {index} of the pool is in use by another event, and a GPU makes them one")
    });
    Ok(())
}

pub(crate) fn zeEventDestroy(event: ze_event_handle_t) -> Result<()> {
    state::driver()?.platform.end(&handles::get(event)?.core.lifetime, Severity::Error);
    handles::destroy(event)
}

pub(crate) fn zeEventHostSignal(event: Arc<Event>) -> Result<()> {
    Ok(event.core.signal_from_host()?)
}

pub(crate) fn zeEventHostReset(event: Arc<Event>) -> Result<()> {
    Ok(event.core.reset_from_host()?)
}

pub(crate) fn zeEventHostSynchronize(event: Arc<Event>, nanoseconds: u64) -> Result<()> {
    event.unrecorded()?.wait(timeout(nanoseconds))?;
    Ok(())
}

pub(crate) fn zeEventQueryStatus(event: Arc<Event>) -> Result<()> {
    zeEventHostSynchronize(event, 0)
}

pub(crate) fn zeEventQueryKernelTimestamp(
    event: Arc<Event>,
    times: Out<ze_kernel_timestamp_result_t>,
) -> Result<()> {
    times.set(event.times()?.1);
    Ok(())
}

/// A command runs in one piece, so it has one timestamp.
pub(crate) fn zeEventQueryTimestampsExp(
    event: Arc<Event>,
    _: Arc<Device>,
    count: Out<u32>,
    times: Option<Out<ze_kernel_timestamp_result_t>>,
) -> Result<()> {
    for place in caller::places(count, times, 1) {
        place.set(event.times()?.1);
    }
    Ok(())
}

pub(crate) fn zeEventQueryKernelTimestampsExt(
    event: Arc<Event>,
    _: Arc<Device>,
    count: Out<u32>,
    results: Option<Out<ze_event_query_kernel_timestamps_results_ext_properties_t>>,
) -> Result<()> {
    for results in caller::places(count, results, 1) {
        let ((Span { start, end }, ticks), results) = (event.times()?, results.get());
        let span = ze_kernel_timestamp_data_t { kernelStart: start, kernelEnd: end };
        let on_host = ze_kernel_timestamp_result_t { global: span, context: span };
        let buffers = [results.pKernelTimestampsBuffer, results.pSynchronizedTimestampsBuffer];
        for (buffer, times) in
            buffers.into_iter().zip([ticks, on_host]).filter(|it| !it.0.is_null())
        {
            // SAFETY: the caller promises room for as many results as it asked for.
            unsafe { Out::new(buffer, "a buffer of timestamps") }?.set(times);
        }
    }
    Ok(())
}

pub(super) fn not_shareable(why: &str) -> Error {
    Error::new(ze_result_t::INVALID_ARGUMENT, format!("it cannot be shared: {why}"))
}

getters! {
    zeEventPoolGetContextHandle(pool: EventPool) -> ze_context_handle_t = pool.context;
    zeEventPoolGetFlags(pool: EventPool) -> u32 = pool.flags;
    zeEventGetEventPool(event: Event) -> ze_event_pool_handle_t = event.origin.pool;
    zeEventGetSignalScope(event: Event) -> u32 = event.origin.signal_scope;
    zeEventGetWaitScope(event: Event) -> u32 = event.origin.wait_scope;
    zeEventGetCounterBasedFlags(event: Event) -> u32 = event.origin.counter_flags;
}
