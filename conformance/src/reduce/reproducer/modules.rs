//! The C for the steps that make module calls.

use super::{Kind, Program, data_literal, emit, literal};
use crate::case::{
    Constant, Create, Destroy, DynamicLink, Expect, Format, FunctionPointer, GlobalPointer, Input,
    InspectLinkage, Kernel, KernelName, Parameter, Properties, Query,
};
use anyhow::{Result, anyhow, ensure};

/// The C expressions for one input's fields.
struct Fields {
    size: String,
    code: String,
    flags: String,
    constants: String,
}

fn unless(omitted: &[Parameter], parameter: Parameter, expression: impl Into<String>) -> String {
    if omitted.contains(&parameter) { "NULL".to_owned() } else { expression.into() }
}

/// As `expect_names` in `support.c` spells a list.
fn name_list(names: &[String], is_ordered: bool) -> String {
    let mut names = names.to_vec();
    if !is_ordered {
        names.sort();
    }
    literal(if names.is_empty() { "none".to_owned() } else { names.join(", ") })
}

impl Program<'_> {
    pub(super) fn create(&mut self, create: &Create, expect: &Expect) -> Result<()> {
        ensure!(create.threads.unwrap_or(1) == 1, "the failure needs several threads");
        let inputs = create.inputs.iter().map(|input| self.input(input));
        let inputs: Vec<Fields> = inputs.collect::<Result<_>>()?;
        let mut next = "NULL";
        let fields = if create.uses_descriptor(self.setting.mode) {
            self.program_descriptor(&inputs, &create.omit);
            next = "&program";
            self.outer_fields(create)?
        } else {
            inputs.into_iter().next().ok_or(anyhow!("the step has no input"))?
        };
        if create.unknown_extension {
            emit!(self, "ze_base_desc_t unknown = {{(ze_structure_type_t)0x7fff0000, {next}}};");
            next = "&unknown";
        }
        let format = match create.format {
            Format::Spirv => "ZE_MODULE_FORMAT_IL_SPIRV".to_owned(),
            Format::Native => "ZE_MODULE_FORMAT_NATIVE".to_owned(),
            other => format!("(ze_module_format_t){}", other.number()),
        };
        let Fields { size, code, flags, constants } = fields;
        let code = unless(&create.omit, Parameter::PInputModule, code);
        emit!(self, "ze_module_desc_t desc = {{ZE_STRUCTURE_TYPE_MODULE_DESC, {next}, {format},");
        emit!(self, "    {size}, {code}, {flags}, {constants}}};");

        let module = self.define(Kind::Module, &create.name, create.device).variable.clone();
        let (device, log) =
            (create.device, unless(&create.omit, Parameter::PhBuildLog, format!("&{module}_log")));
        emit!(
            self,
            "result = zeModuleCreate(context, devices[{device}], &desc, &{module}, {log});"
        );
        emit!(self, "read_log({module}_log);");
        self.settle("zeModuleCreate", expect);
        self.check_module(&module, expect);
        Ok(())
    }

    fn program_descriptor(&mut self, inputs: &[Fields], omit: &[Parameter]) {
        let mut array = |declaration: &str,
                         name: &str,
                         field: fn(&Fields) -> &String,
                         optional: bool| {
            if optional && inputs.iter().all(|input| field(input) == "NULL") {
                return "NULL".to_owned();
            }
            // C has no empty arrays.
            let items = inputs
                .iter()
                .map(|input| field(input).as_str())
                .chain(inputs.is_empty().then_some("0"));
            emit!(self, "{declaration}{name}[] = {{{}}};", items.collect::<Vec<_>>().join(", "));
            name.to_owned()
        };
        let sizes = array("const size_t ", "sizes", |it| &it.size, false);
        let codes = array("const uint8_t *", "inputs", |it| &it.code, false);
        let flags = array("const char *", "flags", |it| &it.flags, true);
        let constants =
            array("const ze_module_constants_t *", "constants", |it| &it.constants, true);
        emit!(
            self,
            "ze_module_program_exp_desc_t program = \
             {{ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL,"
        );
        emit!(self, "    {}, {sizes}, {codes}, {flags}, {constants}}};", inputs.len());
        for (parameter, field) in
            [(Parameter::InputSizes, "inputSizes"), (Parameter::PInputModules, "pInputModules")]
        {
            if omit.contains(&parameter) {
                emit!(self, "program.{field} = NULL;");
            }
        }
    }

    fn outer_fields(&mut self, create: &Create) -> Result<Fields> {
        let outer = create.outer.clone().unwrap_or_default();
        let mut fields = match &outer.input {
            Some(input) => self.input(input)?,
            None => {
                let size = u8::from(!create.omit.contains(&Parameter::PInputModule)).to_string();
                emit!(self, "/* The driver must ignore the outer input. */");
                let code = "(const uint8_t *)1".to_owned();
                Fields { size, code, flags: "NULL".to_owned(), constants: "NULL".to_owned() }
            }
        };
        fields.flags = outer.flags.map_or(fields.flags, literal);
        if let Some(constants) = &outer.constants {
            fields.constants = self.constants(constants)?;
        }
        Ok(fields)
    }

    fn input(&mut self, input: &Input) -> Result<Fields> {
        let name = self.new_name("input");
        let (size, code) = if let Some(source) = &input.native_of {
            emit!(self, "size_t {name}_size = 0;");
            let module = self.variable(Kind::Module, source)?;
            emit!(self, "const uint8_t *{name} = native_binary({module}, &{name}_size);");
            let size = match input.truncate {
                Some(kept) if kept >= 0 => kept.to_string(),
                Some(cut) => format!("{name}_size - {}", cut.unsigned_abs()),
                None => format!("{name}_size"),
            };
            ensure!(input.append.is_none() && !input.swap_bytes, "the case edits a native binary");
            (size, name)
        } else {
            let bytes = input.read(self.case, None)?;
            self.declare_words(&name, &input.to_string(), &bytes);
            (bytes.len().to_string(), format!("(const uint8_t *){name}"))
        };
        Ok(Fields {
            size,
            code: if input.null_pointer { "NULL".to_owned() } else { code },
            flags: input.flags.as_ref().map_or("NULL".to_owned(), literal),
            constants: match &input.constants {
                Some(constants) => self.constants(constants)?,
                None => "NULL".to_owned(),
            },
        })
    }

    /// `file` is a name that the workspace chose, so it is safe in a comment.
    fn declare_words(&mut self, name: &str, file: &str, bytes: &[u8]) {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let words: Vec<_> =
            bytes.chunks(4).map(|bytes| format!("{:#010x},", word(bytes))).collect();
        let lines: Vec<_> = words.chunks(8).map(|line| line.join(" ")).collect();
        let lines = if lines.is_empty() { "0".to_owned() } else { lines.join("\n    ") };
        self.declarations +=
            &format!("/* {file} */\nconst uint32_t {name}[] = {{\n    {lines}\n}};\n");
    }

    fn constants(&mut self, constants: &[Constant]) -> Result<String> {
        let name = self.new_name("constants");
        if constants.is_empty() {
            emit!(self, "ze_module_constants_t {name} = {{0, NULL, NULL}};");
            return Ok(format!("&{name}"));
        }
        let (mut ids, mut values) = (Vec::new(), Vec::new());
        for constant in constants {
            let data = constant.data().map_err(|problem| anyhow!(problem))?;
            ids.push(constant.id.to_string());
            // Level Zero passes no sizes, so a driver may read as much as the widest constant.
            let padded = |mut bytes: Vec<u8>| {
                bytes.resize(bytes.len().max(8), 0);
                data_literal(&bytes)
            };
            values.push(
                data.filter(|_| !constant.null_pointer)
                    .map_or("NULL".into(), |it| padded(it.bytes)),
            );
        }
        emit!(self, "const uint32_t {name}_ids[] = {{{}}};", ids.join(", "));
        emit!(self, "const void *{name}_values[] = {{{}}};", values.join(", "));
        emit!(self, "ze_module_constants_t {name} = {{{}, {name}_ids, {name}_values}};", ids.len());
        Ok(format!("&{name}"))
    }

    fn check_module(&mut self, module: &str, expect: &Expect) {
        if let Some(imports) = expect.imports {
            let imports = u8::from(imports);
            emit!(
                self,
                "expect_number(\"the module's IMPORTS flag\", {imports}, has_imports({module}));"
            );
        }
        let Some(kernels) = &expect.kernels else { return };
        emit!(self, "expect_kernels({}, {module});", name_list(kernels, false));
        for kernel in kernels.iter().filter(|_| expect.imports != Some(true)) {
            let call = format!(
                "create_kernel({module}, {}, 0, &(ze_kernel_handle_t){{0}})",
                literal(kernel)
            );
            emit!(self, "must(\"the result of zeKernelCreate\", {call});");
        }
    }

    pub(super) fn dynamic_link(&mut self, link: &DynamicLink, expect: &Expect) -> Result<()> {
        let modules = link.modules.iter().map(|name| self.variable(Kind::Module, name));
        let modules: Vec<_> = modules.chain([Ok("NULL".to_owned())]).collect::<Result<_>>()?;
        let list = format!("(ze_module_handle_t[]){{{}}}", modules.join(", "));
        let (list, log) = (
            unless(&link.omit, Parameter::PhModules, list),
            unless(&link.omit, Parameter::PhLinkLog, "&log"),
        );
        self.logged(
            "zeModuleDynamicLink",
            &format!("{}, {list}, {log}", link.modules.len()),
            expect,
        )
    }

    pub(super) fn inspect_linkage(&mut self, step: &InspectLinkage, expect: &Expect) -> Result<()> {
        let (module, flags) = (self.variable(Kind::Module, &step.module)?, step.flags);
        let stype = "ZE_STRUCTURE_TYPE_LINKAGE_INSPECTION_EXT_DESC";
        emit!(self, "ze_linkage_inspection_ext_desc_t desc = {{{stype}, NULL, {flags}}};");
        self.logged("zeModuleInspectLinkageExt", &format!("&desc, 1, &{module}, &log"), expect)
    }

    fn logged(&mut self, call: &str, arguments: &str, expect: &Expect) -> Result<()> {
        emit!(self, "ze_module_build_log_handle_t log = NULL;");
        emit!(self, "result = {call}({arguments});");
        emit!(self, "read_log(log);");
        self.settle(call, expect);
        Ok(())
    }

    pub(super) fn call(&mut self, call: &str, arguments: &str, expect: &Expect) {
        emit!(self, "result = {call}({arguments});");
        self.settle(call, expect);
    }

    pub(super) fn properties(&mut self, step: &Properties, expect: &Expect) -> Result<()> {
        let module = self.variable(Kind::Module, &step.module)?;
        emit!(
            self,
            "ze_module_properties_t properties = {{.stype = ZE_STRUCTURE_TYPE_MODULE_PROPERTIES}};"
        );
        self.call("zeModuleGetProperties", &format!("{module}, &properties"), expect);
        self.check_module(&module, expect);
        Ok(())
    }

    /// Declares the variable for a kernel of the module that the case calls `module`.
    pub(super) fn define_kernel(&mut self, name: &str, module: &str) -> Result<(String, String)> {
        let (device, module) =
            (self.find(Kind::Module, module)?.device, self.variable(Kind::Module, module)?);
        let kernel = self.define(Kind::Kernel, name, device);
        kernel.module.clone_from(&module);
        Ok((kernel.variable.clone(), module))
    }

    pub(super) fn kernel(&mut self, step: &Kernel, expect: &Expect) -> Result<()> {
        let (kernel, module) = self.define_kernel(&step.name, &step.module)?;
        let module = unless(&step.omit, Parameter::HModule, module);
        let name = unless(&step.omit, Parameter::PKernelName, literal(&step.name));
        emit!(self, "result = create_kernel({module}, {name}, {}, &{kernel});", step.flags);
        self.settle("zeKernelCreate", expect);
        Ok(())
    }

    pub(super) fn function_pointer(
        &mut self,
        step: &FunctionPointer,
        expect: &Expect,
    ) -> Result<()> {
        let (module, name) = (self.variable(Kind::Module, &step.module)?, literal(&step.name));
        let before = if step.stale_output { "(void *)0xdead0000" } else { "NULL" };
        emit!(self, "void *address = {before};");
        self.call("zeModuleGetFunctionPointer", &format!("{module}, {name}, &address"), expect);
        emit!(self, "if (address == {before}) fail(\"the function\", \"an address\", \"none\");");
        Ok(())
    }

    pub(super) fn global_pointer(&mut self, step: &GlobalPointer, expect: &Expect) -> Result<()> {
        let (module, name) = (self.variable(Kind::Module, &step.module)?, literal(&step.name));
        let device = self.find(Kind::Module, &step.module)?.device;
        let buffer = self.define(Kind::Buffer, &step.name, device).variable.clone();
        let size = unless(&step.omit, Parameter::PSize, "&size");
        let address = unless(&step.omit, Parameter::Pptr, format!("(void **)&{buffer}"));
        if size != "NULL" || expect.size.is_some() {
            emit!(self, "size_t size = 0;");
        }
        self.call(
            "zeModuleGetGlobalPointer",
            &format!("{module}, {name}, {size}, {address}"),
            expect,
        );
        self.check_size(expect);
        Ok(())
    }

    fn check_size(&mut self, expect: &Expect) {
        if let Some(size) = expect.size {
            emit!(self, "expect_number(\"the size that the driver gave\", {size}, size);");
        }
    }

    pub(super) fn destroy(&mut self, destroy: &Destroy, expect: &Expect) -> Result<()> {
        let (call, handle) = match destroy {
            Destroy { module: Some(name), .. } => {
                ("zeModuleDestroy", self.variable(Kind::Module, name)?)
            }
            Destroy { kernel: Some(name), .. } => {
                ("zeKernelDestroy", self.variable(Kind::Kernel, name)?)
            }
            Destroy { log: Some(name), .. } => {
                ("zeModuleBuildLogDestroy", self.variable(Kind::Module, name)? + "_log")
            }
            Destroy { context: true, .. } => ("zeContextDestroy", "context".to_owned()),
            _ => ("zeModuleDestroy", "NULL".to_owned()),
        };
        self.call(call, &handle, expect);
        Ok(())
    }

    /// A call that takes a handle, a size of type `types.0` and a buffer of `types.1`.
    fn query(&mut self, call: &str, types: (&str, &str), query: &Query, expect: &Expect) {
        let (handle, (count, item)) = (&query.module, types);
        emit!(self, "{count} needed = 0;");
        emit!(self, "result = {call}({handle}, &needed, NULL);");
        let size = query.size.map_or("needed".to_owned(), |size| size.to_string());
        emit!(self, "{count} size = {size};");
        emit!(self, "size_t stated = size * sizeof({item});");
        emit!(self, "{item} *buffer = guarded(stated, needed * sizeof({item}));");
        let buffer = if query.null_buffer { "NULL" } else { "buffer" };
        emit!(self, "if (result == ZE_RESULT_SUCCESS) result = {call}({handle}, &size, {buffer});");
        emit!(self, "check_guard(buffer, stated, needed * sizeof({item}));");
        self.settle(call, expect);
        self.check_size(expect);
    }

    pub(super) fn kernel_name(&mut self, step: &KernelName, expect: &Expect) -> Result<()> {
        let module = self.variable(Kind::Kernel, &step.kernel)?;
        let query = Query { module, size: step.size, null_buffer: step.null_buffer };
        self.query("zeKernelGetName", ("size_t", "char"), &query, expect);
        if let Some(text) = expect.text.as_ref().map(literal) {
            emit!(self, "buffer[stated] = 0;");
            emit!(self, "if (strcmp(buffer, {text})) fail(\"the kernel's name\", {text}, buffer);");
        }
        Ok(())
    }

    pub(super) fn kernel_names(&mut self, step: &Query, expect: &Expect) -> Result<()> {
        let query = Query { module: self.variable(Kind::Module, &step.module)?, ..step.clone() };
        self.query("zeModuleGetKernelNames", ("uint32_t", "const char *"), &query, expect);
        for (names, is_ordered) in [(&expect.order, true), (&expect.kernels, false)] {
            if let Some(names) = names {
                let (names, sort) = (name_list(names, is_ordered), u8::from(!is_ordered));
                emit!(self, "expect_names({names}, buffer, stated / sizeof *buffer, {sort});");
            }
        }
        Ok(())
    }

    pub(super) fn build_log(&mut self, step: &Query, expect: &Expect) -> Result<()> {
        let query =
            Query { module: self.variable(Kind::Module, &step.module)? + "_log", ..step.clone() };
        emit!(self, "read_log({});", query.module);
        self.query("zeModuleBuildLogGetString", ("size_t", "char"), &query, expect);
        Ok(())
    }

    pub(super) fn native_binary(&mut self, step: &Query, expect: &Expect) -> Result<()> {
        let query = Query { module: self.variable(Kind::Module, &step.module)?, ..step.clone() };
        self.query("zeModuleGetNativeBinary", ("size_t", "uint8_t"), &query, expect);
        for marker in expect.markers.iter().flatten() {
            let (module, bytes) = (&query.module, data_literal(&marker.to_le_bytes()));
            emit!(
                self,
                "if (!native_holds({module}, {bytes}, 4)) \
                 fail(\"the native binary\", \"{marker:#x}\", \"not there\");"
            );
        }
        if let Some(other) = &expect.same_as {
            emit!(self, "size_t other_size = 0;");
            emit!(
                self,
                "uint8_t *other = native_binary({}, &other_size);",
                self.variable(Kind::Module, other)?
            );
            emit!(self, "if (other_size != size || memcmp(other, buffer, size))");
            emit!(self, "    fail(\"the native binary\", \"the same bytes\", \"others\");");
        }
        Ok(())
    }
}
