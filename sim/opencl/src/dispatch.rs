//! The dispatch table of our objects. There are no queues, buffers, kernels or events, so the slots
//! of their functions cannot be reached.

use crate::caller::{Out, give};
use crate::constants::{INVALID_OPERATION, SUCCESS, Status};
use crate::{context, device, note, platform, program};
use std::sync::{LazyLock, Once};

/// As many as OpenCL 3.0 has.
pub const SLOTS: usize = 149;
pub const CREATE_CONTEXT: usize = 4;
pub const CREATE_CONTEXT_FROM_TYPE: usize = 5;

pub static TABLE: LazyLock<[usize; SLOTS]> = LazyLock::new(|| {
    let mut table = [unknown as *const () as usize; SLOTS];
    macro_rules! serve {
        ($($slot:expr => $function:path,)*) => {$(table[$slot] = $function as *const () as usize;)*};
    }
    serve! {
        1 => platform::clGetPlatformInfo,
        2 => platform::clGetDeviceIDs,
        3 => device::clGetDeviceInfo,
        CREATE_CONTEXT => context::clCreateContext,
        CREATE_CONTEXT_FROM_TYPE => context::clCreateContextFromType,
        6 => context::clRetainContext,
        7 => context::clReleaseContext,
        8 => context::clGetContextInfo,
        26 => program::clCreateProgramWithSource,
        28 => program::clRetainProgram,
        29 => program::clReleaseProgram,
        30 => program::clBuildProgram,
        32 => program::clGetProgramInfo,
        33 => program::clGetProgramBuildInfo,
        93 => device::clCreateSubDevices,
        94 => device::keep,
        95 => device::keep,
        100 => clUnloadPlatformCompiler,
        107 => clGetExtensionFunctionAddressForPlatform,
    }

    // Each with its slot, what it returns, and a `_` for each parameter before that of the status.
    macro_rules! refuse {
        ($($slot:literal $name:ident $returns:tt $([$($skipped:tt)*])?,)*) => {$({
            extern "C" fn $name($($($skipped: usize,)* out: Out<Status>)?) -> usize {
                static SAID: Once = Once::new();
                SAID.call_once(|| explain(stringify!($name)));
                $(refuse!(@give out $($skipped)*);)?
                refuse!(@value $returns)
            }
            table[$slot] = $name as *const () as usize;
        })*};
        (@give $out:ident $($skipped:tt)*) => { give($out, INVALID_OPERATION) };
        (@value handle) => { 0 };
        (@value status) => { INVALID_OPERATION as usize };
    }
    refuse! {
        9 clCreateCommandQueue handle [_ _ _],
        14 clCreateBuffer handle [_ _ _ _],
        15 clCreateImage2D handle [_ _ _ _ _ _ _],
        16 clCreateImage3D handle [_ _ _ _ _ _ _ _ _],
        19 clGetSupportedImageFormats status,
        22 clCreateSampler handle [_ _ _ _],
        27 clCreateProgramWithBinary handle [_ _ _ _ _ _],
        34 clCreateKernel handle [_ _],
        35 clCreateKernelsInProgram status,
        66 clCreateFromGLBuffer handle [_ _ _],
        67 clCreateFromGLTexture2D handle [_ _ _ _ _],
        68 clCreateFromGLTexture3D handle [_ _ _ _ _],
        69 clCreateFromGLRenderbuffer handle [_ _ _],
        84 clCreateUserEvent handle [_],
        92 clCreateEventFromGLsyncKHR handle [_ _],
        96 clCreateImage handle [_ _ _ _ _],
        97 clCreateProgramWithBuiltInKernels handle [_ _ _ _],
        98 clCompileProgram status,
        99 clLinkProgram handle [_ _ _ _ _ _ _ _],
        108 clCreateFromGLTexture handle [_ _ _ _ _],
        119 clCreateFromEGLImageKHR handle [_ _ _ _ _],
        122 clCreateEventFromEGLSyncKHR handle [_ _ _],
        123 clCreateCommandQueueWithProperties handle [_ _ _],
        124 clCreatePipe handle [_ _ _ _ _],
        126 clSVMAlloc handle,
        133 clCreateSamplerWithProperties handle [_ _],
        138 clCreateProgramWithIL handle [_ _ _],
        140 clGetDeviceAndHostTimer status,
        141 clGetHostTimer status,
        144 clSetProgramReleaseCallback status,
        145 clSetProgramSpecializationConstant status,
        146 clCreateBufferWithProperties handle [_ _ _ _ _],
        147 clCreateImageWithProperties handle [_ _ _ _ _ _],
        148 clSetContextDestructorCallback status,
    }
    table
});

fn explain(function: &str) {
    note(&format!("{function} is not supported: zesim's OpenCL device only compiles source"));
}

// In the C calling convention, a function may ignore the arguments that it is given.
extern "C" fn unknown() -> Status {
    explain("an OpenCL function");
    INVALID_OPERATION
}

extern "C" fn clUnloadPlatformCompiler() -> Status {
    SUCCESS
}

extern "C" fn clGetExtensionFunctionAddressForPlatform() -> usize {
    0
}
