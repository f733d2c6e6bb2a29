//! From version 1.17, a handle points at one directory of tables for each API.

/// Each API's prefix, and the order of the tables in its directory.
pub const DIRECTORIES: [(&str, &str); 4] = [
    (
        "ze",
        "RTASBuilder RTASBuilderExp RTASParallelOperation RTASParallelOperationExp Global Driver \
         DriverExp Device DeviceExp Context CommandQueue CommandList CommandListExp Image ImageExp \
         Mem MemExp Fence EventPool Event EventExp Module ModuleBuildLog Kernel KernelExp Sampler \
         PhysicalMem VirtualMem FabricVertexExp FabricEdgeExp Graph ExecutableGraph",
    ),
    (
        "zet",
        "MetricProgrammableExp MetricTracerExp MetricDecoderExp Device DeviceExp Context \
         CommandList CommandListExp Module Kernel Metric MetricExp MetricGroup MetricGroupExp \
         MetricStreamer MetricQueryPool MetricQuery TracerExp Debug",
    ),
    (
        "zes",
        "Global Device DeviceExp Driver DriverExp Overclock Scheduler PerformanceFactor Power \
         Frequency Engine Standby Firmware FirmwareExp Memory FabricPort Temperature Psu Fan Led \
         Ras RasExp Diagnostics VFManagementExp",
    ),
    ("zer", "Global"),
];

/// The shape of `ze_dditable_driver_t` and its siblings, with room for the longest.
#[repr(C)]
pub struct Directory {
    pub version: u32,
    pub isValidFlag: u8,
    pub tables: [usize; 32],
}
