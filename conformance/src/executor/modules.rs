//! The steps that create, link and destroy modules.

use super::checks::sorted;
use super::objects::Module;
use super::{Session, Stop};
use crate::case::{
    Constant, Create, Destroy, DynamicLink, Expect, Input, InspectLinkage, Properties,
};
use crate::client::{Logged, ModuleRequest, Object, Source};
use std::sync::Barrier;
use std::thread;
use zesim_abi::*;

impl Session<'_> {
    pub(super) fn create(&mut self, create: &Create, expect: &Expect) -> Result<(), Stop> {
        let request = self.request(create)?;
        let name = &create.name;
        self.names.modules.remove(name);
        self.names.logs.remove(name);
        self.names.absent.insert(name.clone());
        for created in self.create_on_threads(&request, create.threads.unwrap_or(1).into()) {
            if !created.handle.is_null() {
                self.names.logs.insert(name.clone(), created.handle);
            }
            if let Some(handle) = self.settle_logged("zeModuleCreate", created, expect)? {
                self.check_new("zeModuleCreate", handle.is_null(), Object::Module(handle))?;
                let imports = self.must(self.client.imports(handle))?;
                self.check_module(name, handle, imports, expect)?;
                let module = Module { device: request.device, handle };
                self.names.modules.insert(name.clone(), vec![module]);
                self.names.absent.remove(name);
            }
        }
        Ok(())
    }

    fn request(&mut self, create: &Create) -> Result<ModuleRequest, Stop> {
        let descriptor = create.uses_descriptor(self.mode);
        if descriptor && !self.client.extensions.iter().any(|it| it == ZE_MODULE_PROGRAM_EXP_NAME) {
            return Err(Stop::Skip(format!("the driver lacks {ZE_MODULE_PROGRAM_EXP_NAME}")));
        }
        let given = create.outer.clone().unwrap_or_default();
        let mut outer = given.input.map(|it| self.source(&it)).transpose()?.unwrap_or_default();
        outer.flags = given.flags.or(outer.flags);
        outer.constants = given.constants.as_deref().map(constants).or(outer.constants);
        Ok(ModuleRequest {
            device: self.device(create.device)?,
            format: create.format.number(),
            inputs: create.inputs.iter().map(|it| self.source(it)).collect::<Result<_, _>>()?,
            descriptor,
            outer,
            unknown_extension: create.unknown_extension,
            omit: create.omit.clone(),
        })
    }

    fn source(&mut self, input: &Input) -> Result<Source, Stop> {
        Ok(Source {
            label: input.to_string(),
            code: self.read(input)?,
            null_pointer: input.null_pointer,
            flags: input.flags.clone(),
            constants: input.constants.as_deref().map(constants),
        })
    }

    fn create_on_threads(
        &self,
        request: &ModuleRequest,
        threads: usize,
    ) -> Vec<Logged<ze_module_handle_t>> {
        let (client, start) = (self.client, Barrier::new(threads));
        let create = || {
            start.wait();
            client.create(request)
        };
        thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(create)).collect();
            let joined = others.into_iter().map(|it| it.join().expect("a call cannot panic"));
            std::iter::once(create()).chain(joined).collect()
        })
    }

    fn settle_logged<T>(
        &mut self,
        call: &str,
        logged: Logged<T>,
        expect: &Expect,
    ) -> Result<Option<T>, Stop> {
        self.log = logged.log;
        self.settle(call, logged.result, expect)
    }

    /// A handle that a successful call gives must be neither null nor in use.
    pub(super) fn check_new(&self, call: &str, null: bool, object: Object) -> Result<(), Stop> {
        let actual = match self.client.times_live(object) {
            _ if null => "null",
            1 => return Ok(()),
            _ => "one that is in use",
        };
        Err(self.fail_at("", format_args!("the handle from {call}"), "a new handle", actual))
    }

    fn check_module(
        &mut self,
        name: &str,
        module: ze_module_handle_t,
        imports: bool,
        expect: &Expect,
    ) -> Result<(), Stop> {
        let subject = format!("whether `{name}` has unresolved imports");
        self.same("imports", &subject, expect.imports, imports)?;
        self.observe(subject, imports);
        let kernels = self.must(self.client.names_of_kernels(module))?;
        let subject = format!("the kernels of `{name}`");
        self.same_names("kernels", &subject, expect.kernels.as_deref(), &kernels)?;
        self.observe(subject, sorted(&kernels));
        // Unless the case expects imports, a kernel that it lists is one that can be used.
        let usable = expect.kernels.iter().flatten().filter(|_| expect.imports != Some(true));
        let client = self.client;
        usable.into_iter().try_for_each(|kernel| self.must(client.probe_kernel(module, kernel)))
    }

    pub(super) fn properties(&mut self, step: &Properties, expect: &Expect) -> Result<(), Stop> {
        let module = self.module(&step.module)?.handle;
        match self.settle("zeModuleGetProperties", self.client.imports(module), expect)? {
            Some(imports) => self.check_module(&step.module, module, imports, expect),
            None => Ok(()),
        }
    }

    pub(super) fn dynamic_link(&mut self, link: &DynamicLink, expect: &Expect) -> Result<(), Stop> {
        let modules = link.modules.iter().map(|name| self.module(name).map(|it| it.handle));
        let modules: Vec<_> = modules.collect::<Result<_, _>>()?;
        let linked = self.client.link(&modules, &link.omit);
        self.settle_logged("zeModuleDynamicLink", linked, expect).map(drop)
    }

    pub(super) fn inspect_linkage(
        &mut self,
        step: &InspectLinkage,
        expect: &Expect,
    ) -> Result<(), Stop> {
        let inspected = self.client.inspect_linkage(self.module(&step.module)?.handle, step.flags);
        self.settle_logged("zeModuleInspectLinkageExt", inspected, expect).map(drop)
    }

    pub(super) fn destroy(&mut self, destroy: &Destroy, expect: &Expect) -> Result<(), Stop> {
        let (call, object) = if let Some(name) = &destroy.module {
            ("zeModuleDestroy", Object::Module(self.module(name)?.handle))
        } else if let Some(name) = &destroy.kernel {
            let kernel = self.named("kernel", &self.names.kernels, name)?;
            ("zeKernelDestroy", Object::Kernel(kernel.handle))
        } else if let Some(name) = &destroy.log {
            ("zeModuleBuildLogDestroy", Object::Log(self.log_of(name)?))
        } else if let Some(name) = &destroy.object {
            ("the call", self.object(name, "an object", Some)?)
        } else if destroy.context {
            ("zeContextDestroy", self.client.context())
        } else {
            ("zeModuleDestroy", Object::Module(ze_module_handle_t::NULL))
        };
        self.settle(call, self.client.destroy(object), expect).map(drop)
    }

    pub(super) fn log_of(&self, name: &str) -> Result<ze_module_build_log_handle_t, Stop> {
        let created = self.names.modules.contains_key(name) || self.names.absent.contains(name);
        if created && !self.names.logs.contains_key(name) {
            return Err(self.fail_at("", format!("the build log of `{name}`"), "a handle", "null"));
        }
        self.named("module", &self.names.logs, name)
    }
}

fn constants(constants: &[Constant]) -> Vec<(u32, Option<Vec<u8>>)> {
    let value = |it: &Constant| it.data().ok().flatten().filter(|_| !it.null_pointer);
    constants.iter().map(|it| (it.id, value(it).map(|data| data.bytes))).collect()
}
