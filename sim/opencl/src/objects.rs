//! What handles stand for. A handle is the address of a pointer to the dispatch table.

use crate::constants::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use zesim_control::DeviceProfile;

/// What a library compares to find the twin of its Level Zero device.
#[derive(Clone)]
pub struct Device {
    pub profile: DeviceProfile,
    pub vendor: u32,
    pub uuid: [u8; 16],
}

pub struct Platform {
    pub handle: usize,
    pub devices: Vec<usize>,
}

pub struct Context {
    pub devices: Vec<usize>,
}

pub struct Program {
    pub context: usize,
    pub devices: Vec<usize>,
    pub source: Vec<u8>,
    pub build: Mutex<Option<Build>>,
}

#[derive(Clone)]
pub struct Build {
    pub options: String,
    pub log: String,
    /// Empty if the build failed.
    pub binary: Vec<u8>,
}

#[derive(Clone)]
pub enum Object {
    Platform,
    Device(Arc<Device>),
    Context(Arc<Context>),
    Program(Arc<Program>),
}

struct Entry {
    _header: Box<usize>,
    references: u32,
    object: Object,
}

static OBJECTS: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());
/// The platform, and the address of the dispatch table.
static START: OnceLock<(Platform, usize)> = OnceLock::new();

/// Only the first call makes it.
pub fn start(devices: Vec<Device>, table: usize) -> &'static Platform {
    let make = || {
        let devices = devices.into_iter().map(|it| enter(Object::Device(it.into()), table));
        (Platform { devices: devices.collect(), handle: enter(Object::Platform, table) }, table)
    };
    &START.get_or_init(make).0
}

fn enter(object: Object, table: usize) -> usize {
    let header = Box::new(table);
    let handle = std::ptr::from_ref(&*header).expose_provenance();
    OBJECTS.lock().insert(handle, Entry { _header: header, references: 1, object });
    handle
}

pub fn insert(object: Object) -> Result<usize> {
    Ok(enter(object, START.get().ok_or(INVALID_PLATFORM)?.1))
}

pub fn platform() -> Result<&'static Platform> {
    Ok(&START.get().ok_or(INVALID_PLATFORM)?.0)
}

macro_rules! lookups {
    ($($name:ident $kind:ident $error:ident)*) => {$(
        pub fn $name(handle: usize) -> Result<Arc<$kind>> {
            match OBJECTS.lock().get(&handle).map(|entry| &entry.object) {
                Some(Object::$kind(object)) => Ok(object.clone()),
                _ => Err($error),
            }
        }
    )*};
}

lookups! {
    device Device INVALID_DEVICE
    context Context INVALID_CONTEXT
    program Program INVALID_PROGRAM
}

pub fn references(handle: usize) -> u32 {
    OBJECTS.lock().get(&handle).map_or(0, |entry| entry.references)
}

pub fn retain(handle: usize) {
    OBJECTS.lock().entry(handle).and_modify(|entry| entry.references += 1);
}

pub fn release(handle: usize) {
    let mut objects = OBJECTS.lock();
    let Some(entry) = objects.get_mut(&handle) else { return };
    entry.references -= 1;
    if entry.references == 0
        && let Some(Object::Program(program)) = objects.remove(&handle).map(|entry| entry.object)
    {
        drop(objects);
        release(program.context);
    }
}
