//! Which object each kind of handle stands for.

use crate::api::{self, BuildLog};
use crate::caller::FromCaller;
use crate::error::Result;
use crate::handles::{Handle, get};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Device, Kernel, Platform};

macro_rules! handles {
    ($($handle:ident => $object:ty, $noun:literal;)*) => {$(
        impl Handle for $handle {
            type Object = $object;
            const NOUN: &str = $noun;

            fn from_number(number: usize) -> Self {
                Self(number)
            }

            fn number(self) -> usize {
                self.0
            }
        }

        impl FromCaller<$handle> for Arc<$object> {
            unsafe fn convert(handle: $handle, _: &str) -> Result<Self> {
                get(handle)
            }
        }

        impl FromCaller<$handle> for Option<Arc<$object>> {
            unsafe fn convert(handle: $handle, _: &str) -> Result<Self> {
                (!handle.is_null()).then(|| get(handle)).transpose()
            }
        }
    )*};
}

handles! {
    ze_driver_handle_t => Platform, "driver";
    ze_device_handle_t => Device, "device";
    ze_context_handle_t => Context, "context";
    ze_command_queue_handle_t => api::Queue, "command queue";
    ze_command_list_handle_t => api::List, "command list";
    ze_fence_handle_t => api::Fence, "fence";
    ze_event_pool_handle_t => api::EventPool, "event pool";
    ze_event_handle_t => api::Event, "event";
    ze_external_semaphore_ext_handle_t => zesim_core::Semaphore, "semaphore";
    ze_graph_handle_t => api::Graph, "graph";
    ze_executable_graph_handle_t => api::ExecutableGraph, "executable graph";
    ze_module_handle_t => api::Module, "module";
    ze_module_build_log_handle_t => BuildLog, "build log";
    ze_kernel_handle_t => Kernel, "kernel";
    ze_image_handle_t => api::Image, "image";
    ze_sampler_handle_t => api::Sampler, "sampler";
    ze_physical_mem_handle_t => zesim_core::memory::PhysicalMemory, "physical memory object";
    ze_fabric_vertex_handle_t => api::Vertex, "fabric vertex";
    ze_fabric_edge_handle_t => api::Edge, "fabric edge";
    zes_engine_handle_t => api::Engine, "engine group";
    zes_freq_handle_t => api::Clock, "frequency domain";
    zes_pwr_handle_t => api::Power, "power domain";
    zes_temp_handle_t => api::Sensor, "temperature sensor";
    zes_mem_handle_t => api::MemoryModule, "memory module";
}
