//! Adds the platform to those of the OpenCL loader, in a process that has started the simulator.
//! Every other process, and every call about another platform, is as it was.

use crate::caller::{self, Answer, give, info_function, status};
use crate::constants::*;
use crate::context;
use crate::dispatch::{CREATE_CONTEXT, CREATE_CONTEXT_FROM_TYPE, SLOTS, TABLE};
use crate::objects::{self, Device, Platform};
use parking_lot::Mutex;
use std::sync::OnceLock;

pub use crate::caller::{Array, Out};

/// Gives no devices until the simulator has started.
pub type Devices = fn() -> Vec<Device>;

const GET_PLATFORM_IDS: usize = 0;
/// A process may hold several loaders, such as the system's and a Python wheel's.
const MAX_LOADERS: usize = 4;

type GetPlatforms = unsafe extern "C" fn(u32, *mut usize, *mut u32) -> Status;
type CreateContext =
    unsafe extern "C" fn(Array<usize>, u32, Array<usize>, usize, usize, Out<Status>) -> usize;
type CreateFromType = unsafe extern "C" fn(Array<usize>, u64, usize, usize, Out<Status>) -> usize;

/// The start of the table to which a layer passes calls on.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Next {
    get_platforms: GetPlatforms,
    _queries: [usize; 3],
    create_context: CreateContext,
    create_from_type: CreateFromType,
}

struct Link {
    next: Next,
    devices: Devices,
    /// The loader fills the empty slots from the next table.
    table: [usize; SLOTS],
}

static LINKS: [OnceLock<Link>; MAX_LOADERS] = [const { OnceLock::new() }; _];

info_function!(info() = answer);

fn answer(query: u32) -> Result<Answer> {
    match query {
        LAYER_API_VERSION => Ok(Answer::uint(100u32)),
        LAYER_NAME => Ok(Answer::text("zesim")),
        _ => Err(INVALID_VALUE),
    }
}

/// `clInitLayer`.
pub fn start(
    slots: u32,
    next: Option<&Next>,
    our_slots: Out<u32>,
    ours: Out<*const usize>,
    devices: Devices,
) -> Status {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    status(|| {
        let next =
            *next.filter(|_| slots as usize > CREATE_CONTEXT_FROM_TYPE).ok_or(INVALID_VALUE)?;
        let tables: [_; MAX_LOADERS] = [table::<0>(), table::<1>(), table::<2>(), table::<3>()];
        let free = LINKS.iter().zip(tables).find(|(link, _)| link.get().is_none());
        let (link, table) = free.ok_or(INVALID_OPERATION)?;
        give(ours, link.get_or_init(|| Link { next, devices, table }).table.as_ptr());
        give(our_slots, slots.min(SLOTS as u32));
        Ok(())
    })
}

fn table<const LINK: usize>() -> [usize; SLOTS] {
    let mut table = [0; SLOTS];
    table[GET_PLATFORM_IDS] = get_platforms::<LINK> as *const () as usize;
    // One loader refuses a context on a platform that it does not know.
    table[CREATE_CONTEXT] = create_context::<LINK> as *const () as usize;
    table[CREATE_CONTEXT_FROM_TYPE] = create_from_type::<LINK> as *const () as usize;
    table
}

impl Link {
    fn platform(&self) -> Option<&'static Platform> {
        let devices = Some((self.devices)()).filter(|devices| !devices.is_empty())?;
        Some(objects::start(devices, TABLE.as_ptr().expose_provenance()))
    }
}

unsafe extern "C" fn get_platforms<const LINK: usize>(
    room: u32,
    list: *mut usize,
    count: *mut u32,
) -> Status {
    let link = LINKS[LINK].wait();
    let theirs = link.next.get_platforms;
    // SAFETY: these are the caller's arguments, or a list with the room that is given.
    unsafe {
        let Some(ours) = link.platform() else { return theirs(room, list, count) };
        let mut found = 0;
        match theirs(0, std::ptr::null_mut(), &mut found) {
            SUCCESS => {}
            PLATFORM_NOT_FOUND_KHR => found = 0,
            error => return error,
        }
        let mut all = vec![ours.handle; found as usize + 1];
        if found > 0 {
            theirs(found, all.as_mut_ptr(), std::ptr::null_mut());
        }
        let count = count.cast::<std::mem::MaybeUninit<u32>>().as_mut();
        status(|| caller::list(&all, room, Array::new(list), count))
    }
}

unsafe extern "C" fn create_context<const LINK: usize>(
    properties: Array<usize>,
    count: u32,
    devices: Array<usize>,
    notify: usize,
    data: usize,
    out: Out<Status>,
) -> usize {
    // SAFETY: the list has `count` devices, and both functions take the caller's arguments.
    unsafe {
        let is_ours = devices.read(count as _).iter().any(|&it| objects::device(it).is_ok());
        let create =
            if is_ours { context::clCreateContext } else { LINKS[LINK].wait().next.create_context };
        create(properties, count, devices, notify, data, out)
    }
}

unsafe extern "C" fn create_from_type<const LINK: usize>(
    properties: Array<usize>,
    kind: u64,
    notify: usize,
    data: usize,
    out: Out<Status>,
) -> usize {
    // SAFETY: properties end with a zero, and both functions take the caller's arguments.
    unsafe {
        let named = properties.property(CONTEXT_PLATFORM as usize);
        let create = if objects::platform().is_ok_and(|ours| named == Some(ours.handle)) {
            context::clCreateContextFromType
        } else {
            LINKS[LINK].wait().next.create_from_type
        };
        create(properties, kind, notify, data, out)
    }
}
