//! Cooperative launches, whose groups wait for each other.

use super::*;
use rstest::rstest;

const NOBODY: u32 = u32::MAX;
const ROUNDS: u32 = 5;
const WIDTH: u32 = 40;

pub(super) struct Ring {
    pub kernel: &'static CStr,
    /// By default, as many as the device suggests.
    pub groups: Option<u32>,
    pub quitter: u32,
    pub cells: Option<u32>,
    pub is_cooperative: bool,
}

pub(super) const RING: Ring = Ring {
    kernel: c"pass_on_device",
    groups: None,
    quitter: NOBODY,
    cells: None,
    is_cooperative: true,
};

impl Ring {
    /// Whether each cell has the value that is due, or else the result of the first failing call.
    pub(super) fn run(self, gpu: Gpu) -> Result<bool, ze_result_t> {
        let spirv = zesim_spirv::assemble(include_str!("cooperative.spvasm")).unwrap();
        let desc = ze_kernel_desc_t { pKernelName: self.kernel.as_ptr(), ..Default::default() };
        let kernel = get!(zeKernelCreate(gpu.build(&spirv).1, &desc));
        ok!(zeKernelSetGroupSize(kernel, WIDTH, 1, 1));
        let suggested: u32 = get!(zeKernelSuggestMaxCooperativeGroupCount(kernel));
        assert!(suggested > 1);
        let groups = self.groups.unwrap_or(suggested);
        let count = self.cells.unwrap_or(groups * WIDTH);
        let size = count as usize * size_of::<u32>();
        let memory: *mut c_void = get!(zeMemAllocHost(gpu.context, &Default::default(), size, 0));
        // SAFETY: the memory has this size, and is used only before and after the launch.
        let cells = || unsafe { std::slice::from_raw_parts_mut(memory.cast(), count as usize) };
        (0..).zip(cells()).for_each(|(index, cell): (u32, &mut u32)| *cell = 100 * index);

        ok!(zeKernelSetArgumentValue(kernel, 0, 8, untyped(&memory)));
        let properties: ze_kernel_properties_t = get!(zeKernelGetProperties(kernel));
        for (index, value) in (1..properties.numKernelArgs).zip([ROUNDS, self.quitter, 1]) {
            ok!(zeKernelSetArgumentValue(kernel, index, 4, untyped(&value)));
        }
        let list = gpu.immediate();
        let range = ze_group_count_t { groupCountX: groups, groupCountY: 1, groupCountZ: 1 };
        let appended = match self.is_cooperative {
            true => call!(zeCommandListAppendLaunchCooperativeKernel(
                list,
                kernel,
                &range,
                NO_EVENT,
                0,
                null()
            )),
            false => {
                call!(zeCommandListAppendLaunchKernel(list, kernel, &range, NO_EVENT, 0, null()))
            }
        };
        let checked = |result| (result == ze_result_t::SUCCESS).then_some(()).ok_or(result);
        checked(appended)?;
        checked(call!(zeCommandListHostSynchronize(list, FOREVER)))?;
        let due = |index: u32| 100 * ((index + ROUNDS * WIDTH) % count) + ROUNDS;
        Ok((0..count).map(due).eq(cells().iter().copied()))
    }
}

#[rstest]
fn a_barrier_of_device_scope_holds_every_group(
    #[values(c"pass_on", c"pass_on_device")] kernel: &'static CStr,
    #[values(Some(1), Some(3), None, Some(200))] groups: Option<u32>,
) {
    assert_eq!(Ring { kernel, groups, ..RING }.run(Gpu::new()), Ok(true));
}

#[rstest]
fn it_does_so_in_every_kind_of_code(
    #[values(("ZESIM_CHECKS", "0"), ("ZESIM_CHECKS", "all,-leak"), ("ZESIM_CODE", "scalar"))]
    setting: (&str, &str),
) {
    isolated::with(&[setting], || assert_eq!(RING.run(Gpu::new()), Ok(true)));
}

#[test]
fn too_many_groups_are_refused() {
    let result = Ring { groups: Some(1025), ..RING }.run(Gpu::new());
    assert_eq!(result, Err(ze_result_t::INVALID_ARGUMENT));
    assert!(last_error().contains("at most 1024 groups"));
}

#[rstest]
#[case(Ring { groups: Some(4), quitter: 2, ..RING }, "1 of 4 work-groups left the kernel")]
#[case(Ring { groups: Some(4), cells: Some(4 * WIDTH - 1), ..RING }, "out-of-bounds read")]
fn a_group_that_never_comes_leaves_its_reason(#[case] ring: Ring, #[case] words: &str) {
    assert_eq!(ring.run(Gpu::new()), Err(ze_result_t::DEVICE_LOST));
    assert!(last_error().contains(words), "{}", last_error());
}

#[test]
fn usage_names_the_barrier_in_a_plain_launch() {
    if isolated::variant().is_some() {
        _ = Ring { is_cooperative: false, ..RING }.run(Gpu::new());
    } else {
        let ran = isolated::run("plain", &[("ZESIM_CHECKS", "usage")]);
        assert!(ran.stderr.contains("in a launch that is not cooperative"), "{}", ran.stderr);
    }
}
