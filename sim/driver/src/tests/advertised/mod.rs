//! Walks what each built-in profile advertises, and uses it. What has no use here fails the test.

#![allow(unused_unsafe, reason = "some calls are the arguments of others")]

mod extensions;
mod flags;

use super::kernels::{groups, storing};
use super::*;

/// Declarations that the kernels of these tests share. `%out` points to eight `%u64`.
const PREAMBLE: &str = "
OpCapability Addresses
OpCapability Linkage
OpCapability Kernel
OpCapability Int64
CAPABILITIES
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %kernel \"kernel\"
MODES
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%p_u64 = OpTypePointer CrossWorkgroup %u64
%signature = OpTypeFunction %void %p_u64
%relaxed = OpConstant %u32 0
%device = OpConstant %u32 1
%group = OpConstant %u32 2
%sub_group = OpConstant %u32 3
%one = OpConstant %u64 1
TYPES
%kernel = OpFunction %void None %signature
%out = OpFunctionParameter %p_u64
%entry = OpLabel
BODY
OpReturn
OpFunctionEnd
";

/// The parts of a kernel that differ.
#[derive(Clone, Copy, Default)]
struct Text<'a> {
    capabilities: &'a str,
    modes: &'a str,
    types: &'a str,
    body: &'a str,
}

impl Text<'_> {
    fn spirv(self) -> Vec<u8> {
        let text = PREAMBLE.replace("CAPABILITIES", self.capabilities).replace("MODES", self.modes);
        zesim_spirv::assemble(&text.replace("TYPES", self.types).replace("BODY", self.body))
            .unwrap()
    }

    fn kernel(self, gpu: Gpu, out: Words, items: u32) -> ze_kernel_handle_t {
        let (result, module) = gpu.build(&self.spirv());
        assert_eq!(result, ze_result_t::SUCCESS, "{}", last_error());
        kernel_of(module, out, items)
    }

    /// The first word after one group has run.
    fn run(self, gpu: Gpu, items: u32) -> u64 {
        let out = gpu.words();
        launch(gpu, self.kernel(gpu, out, items), 1);
        out.read()[0]
    }
}

const COUNT: Text = Text {
    capabilities: "OpCapability Int64Atomics",
    modes: "",
    types: "",
    body: "%old = OpAtomicIAdd %u64 %out %device %relaxed %one",
};

fn kernel_of(module: ze_module_handle_t, out: Words, items: u32) -> ze_kernel_handle_t {
    let desc = ze_kernel_desc_t { pKernelName: c"kernel".as_ptr(), ..Default::default() };
    let kernel = get!(zeKernelCreate(module, &desc));
    ok!(zeKernelSetArgumentValue(kernel, 0, 8, untyped(&out.0)));
    ok!(zeKernelSetGroupSize(kernel, items, 1, 1));
    kernel
}

/// A kernel that reads the image's first channel through its bindless handle.
pub(super) fn reading(gpu: Gpu, image: ze_image_handle_t, out: Words) -> ze_kernel_handle_t {
    let handle: u64 = get!(zeImageGetDeviceOffsetExp(image));
    let types = format!(
        "%handle = OpConstant %u64 {handle}\n%f32 = OpTypeFloat 32\n%texel = OpTypeVector %f32 4\n\
         %pair = OpTypeVector %u32 2\n%corner = OpConstantNull %pair\n\
         %plane = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly"
    );
    let text = Text {
        capabilities: "OpCapability ImageBasic\nOpCapability BindlessImagesINTEL",
        types: &types,
        body: "%image = OpConvertHandleToImageINTEL %plane %handle\n\
               %read = OpImageRead %texel %image %corner\n%red = OpCompositeExtract %f32 %read 0\n\
               %bits = OpBitcast %u32 %red\n%word = OpUConvert %u64 %bits\nOpStore %out %word",
        ..Text::default()
    };
    text.kernel(gpu, out, 1)
}

/// Appends to a new immediate list, and waits.
fn at_once(gpu: Gpu, append: impl FnOnce(ze_command_list_handle_t)) {
    let list = gpu.in_order();
    append(list);
    ok!(zeCommandListHostSynchronize(list, FOREVER));
}

fn append_launch(list: ze_command_list_handle_t, kernel: ze_kernel_handle_t, count: u32) {
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(count), NO_EVENT, 0, null()));
}

fn launch(gpu: Gpu, kernel: ze_kernel_handle_t, count: u32) {
    at_once(gpu, |list| append_launch(list, kernel, count));
}

/// Closes a regular list, runs it, and waits.
fn execute(gpu: Gpu, list: ze_command_list_handle_t) {
    ok!(zeCommandListClose(list));
    at_once(gpu, |now| {
        ok!(zeCommandListImmediateAppendCommandListsExp(now, 1, &list, NO_EVENT, 0, null()));
    });
}

fn on_device(gpu: Gpu, size: usize, next: *mut c_void) -> Words {
    let desc = ze_device_mem_alloc_desc_t { pNext: next, ..Default::default() };
    Words(get!(zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device)))
}

/// The first word of memory that the host may not be able to read.
fn first_word(gpu: Gpu, from: Words) -> u64 {
    let to = gpu.words();
    at_once(gpu, |list| {
        ok!(zeCommandListAppendMemoryCopy(list, to.0, from.0, 8, NO_EVENT, 0, null()))
    });
    to.read()[0]
}

/// What a query writes into a structure that is chained to its own.
fn chained<Outer: Chained, Inner: Chained>(query: impl FnOnce(*mut Outer)) -> Inner {
    let (mut outer, mut inner) = (Outer::default(), Inner::default());
    // SAFETY: every chained structure begins like this.
    unsafe { (*(&raw mut outer).cast::<ze_base_desc_t>()).pNext = (&raw mut inner).cast() };
    query(&raw mut outer);
    inner
}

fn of_device<T: Chained>(gpu: Gpu) -> T {
    chained(|out| ok!(zeDeviceGetProperties(gpu.device, out)))
}

/// Asks for a count, then for that many items.
fn all<T: Default + Clone>(query: impl Fn(&mut u32, *mut T)) -> Vec<T> {
    let mut count = 0;
    query(&mut count, null_mut());
    let mut items = vec![T::default(); count as usize];
    query(&mut count, items.as_mut_ptr());
    items
}

#[test]
fn all_that_a_profile_advertises_can_be_used() {
    if isolated::variant().is_none() {
        for name in zesim_control::Profile::built_in_names() {
            assert_eq!(isolated::run(name, &[("ZESIM_DEVICE", name)]).stderr, "", "{name}");
        }
        return;
    }
    let gpu = Gpu::new();
    let listed = all(|count, out| ok!(zeDriverGetExtensionProperties(gpu.driver, count, out)));
    assert!(listed.len() > 30);
    for extension in listed {
        let name = CStr::from_bytes_until_nul(&extension.name).unwrap().to_str().unwrap();
        extensions::try_out(gpu, name);
    }
    flags::try_out(gpu);
}
