//! What the conformance cases cannot see, or cannot ask of every driver.

use super::*;
use crate::{Device, ErrorKind, Platform, Result};
use rstest::rstest;
use std::sync::Arc;
use zesim_control::{Profile, Settings};

fn device_with(change: impl FnOnce(&mut Profile)) -> Arc<Device> {
    let mut settings = Settings::default();
    change(&mut settings.profile);
    Platform::new(settings, None).devices().remove(0)
}

fn device() -> Arc<Device> {
    device_with(|_| ())
}

fn minimal_device() -> Arc<Device> {
    device_with(|profile| *profile = Profile::load("minimal").unwrap())
}

fn build(device: &Arc<Device>, text: &str) -> Result<Arc<Module>> {
    let spirv = zesim_spirv::assemble(text).unwrap();
    let inputs = vec![Input { bytes: &spirv, ..Input::default() }];
    Ok(Arc::new(Module::create(device, Request { inputs, ..Request::default() })?.0))
}

fn corpus_text(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../cases/inputs/modules");
    std::fs::read_to_string(format!("{folder}/{name}.spvasm")).unwrap()
}

fn corpus<const N: usize>(device: &Arc<Device>, names: [&str; N]) -> [Arc<Module>; N] {
    names.map(|name| build(device, &corpus_text(name)).unwrap())
}

/// A function `work` that holds `body`: the kernel, or else an export.
fn working_on(float_width: u32, body: &str, kernel: bool) -> String {
    let role = match kernel {
        true => "OpEntryPoint Kernel %work \"work\"",
        false => "OpDecorate %work LinkageAttributes \"work\" Export",
    };
    format!(
        "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel
         OpCapability Float16\nOpCapability Float64
         OpMemoryModel Physical64 OpenCL
         {role}
         %void = OpTypeVoid
         %float = OpTypeFloat {float_width}
         %pointer = OpTypePointer CrossWorkgroup %float
         %signature = OpTypeFunction %void %pointer
         %zero = OpConstantNull %float
         %work = OpFunction %void None %signature
         %out = OpFunctionParameter %pointer
         %entry = OpLabel
         {body}
         OpReturn
         OpFunctionEnd"
    )
}

#[rstest]
#[case(16, "OpStore %out %zero", "OpStore in `work` needs half precision (fp16)")]
#[case(64, "%value = OpLoad %float %out", "OpLoad in `work` needs double precision (fp64)")]
fn a_device_refuses_the_precision_that_it_lacks(
    #[case] width: u32,
    #[case] body: &str,
    #[case] expected: &str,
) {
    let text = working_on(width, body, true);
    assert!(build(&device(), &text).is_ok());
    let error = build(&minimal_device(), &text).err().unwrap();
    assert_eq!(error.kind, ErrorKind::BuildFailure);
    assert!(error.message.contains(expected), "{error}");
}

#[rstest]
#[case::a_pointer_alone(working_on(16, "", true))]
#[case::single_precision(working_on(32, "OpStore %out %zero", true))]
#[case::an_export_that_no_kernel_calls(working_on(64, "OpStore %out %zero", false))]
fn a_device_takes_what_it_need_not_compute(#[case] text: String) {
    assert_eq!(build(&minimal_device(), &text).err().map(|error| error.message), None);
}

#[test]
fn a_required_sub_group_size_must_be_the_devices() {
    let text = working_on(32, "", true)
        .replace("%void = OpTypeVoid", "OpExecutionMode %work SubgroupSize 16\n%void = OpTypeVoid");
    assert!(build(&device(), &text).is_ok());
    let error = build(&minimal_device(), &text).err().unwrap();
    assert!(error.message.contains("`work` needs sub-group size 16, but the device has [8]"));
}

#[rstest]
fn ending_a_kernel_needs_no_device_library(#[values("assert_fail", "exit")] name: &str) {
    let text = corpus_text("import-fn").replace("\"foo\"", &format!("\"__devicelib_{name}\""));
    let module = build(&device(), &text).unwrap();
    assert!(module.unresolved().is_empty() && Module::link(&[&module]).is_ok());
}

#[test]
fn the_program_descriptor_needs_its_extension() {
    let device = device_with(|profile| profile.extensions.clear());
    let request =
        Request { inputs: vec![Input::default()], descriptor: true, ..Request::default() };
    assert_eq!(Module::create(&device, request).err().unwrap().kind, ErrorKind::Unsupported);
}

#[test]
fn link_once_definitions_are_exports_only_with_their_extension() {
    let [user, library] = corpus(&device(), ["import-fn", "odr-fn"]);
    assert!(Module::link(&[&user, &library]).is_ok());

    let device = device_with(|profile| profile.extensions.clear());
    let [user, library] = corpus(&device, ["import-fn", "odr-fn"]);
    assert_eq!(Module::link(&[&user, &library]).unwrap_err().kind, ErrorKind::LinkFailure);
}

#[test]
fn a_library_keeps_its_own_links_for_later_users() {
    let names = ["import-fn", "export-fn-needs-bar", "export-bar"];
    let [user, middle, last] = corpus(&device(), names);
    Module::link(&[&middle, &last]).unwrap();
    drop(last);
    Module::link(&[&user, &middle]).unwrap();
    assert!(user.kernel("k_imp").is_ok());
}

#[test]
fn the_link_log_follows_a_call_chain_through_modules() {
    let [user, middle] = corpus(&device(), ["import-fn", "export-fn-needs-bar"]);
    let log = Module::link(&[&user, &middle]).unwrap_err().message;
    assert!(log.contains("module 1") && log.contains("kernel k_imp -> foo -> bar"), "{log}");
}

#[test]
fn linked_code_lives_as_long_as_its_users_and_no_longer() {
    let [a, b] = corpus(&device(), ["cycle-a", "cycle-b"]);
    Module::link(&[&a, &b]).unwrap();
    let units = [&a, &b].map(|module| Arc::downgrade(&module.unit));
    let alive = || units.iter().filter(|unit| unit.strong_count() > 0).count();

    drop(b);
    assert_eq!(alive(), 2);
    drop(a);
    assert_eq!(alive(), 0);
}

#[rstest]
#[case(" -ze-opt-level=2", "-ze-opt-level=2", &[])]
#[case("-ze-opt-disable,-g\t-g", "-g -ze-opt-disable", &[])]
#[case("-g-ze-opt-disable -ze-opt-level=9", "", &["-g-ze-opt-disable", "-ze-opt-level=9"])]
fn flags_split_at_commas_and_spaces(
    #[case] text: &str,
    #[case] known: &str,
    #[case] unknown: &[&str],
) {
    let mut flags = flags::Flags::default();
    assert_eq!(flags.add(text), unknown);
    assert_eq!(flags.to_string(), known);
}
