//! Programs: from source to the simulator's native binary.

use crate::caller::{Answer, Array, Out, created, give, info_function, status};
use crate::compiler::{self, Failure};
use crate::constants::*;
use crate::note;
use crate::objects::{self, Build, Object, Program};
use std::ffi::{CStr, c_char};
use zesim_control::native;

pub unsafe extern "C" fn clCreateProgramWithSource(
    context: usize,
    count: u32,
    strings: Array<*const c_char>,
    lengths: Array<usize>,
    out: Out<Status>,
) -> usize {
    created(out, || {
        let devices = objects::context(context)?.devices.clone();
        // SAFETY: OpenCL asks for `count` of each.
        let (strings, lengths) = unsafe { (strings.read(count as _), lengths.read(count as _)) };
        if strings.is_empty() || strings.iter().any(|string| string.is_null()) {
            return Err(INVALID_VALUE);
        }
        let mut source = Vec::new();
        for (index, &string) in strings.iter().enumerate() {
            // SAFETY: a string has its length, or else a terminator.
            let text = unsafe {
                match lengths.get(index) {
                    None | Some(0) => CStr::from_ptr(string).to_bytes(),
                    Some(&length) => std::slice::from_raw_parts(string.cast(), length),
                }
            };
            // Some callers count the terminator.
            source.extend(text.iter().take_while(|&&byte| byte != 0));
        }
        objects::retain(context);
        let program = Program { context, devices, source, build: None.into() };
        objects::insert(Object::Program(program.into()))
    })
}

pub unsafe extern "C" fn clBuildProgram(
    handle: usize,
    count: u32,
    devices: Array<usize>,
    options: *const c_char,
    notify: Option<unsafe extern "C" fn(usize, usize)>,
    data: usize,
) -> Status {
    status(|| {
        let program = objects::program(handle)?;
        // SAFETY: OpenCL asks for `count` devices, and for options that are null or a C string.
        let (devices, options) = unsafe {
            (
                devices.read(count as _),
                if options.is_null() { c"" } else { CStr::from_ptr(options) },
            )
        };
        if !devices.iter().all(|device| program.devices.contains(device)) {
            return Err(INVALID_DEVICE);
        }
        let device = objects::device(*devices.first().unwrap_or(&program.devices[0]))?;
        let options = options.to_string_lossy().into_owned();
        let (result, log, binary) =
            match compiler::compile(&program.source, &options, &device.profile) {
                Ok(spirv) => {
                    (Ok(()), String::new(), native::Binary { flags: "", spirv: &spirv }.to_bytes())
                }
                Err(failure) => {
                    // Libraries do not show the log.
                    note(&format!("cannot build OpenCL C: {}", failure.in_brief()));
                    match failure {
                        Failure::NoCompiler(log) => (Err(COMPILER_NOT_AVAILABLE), log, Vec::new()),
                        Failure::Options(log) => (Err(INVALID_BUILD_OPTIONS), log, Vec::new()),
                        Failure::Source(log) => (Err(BUILD_PROGRAM_FAILURE), log, Vec::new()),
                    }
                }
            };
        *program.build.lock() = Some(Build { options, log, binary });
        if let Some(notify) = notify {
            // SAFETY: the caller gave it to be called so.
            unsafe { notify(handle, data) };
        }
        result
    })
}

pub extern "C" fn clRetainProgram(program: usize) -> Status {
    status(|| objects::program(program).map(|_| objects::retain(program)))
}

pub extern "C" fn clReleaseProgram(program: usize) -> Status {
    status(|| objects::program(program).map(|_| objects::release(program)))
}

pub unsafe extern "C" fn clGetProgramInfo(
    handle: usize,
    query: u32,
    room: usize,
    place: Array<u8>,
    size: Out<usize>,
) -> Status {
    status(|| {
        let program = objects::program(handle)?;
        let binary = program.build.lock().clone().map(|build| build.binary).unwrap_or_default();
        let count = program.devices.len();
        let answer = match query {
            PROGRAM_REFERENCE_COUNT => Answer::uint(objects::references(handle)),
            PROGRAM_CONTEXT => Answer::words([program.context]),
            PROGRAM_NUM_DEVICES => Answer::uint(count as u32),
            PROGRAM_DEVICES => Answer::words(program.devices.iter().copied()),
            PROGRAM_SOURCE => Answer::text(&program.source),
            PROGRAM_BINARY_SIZES => Answer::words(vec![binary.len(); count]),
            PROGRAM_BINARIES if place.is_null() || room >= count * size_of::<usize>() => {
                // SAFETY: the place holds a pointer for each device, to room for its binary or null.
                unsafe {
                    place.cast::<Array<u8>>().read(count).iter().for_each(|it| it.write(&binary));
                }
                give(size, count * size_of::<usize>());
                return Ok(());
            }
            _ => return Err(INVALID_VALUE),
        };
        // SAFETY: OpenCL asks that `place` be null or have `room` bytes.
        unsafe { answer.write(room, place, size) }
    })
}

info_function!(clGetProgramBuildInfo(program, device) = about_build);

fn about_build(program: usize, device: usize, query: u32) -> Result<Answer> {
    const NOT_BUILT: i32 = -1;
    const FAILED: i32 = -2;
    objects::device(device)?;
    let build = objects::program(program)?.build.lock().clone();
    Ok(match query {
        PROGRAM_BUILD_STATUS => {
            let state = build.map_or(NOT_BUILT, |it| if it.binary.is_empty() { FAILED } else { 0 });
            Answer::uint(state.cast_unsigned())
        }
        PROGRAM_BUILD_OPTIONS => Answer::text(build.map(|it| it.options).unwrap_or_default()),
        PROGRAM_BUILD_LOG => Answer::text(build.map(|it| it.log).unwrap_or_default()),
        _ => return Err(INVALID_VALUE),
    })
}
