//! Opaque handles. They are numbers here, because only a loader reads through one.

use crate::fields::Fields;
use std::fmt;

macro_rules! handles {
    ($($name:ident)*) => {$(
        /// An opaque handle; the default is null.
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub usize);

        impl $name {
            pub const NULL: Self = Self(0);

            pub fn is_null(self) -> bool {
                self.0 == 0
            }
        }

        impl Fields for $name {}

        impl fmt::Debug for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                write!(out, "{:#x}", self.0)
            }
        }
    )*};
}

handles! {
    ze_driver_handle_t
    ze_device_handle_t
    ze_context_handle_t
    ze_command_queue_handle_t
    ze_command_list_handle_t
    ze_fence_handle_t
    ze_event_pool_handle_t
    ze_event_handle_t
    ze_external_semaphore_ext_handle_t
    ze_graph_handle_t
    ze_executable_graph_handle_t
    ze_module_handle_t
    ze_module_build_log_handle_t
    ze_kernel_handle_t
    ze_image_handle_t
    ze_sampler_handle_t
    ze_physical_mem_handle_t
    ze_fabric_vertex_handle_t
    ze_fabric_edge_handle_t
    zes_mem_handle_t
    zes_engine_handle_t
    zes_freq_handle_t
    zes_pwr_handle_t
    zes_temp_handle_t
}

pub type zes_driver_handle_t = ze_driver_handle_t;
pub type zes_device_handle_t = ze_device_handle_t;
