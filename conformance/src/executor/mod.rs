//! Takes a case's steps on a driver, and stops at the first expectation that does not hold.

mod agreement;
mod checks;
mod commands;
mod images;
mod launch;
mod lookups;
mod modules;
mod names;
mod objects;
mod peer;
mod programs;
mod queries;
mod replay;
mod role;
mod values;
mod virtual_memory;

pub use role::{Handover, Role};

use crate::case::{Action, Expect, Requirements, Step};
use crate::client::Client;
use crate::runtime_steps::Runtime;
use crate::{Case, Event, Failure, Library, Mode, Observation, Outcome, Verdict};

/// Why a step ends early.
pub(crate) enum Stop {
    Fail(Box<Failure>),
    /// The driver cannot run the rest of the case.
    Skip(String),
    /// The step does not apply to this driver, and the case goes on.
    LeaveOut(String),
}

pub(crate) struct Session<'a> {
    pub(crate) case: &'a Case,
    pub(crate) mode: Mode,
    pub(crate) client: &'a Client<'a>,
    role: Role<'a>,
    step: usize,
    /// What the driver last said in this step.
    pub(crate) log: String,
    names: objects::Names,
    runtime: Runtime,
    observations: Vec<Observation>,
    /// The line of the first expectation that only execution could have checked.
    unexecuted: Option<usize>,
}

/// Runs a case in this process, which a bad driver may end. It must have the case's
/// [variables](Case::variables).
pub fn run(
    case: &Case,
    mode: Mode,
    library: &Library,
    role: Role,
    observer: &(dyn Fn(Event) + Sync),
) -> Outcome {
    let client = match Client::connect(library, observer) {
        Ok(client) => client,
        Err(reason) => {
            return Outcome { verdict: Verdict::NoDriver { reason }, observations: Vec::new() };
        }
    };
    let mut session = Session {
        case,
        mode,
        client: &client,
        role,
        step: 0,
        log: String::new(),
        names: Default::default(),
        runtime: Runtime::default(),
        observations: Vec::new(),
        unexecuted: None,
    };
    let verdict = session.take_steps();
    // After a failure, a crash in the clean-up would only hide what went wrong first.
    if !matches!(verdict, Verdict::Fail(_)) {
        client.close();
    }
    Outcome { verdict, observations: session.observations }
}

impl Session<'_> {
    fn take_steps(&mut self) -> Verdict {
        if let Some(reason) = self.lacking(&self.case.requires) {
            return Verdict::Skip { reason };
        }
        // The first process is the judge of whether the case expects anything.
        let mut expected_something = matches!(self.role, Role::Second(_));
        if let Role::Second(handover) = self.role {
            match self.take_over(handover) {
                Ok(()) => {}
                Err(Stop::Fail(failure)) => return Verdict::Fail(*failure),
                Err(Stop::Skip(reason) | Stop::LeaveOut(reason)) => {
                    return Verdict::Skip { reason };
                }
            }
        }
        let mut reasons = Vec::new();
        for (index, step) in self.case.steps.iter().enumerate() {
            let expect = match self.client.is_simulator {
                true => step.simulator.or(&step.expect),
                false => step.expect.clone(),
            };
            match self.take(index, step, &expect) {
                Ok(()) => expected_something |= step.reads() || !expect.keys().is_empty(),
                Err(Stop::Fail(failure)) => return Verdict::Fail(*failure),
                Err(Stop::Skip(reason)) => return Verdict::Skip { reason },
                Err(Stop::LeaveOut(reason)) => {
                    self.note(format!("left out: {reason}"));
                    self.names.absent.extend(step.action.defines().map(str::to_owned));
                    if let Action::Pool(pool) = &step.action {
                        self.names.absent.extend(pool.events.iter().cloned());
                    }
                    reasons.push(reason);
                }
            }
        }
        let reason = match self.unexecuted {
            Some(line) => format!(
                "the driver executes nothing, which line {line} needs; every other check held"
            ),
            None if expected_something => return Verdict::Pass,
            None => reasons.pop().unwrap_or_else(|| "it expects only of the simulator".to_owned()),
        };
        Verdict::Skip { reason }
    }

    fn take(&mut self, index: usize, step: &Step, expect: &Expect) -> Result<(), Stop> {
        self.step = index;
        self.log.clear();
        self.client.tell(Event::Step { index, line: self.line(""), text: step.heading() });
        if let Some(reason) = self.lacking(&step.requires) {
            return Err(Stop::LeaveOut(reason));
        }
        match &step.action {
            Action::Create(it) => self.create(it, expect),
            Action::DynamicLink(it) => self.dynamic_link(it, expect),
            Action::Properties(it) => self.properties(it, expect),
            Action::InspectLinkage(it) => self.inspect_linkage(it, expect),
            Action::Destroy(it) => self.destroy(it, expect),
            Action::Kernel(it) => self.kernel(it, expect),
            Action::FunctionPointer(it) => self.function_pointer(it, expect),
            Action::GlobalPointer(it) => self.global_pointer(it, expect),
            Action::KernelName(it) => self.kernel_name(it, expect),
            Action::KernelNames(it) => self.kernel_names(it, expect),
            Action::BuildLog(it) => self.build_log(it, expect),
            Action::NativeBinary(it) => self.native_binary(it, expect),
            Action::Launch(it) => self.launch(it, expect),
            Action::Replay(it) => self.replay(it, expect),
            Action::Allocate(it) => self.allocate(it, expect),
            Action::Copy(it) => self.copy(it, expect),
            Action::Read(it) => self.read_buffer(it, expect),
            Action::Free(it) => self.free(it, expect),
            Action::Queue(it) => self.queue(it, expect),
            Action::List(it) => self.list(it, expect),
            Action::Pool(it) => self.pool(it, expect),
            Action::Fence(it) => self.fence(it, expect),
            Action::Append(it) => self.append(it, expect),
            Action::Execute(it) => self.execute(it, expect),
            Action::Wait(it) => self.wait(it, expect),
            Action::Status(it) => self.status(it, expect),
            Action::Signal(it) => self.signal(it, expect),
            Action::Reset(it) => self.reset(it, expect),
            Action::Reserve(it) => self.reserve(it, expect),
            Action::Physical(it) => self.physical(it, expect),
            Action::Map(it) => self.map(it, expect),
            Action::Unmap(it) => self.unmap(it, expect),
            Action::SetAccess(it) => self.set_access(it, expect),
            Action::GetAccess(it) => self.get_access(it, expect),
            Action::Image(it) => self.image(it, expect),
            Action::Sampler(it) => self.sampler(it, expect),
            Action::Peer(it) => self.peer(it, expect),
            Action::Program(_)
            | Action::Bundle(_)
            | Action::Syclbin(_)
            | Action::Compile(_)
            | Action::Build(_)
            | Action::Link(_)
            | Action::LinkConcurrently(_) => self.drive_runtime(&step.action, expect),
        }
    }

    /// The first requirement that the driver does not meet, in words.
    fn lacking(&self, requires: &Requirements) -> Option<String> {
        let client = self.client;
        let (api, spirv) = (client.api_version, client.devices[0].spirv);
        let devices = client.devices.len();
        if requires.simulator && !client.is_simulator {
            Some("it needs the simulator".to_owned())
        } else if let Some(needed) = requires.api.filter(|needed| *needed > api) {
            Some(format!("it needs API {needed}, and the driver has {api}"))
        } else if let Some(needed) = requires.spirv.filter(|needed| *needed > spirv) {
            Some(format!("it needs SPIR-V {needed}, and the device reports {spirv}"))
        } else if let Some(it) =
            requires.extensions.iter().find(|it| !client.extensions.contains(it))
        {
            Some(format!("the driver lacks {it}"))
        } else if requires.devices > devices {
            Some(format!("it needs {} devices, and the driver has {devices}", requires.devices))
        } else {
            (requires.execution && !client.executes())
                .then(|| "the driver executes nothing".to_owned())
        }
    }

    fn line(&self, key: &str) -> usize {
        self.case.line(self.step, key)
    }

    pub(crate) fn note(&self, text: String) {
        self.client.tell(Event::Note { text });
    }

    /// Records something that must be the same in both modes.
    pub(crate) fn observe(&mut self, subject: impl Into<String>, value: impl ToString) {
        let (step, line) = (self.step, self.line(""));
        let (subject, value) = (subject.into(), value.to_string());
        self.observations.push(Observation { step, line, subject, value });
    }
}
