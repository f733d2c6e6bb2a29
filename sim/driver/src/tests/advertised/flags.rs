//! A use of each flag and size that a driver or a device reports.

use super::extensions::small_image;
use super::*;

/// The bits that are set.
pub(super) fn each(flags: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS).map(|bit| 1 << bit).filter(move |flag| flags & flag != 0)
}

pub(super) fn try_out(gpu: Gpu) {
    queue_groups(gpu);
    arithmetic(gpu);
    memory_access(gpu);
    descriptors(gpu);
    ipc(gpu);
    counters(gpu);
    peers(gpu);
}

fn queue_groups(gpu: Gpu) {
    let groups =
        all(|count, all| ok!(zeDeviceGetCommandQueueGroupProperties(gpu.device, count, all)));
    for (ordinal, group) in (0..).zip(groups) {
        for (index, flag) in
            (0..group.numQueues).flat_map(|it| each(group.flags).map(move |flag| (it, flag)))
        {
            let mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
            let desc = ze_command_queue_desc_t { ordinal, index, mode, ..Default::default() };
            let (list, out) =
                (get!(zeCommandListCreateImmediate(gpu.context, gpu.device, &desc)), gpu.words());
            match flag {
                ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE => {
                    append_launch(list, storing(gpu, out, 5), 1)
                }
                ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY => {
                    let size = group.maxMemoryFillPatternSize.min(1 << 20);
                    let (pattern, to) = (vec![5_u8; size], on_device(gpu, size, null_mut()).0);
                    ok!(zeCommandListAppendMemoryFill(
                        list,
                        to,
                        pattern.as_ptr().cast(),
                        size,
                        size,
                        NO_EVENT,
                        0,
                        null()
                    ));
                    ok!(zeCommandListAppendMemoryCopy(
                        list,
                        out.0,
                        to.wrapping_add(size - 1),
                        1,
                        NO_EVENT,
                        0,
                        null()
                    ));
                }
                ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS => {
                    assert_eq!(cooperative::RING.run(gpu), Ok(true));
                    continue;
                }
                _ => panic!("nothing here uses the queue flag {flag}"),
            }
            assert_eq!(out.read()[0], 5);
        }
    }
}

/// A floating-point type: its bits, and how many of them are the fraction's.
#[derive(Clone, Copy)]
struct Float(u32, u32);

const FLOATS: [Float; 3] = [Float(16, 10), Float(32, 23), Float(64, 52)];

impl Float {
    fn infinity(self) -> u64 {
        ((1 << (self.0 - self.1 - 1)) - 1) << self.1
    }

    /// The bits of 2 to this power.
    fn power(self, exponent: i32) -> u64 {
        (((self.infinity() >> (self.1 + 1)) as i64 + i64::from(exponent)) as u64) << self.1
    }

    /// The bits of the `%result` that `body` makes of `%a`, `%b` and `%c`.
    fn compute(self, gpu: Gpu, [a, b, c]: [u64; 3], modes: &str, types: &str, body: &str) -> u64 {
        let Self(width, _) = self;
        let (bits, declared, widen) = match width {
            16 => ("%u16", "%u16 = OpTypeInt 16 0", "OpUConvert"),
            32 => ("%u32", "", "OpUConvert"),
            _ => ("%u64", "", "OpCopyObject"),
        };
        let own = if width == 32 { String::new() } else { format!("OpCapability Float{width}") };
        let operands = [("a", a), ("b", b), ("c", c)];
        let constants = operands.map(|(name, it)| format!("%{name}_bits = OpConstant {bits} {it}"));
        let casts = operands.map(|(name, _)| format!("%{name} = OpBitcast %float %{name}_bits"));
        let text = Text {
            capabilities: &format!(
                "OpCapability Int16\n{own}\n%cl = OpExtInstImport \"OpenCL.std\""
            ),
            modes,
            types: &format!(
                "{declared}\n%float = OpTypeFloat {width}\n{}\n{types}",
                constants.join("\n")
            ),
            body: &format!(
                "{}\n{body}\n%bits = OpBitcast {bits} %result\n%word = {widen} %u64 %bits\nOpStore %out %word",
                casts.join("\n")
            ),
        };
        text.run(gpu, 1)
    }

    fn try_flag(self, gpu: Gpu, flag: u32) {
        let (one, fraction) = (self.power(0), self.1 as i32);
        // One and a half times half of the step from 1 to the next number.
        let nudge = self.power(-fraction - 1) | 1 << (fraction - 1);
        let rounded = |mode| format!("OpDecorate %result FPRoundingMode {mode}");
        let (sum, quotient) = ("%result = OpFAdd %float %a %b", "%result = OpFDiv %float %a %b");
        let (operands, modes, body, due) = match flag {
            ZE_DEVICE_FP_FLAG_DENORM => ([1, 2, 0], String::new(), sum, 3),
            ZE_DEVICE_FP_FLAG_INF_NAN => ([one, 0, 0], String::new(), quotient, self.infinity()),
            ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST => ([one, nudge, 0], String::new(), sum, one + 1),
            ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO => ([one, nudge, 0], rounded("RTZ"), sum, one),
            ZE_DEVICE_FP_FLAG_ROUND_TO_INF => ([one, 1, 0], rounded("RTP"), sum, one + 1),
            // (1 + e)^2 - (1 + 2e) leaves e^2 only if the product is not rounded. All is scaled by 64.
            ZE_DEVICE_FP_FLAG_FMA => {
                let (factor, less) = (self.power(3) + 1, (self.power(6) + 2) | 1 << (self.0 - 1));
                let body = "%result = OpExtInst %float %cl fma %a %b %c";
                ([factor, factor, less], String::new(), body, self.power(6 - 2 * fraction))
            }
            // 1 / (1 + e) = 1 - e + e^2, and steps below 1 are half as large.
            ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT => {
                ([one, one + 1, 0], String::new(), quotient, one - 2)
            }
            _ => panic!("nothing here uses the floating-point flag {flag}"),
        };
        assert_eq!(
            self.compute(gpu, operands, &modes, "", body),
            due,
            "flag {flag}, {} bits",
            self.0
        );
    }
}

fn arithmetic(gpu: Gpu) {
    let offered: ze_device_module_properties_t = get!(zeDeviceGetModuleProperties(gpu.device));
    for flag in each(offered.flags) {
        match flag {
            ZE_DEVICE_MODULE_FLAG_FP16 => assert_ne!(offered.fp16flags, 0),
            ZE_DEVICE_MODULE_FLAG_FP64 => assert_ne!(offered.fp64flags, 0),
            ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS => assert_eq!(COUNT.run(gpu, 40), 40),
            _ => panic!("nothing here uses the module flag {flag}"),
        }
    }
    for (float, flags) in
        FLOATS.into_iter().zip([offered.fp16flags, offered.fp32flags, offered.fp64flags])
    {
        each(flags).for_each(|flag| float.try_flag(gpu, flag));
    }
}

pub(super) fn float_atomics(gpu: Gpu) {
    let offered: ze_float_atomic_ext_properties_t =
        chained(|out| ok!(zeDeviceGetModuleProperties(gpu.device, out)));
    for (float, flags) in
        FLOATS.into_iter().zip([offered.fp16Flags, offered.fp32Flags, offered.fp64Flags])
    {
        let [one, two, four] = [0, 1, 2].map(|it| float.power(it));
        for flag in each(flags) {
            let (space, kind) =
                if flag >> 16 == 0 { ("CrossWorkgroup", flag) } else { ("Workgroup", flag >> 16) };
            let (update, due) = match kind {
                ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE => ("", two),
                ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD => {
                    ("%x = OpAtomicFAddEXT %float AT %b", four)
                }
                ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX => {
                    ("%x = OpAtomicFMaxEXT %float AT %c\n%y = OpAtomicFMinEXT %float AT %a", one)
                }
                _ => panic!("nothing here uses the atomic flag {flag}"),
            };
            let types = format!(
                "%pointer = OpTypePointer {space} %float\n%cell = OpVariable %pointer {space}"
            );
            let body = format!("OpAtomicStore AT %b\n{update}\n%result = OpAtomicLoad %float AT");
            let body = body.replace("AT", "%cell %group %relaxed");
            assert_eq!(float.compute(gpu, [one, two, four], "", &types, &body), due);
        }
    }
}

pub(super) fn sub_groups(gpu: Gpu) {
    let offered: ze_device_compute_properties_t = get!(zeDeviceGetComputeProperties(gpu.device));
    for size in &offered.subGroupSizes[..offered.numSubGroupSizes as usize] {
        let text = Text {
            capabilities: "OpCapability Groups\nOpCapability SubgroupDispatch",
            modes: &format!("OpExecutionMode %kernel SubgroupSize {size}"),
            types: "",
            body: "%sum = OpGroupIAdd %u64 %sub_group Reduce %one\nOpStore %out %sum",
        };
        assert_eq!(text.run(gpu, 64), u64::from(*size));
    }
}

fn memory_access(gpu: Gpu) {
    let offered: ze_device_memory_access_properties_t =
        get!(zeDeviceGetMemoryAccessProperties(gpu.device));
    let (on_host, for_devices) = Default::default();
    let shared =
        |device| Words(get!(zeMemAllocShared(gpu.context, &for_devices, &on_host, 64, 0, device)));
    let kinds: [(u32, &dyn Fn() -> Words); 5] = [
        (offered.hostAllocCapabilities, &|| {
            Words(get!(zeMemAllocHost(gpu.context, &on_host, 64, 0)))
        }),
        (offered.deviceAllocCapabilities, &|| on_device(gpu, 64, null_mut())),
        (offered.sharedSingleDeviceAllocCapabilities, &|| shared(gpu.device)),
        (offered.sharedCrossDeviceAllocCapabilities, &|| shared(ze_device_handle_t::NULL)),
        (offered.sharedSystemAllocCapabilities, &|| {
            Words(Box::into_raw(Box::new([0_u64; 8])).cast())
        }),
    ];
    for (flags, allocate) in kinds {
        for flag in each(flags) {
            let words = allocate();
            let (is_atomic, lists) = match flag {
                ZE_MEMORY_ACCESS_CAP_FLAG_RW => (false, 1),
                ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC => (true, 1),
                ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT => (false, 2),
                ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC => (true, 2),
                _ => panic!("nothing here uses the access flag {flag}"),
            };
            let lists = Vec::from_iter((0..lists).map(|index| {
                let (list, own) = (gpu.immediate(), Words(words.0.wrapping_byte_add(32 * index)));
                let kernel =
                    if is_atomic { COUNT.kernel(gpu, words, 8) } else { storing(gpu, own, 5) };
                append_launch(list, kernel, 4);
                list
            }));
            lists.iter().for_each(|&list| ok!(zeCommandListHostSynchronize(list, FOREVER)));
            assert_eq!(first_word(gpu, words), if is_atomic { 32 * lists.len() as u64 } else { 5 });
        }
    }
}

fn descriptors(gpu: Gpu) {
    let (context, device) = (gpu.context, gpu.device);
    let offered: ze_device_external_memory_properties_t =
        get!(zeDeviceGetExternalMemoryProperties(device));
    assert_eq!(offered.memoryAllocationImportTypes, offered.memoryAllocationExportTypes);
    assert_eq!(offered.imageImportTypes, offered.imageExportTypes);
    for flags in each(offered.memoryAllocationExportTypes) {
        let export = ze_external_memory_export_desc_t { flags, ..Default::default() };
        let mut file = ze_external_memory_export_fd_t { flags, ..Default::default() };
        let own = on_device(gpu, 64, link(&export));
        let mut query = ze_memory_allocation_properties_t {
            pNext: (&raw mut file).cast(),
            ..Default::default()
        };
        ok!(zeMemGetAllocProperties(context, own.0, &mut query, null_mut()));
        let import = ze_external_memory_import_fd_t { flags, fd: file.fd, ..Default::default() };
        launch(gpu, storing(gpu, on_device(gpu, 64, link(&import)), 5), 1);
        assert_eq!(first_word(gpu, own), 5);

        // However small it is, it fills a page of the device.
        let size = get!(zeVirtualMemQueryPageSize(context, device, 64));
        let desc = ze_physical_mem_desc_t { pNext: link(&import), size, ..Default::default() };
        let (physical, pages) = (
            get!(zePhysicalMemCreate(context, device, &desc)),
            get!(zeVirtualMemReserve(context, null(), size)),
        );
        ok!(zeVirtualMemMap(
            context,
            pages,
            size,
            physical,
            0,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
        ));
        assert_eq!(first_word(gpu, Words(pages)), 5);
    }
    for flags in each(offered.imageExportTypes) {
        let export = ze_external_memory_export_desc_t { flags, ..Default::default() };
        let mut file = ze_external_memory_export_fd_t { flags, ..Default::default() };
        let own = get!(zeImageCreate(context, device, &small_image(link(&export))));
        let mut query = ze_image_allocation_ext_properties_t {
            pNext: (&raw mut file).cast(),
            ..Default::default()
        };
        ok!(zeImageGetAllocPropertiesExt(context, own, &mut query));
        let import = ze_external_memory_import_fd_t { flags, fd: file.fd, ..Default::default() };
        let other = get!(zeImageCreate(context, device, &small_image(link(&import))));
        at_once(gpu, |list| {
            ok!(zeCommandListAppendImageCopyFromMemory(
                list,
                other,
                untyped(&[255_u64; 2]),
                null(),
                NO_EVENT,
                0,
                null()
            ));
        });
        assert_eq!(extensions::first_red(gpu, own), 1.0);
    }
}

fn ipc(gpu: Gpu) {
    let offered: ze_driver_ipc_properties_t = get!(zeDriverGetIpcProperties(gpu.driver));
    for flag in each(offered.flags) {
        match flag {
            ZE_IPC_PROPERTY_FLAG_MEMORY => {
                let own = on_device(gpu, 64, null_mut());
                let handle = get!(zeMemGetIpcHandle(gpu.context, own.0));
                let opened = Words(get!(zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0)));
                launch(gpu, storing(gpu, opened, 5), 1);
                assert_eq!(first_word(gpu, own), 5);
            }
            ZE_IPC_PROPERTY_FLAG_EVENT_POOL => {
                let own = gpu.event_with(ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_HOST_VISIBLE);
                let handle = get!(zeEventPoolGetIpcHandle(get!(zeEventGetEventPool(own))));
                let pool = get!(zeEventPoolOpenIpcHandle(gpu.context, handle));
                ok!(zeEventHostSignal(get!(zeEventCreate(pool, &Default::default()))));
                ok!(zeEventQueryStatus(own));
            }
            _ => panic!("nothing here uses the IPC flag {flag}"),
        }
    }
}

/// The kinds of counter-based event.
fn counters(gpu: Gpu) {
    for flag in each(of_device::<ze_device_event_properties_t>(gpu).flags) {
        let (counter, completionValue) = (gpu.words(), 4);
        let deviceAddress = counter.0.cast();
        let awaited = match flag {
            1 => {
                let storage = ze_event_counter_based_external_aggregate_storage_desc_t {
                    deviceAddress,
                    incrementValue: 2,
                    completionValue,
                    ..Default::default()
                };
                let event = gpu.counter_event(0, untyped(&storage));
                at_once(gpu, |list| (0..2).for_each(|_| fill(list, gpu.words(), 1, event, &[])));
                assert_eq!(counter.read()[0], 4);
                event
            }
            2 => {
                let event = gpu.counter_event(ZE_EVENT_COUNTER_BASED_FLAG_IPC, null());
                fill(gpu.in_order(), counter, 4, event, &[]);
                let handle = get!(zeEventCounterBasedGetIpcHandle(event));
                get!(zeEventCounterBasedOpenIpcHandle(gpu.context, handle))
            }
            4 => {
                let storage = ze_event_counter_based_external_sync_allocation_desc_t {
                    deviceAddress,
                    hostAddress: deviceAddress,
                    completionValue,
                    ..Default::default()
                };
                fill(gpu.in_order(), counter, 4, NO_EVENT, &[]);
                gpu.counter_event(0, untyped(&storage))
            }
            _ => panic!("nothing here uses the event flag {flag}"),
        };
        ok!(zeEventHostSynchronize(awaited, FOREVER));
        assert_eq!(first_word(gpu, counter), 4);
    }
}

pub(super) fn free_policies(gpu: Gpu) {
    let offered: ze_driver_memory_free_ext_properties_t =
        chained(|out| ok!(zeDriverGetProperties(gpu.driver, out)));
    for freePolicy in each(offered.freePolicies) {
        let (from, to) = (gpu.words(), gpu.words());
        at_once(gpu, |list| {
            fill(list, from, 5, NO_EVENT, &[]);
            ok!(zeCommandListAppendMemoryCopy(list, to.0, from.0, 64, NO_EVENT, 0, null()));
            let desc = ze_memory_free_ext_desc_t { freePolicy, ..Default::default() };
            ok!(zeMemFreeExt(gpu.context, &desc, from.0));
        });
        assert_eq!(to.read(), [5; 8]);
    }
}

fn peers(gpu: Gpu) {
    for device in all(|count, all| ok!(zeDeviceGet(gpu.driver, count, all))) {
        let offered: ze_device_p2p_properties_t =
            get!(zeDeviceGetP2PProperties(gpu.device, device));
        for flag in each(offered.flags) {
            let theirs = on_device(Gpu { device, ..gpu }, 64, null_mut());
            match flag {
                ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS => launch(gpu, storing(gpu, theirs, 5), 1),
                ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS => launch(gpu, COUNT.kernel(gpu, theirs, 5), 1),
                _ => panic!("nothing here uses the peer flag {flag}"),
            }
            assert_eq!(first_word(Gpu { device, ..gpu }, theirs), 5);
        }
    }
}
