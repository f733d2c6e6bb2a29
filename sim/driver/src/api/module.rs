//! Modules, build logs and kernel look-up.

use crate::{Error, Result};
use zesim_abi::*;

pub(crate) struct BuildLog;

macro_rules! not_built {
    ($($name:ident($($type:ty),*);)*) => {$(
        pub(crate) fn $name($(_: $type),*) -> Result<()> {
            Err(Error::new(ze_result_t::UNSUPPORTED_FEATURE, "not built yet"))
        }
    )*};
}

type M = ze_module_handle_t;
type Log = ze_module_build_log_handle_t;

not_built! {
    zeModuleCreate(ze_context_handle_t, ze_device_handle_t, *const ze_module_desc_t, *mut M, *mut Log);
    zeModuleDestroy(M);
    zeModuleDynamicLink(u32, *const M, *mut Log);
    zeModuleGetNativeBinary(M, *mut usize, *mut u8);
    zeModuleGetGlobalPointer(M, *const c_char, *mut usize, *mut *mut c_void);
    zeModuleGetKernelNames(M, *mut u32, *mut *const c_char);
    zeModuleGetProperties(M, *mut ze_module_properties_t);
    zeModuleGetFunctionPointer(M, *const c_char, *mut *mut c_void);
    zeModuleInspectLinkageExt(*const ze_linkage_inspection_ext_desc_t, u32, *const M, *mut Log);
    zeModuleBuildLogDestroy(Log);
    zeModuleBuildLogGetString(Log, *mut usize, *mut c_char);
    zeKernelCreate(M, *const ze_kernel_desc_t, *mut ze_kernel_handle_t);
    zeKernelGetName(ze_kernel_handle_t, *mut usize, *mut c_char);
}
