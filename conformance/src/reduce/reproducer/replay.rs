//! The C for a recorded launch.

use super::{Kind, Program, data_literal, emit, literal};
use crate::case::{Expect, Pointer, Replay};
use anyhow::{Result, anyhow, ensure};

impl Program<'_> {
    pub(super) fn replay(&mut self, replay: &Replay, expect: &Expect) -> Result<()> {
        ensure!(!replay.floats.contains(&16), "the case compares half-precision results");
        let device = self.find(Kind::Module, &replay.module)?.device;
        emit!(self, "char *buffers[{}];", replay.buffers.len().max(1));
        for (index, buffer) in replay.buffers.iter().enumerate() {
            let kind = format!("ZE_MEMORY_TYPE_{:?}", buffer.kind).to_uppercase();
            match &buffer.variable {
                Some(variable) => {
                    let (module, name) =
                        (self.variable(Kind::Module, &variable.module)?, literal(&variable.name));
                    emit!(
                        self,
                        "MUST(zeModuleGetGlobalPointer, {module}, {name}, NULL, (void **)&buffers[{index}]);"
                    );
                }
                None => emit!(
                    self,
                    "MUST(allocate_memory, {kind}, {device}, {}, &buffers[{index}]);",
                    buffer.size
                ),
            }
        }
        for (index, buffer) in replay.buffers.iter().enumerate() {
            let bytes =
                buffer.read(&self.case.resolve(&buffer.before)).map_err(|it| anyhow!(it))?;
            let before = self.relocated("before", replay, bytes);
            emit!(self, "MUST(copy_bytes, {device}, buffers[{index}], {before}, {});", buffer.size);
        }

        let (kernel, module) = self.define_kernel(&replay.kernel, &replay.module)?;
        self.then(format!("create_kernel({module}, {}, 0, &{kernel})", literal(&replay.kernel)));
        for (index, argument) in replay.args.iter().enumerate() {
            let value = match (&argument.bytes, argument.local) {
                (Some(it), _) => {
                    format!("{}, {}", it.0.len(), self.relocated("argument", replay, it.0.clone()))
                }
                (_, Some(size)) => format!("{size}, NULL"),
                _ => continue,
            };
            self.then(format!("zeKernelSetArgumentValue({kernel}, {index}, {value})"));
        }
        let [groups, group, offset] =
            [replay.groups, replay.group, replay.offset].map(|[x, y, z]| format!("{x}, {y}, {z}"));
        self.then(format!("zeKernelSetGroupSize({kernel}, {group})"));
        self.then(format!("zeKernelSetIndirectAccess({kernel}, 7)"));
        if replay.offset != [0; 3] {
            self.then(format!("zeKernelSetGlobalOffsetExp({kernel}, {offset})"));
        }
        self.then(format!("launch_kernel({device}, {kernel}, (ze_group_count_t){{{groups}}})"));
        self.settle("the launch", expect);

        let [singles, doubles] = [32, 64].map(|width| u8::from(replay.floats.contains(&width)));
        for (index, buffer) in replay.buffers.iter().enumerate().filter(|_| !replay.unfinished) {
            let bytes =
                buffer.read(&self.case.resolve(buffer.expected())).map_err(|it| anyhow!(it))?;
            let (expected, size) = (self.relocated("expected", replay, bytes), buffer.size);
            emit!(
                self,
                "expect_buffer(\"buffer {index}\", {device}, buffers[{index}], {expected}, {size}, {singles}, {doubles});"
            );
        }
        Ok(())
    }

    /// Declares an array of `bytes` whose pointers lead to the new buffers, and gives its name.
    fn relocated(&mut self, stem: &str, replay: &Replay, mut bytes: Vec<u8>) -> String {
        let (name, size) = (self.new_name(stem), bytes.len());
        let pointers = replay.pointers(&bytes, &replay.addresses());
        pointers.iter().for_each(|pointer| bytes[pointer.at..][..8].fill(0));
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        emit!(self, "static char {name}[{size} + 1] = {};", data_literal(&bytes));
        for Pointer { at, buffer, offset } in pointers {
            emit!(
                self,
                "memcpy({name} + {at}, &(char *){{buffers[{buffer}] + {offset}}}, sizeof(char *));"
            );
        }
        name
    }
}
