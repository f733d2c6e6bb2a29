//! Tables, handles and queries.

use super::*;
use rstest::rstest;

/// The lengths are those of the tables in the C headers of each version.
#[rstest]
#[case(tables::zeGetGlobalProcAddrTable, 4, 1)]
#[case(tables::zeGetGlobalProcAddrTable, 18, 2)]
#[case(tables::zeGetDriverProcAddrTable, 4, 6)]
#[case(tables::zeGetDeviceProcAddrTable, 4, 18)]
#[case(tables::zeGetDeviceProcAddrTable, 17, 28)]
#[case(tables::zeGetCommandListProcAddrTable, 4, 28)]
#[case(tables::zeGetCommandListProcAddrTable, 17, 52)]
#[case(tables::zeGetEventProcAddrTable, 4, 7)]
#[case(tables::zetGetDebugProcAddrTable, 17, 0)]
fn a_getter_writes_only_the_slots_of_the_callers_version(
    #[case] getter: TableGetter,
    #[case] minor: u32,
    #[case] length: usize,
) {
    let mut table = [null(); 64];
    // SAFETY: the array outsizes every table.
    let results = [1, 2].map(|major| unsafe { getter(version(major, minor), table.as_mut_ptr()) });
    assert_eq!(results, [ze_result_t::SUCCESS, ze_result_t::UNSUPPORTED_VERSION]);
    assert!(table.iter().enumerate().all(|(index, slot)| slot.is_null() == (index >= length)));
}

#[test]
fn a_call_that_we_lack_names_itself() {
    let mut table = [null(); 2];
    // SAFETY: the table has room for its slots, and the refusal reads no argument.
    let result = unsafe {
        tables::zeGetDriverExpProcAddrTable(NEWEST_VERSION, table.as_mut_ptr());
        std::mem::transmute::<*const c_void, extern "C" fn() -> ze_result_t>(table[0])()
    };
    assert_eq!(result, ze_result_t::UNSUPPORTED_FEATURE);
    assert!(last_error().starts_with("zeDriverRTASFormatCompatibilityCheckExp: "));
}

#[test]
fn a_panic_becomes_an_error() {
    assert_eq!(
        guard::call(tables::start, "zeInit", &[], || panic!("on purpose")),
        ze_result_t::UNKNOWN
    );
    assert!(last_error().contains("a bug in zesim"));
}

#[test]
fn bad_handles_are_told_apart() {
    let gpu = Gpu::new();
    let event = gpu.event();
    refused!(INVALID_NULL_HANDLE, "is no fence", zeFenceDestroy(ze_fence_handle_t(event.0)));
    ok!(zeEventDestroy(event));
    refused!(INVALID_NULL_HANDLE, "stale handle: the event", zeEventDestroy(event));
    refused!(INVALID_NULL_HANDLE, "the event handle is null", zeEventDestroy(NO_EVENT));
    refused!(INVALID_NULL_HANDLE, "0x8 is no event", zeEventDestroy(ze_event_handle_t(8)));
}

#[test]
fn a_query_fills_the_chained_structures_that_it_knows() {
    let mut units = ze_eu_count_ext_t::default();
    let mut unknown = ze_base_desc_t { stype: 0x3001b, pNext: (&raw mut units).cast() };
    let (stype, pNext) = (ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, (&raw mut unknown).cast());
    let mut properties = ze_device_properties_t { stype, pNext, ..Default::default() };
    ok!(zeDeviceGetProperties(Gpu::new().device, &mut properties));
    assert_eq!((properties.stype, properties.pNext), (stype, pNext));
    assert_eq!((properties.timerResolution, units.numTotalEUs), (1_000_000_000, 64));
}

fn extensions() -> u32 {
    zesim_control::Settings::default().profile.extensions.len() as u32
}

#[rstest]
#[case::asks(0, extensions(), 0)]
#[case::truncates(2, 2, 2)]
#[case::lowers(99, extensions(), extensions() as usize)]
fn a_list_query_respects_its_count(
    #[case] mut count: u32,
    #[case] told: u32,
    #[case] filled: usize,
) {
    let mut extensions = [ze_driver_extension_properties_t::default(); 99];
    ok!(zeDriverGetExtensionProperties(Gpu::new().driver, &mut count, extensions.as_mut_ptr()));
    assert_eq!(count, told);
    assert_eq!(extensions.iter().filter(|one| one.name.starts_with(b"ZE_")).count(), filled);
}

#[test]
fn every_handle_leads_to_the_tables_even_when_stale() {
    let gpu = Gpu::new();
    let desc = Default::default();
    let handles = (0..40_000).map(|_| {
        let event = get!(zeEventCounterBasedCreate(gpu.context, gpu.device, &desc));
        ok!(zeEventDestroy(event));
        event.0
    });
    let handles = std::collections::BTreeSet::from_iter(handles);
    assert_eq!(handles.len(), 40_000);
    for handle in handles.into_iter().step_by(1000) {
        // SAFETY: the specification says what a handle points at. The fifth table is the global one.
        let init = unsafe { *((**(handle as *const *const Directory)).tables[4] as *const _) };
        assert_eq!(Some(init), tables::find("zeInit"));
        refused!(INVALID_NULL_HANDLE, "stale", zeEventDestroy(ze_event_handle_t(handle)));
    }
}
