//! The limits that come from settings: memory, and time for waits that nothing can satisfy.

use std::sync::Arc;
use std::time::Duration;
use zesim_control::{Profile, Settings};
use zesim_core::*;

fn device(profile: &str) -> Arc<Device> {
    let (profile, timeout) = (Profile::load(profile).unwrap(), Some(Duration::from_millis(30)));
    Platform::new(Settings { profile, timeout, ..Settings::default() }, None).devices().remove(0)
}

fn allocate(context: &Context, device: &Device, size: usize, relaxed: bool) -> Result<usize> {
    context.allocate(Request { relaxed, ..Request::new(MemoryKind::Device, Some(device), size) })
}

fn event(device: &Device) -> Arc<Event> {
    Arc::new(Event::plain(device.platform.clone(), EventTraits::default()))
}

fn immediate(device: &Arc<Device>) -> List {
    let home = Home::new(&Context::new(device.platform.clone()), device.clone());
    List::immediate(home, QueueTraits::default())
}

fn assert_hopeless<T>(outcome: Result<T>, cause: &str) {
    let error = outcome.err().expect("the wait fails");
    assert_eq!(error.kind, ErrorKind::DeviceLost);
    assert!(error.message.contains(cause) && error.message.contains("--timeout"), "{error}");
}

#[test]
fn device_memory_runs_out_and_comes_back() {
    let device = device("minimal");
    let context = Context::new(device.platform.clone());
    let refusal = |size| allocate(&context, &device, size, false).unwrap_err().kind;
    assert_eq!(refusal((64 << 20) + 1), ErrorKind::UnsupportedSize);

    let most = allocate(&context, &device, 255 << 20, true).unwrap();
    assert_eq!(refusal((1 << 20) + 1), ErrorKind::OutOfDeviceMemory);
    allocate(&context, &device, 1 << 20, false).unwrap();
    context.free(most, FreePolicy::Immediate).unwrap();
    assert_eq!(device.free_memory(), 255 << 20);
    drop(context);
    assert_eq!(device.free_memory(), 256 << 20);
}

#[test]
fn freed_addresses_are_kept_apart_within_a_bound() {
    let device = device("default");
    let context = Context::new(device.platform.clone());
    let cycle = || {
        let address = allocate(&context, &device, 16, false).unwrap();
        context.free(address, FreePolicy::Immediate).unwrap();
        address
    };
    let mut addresses = Vec::from_iter((0..1000).map(|_| cycle()));
    addresses.sort_unstable();
    assert!(addresses.windows(2).all(|pair| pair[1] - pair[0] >= 1024));

    let distinct = std::collections::BTreeSet::from_iter((0..10_000).map(|_| cycle()));
    assert!(distinct.len() < 5000, "{} addresses are held", distinct.len());
}

#[test]
fn the_host_cannot_wait_for_ever_on_what_nothing_signals() {
    let device = device("default");
    assert_hopeless(event(&device).wait(None), "the host waits for an event");
    assert_hopeless(
        Event::fence(device.platform.clone(), EventTraits::default(), false).wait(None),
        "for a fence",
    );
    let bounded = event(&device).wait(Some(Duration::from_millis(60)));
    assert_eq!(bounded.unwrap_err().kind, ErrorKind::NotReady);
}

#[test]
fn a_command_cannot_wait_for_ever() {
    let device = device("default");
    let list = immediate(&device);
    let (signal, waits) = (event(&device), vec![event(&device)]);
    list.append(Command { waits, signal: Some(signal.clone()), ..Command::default() }).unwrap();
    assert_hopeless(signal.wait(None), "the host has not signalled");

    let own = event(&device);
    let circular = Command { waits: vec![own.clone()], signal: Some(own), ..Command::default() };
    list.append(circular).unwrap();
    assert_hopeless(list.queue().unwrap().synchronize(None), "whose own command cannot start");
}

#[test]
fn a_panic_fails_its_command_and_then_the_queue_recovers() {
    let list = immediate(&device("default"));
    let run = |operation| {
        list.append(Command { operation, ..Command::default() }).unwrap();
        list.queue().unwrap().synchronize(None)
    };
    let error = run(Operation::call(|| panic!("on purpose"))).unwrap_err();
    assert_eq!(error.kind, ErrorKind::DeviceLost);
    assert!(error.message.contains("a bug in zesim"), "{error}");
    run(Operation::call(|| ())).unwrap();
}

#[test]
fn an_allocation_waits_for_freed_memory_that_is_kept_for_running_work() {
    let device = device("minimal");
    let (context, list) = (Context::new(device.platform.clone()), immediate(&device));
    let first = allocate(&context, &device, 200 << 20, true).unwrap();
    let operation = Operation::call(|| std::thread::sleep(Duration::from_millis(50)));
    list.append(Command { operation, ..Command::default() }).unwrap();
    context.free(first, FreePolicy::Blocking).unwrap();
    allocate(&context, &device, 200 << 20, true).unwrap();
}
