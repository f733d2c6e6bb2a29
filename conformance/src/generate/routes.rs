//! The steps that take a program to a driver in each way, and check what it then computes.
//!
//! What real drivers are known to get wrong comes in only some cases, or it would hide all else.

use super::assembly::id_in_whole;
use super::evaluate::{Instance, Settings};
use super::files;
use super::program::{Kernel, Linkage, Program, Symbol, chance, uses};
use crate::{Case, Class};
use fastrand::Rng;
use serde_json::{Value, json};

/// Without these, Intel's driver drops a module's exports.
pub const EXPORT_FLAGS: &str = "-library-compilation -ze-take-global-address";
const OTHER_FLAGS: [&str; 4] =
    ["", "-g", "-ze-opt-disable", "-ze-opt-greater-than-4GB-buffer-required"];

pub type Route<'a> = fn(&mut Script<'a>);

pub struct Script<'a> {
    pub program: &'a Program,
    pub rng: Rng,
    pub steps: Vec<Value>,
    /// Whether a step asks for more than the specification does.
    pub is_advisory: bool,
}

/// Where a route has left the kernels.
enum Loaded<'a> {
    Module(&'a str),
    Program(&'a str),
    /// Each part's module.
    Apart(&'a [String]),
}

impl<'a> Script<'a> {
    pub fn new(program: &'a Program, rng: Rng) -> Self {
        // Drivers take link-once definitions without listing the extension that promises them.
        let is_advisory = program.parts.iter().any(|part| part.minor_version != 2)
            || program.symbols().any(|symbol| program.linkage(symbol) == Linkage::LinkOnce);
        Self { program, rng, steps: Vec::new(), is_advisory }
    }

    pub fn take_every_route(&mut self, extra: Route<'a>) {
        let mut routes = [
            Self::build,
            Self::link,
            Self::dynamic_link,
            Self::native,
            Self::fat_objects,
            Self::archive,
            extra,
        ];
        self.rng.shuffle(&mut routes);
        routes.into_iter().for_each(|route| route(self));
    }

    pub fn into_case(self) -> serde_json::Result<Case> {
        let Program { parts, functions, .. } = self.program;
        let title = format!(
            "A random program of {} functions in {} modules gives its answers on every route",
            functions.len(),
            parts.len()
        );
        let class = if self.is_advisory { Class::Advisory } else { Class::Spec };
        Ok(Case::new(title, class, serde_json::from_value(self.steps.into())?))
    }

    fn chance(&mut self, percent: u32) -> bool {
        chance(&mut self.rng, percent)
    }

    pub fn shuffled_parts(&mut self) -> Vec<usize> {
        let mut parts = Vec::from_iter(0..self.program.parts.len());
        self.rng.shuffle(&mut parts);
        parts
    }

    /// Random values for some constants of the parts that `can_set` picks.
    fn settings(&mut self, can_set: impl Fn(usize) -> bool) -> Settings {
        let mut settings = Settings::new();
        for (index, part) in self.program.parts.iter().enumerate() {
            let values = part.constants.iter().map(|constant| {
                (can_set(index) && self.chance(60))
                    .then(|| self.rng.u64(..) >> (64 - constant.bits))
            });
            settings.push(values.collect());
        }
        settings
    }

    fn constants(&self, part: usize, settings: &Settings, id: impl Fn(u32) -> u32) -> Vec<Value> {
        let given = self.program.parts[part].constants.iter().zip(&settings[part]);
        given
            .filter_map(|(it, value)| {
                Some(json!({"id": id(it.id), format!("u{}", it.bits): (*value)?}))
            })
            .collect()
    }

    fn input(&mut self, file: String, constants: Vec<Value>, needed_flags: &str) -> Value {
        let flags = format!("{needed_flags} {}", self.rng.choice(OTHER_FLAGS).unwrap_or_default());
        let flags = Some(flags.trim()).filter(|flags| !flags.is_empty());
        let constants = Some(constants).filter(|constants| !constants.is_empty());
        json!({"file": file, "flags": flags, "constants": constants})
    }

    fn inputs(
        &mut self,
        parts: &[usize],
        file: fn(usize) -> String,
        settings: &Settings,
        flags: &str,
    ) -> Vec<Value> {
        let input = |&part| self.input(file(part), self.constants(part, settings, |id| id), flags);
        parts.iter().map(input).collect()
    }

    /// Each kernel runs twice, since a launch sees what earlier ones left in the variables. Returns
    /// their last values.
    fn launch(&mut self, loaded: Loaded<'_>, settings: &Settings) -> Vec<u32> {
        let program = self.program;
        // The specification does not say whether modules share a link-once variable.
        let is_defined = |kernel: &&Kernel| {
            let is_link_once =
                |it| matches!(it, Symbol::Variable(_)) && program.linkage(it) == Linkage::LinkOnce;
            !matches!(loaded, Loaded::Apart(_))
                || !program.closure(uses(&kernel.body), |_| true).into_iter().any(is_link_once)
        };
        let mut kernels = Vec::from_iter(program.kernels.iter().filter(is_defined)).repeat(2);
        self.rng.shuffle(&mut kernels);
        let mut instance = Instance::new(program, settings);
        for kernel in kernels {
            let start = self.rng.u32(..);
            let args = json!([{"u32": [start], "expect": [instance.run(&kernel.body, start)]}]);
            let (key, name) = match loaded {
                Loaded::Module(name) => ("module", name),
                Loaded::Program(name) => ("program", name),
                Loaded::Apart(names) => ("module", names[kernel.part].as_str()),
            };
            self.steps.push(json!({"launch": {key: name, "kernel": kernel.name, "args": args}}));
        }
        instance.variables
    }

    fn kernel_names(&self) -> Vec<&'a str> {
        self.program.kernels.iter().map(|kernel| kernel.name.as_str()).collect()
    }

    fn build(&mut self) {
        let settings = self.settings(|_| true);
        let constants = (0..settings.len())
            .flat_map(|part| self.constants(part, &settings, |id| id_in_whole(part, id)));
        let input = self.input(files::WHOLE.into(), constants.collect(), "");
        self.steps.push(json!({
            "create": {"name": "built", "inputs": [input], "unknown_extension": chance(&mut self.rng, 8)},
            "expect": {"imports": false, "kernels": self.kernel_names()},
        }));
        self.launch(Loaded::Module("built"), &settings);
    }

    fn link(&mut self) {
        let (settings, parts, has_symbols) =
            (self.settings(|_| true), self.shuffled_parts(), self.chance(40));
        let inputs = self.inputs(
            &parts,
            files::text,
            &settings,
            if has_symbols { EXPORT_FLAGS } else { "" },
        );
        let mut create = json!({"name": "linked", "inputs": inputs});
        if self.chance(8) {
            create["omit"] = json!(["pInputModule"]);
            self.is_advisory = true;
        } else if self.chance(10) {
            create["outer"] = json!({"flags": "-no-such-flag"});
        }
        let mut expect = json!({"imports": false});
        if !has_symbols || self.chance(20) {
            expect["kernels"] = json!(self.kernel_names());
        }
        self.steps
            .push(json!({"create": create, "expect": expect, "simulator": {"log_empty": true}}));
        let values = self.launch(Loaded::Module("linked"), &settings);
        if has_symbols {
            self.look_up("linked", &values);
        }
    }

    fn look_up(&mut self, module: &str, values: &[u32]) {
        let program = self.program;
        for symbol in
            program.symbols().filter(|&it| matches!(program.linkage(it), Linkage::Exported(_)))
        {
            let (name, is_asked) = (program.name(symbol), self.chance(50));
            let query = json!({"module": module, "name": name});
            match symbol {
                Symbol::Function(_) if is_asked => self.steps.push(json!({"function_pointer": query})),
                Symbol::Variable(index) if is_asked => self.steps.extend([
                    json!({"global_pointer": query, "expect": {"size": 4}}),
                    json!({"read": {"buffer": name, "u32": [values[index]]}, "requires": {"execution": true}}),
                ]),
                _ => {}
            }
        }
        if self.chance(20) {
            let query = json!({"module": module, "name": "fn", "stale_output": true});
            self.steps.push(
                json!({"function_pointer": query, "expect": {"result": "INVALID_FUNCTION_NAME"}}),
            );
        }
        if self.chance(20) {
            let query = json!({"module": module, "name": "var"});
            self.steps.push(
                json!({"global_pointer": query, "expect": {"result": "INVALID_GLOBAL_NAME"}}),
            );
        }
    }

    /// Creates modules of one to three parts, and returns their names, and each part's.
    fn create_apart(
        &mut self,
        stem: &str,
        settings: &Settings,
        flags: &str,
    ) -> (Vec<String>, Vec<String>) {
        let mut parts = self.shuffled_parts();
        let (mut modules, mut of_parts) = (Vec::new(), vec![String::new(); parts.len()]);
        while !parts.is_empty() {
            let size = self.rng.choice([1, 1, 1, 2, 3]).unwrap_or(1).min(parts.len());
            let (name, members) =
                (format!("{stem}{}", modules.len()), parts.split_off(parts.len() - size));
            let inputs = self.inputs(&members, files::text, settings, flags);
            self.steps.push(json!({"create": {"name": name, "inputs": inputs}}));
            members.iter().for_each(|&part| of_parts[part].clone_from(&name));
            modules.push(name);
        }
        self.rng.shuffle(&mut modules);
        (modules, of_parts)
    }

    fn dynamic_link(&mut self) {
        let (settings, flags) =
            (self.settings(|_| true), if self.chance(10) { "" } else { EXPORT_FLAGS });
        let (modules, of_parts) = self.create_apart("dynamic", &settings, flags);
        self.steps.push(json!({"dynamic_link": {"modules": modules}}));
        self.launch(Loaded::Apart(&of_parts), &settings);
    }

    /// The binaries are of the linked program, or of modules that are then linked dynamically.
    fn native(&mut self) {
        let settings = self.settings(|_| true);
        let reload = |source: &str| {
            let name = format!("{source}_again");
            json!({"create": {"name": name, "format": "native", "inputs": [{"native_of": source}]}})
        };
        if self.chance(40) {
            let (modules, of_parts) = self.create_apart("native", &settings, EXPORT_FLAGS);
            self.steps.extend(modules.iter().map(|module| reload(module)));
            let [modules, of_parts] = [modules, of_parts]
                .map(|names| Vec::from_iter(names.iter().map(|name| format!("{name}_again"))));
            self.steps.push(json!({"dynamic_link": {"modules": modules}}));
            self.launch(Loaded::Apart(&of_parts), &settings);
            return;
        }
        let parts = self.shuffled_parts();
        let inputs = self.inputs(&parts, files::text, &settings, "");
        self.steps
            .extend([json!({"create": {"name": "native", "inputs": inputs}}), reload("native")]);
        if self.chance(14) {
            let cut = json!([{"native_of": "native", "truncate": self.rng.u32(1..100)}]);
            self.steps.push(json!({
                "create": {"name": "cut", "format": "native", "inputs": cut},
                "expect": {"result": "INVALID_NATIVE_BINARY"},
            }));
        }
        if self.chance(50) {
            self.steps.push(json!({"destroy": {"module": "native"}}));
        }
        self.launch(Loaded::Module("native_again"), &settings);
    }

    fn fat_objects(&mut self) {
        let (settings, parts) = (self.settings(|_| true), self.shuffled_parts());
        let inputs = self.inputs(&parts, files::fat_object, &settings, "");
        self.steps.push(
            json!({"program": {"name": "objects", "inputs": inputs}, "expect": {"unresolved": []}}),
        );
        self.launch(Loaded::Program("objects"), &settings);
    }

    /// The members keep their constants' defaults.
    fn archive(&mut self) {
        let program = self.program;
        let (settings, mut parts) =
            (self.settings(|part| program.has_kernel_in(part)), self.shuffled_parts());
        parts.retain(|&part| program.has_kernel_in(part));
        let mut inputs = self.inputs(&parts, files::fat_object, &settings, "");
        inputs.insert(self.rng.usize(..=inputs.len()), files::ARCHIVE.into());
        let step = json!({"name": "archived", "inputs": inputs, "whole_archive": self.chance(20)});
        self.steps.push(json!({"program": step, "expect": {"unresolved": []}}));
        self.launch(Loaded::Program("archived"), &settings);
    }
}
