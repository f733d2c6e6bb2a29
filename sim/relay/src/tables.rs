//! The table getters: the driver's own, with our wrappers in the slots if it is being watched.

use crate::{driver, watch};
use std::collections::HashMap;
use std::sync::LazyLock;
use zesim_abi::{NEWEST_VERSION, TABLES, c_void, ze_result_t};

/// # Safety
/// `table` must be null, or as long as that table is in `version`.
unsafe fn fill(name: &str, version: u32, table: *mut *const c_void) -> ze_result_t {
    if !driver::is_loaded() {
        return ze_result_t::UNINITIALIZED;
    }
    // Loaders answer for empty slots, but give up on a driver that refuses a table.
    let Some(getter) = driver::getter(name) else { return ze_result_t::SUCCESS };
    // SAFETY: the caller's promise.
    let result = unsafe { getter(version, table) };
    let known = TABLES.iter().find(|known| known.getter == name && result == ze_result_t::SUCCESS);
    let slots = known.map_or(&[][..], |known| known.slots).iter();
    for (index, slot) in slots.take_while(|slot| slot.since <= version).enumerate() {
        if let Some(wrapper) = watch::wrapper(slot.name) {
            // SAFETY: the driver accepted the table, and this version of it has the slot.
            unsafe { table.add(index).write(wrapper) };
        }
    }
    result
}

/// The address that a loader would find in the slot of this name.
pub fn function(name: &str) -> Option<usize> {
    static FUNCTIONS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        let mut functions = HashMap::new();
        for table in TABLES {
            let mut filled = [std::ptr::null(); 256];
            // SAFETY: the array outsizes every table.
            unsafe { fill(table.getter, NEWEST_VERSION, filled.as_mut_ptr()) };
            let names = table.slots.iter().map(|slot| slot.name);
            functions.extend(names.zip(filled.map(|address| address as usize)));
        }
        functions
    });
    FUNCTIONS.get(name).copied().filter(|&address| address != 0)
}

macro_rules! export {
    ($($api:ident { $($table:ident)* })*) => {$($(const _: () = {
        #[unsafe(export_name = export!(@name $api $table))]
        unsafe extern "C" fn get(version: u32, table: *mut *const c_void) -> ze_result_t {
            // SAFETY: callers of a getter pass the table that the version describes.
            unsafe { fill(export!(@name $api $table), version, table) }
        }
    };)*)*};
    (@name $api:ident $table:ident) => {
        concat!(stringify!($api), "Get", stringify!($table), "ProcAddrTable")
    };
}

export! {
    ze { CommandListExp CommandList CommandQueue Context DeviceExp Device DriverExp Driver EventExp
        EventPool Event ExecutableGraph FabricEdgeExp FabricVertexExp Fence Global Graph ImageExp
        Image KernelExp Kernel MemExp Mem ModuleBuildLog Module PhysicalMem RTASBuilderExp
        RTASBuilder RTASParallelOperationExp RTASParallelOperation Sampler VirtualMem }
    zel { TracerApi }
    zer { Global }
    zes { DeviceExp Device Diagnostics DriverExp Driver Engine FabricPort Fan FirmwareExp Firmware
        Frequency Global Led Memory Overclock PerformanceFactor Power Psu RasExp Ras Scheduler
        Standby Temperature VFManagementExp }
    zet { CommandListExp CommandList Context Debug DeviceExp Device Kernel MetricDecoderExp
        MetricExp MetricGroupExp MetricGroup Metric MetricProgrammableExp MetricQueryPool
        MetricQuery MetricStreamer MetricTracerExp Module TracerExp }
}
