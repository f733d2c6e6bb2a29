//! One launch, as its workers share it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use zesim_contract::debug::Exposure;
use zesim_contract::{FRAME_ALIGNMENT, Layout, Object, Parameter, Space, Variant, limits};
use zesim_control::{Check, Finding};

use crate::code::{Code, Resident, Residents};
use crate::footprint::Touched;
use crate::launch::{Argument, Launch};
use crate::ledger::Ledger;
use crate::meeting::Meeting;
use crate::unset::UnsetMemory;

/// A worker takes groups of up to this many work-items at a time.
const BATCH_ITEMS: u64 = 1 << 16;
/// Each worker should come back this often, so that all end at about the same time.
const BATCHES_PER_THREAD: u64 = 16;

pub(crate) struct Job<'a> {
    pub(crate) launch: &'a Launch<'a>,
    pub(crate) code: &'a Arc<Code>,
    pub(crate) residents: &'a Residents,
    pub(crate) unset: &'a UnsetMemory,
    pub(crate) number: u64,
    _owners: Vec<Arc<dyn Resident>>,
    /// The kernel's local variables, then its local buffers, whose offsets follow.
    pub(crate) local: Layout,
    pub(crate) buffers: Vec<u64>,
    /// The work-items of one group.
    pub(crate) items: u64,
    pub(crate) threads: usize,
    groups: u64,
    batch: u64,
    next_group: AtomicU64,
    /// For a cooperative launch of several groups.
    pub(crate) meeting: Option<Meeting>,
    pub(crate) ledger: Ledger,
    pub(crate) touched: Mutex<Touched>,
}

fn invalid(summary: String) -> Box<Finding> {
    Finding::error(Check::Launch, &summary).at_site(summary).into()
}

pub(crate) fn build_failure(cause: String) -> Box<Finding> {
    Finding::error(Check::Build, "build failure").with_note("cause", cause).into()
}

pub(crate) fn destroyed_module() -> Box<Finding> {
    Finding::error(Check::Build, "a linked module has been destroyed").into()
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        launch: &'a Launch<'a>,
        code: &'a Arc<Code>,
        residents: &'a Residents,
        unset: &'a UnsetMemory,
        threads: usize,
    ) -> Result<Self, Box<Finding>> {
        let product =
            |sizes: [u32; 3]| sizes.iter().map(|&size| u128::from(size)).product::<u128>();
        let (items, groups) = (product(launch.range.group_size), product(launch.range.group_count));
        if !(1..=limits::GROUP_ITEMS as u128).contains(&items) {
            return Err(invalid(format!(
                "a work-group of {items} work-items, not 1 to {}",
                limits::GROUP_ITEMS
            )));
        }
        if groups * items > i64::MAX as u128 {
            return Err(invalid(format!("too many work-items: {}", groups * items)));
        }
        let (items, groups) = (items as u64, groups as u64);
        let Variant { checks, exposure, .. } = code.artifact.variant;
        let meeting = (launch.is_cooperative && groups > 1).then(|| Meeting::new(groups));
        let threads = match meeting {
            Some(_) if groups > limits::COOPERATIVE_GROUPS.into() => {
                return Err(invalid(format!("too many groups for a cooperative launch: {groups}")));
            }
            Some(_) => groups as usize,
            None if checks.has(Check::Race) || exposure == Exposure::Source => 1,
            None => threads,
        };
        let mut job = Self {
            launch,
            code,
            residents,
            unset,
            number: unset.number_launch(),
            _owners: code.owners().ok_or_else(destroyed_module)?,
            local: code.artifact.local.clone(),
            buffers: Vec::new(),
            items,
            threads: groups.min(threads as u64) as usize,
            groups,
            batch: (groups / (threads as u64 * BATCHES_PER_THREAD)).clamp(1, BATCH_ITEMS / items),
            next_group: AtomicU64::new(0),
            meeting,
            ledger: Ledger::default(),
            touched: Mutex::default(),
        };
        job.place_arguments()?;
        Ok(job)
    }

    fn place_arguments(&mut self) -> Result<(), Box<Finding>> {
        let (parameters, arguments) = (&self.launch.interface.parameters, self.launch.arguments);
        if parameters.len() != arguments.len() {
            return Err(invalid(format!(
                "{} arguments for {} parameters",
                arguments.len(),
                parameters.len()
            )));
        }
        for (index, pair) in parameters.iter().zip(arguments).enumerate() {
            match pair {
                (Parameter::Local, &Argument::Local(size)) => {
                    let buffer = Object { space: Space::Local, size: size as u64, name: None };
                    self.buffers.push(self.local.place(Arc::new(buffer), FRAME_ALIGNMENT));
                }
                (Parameter::Pointer | Parameter::Value(_), Argument::Bytes(bytes))
                    if bytes.len() == pair.0.size() => {}
                _ => return Err(invalid(format!("argument {index} has the wrong size or kind"))),
            }
        }
        if self.local.size() > limits::LOCAL_BYTES {
            return Err(invalid(format!("over {} bytes of local memory", limits::LOCAL_BYTES)));
        }
        Ok(())
    }

    pub(crate) fn sub_group_size(&self) -> u64 {
        self.code.artifact.variant.sub_group_size.into()
    }

    pub(crate) fn bundles(&self) -> usize {
        self.items.div_ceil(self.sub_group_size()) as usize
    }

    pub(crate) fn checks(&self, check: Check) -> bool {
        self.code.artifact.variant.checks.has(check)
    }

    /// The next groups, in increasing order, so that one may wait for an earlier one.
    pub(crate) fn claim(&self) -> Option<Range<u64>> {
        let first = self.next_group.fetch_add(self.batch, Ordering::Relaxed);
        (first < self.groups).then(|| first..self.groups.min(first + self.batch))
    }

    pub(crate) fn start_no_more_groups(&self) {
        self.next_group.fetch_max(self.groups, Ordering::Relaxed);
    }
}

/// The three components of an index into a box of this size.
pub(crate) fn coordinates(index: u64, size: [u32; 3]) -> [u64; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height]
}
