//! Follows the program's kernels and lists, and puts gates around the launches that are wanted.

use super::gate::Ordering;
use super::keeper::{Held, Keeper};
use super::site::Site;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use zesim_abi::*;
use zesim_control::journal::{Argument, CallId, Journal, Launch, Memory};
use zesim_control::relay::Launches;

pub struct Recorder {
    wanted: &'static Launches,
    keeper: Arc<Keeper>,
    /// For each kernel that is wanted, the launch that it would make now.
    kernels: Mutex<HashMap<ze_kernel_handle_t, Launch>>,
    lists: Mutex<HashMap<ze_command_list_handle_t, List>>,
    appended: AtomicU64,
}

struct List {
    site: Site,
    is_immediate: bool,
    commands: Vec<Held>,
}

impl Recorder {
    pub fn new(api: &'static Api, journal: &'static Journal, wanted: &'static Launches) -> Self {
        let keeper = Arc::new(Keeper::new(api, journal));
        let serving = Arc::clone(&keeper);
        std::thread::spawn(move || serving.serve());
        let (kernels, lists, appended) = Default::default();
        Self { wanted, keeper, kernels, lists, appended }
    }

    pub fn allocated(&self, at: *mut c_void, size: usize, memory: Memory) {
        if size > 0 {
            self.keeper.allocations.lock().add(at as u64, size as u64, memory);
        }
    }

    pub fn freeing(&self, at: *mut c_void) {
        self.keeper.allocations.lock().remove(at as u64);
    }

    pub fn mapped(&self, at: *const c_void, size: usize) {
        self.keeper.unfollowed.lock().add(at as u64, size as u64, Memory::Device);
    }

    pub fn unmapped(&self, at: *const c_void, size: usize) {
        let start = at as u64;
        self.keeper.unfollowed.lock().remove_within(start..start.saturating_add(size as u64));
    }

    pub fn unloading(&self, module: CallId) {
        self.keeper.allocations.lock().remove_variables(module);
    }

    pub fn closing(&self, context: ze_context_handle_t) {
        self.keeper.withdraw(|held| held.site.context == context);
        self.lists.lock().retain(|_, list| list.site.context != context);
        if let Some(equipment) = self.keeper.equipment.lock().remove(&context) {
            equipment.destroy(self.keeper.api);
        }
    }

    /// Without a module and a name, the handle is forgotten.
    pub fn kernel_created(&self, kernel: ze_kernel_handle_t, from: Option<(CallId, String)>) {
        let is_wanted = |name: &str| {
            let (texts, plain) = (&self.wanted.kernels, zesim_spirv::demangle(name));
            texts.is_empty() || texts.iter().any(|it| name.contains(it) || plain.contains(it))
        };
        match from.filter(|(_, name)| is_wanted(name)) {
            Some((module, name)) => self.kernels.lock().insert(kernel, Launch::new(module, name)),
            None => self.kernels.lock().remove(&kernel),
        };
    }

    pub fn change(&self, kernel: ze_kernel_handle_t, change: impl FnOnce(&mut Launch)) {
        self.kernels.lock().get_mut(&kernel).map(change);
    }

    pub fn set_argument(
        &self,
        kernel: ze_kernel_handle_t,
        index: u32,
        size: usize,
        value: Option<&[u8]>,
    ) {
        self.change(kernel, |Launch { arguments, .. }| {
            arguments.resize(arguments.len().max(index as usize + 1), Argument::Unset);
            arguments[index as usize] =
                value.map_or(Argument::Local(size), |bytes| Argument::Value(bytes.to_vec()));
        });
    }

    pub fn list_created(
        &self,
        list: ze_command_list_handle_t,
        context: ze_context_handle_t,
        device: ze_device_handle_t,
        is_immediate: bool,
    ) {
        let site = Site { context, device };
        self.lists.lock().insert(list, List { site, is_immediate, commands: Vec::new() });
    }

    pub fn list_emptied(&self, list: ze_command_list_handle_t) {
        let commands = self.lists.lock().get_mut(&list).map(|it| std::mem::take(&mut it.commands));
        for Held { site, gates, .. } in commands.into_iter().flatten() {
            self.keeper.equipment.lock().entry(site.context).or_default().spent.push_back(gates);
        }
    }

    pub fn leave_out(&self, reason: &str) {
        self.keeper.journal.left_out(reason);
    }

    /// # Safety
    /// The list and the ordering must be valid.
    pub unsafe fn launch(
        &self,
        list: ze_command_list_handle_t,
        kernel: ze_kernel_handle_t,
        groups: &ze_group_count_t,
        ordering: Ordering,
        append: impl FnOnce(Ordering) -> ze_result_t,
    ) -> ze_result_t {
        let launch = self.kernels.lock().get(&kernel).cloned().and_then(|launch| {
            let number = self.appended.fetch_add(1, Relaxed) + 1;
            let groups = [groups.groupCountX, groups.groupCountY, groups.groupCountZ];
            self.wanted.numbers.contains(&number).then_some(Launch { number, groups, ..launch })
        });
        let number = launch.as_ref().map(|launch| launch.number);
        let append = |ordering| {
            let result = append(ordering);
            // A synchronous list gives DEVICE_LOST for a launch that it took, and that faulted.
            let is_taken = [ze_result_t::SUCCESS, ze_result_t::DEVICE_LOST].contains(&result);
            number.filter(|_| !is_taken).inspect(|&number| self.keeper.journal.refused(number));
            result
        };
        // SAFETY: the caller's promise.
        unsafe { self.take_turn(list, launch, ordering, append) }
    }

    /// Appends a command that writes memory between gates, so that it never runs during a launch
    /// and passes for one of its results.
    ///
    /// # Safety
    /// The list and the ordering must be valid.
    pub unsafe fn take_turn(
        &self,
        list: ze_command_list_handle_t,
        launch: Option<Launch>,
        ordering: Ordering,
        append: impl FnOnce(Ordering) -> ze_result_t,
    ) -> ze_result_t {
        let Some(held) = self.hold(list, launch) else { return append(ordering) };
        let gates = held.gates;
        if held.runs_once {
            // First, since a synchronous list returns only when it has passed the gates.
            self.keeper.expect(list.0, [held]);
        } else if let Some(list) = self.lists.lock().get_mut(&list) {
            list.commands.push(held);
        }
        // SAFETY: the caller's promise.
        let appended = unsafe { gates.append(self.keeper.api, list, ordering, append) };
        appended.err().unwrap_or(ze_result_t::SUCCESS)
    }

    fn hold(&self, list: ze_command_list_handle_t, launch: Option<Launch>) -> Option<Held> {
        let (site, runs_once) =
            self.lists.lock().get(&list).map(|it| (it.site, it.is_immediate))?;
        let mut equipment = self.keeper.equipment.lock();
        let gates = equipment.entry(site.context).or_default().gates(self.keeper.api, site);
        if let (Err(code), Some(_)) = (gates, &launch) {
            self.leave_out(&format!("creating an event gave {code}"));
        }
        Some(Held { launch, site, gates: gates.ok()?, runs_once })
    }

    pub fn submit(
        &self,
        stream: usize,
        lists: &[ze_command_list_handle_t],
        execute: impl FnOnce() -> ze_result_t,
    ) -> ze_result_t {
        let known = self.lists.lock();
        let commands = lists.iter().filter_map(|list| known.get(list)).flat_map(|it| &it.commands);
        let commands = Vec::from_iter(commands.cloned());
        drop(known);
        let gates = Vec::from_iter(commands.iter().map(|held| held.gates));
        self.keeper.expect(stream, commands);
        let result = execute();
        if result != ze_result_t::SUCCESS {
            self.keeper.withdraw(|held| gates.contains(&held.gates));
        }
        result
    }
}
