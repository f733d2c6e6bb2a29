//! Contexts, which only list devices.

use crate::caller::{Answer, Array, Out, created, info_function, status};
use crate::constants::*;
use crate::objects::{self, Context, Object};
use crate::platform;

fn create(devices: &[usize]) -> Result<usize> {
    devices.first().ok_or(INVALID_VALUE)?;
    devices.iter().try_for_each(|&device| objects::device(device).map(drop))?;
    objects::insert(Object::Context(Context { devices: devices.into() }.into()))
}

pub unsafe extern "C" fn clCreateContext(
    _properties: Array<usize>,
    count: u32,
    devices: Array<usize>,
    _notify: usize,
    _data: usize,
    out: Out<Status>,
) -> usize {
    // SAFETY: OpenCL asks for `count` devices.
    created(out, || create(&unsafe { devices.read(count as usize) }))
}

pub extern "C" fn clCreateContextFromType(
    _properties: Array<usize>,
    kind: u64,
    _notify: usize,
    _data: usize,
    out: Out<Status>,
) -> usize {
    created(out, || create(platform::devices_of_type(kind)?))
}

pub extern "C" fn clRetainContext(context: usize) -> Status {
    status(|| objects::context(context).map(|_| objects::retain(context)))
}

pub extern "C" fn clReleaseContext(context: usize) -> Status {
    status(|| objects::context(context).map(|_| objects::release(context)))
}

info_function!(clGetContextInfo(context) = answer);

fn answer(handle: usize, query: u32) -> Result<Answer> {
    let devices = &objects::context(handle)?.devices;
    Ok(match query {
        CONTEXT_REFERENCE_COUNT => Answer::uint(objects::references(handle)),
        CONTEXT_NUM_DEVICES => Answer::uint(devices.len() as u32),
        CONTEXT_DEVICES => Answer::words(devices.iter().copied()),
        _ => return Err(INVALID_VALUE),
    })
}
