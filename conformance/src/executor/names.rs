//! Finds objects by the names that steps gave them.

use super::objects::{Buffer, Module};
use super::{Session, Stop};
use crate::case::{Input, suggest};
use crate::client::{Object, Query};
use crate::manager::ModuleHandle;
use std::collections::BTreeMap;
use zesim_abi::*;

/// Look-ups of an object that must be of one kind.
macro_rules! of_kind {
    ($($name:ident: $words:literal $kind:ident -> $handle:ty;)*) => {$(
        pub(super) fn $name(&self, name: &str) -> Result<$handle, Stop> {
            self.object(name, $words, |it| if let Object::$kind(it) = it { Some(it) } else { None })
        }
    )*};
}

impl Session<'_> {
    of_kind! {
        queue_named: "a queue" Queue -> ze_command_queue_handle_t;
        list_named: "a list" List -> ze_command_list_handle_t;
        pool_named: "a pool" EventPool -> ze_event_pool_handle_t;
        event_named: "an event" Event -> ze_event_handle_t;
        fence_named: "a fence" Fence -> ze_fence_handle_t;
        image_named: "an image" Image -> ze_image_handle_t;
        physical_named: "physical memory" Physical -> ze_physical_mem_handle_t;
    }

    /// `pick` takes the kinds of object that `words` describe.
    pub(super) fn object<T>(
        &self,
        name: &str,
        words: &str,
        pick: impl FnOnce(Object) -> Option<T>,
    ) -> Result<T, Stop> {
        let object = self.named("driver object", &self.names.objects, name)?;
        pick(object).ok_or_else(|| self.wrong_kind(name, words))
    }

    pub(super) fn wrong_kind(&self, name: &str, words: &str) -> Stop {
        let (expected, actual) =
            (format!("the name of {words}"), format!("`{name}`, which is not"));
        self.fail_at("", "a mistake in the case", expected, actual)
    }

    /// Lets later steps name a program's modules, each with its device's index.
    pub(crate) fn bind_program(&mut self, name: &str, modules: Vec<(usize, ModuleHandle)>) {
        let module = |(device, handle): (_, ModuleHandle)| Module { device, handle: handle.into() };
        self.names.modules.insert(name.to_owned(), modules.into_iter().map(module).collect());
    }

    /// Finds what an earlier step named.
    pub(crate) fn named<T: Clone>(
        &self,
        kind: &str,
        known: &BTreeMap<String, T>,
        name: &str,
    ) -> Result<T, Stop> {
        known.get(name).cloned().ok_or_else(|| self.unknown(kind, known, name))
    }

    pub(super) fn unknown<T>(&self, kind: &str, known: &BTreeMap<String, T>, name: &str) -> Stop {
        if self.names.absent.contains(name) {
            return Stop::LeaveOut(format!("this driver made no {kind} `{name}`"));
        }
        let guess = suggest(name, known.keys().map(String::as_str));
        let expected = format!("the name of a {kind} from an earlier step");
        self.fail_at("", "a mistake in the case", expected, format_args!("`{name}`{guess}"))
    }

    pub(super) fn modules(&self, name: &str) -> Result<Vec<Module>, Stop> {
        self.named("module", &self.names.modules, name)
    }

    pub(super) fn module(&self, name: &str) -> Result<Module, Stop> {
        match self.modules(name)?[..] {
            [only] => Ok(only),
            ref all => Err(self.fail_at("", format!("the modules of `{name}`"), 1, all.len())),
        }
    }

    pub(super) fn buffer(&self, name: &str) -> Result<Buffer, Stop> {
        self.named("buffer", &self.names.buffers, name)
    }

    pub(super) fn device(&self, index: usize) -> Result<usize, Stop> {
        let count = self.client.devices.len();
        let lacking = || Stop::Skip(format!("it needs device {index}, and the driver has {count}"));
        (index < count).then_some(index).ok_or_else(lacking)
    }

    pub(crate) fn native_of(&mut self, name: &str) -> Result<Vec<u8>, Stop> {
        let module = self.module(name)?;
        self.must(self.client.fetch(Query::NativeBinary(module.handle)))
    }

    /// An input's bytes.
    pub(crate) fn read(&mut self, input: &Input) -> Result<Vec<u8>, Stop> {
        let native = input.native_of.as_ref().map(|name| self.native_of(name)).transpose()?;
        let read = input.read(self.case, native);
        read.map_err(|error| self.fail_at("", "a mistake in the case", "a readable input", error))
    }
}
