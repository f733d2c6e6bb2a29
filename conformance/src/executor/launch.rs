//! The steps that launch kernels and use memory.

use super::lookups::search;
use super::objects::{Buffer, Kernel};
use super::queries::holds;
use super::values::{difference, summary};
use super::{Session, Stop};
use crate::case::{
    Allocate, Argument, Data, Expect, Free, Launch, Memory, MemoryCopy, Read, Tolerance,
};
use crate::client::{Called, Object, Query};
use zesim_abi::ze_result_t;

/// An argument, with its values encoded and its buffer found.
pub(super) struct Bound<'a> {
    argument: &'a Argument,
    data: Option<Data>,
    buffer: Option<Buffer>,
    /// An image's or a sampler's.
    handle: Option<usize>,
}

impl Session<'_> {
    /// Finds the kernel, and gives it its arguments and its group size.
    pub(super) fn prepare<'a>(
        &self,
        launch: &'a Launch,
    ) -> Result<(Called<Kernel>, Vec<Bound<'a>>), Stop> {
        let arguments = launch.args.iter().map(|it| self.bind(it));
        let mut arguments: Vec<_> = arguments.collect::<Result<_, _>>()?;
        let prepared = self.kernel_for(launch)?.and_then(|kernel| {
            self.set_arguments(kernel, &mut arguments)?;
            self.client.set_group(kernel.handle, launch.range().1).map(|()| kernel)
        });
        Ok((prepared, arguments))
    }

    pub(super) fn launch(&mut self, launch: &Launch, expect: &Expect) -> Result<(), Stop> {
        let (prepared, arguments) = self.prepare(launch)?;
        if let Ok(kernel) = prepared
            && !self.client.executes()
        {
            return self.look_for_markers(kernel, &arguments);
        }
        let launched = prepared.and_then(|kernel| {
            let event = launch.after_unsignalled_event.then(|| self.client.create_event());
            let event = event.transpose()?;
            self.client.launch(kernel.module.device, kernel.handle, launch.groups(), event.as_ref())
        });
        if self.settle("the launch", launched, expect)?.is_some() {
            for (index, bound) in arguments.iter().enumerate() {
                self.check_argument(&launch.kernel, index, bound)?;
            }
        }
        Ok(())
    }

    fn kernel_for(&self, launch: &Launch) -> Result<Called<Kernel>, Stop> {
        let Some(name) = launch.module.as_ref().or(launch.program.as_ref()) else {
            return self.named("kernel", &self.names.kernels, &launch.kernel).map(Ok);
        };
        let mut modules = self.modules(name)?;
        let device = launch.device.or(modules.first().map(|it| it.device));
        modules.retain(|it| Some(it.device) == device);
        let found =
            search(&modules, "zeKernelCreate", ze_result_t::INVALID_KERNEL_NAME, |module| {
                self.client.create_kernel(module, Some(&launch.kernel), 0)
            });
        Ok(found.map(|(module, handle)| Kernel { module, handle }))
    }

    fn bind<'a>(&self, argument: &'a Argument) -> Result<Bound<'a>, Stop> {
        let buffer = argument.buffer.as_ref().map(|name| self.buffer(name)).transpose()?;
        let handle = argument.object.as_ref().map(|name| {
            self.object(name, "an image or a sampler", |object| match object {
                Object::Image(it) => Some(it.0),
                Object::Sampler(it) => Some(it.0),
                _ => None,
            })
        });
        Ok(Bound {
            argument,
            data: self.valid(argument.data())?,
            buffer,
            handle: handle.transpose()?,
        })
    }

    pub(super) fn valid<T>(&self, values: Result<T, String>) -> Result<T, Stop> {
        values.map_err(|error| self.fail_at("", "a mistake in the case", "valid values", error))
    }

    fn set_arguments(&self, kernel: Kernel, arguments: &mut [Bound]) -> Called {
        for (index, Bound { argument, data, buffer, handle }) in (0..).zip(arguments) {
            if let Some(data) = data.as_ref().filter(|it| !it.scalar && !argument.by_value) {
                *buffer = Some(self.new_buffer(kernel.module.device, Memory::Device, data)?);
            }
            let address =
                buffer.map(|it| it.at(argument.offset)).or(*handle).map(usize::to_ne_bytes);
            let value =
                address.as_ref().map(|it| &it[..]).or(data.as_ref().map(|it| &it.bytes[..]));
            if let Some(size) = value.map(<[u8]>::len).or(argument.local) {
                self.client.set_argument(kernel.handle, index, size, value)?;
            }
        }
        Ok(())
    }

    fn new_buffer(&self, device: usize, kind: Memory, data: &Data) -> Called<Buffer> {
        let address = self.client.allocate(device, kind, data.bytes.len())?;
        if self.client.executes() {
            self.client.write(device, address, &data.bytes)?;
        }
        Ok(Buffer { device, address, element: data.element })
    }

    fn allowed_contents(&self, bound: &Bound) -> Result<Vec<Data>, Stop> {
        let Some(buffer) = bound.buffer else { return Ok(Vec::new()) };
        self.valid(bound.argument.expected().map(|it| Data::new(buffer.element, it)).collect())
    }

    fn check_argument(&mut self, kernel: &str, index: usize, bound: &Bound) -> Result<(), Stop> {
        let allowed = self.allowed_contents(bound)?;
        let (Some(buffer), Some(like)) = (bound.buffer, allowed.first().or(bound.data.as_ref()))
        else {
            return Ok(());
        };
        let bytes = self.must(self.client.read(buffer.device, buffer.address, like.bytes.len()))?;
        let actual = Data { bytes, ..*like };
        let subject = format!("argument {index} after `{kernel}` ran");
        let key = format!("launch.args.{index}.expect");
        self.check_values(&key, subject, &allowed, &actual, bound.argument.tolerance)
    }

    fn check_values(
        &mut self,
        key: &str,
        subject: String,
        allowed: &[Data],
        actual: &Data,
        tolerance: Option<Tolerance>,
    ) -> Result<(), Stop> {
        let differences = allowed.iter().map(|it| difference(it, actual, tolerance));
        if let Some(all) = differences.collect::<Option<Vec<_>>>()
            && let Some(first) = all.first()
        {
            let expected: Vec<_> = all.iter().map(|it| it.expected.as_str()).collect();
            return Err(self.fail_at(key, subject, expected.join(" or "), &first.actual));
        }
        self.observe(subject, summary(actual));
        Ok(())
    }

    /// What stands in for a launch on a driver that executes nothing.
    fn look_for_markers(&mut self, kernel: Kernel, arguments: &[Bound]) -> Result<(), Stop> {
        let checked = || arguments.iter().map(|it| it.argument).filter(|it| it.expects());
        if checked().next().is_none() || checked().any(|it| !it.marker) {
            self.cannot_execute();
        }
        for (index, bound) in arguments.iter().enumerate().filter(|(_, it)| it.argument.marker) {
            self.client.tell(crate::Event::MarkersSought);
            let binary = self.must(self.client.fetch(Query::NativeBinary(kernel.module.handle)))?;
            let allowed = self.allowed_contents(bound)?;
            let found = |it: &Data| it.bytes.chunks(it.element.size()).all(|it| holds(&binary, it));
            let wanted = allowed.iter().map(summary).collect::<Vec<_>>().join(" or ");
            if !allowed.iter().any(found) {
                let subject = "the constants in the native binary, as the driver executes nothing";
                let key = format!("launch.args.{index}.expect");
                return Err(self.fail_at(&key, subject, wanted, "other values"));
            }
            self.note(format!("the driver executes nothing, but its native binary holds {wanted}"));
        }
        Ok(())
    }

    pub(super) fn cannot_execute(&mut self) {
        self.note("not executed: the driver executes nothing".to_owned());
        self.unexecuted = self.unexecuted.or(Some(self.line("")));
    }

    pub(super) fn allocate(&mut self, step: &Allocate, expect: &Expect) -> Result<(), Stop> {
        let data = self.valid(Data::required(step.data()))?;
        let allocated = self.new_buffer(self.device(step.device)?, step.kind, &data);
        match self.settle("the allocation", allocated, expect)? {
            Some(buffer) => _ = self.names.buffers.insert(step.name.clone(), buffer),
            None => _ = self.names.absent.insert(step.name.clone()),
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, step: &MemoryCopy, expect: &Expect) -> Result<(), Stop> {
        let (from, to) = (self.buffer(&step.from)?, self.buffer(&step.to)?);
        if !self.client.executes() {
            self.cannot_execute();
            return Ok(());
        }
        let (source, target) = (from.at(step.from_offset), to.at(step.to_offset));
        let copied = self.client.copy(to.device, target, source, step.size);
        self.settle("the copy", copied, expect).map(drop)
    }

    pub(super) fn read_buffer(&mut self, step: &Read, expect: &Expect) -> Result<(), Stop> {
        let (buffer, expected) =
            (self.buffer(&step.buffer)?, self.valid(Data::required(step.data()))?);
        if !self.client.executes() {
            self.cannot_execute();
            return Ok(());
        }
        let read = self.client.read(buffer.device, buffer.at(step.offset), expected.bytes.len());
        let Some(bytes) = self.settle("the copy", read, expect)? else { return Ok(()) };
        let (actual, subject) = (Data { bytes, ..expected }, format!("buffer `{}`", step.buffer));
        self.check_values("read", subject, &[expected], &actual, step.tolerance)
    }

    pub(super) fn free(&mut self, step: &Free, expect: &Expect) -> Result<(), Stop> {
        let memory = Object::Memory(self.buffer(&step.buffer)?.at(step.offset));
        self.settle("zeMemFree", self.client.destroy(memory), expect).map(drop)
    }
}
