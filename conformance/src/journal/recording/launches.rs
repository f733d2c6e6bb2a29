//! Turns recorded launches into `replay` steps.

use super::arithmetic::Arithmetic;
use crate::case::{self, Hex, RawArgument, Replay, Snapshot, Variable};
use crate::journal::history::{History, Launched};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use zesim_control::journal::{Argument, Buffer, Call, Journal, Memory};
use zesim_spirv::Module;

pub struct Launches<'a> {
    history: &'a History,
    journal: &'a Journal,
    /// The folder for contents: where it is, and as the case names it.
    folders: [PathBuf; 2],
    /// The SPIR-V in each input, by the input's hash.
    code: HashMap<&'a str, Option<Module>>,
    kernels: HashMap<(usize, &'a str), Arithmetic>,
    /// The size of each file of contents, by its hash.
    pub saved: HashMap<&'a str, u64>,
    /// How many launches were left out for each reason.
    pub left_out: BTreeMap<String, usize>,
}

impl<'a> Launches<'a> {
    pub fn new(history: &'a History, journal: &'a Journal, folder: &Path, inputs: &Path) -> Self {
        let (code, kernels, saved) = Default::default();
        let (folders, left_out) =
            ([folder.join(inputs), inputs.to_owned()], history.left_out.clone());
        Self { history, journal, folders, code, kernels, saved, left_out }
    }

    pub fn step(&mut self, launched: &'a Launched) -> Result<Option<Replay>> {
        let Launched { launch, module, variables, .. } = launched;
        let key = (*module, launch.kernel.as_str());
        if !self.kernels.contains_key(&key) {
            let arithmetic = self.arithmetic(*module, &launch.kernel);
            self.kernels.insert(key, arithmetic);
        }
        let arithmetic = self.kernels[&key].clone();
        if let Some(reason) = arithmetic.obstacle {
            *self.left_out.entry(reason.into()).or_default() += 1;
            return Ok(None);
        }
        let buffers =
            launch.buffers.iter().zip(variables).map(|(it, owner)| self.snapshot(it, *owner));
        Ok(Some(Replay {
            buffers: buffers.collect::<Result<_>>()?,
            number: launch.number,
            module: format!("m{module}"),
            kernel: launch.kernel.clone(),
            groups: launch.groups,
            group: launch.group,
            offset: launch.offset,
            args: launch.arguments.iter().map(argument).collect(),
            floats: arithmetic.floats.into_iter().collect(),
            unordered: arithmetic.is_unordered,
            unfinished: !launch.ended,
        }))
    }

    fn arithmetic(&mut self, module: usize, kernel: &str) -> Arithmetic {
        let calls = || self.history.calls.iter().filter(|it| it.modules.contains(&module));
        let linked = BTreeSet::from_iter(calls().flat_map(|call| &call.modules));
        let creations = self.history.calls.iter().filter_map(|it| match &it.call {
            Call::Create { inputs, .. } if linked.contains(&it.modules[0]) => Some(inputs),
            _ => None,
        });
        let hashes = Vec::from_iter(creations.flatten().map(|input| input.sha256.as_str()));
        for &hash in &hashes {
            self.code.entry(hash).or_insert_with(|| {
                let images = zesim_offload::images(&self.journal.input_path(hash)).ok()?;
                Module::parse(images.first()?.spirv().ok()?).ok()
            });
        }
        let modules = Vec::from_iter(hashes.iter().filter_map(|hash| self.code[hash].as_ref()));
        let mut arithmetic = Arithmetic::of(kernel, &modules);
        if modules.len() < hashes.len() {
            // Machine code may round anything.
            arithmetic.floats.extend([32, 64]);
        }
        arithmetic
    }

    fn snapshot(&mut self, buffer: &'a Buffer, owner: Option<usize>) -> Result<Snapshot> {
        let (kind, variable) = match &buffer.memory {
            Memory::Host => (case::Memory::Host, None),
            Memory::Shared => (case::Memory::Shared, None),
            Memory::Device => (case::Memory::Device, None),
            Memory::Variable { name, .. } => {
                let variable =
                    owner.map(|it| Variable { module: format!("m{it}"), name: name.clone() });
                (case::Memory::Device, variable)
            }
        };
        Ok(Snapshot {
            address: buffer.address,
            size: buffer.size as usize,
            kind,
            variable,
            before: self.save(&buffer.before)?,
            after: buffer.after.as_ref().map(|hash| self.save(hash)).transpose()?,
        })
    }

    fn save(&mut self, hash: &'a str) -> Result<PathBuf> {
        let name = format!("{hash:.24}.data");
        if !self.saved.contains_key(hash) {
            let size = fs::copy(self.journal.input_path(hash), self.folders[0].join(&name))?;
            self.saved.insert(hash, size);
        }
        Ok(self.folders[1].join(name))
    }
}

fn argument(argument: &Argument) -> RawArgument {
    match argument {
        Argument::Unset => RawArgument::default(),
        Argument::Value(bytes) => RawArgument { bytes: Some(Hex(bytes.clone())), local: None },
        Argument::Local(size) => RawArgument { bytes: None, local: Some(*size) },
    }
}
