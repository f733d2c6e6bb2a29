//! The C for the steps that launch kernels and use memory.

use super::{Kind, Program, data_literal, emit, literal};
use crate::case::{
    Allocate, Argument, Data, Element, Expect, Free, Launch, Memory, MemoryCopy, Read,
};
use anyhow::{Context, Result, anyhow, ensure};

fn required(data: Result<Option<Data>, String>) -> Result<Data> {
    data.map_err(|problem| anyhow!(problem))?.context("the step has no values")
}

/// The variable and the element type of a kernel's argument that is a buffer.
type Bound = Option<(String, Element)>;

impl Program<'_> {
    /// Makes a call unless an earlier one in this step has failed.
    pub(super) fn then(&mut self, call: String) {
        emit!(self, "if (result == ZE_RESULT_SUCCESS) result = {call};");
    }

    pub(super) fn launch(&mut self, launch: &Launch, expect: &Expect) -> Result<()> {
        if let Some(module) = &launch.module {
            let (kernel, module) = self.define_kernel(&launch.kernel, module)?;
            self.then(format!(
                "create_kernel({module}, {}, 0, &{kernel})",
                literal(&launch.kernel)
            ));
        }
        let found = self.find(Kind::Kernel, &launch.kernel)?;
        let (kernel, module, device) = (found.variable.clone(), found.module.clone(), found.device);
        let arguments =
            (0..).zip(&launch.args).map(|(at, it)| self.argument(&kernel, device, at, it));
        let buffers: Vec<Bound> = arguments.collect::<Result<_>>()?;
        let (items, group @ [x, y, z]) = launch.range();
        self.then(format!("zeKernelSetGroupSize({kernel}, {x}, {y}, {z})"));
        if self.setting.executes {
            let [x, y, z] = [0, 1, 2].map(|axis| items[axis] / group[axis]);
            self.then(format!(
                "launch_kernel({device}, {kernel}, (ze_group_count_t){{{x}, {y}, {z}}})"
            ));
        }
        self.settle("the launch", expect);

        for (index, (argument, buffer)) in launch.args.iter().zip(buffers).enumerate() {
            let Some((buffer, element)) = buffer else { continue };
            let allowed = argument.expected().map(|values| Data::new(element, values));
            let allowed: Vec<Data> = allowed.collect::<Result<_, _>>().map_err(|it| anyhow!(it))?;
            let Some(first) = allowed.first() else { continue };
            ensure!(argument.tolerance.is_none(), "the case compares values within a tolerance");
            if self.setting.executes {
                let (actual, size) = (self.new_name("actual"), first.bytes.len());
                emit!(self, "static char {actual}[{size}];");
                emit!(self, "MUST(copy_bytes, {device}, {actual}, {buffer}, {size});");
                self.compare(&format!("argument {index}"), &actual, &allowed);
            } else if argument.marker {
                self.look_for_markers(&module, &allowed);
            }
        }
        Ok(())
    }

    fn argument(
        &mut self,
        kernel: &str,
        device: usize,
        index: u32,
        argument: &Argument,
    ) -> Result<Bound> {
        let data = argument.data().map_err(|problem| anyhow!(problem))?;
        let bound = match (&data, &argument.buffer) {
            (Some(data), _) if !data.scalar && !argument.by_value => {
                Some((self.new_buffer("", Memory::Device, device, data), data.element))
            }
            (_, Some(name)) => {
                let buffer = self.find(Kind::Buffer, name)?;
                Some((buffer.variable.clone(), buffer.element))
            }
            _ => None,
        };
        let value = match (&bound, data, argument.local) {
            (Some((buffer, _)), ..) => {
                format!("sizeof(char *), &(char *){{{}}}", displaced(buffer, argument.offset))
            }
            (_, Some(data), _) => format!("{}, {}", data.bytes.len(), data_literal(&data.bytes)),
            (.., Some(size)) => format!("{size}, NULL"),
            _ => return Ok(None),
        };
        self.then(format!("zeKernelSetArgumentValue({kernel}, {index}, {value})"));
        Ok(bound)
    }

    fn new_buffer(&mut self, name: &str, kind: Memory, device: usize, data: &Data) -> String {
        let buffer = self.define(Kind::Buffer, name, device);
        buffer.element = data.element;
        let (buffer, size) = (buffer.variable.clone(), data.bytes.len());
        let kind = format!("ZE_MEMORY_TYPE_{kind:?}").to_uppercase();
        self.then(format!("allocate_memory({kind}, {device}, {size}, &{buffer})"));
        if self.setting.executes {
            self.then(format!(
                "copy_bytes({device}, {buffer}, {}, {size})",
                data_literal(&data.bytes)
            ));
        }
        buffer
    }

    /// `allowed` is not empty.
    fn compare(&mut self, subject: &str, actual: &str, allowed: &[Data]) {
        let (size, first) = (allowed[0].bytes.len(), data_literal(&allowed[0].bytes));
        let differs = |it: &Data| format!("memcmp({actual}, {}, {size})", data_literal(&it.bytes));
        emit!(self, "if ({})", allowed.iter().map(differs).collect::<Vec<_>>().join(" && "));
        emit!(self, "    fail_bytes(\"{subject}\", {first}, {actual}, {size});");
    }

    fn look_for_markers(&mut self, module: &str, allowed: &[Data]) {
        let holds_all = |data: &Data| {
            let holds =
                |it: &[u8]| format!("native_holds({module}, {}, {})", data_literal(it), it.len());
            let tests: Vec<_> = data.bytes.chunks(data.element.size()).map(holds).collect();
            format!("!({})", tests.join(" && "))
        };
        emit!(self, "if ({})", allowed.iter().map(holds_all).collect::<Vec<_>>().join(" && "));
        emit!(
            self,
            "    fail(\"the constants in the native binary\", \"the kernel's values\", \
             \"not there\");"
        );
    }

    pub(super) fn allocate(&mut self, step: &Allocate, expect: &Expect) -> Result<()> {
        self.new_buffer(&step.name, step.kind, step.device, &required(step.data())?);
        self.settle("the allocation", expect);
        Ok(())
    }

    fn address(&self, buffer: &str, offset: isize) -> Result<String> {
        Ok(displaced(&self.variable(Kind::Buffer, buffer)?, offset))
    }

    pub(super) fn copy(&mut self, step: &MemoryCopy, expect: &Expect) -> Result<()> {
        let (from, to) =
            (self.address(&step.from, step.from_offset)?, self.address(&step.to, step.to_offset)?);
        let device = self.find(Kind::Buffer, &step.to)?.device;
        emit!(self, "result = copy_bytes({device}, {to}, {from}, {});", step.size);
        self.settle("the copy", expect);
        Ok(())
    }

    pub(super) fn read(&mut self, step: &Read, expect: &Expect) -> Result<()> {
        ensure!(step.tolerance.is_none(), "the case compares values within a tolerance");
        let (from, expected) = (self.address(&step.buffer, step.offset)?, required(step.data())?);
        let (device, size) = (self.find(Kind::Buffer, &step.buffer)?.device, expected.bytes.len());
        emit!(self, "static char actual[{size}];");
        emit!(self, "result = copy_bytes({device}, actual, {from}, {size});");
        self.settle("the copy", expect);
        self.compare("the buffer", "actual", &[expected]);
        Ok(())
    }

    pub(super) fn free(&mut self, step: &Free, expect: &Expect) -> Result<()> {
        let address = self.address(&step.buffer, step.offset)?;
        self.call("zeMemFree", &format!("context, {address}"), expect);
        Ok(())
    }
}

fn displaced(variable: &str, offset: isize) -> String {
    if offset == 0 { variable.to_owned() } else { format!("{variable} + {offset}") }
}
