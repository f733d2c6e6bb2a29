//! From the code of a bundle to x86-64: select instructions, allocate registers, emit bytes.

mod allocate;
mod assembler;
mod emit;
mod emit_guard;
mod emit_mark;
mod emit_transfer;
mod encoding;
mod lifetimes;
mod machine;
mod select;
mod select_lanes;
mod select_memory;
mod stubs;

use std::ops::Range;
use std::sync::Arc;

use zesim_contract::context::FRAME_HEADER;
use zesim_contract::debug::{DebugMap, Exposure, Part, PartKind, Static};
use zesim_contract::{
    Action, Artifact, FRAME_ALIGNMENT, Frame, Import, Layout, Place, Relocation, Request, Site,
    Survey, Target, Variant,
};

use self::assembler::{Assembler, Label};
use self::emit::{Output, Role};
use self::stubs::{Scheduler, Stubs};
use crate::error::{Result, error};
use crate::ir::{Function, Op};

/// Takes the functions of one artifact in order, the root first.
pub(crate) struct Backend {
    output: Output,
    variant: Variant,
    imports: Vec<Label>,
    requests: Vec<Request>,
    frames: Vec<Frame>,
    /// One for each function, unless the code is to show nothing. They have no names yet.
    parts: Vec<Part>,
}

/// What the artifact holds besides the back end's work.
pub(crate) struct Surroundings<'a> {
    /// Of the function with this index.
    pub(crate) name: &'a dyn Fn(usize) -> String,
    pub(crate) statics: Vec<Static>,
    pub(crate) is_kernel: bool,
    pub(crate) signature: zesim_contract::Signature,
    pub(crate) imports: Vec<Import>,
    pub(crate) local: Layout,
    pub(crate) survey: Survey,
    /// Whether calls can nest without a bound that is known now.
    pub(crate) may_recurse: bool,
}

fn plain_request(action: Action) -> Request {
    Request {
        site: Arc::new(Site { action, place: Place::default() }),
        operands: Vec::new(),
        answers: Vec::new(),
    }
}

fn plain_part(name: String, kind: PartKind, offsets: Range<usize>) -> Part {
    let (source, rows, lane_stride) = Default::default();
    Part { name, kind, offsets, source, rows, lane_stride }
}

impl Backend {
    pub(crate) fn new(variant: Variant, functions: usize, imports: usize) -> Self {
        let mut assembler =
            Assembler::new(variant.target == Target::Simd, variant.exposure == Exposure::Source);
        let stubs = Stubs::emit(&mut assembler);
        let [functions, imports] =
            [functions, imports].map(|count| (0..count).map(|_| assembler.label()).collect());
        let output = Output { assembler, stubs, functions, cuts: Vec::new(), calls: Vec::new() };
        Self {
            output,
            variant,
            imports,
            requests: Vec::new(),
            frames: Vec::new(),
            parts: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, mut function: Function) -> Result<()> {
        let code =
            select::select(&function, &mut self.output.assembler, &self.imports, self.variant);
        let allocation = allocate::allocate(&code, self.output.assembler.has_avx);
        let (lanes, variables) = (self.variant.lanes(), function.tables.variables.clone());
        let spills = FRAME_HEADER + variables.size() * u64::from(lanes) + function.tables.row_bytes;
        let bytes = (spills + u64::from(allocation.spill_bytes)).next_multiple_of(FRAME_ALIGNMENT);
        let frame_bytes =
            i32::try_from(bytes).map_err(|_| error!("a function's frame takes {bytes} bytes"))?;
        let role = if function.tables.is_kernel {
            let mut insts = function.blocks.iter().flat_map(|block| &block.insts);
            Role::Kernel { has_cuts: insts.any(|&value| matches!(function[value].op, Op::Cut(..))) }
        } else {
            function.tables.requests.push(plain_request(Action::Overflow));
            let overflow = function.tables.requests.len() as u32 - 1;
            Role::Called { index: self.frames.len() as u32, frame_bytes, overflow }
        };
        let (first_request, places) = (self.requests.len() as u32, &function.tables.places);
        let site = emit::Site { role, lanes, spills: spills as i32, first_request, places };
        self.output.assembler.align(64);
        let start = self.output.assembler.position();
        let rows = emit::emit(&mut self.output, &code, &allocation, &site);
        if self.variant.exposure != Exposure::Nothing {
            let kind = if function.tables.is_kernel { PartKind::Kernel } else { PartKind::Called };
            let part = plain_part(String::new(), kind, start..self.output.assembler.position());
            let (source, lane_stride) = (function.tables.source, variables.size());
            self.parts.push(Part { source, rows, lane_stride, ..part });
        }
        self.requests.append(&mut function.tables.requests);
        self.frames.push(Frame { variables, bytes });
        Ok(())
    }

    pub(crate) fn finish(mut self, surroundings: Surroundings) -> Artifact {
        let Surroundings {
            name,
            statics,
            is_kernel,
            signature,
            imports,
            local,
            survey,
            may_recurse,
        } = surroundings;
        let Output { mut assembler, stubs, functions, cuts, calls } = self.output;
        let scheduler = if is_kernel {
            let untangle = (!cuts.is_empty()).then_some(self.requests.len() as u32);
            self.requests.push(plain_request(Action::Untangle));
            stubs.emit_scheduler(&mut assembler, untangle)
        } else {
            Scheduler { entry: assembler.offset_of(functions[0]), ..Scheduler::default() }
        };
        let mut parts = self.parts;
        if !parts.is_empty() {
            parts.iter_mut().enumerate().for_each(|(index, part)| part.name = name(index));
            let stub =
                |offsets| plain_part("zesim: call to the host".into(), PartKind::Stub, offsets);
            parts.splice(..0, stubs.called.iter().cloned().map(stub));
            let (name, offsets) =
                ("zesim: scheduler".into(), scheduler.entry..assembler.position());
            parts.extend(is_kernel.then(|| plain_part(name, PartKind::Scheduler, offsets)));
        }
        let stack_moves = assembler.stack_moves.take().unwrap_or_default();
        assembler.align(8);
        let relocate = |(import, label)| {
            assembler.bind(label);
            assembler.raw(&[0; 8]);
            Relocation { offset: assembler.offset_of(label), import }
        };
        let relocations = imports.into_iter().zip(self.imports).map(relocate).collect();
        Artifact {
            variant: self.variant,
            code: assembler.finish(),
            entry: scheduler.entry,
            start: if is_kernel { assembler.offset_of(stubs.start) } else { 0 },
            pass: scheduler.pass,
            round_end: scheduler.round_end,
            signature,
            relocations,
            requests: self.requests,
            cuts,
            calls,
            stack_bytes: (!may_recurse)
                .then(|| self.frames[1..].iter().map(|frame| frame.bytes).sum()),
            frames: self.frames,
            local,
            survey,
            debug: DebugMap { parts, stack_moves, statics },
        }
    }
}
