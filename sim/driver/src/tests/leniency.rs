//! Calls that Intel's driver takes, and that its own tests therefore make.

use super::*;

fn plane(gpu: Gpu, miplevels: u32) -> ze_image_handle_t {
    let format = ze_image_format_t { layout: 7, x: 0, y: 1, ..Default::default() };
    let desc = ze_image_desc_t {
        r#type: ZE_IMAGE_TYPE_2D,
        format,
        width: 4,
        height: 2,
        miplevels,
        ..Default::default()
    };
    get!(zeImageCreate(gpu.context, gpu.device, &desc))
}

/// Writes 1 to 8 into the image, and reads the texel at (1, 1) and that depth.
fn texel(gpu: Gpu, image: ze_image_handle_t, originZ: u32) -> u64 {
    let (list, out, texels) = (gpu.in_order(), gpu.words(), [1_u64, 2, 3, 4, 5, 6, 7, 8]);
    let region =
        ze_image_region_t { originX: 1, originY: 1, originZ, width: 1, height: 1, depth: 1 };
    ok!(zeCommandListAppendImageCopyFromMemory(
        list,
        image,
        untyped(&texels),
        null(),
        NO_EVENT,
        0,
        null()
    ));
    ok!(zeCommandListAppendImageCopyToMemory(list, out.0, image, &region, NO_EVENT, 0, null()));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    out.read()[0]
}

#[test]
fn an_origin_along_an_axis_that_the_image_lacks_is_ignored() {
    let gpu = Gpu::new();
    assert_eq!(texel(gpu, plane(gpu, 0), 1), 6);
}

#[test]
fn copies_reach_the_first_level_of_a_mipmap() {
    let gpu = Gpu::new();
    assert_eq!(texel(gpu, plane(gpu, 3), 0), 6);
}

#[test]
fn a_kernel_that_uses_a_mipmap_is_stopped() {
    let gpu = Gpu::new();
    let kernel = advertised::reading(gpu, plane(gpu, 3), gpu.words());
    let list = gpu.immediate();
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &kernels::groups(1), NO_EVENT, 0, null()));
    refused!(DEVICE_LOST, "mipmap", zeCommandListHostSynchronize(list, FOREVER));
}

#[test]
fn no_size_has_the_smallest_pages() {
    let gpu = Gpu::new();
    let sizes: [usize; 2] =
        [0, 1].map(|size| get!(zeVirtualMemQueryPageSize(gpu.context, gpu.device, size)));
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn system_memory_has_atomic_attributes_by_range() {
    isolated::with(&[("ZESIM_DEVICE", "full")], || {
        let (gpu, bytes) = (Gpu::new(), vec![0_u8; 64]);
        let (at, set) =
            (|offset| untyped(&bytes[offset]), ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_DEVICE_ATOMICS);
        ok!(zeMemSetAtomicAccessAttributeExp(gpu.context, gpu.device, at(0), 32, set));
        let got: [u32; 2] = [8, 32]
            .map(|it| get!(zeMemGetAtomicAccessAttributeExp(gpu.context, gpu.device, at(it), 8)));
        assert_eq!(got, [set, 0]);
    });
}
