//! Questions about devices and memory.

use super::*;

#[test]
fn requirements_are_met_by_their_own_device() {
    let gpu = Gpu::new();
    let requirementsSrc = gpu.module();
    let desc = ze_runtime_requirements_module_desc_t { requirementsSrc, ..Default::default() };
    let (mut size, mut text) = (0, [0xff; 200]);
    ok!(zeDeviceGetRuntimeRequirements(gpu.device, untyped(&desc), &mut size, null_mut()));
    let (device, desc, start) = (gpu.device, untyped(&desc), text.as_mut_ptr());
    refused!(INVALID_SIZE, "not 1", zeDeviceGetRuntimeRequirements(device, desc, &mut 1, start));
    ok!(zeDeviceGetRuntimeRequirements(device, desc, &mut size, start));
    let own = CStr::from_bytes_with_nul(&text[..size]).unwrap();
    let verdicts = [own, c"ZESIM.L0.GPU 1 sub-group-64", c"INTEL.L0.GPU 1"].map(|text| {
        let output: ze_validate_runtime_requirements_output_t =
            get!(zeDeviceValidateRuntimeRequirements(device, text.as_ptr()));
        output.result
    });
    let expected = [
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_MET,
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_NOT_MET,
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_NOT_APPLICABLE,
    ];
    assert_eq!(verdicts, expected);
}

#[test]
fn the_last_atomic_attributes_count() {
    let gpu = Gpu::new();
    let (context, device, words) = (gpu.context, gpu.device, gpu.words().0);
    for set in
        [ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_ATOMICS, ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS]
    {
        ok!(zeMemSetAtomicAccessAttributeExp(context, device, words, 64, set));
        let got: u32 = get!(zeMemGetAtomicAccessAttributeExp(context, device, words, 8));
        assert_eq!(got, set);
    }
    refused!(
        INVALID_ARGUMENT,
        "no shared",
        zeMemSetAtomicAccessAttributeExp(context, device, words, 65, 0)
    );
}

#[test]
fn a_modules_variable_and_a_stray_address_are_told_apart() {
    let gpu = Gpu::new();
    let (stray, mut size) = (untyped(&gpu), 0);
    refused!(
        ADDRESS_NOT_FOUND,
        "in no allocation",
        zeMemGetAddressRange(gpu.context, stray, null_mut(), &mut size)
    );
    let text = "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\n\
                OpMemoryModel Physical64 OpenCL\nOpDecorate %total LinkageAttributes \"total\" Export\n\
                %u32 = OpTypeInt 32 0\n%pointer = OpTypePointer CrossWorkgroup %u32\n\
                %total = OpVariable %pointer CrossWorkgroup\n";
    let module = gpu.build(&zesim_spirv::assemble(text).unwrap()).1;
    let total: *mut c_void = get!(zeModuleGetGlobalPointer(module, c"total".as_ptr(), null_mut()));
    let mut properties = Default::default();
    ok!(zeMemGetAllocProperties(gpu.context, total, &mut properties, null_mut()));
    ok!(zeMemGetAddressRange(gpu.context, total, null_mut(), &mut size));
    assert_eq!((properties.r#type, size), (ZE_MEMORY_TYPE_DEVICE, 4));
}
