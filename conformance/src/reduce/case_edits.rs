//! The ways to make a case smaller without touching its SPIR-V.

use super::launch_edits;
use super::workspace::Workspace;
use crate::Case;
use crate::case::{Action, Code, Create, Expect, Input, Kernel, Launch, Step};
use std::collections::HashSet;
use std::ops::Range;

/// Walks the parts of one kind, and drops each for which its second argument answers true.
#[derive(Clone, Copy)]
pub struct CaseEdit(fn(&mut Case, &mut dyn FnMut() -> bool));

pub const CASE_EDITS: [(&str, CaseEdit); 10] = [
    ("steps", CaseEdit(steps)),
    ("launches", CaseEdit(launches)),
    ("work-items", CaseEdit(launch_edits::work_items)),
    ("buffers", CaseEdit(launch_edits::buffers)),
    ("the ends of buffers", CaseEdit(launch_edits::buffer_tails)),
    ("expectations", CaseEdit(expectations)),
    ("inputs", CaseEdit(inputs)),
    ("flags", CaseEdit(flags)),
    ("constants", CaseEdit(constants)),
    ("options", CaseEdit(options)),
];

impl CaseEdit {
    pub fn count(self, case: &Case) -> usize {
        let mut count = 0;
        self.0(&mut case.clone(), &mut || {
            count += 1;
            false
        });
        count
    }

    pub fn apply(self, case: &mut Case, sites: Range<usize>) {
        let mut numbers = 0..;
        self.0(case, &mut || numbers.next().is_some_and(|number| sites.contains(&number)));
    }
}

pub fn create_mut(step: &mut Step) -> Option<&mut Create> {
    match &mut step.action {
        Action::Create(create) => Some(create),
        _ => None,
    }
}

fn all_inputs(case: &mut Case) -> impl Iterator<Item = &mut Input> {
    case.steps.iter_mut().filter_map(create_mut).flat_map(|create| &mut create.inputs)
}

/// The last step is the one that fails.
fn steps(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    let last = case.steps.pop();
    case.steps.retain(|_| !drops());
    case.steps.extend(last);
}

/// A look-up of the kernel may fail in the same way, and leaves its code free to shrink.
fn launches(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    for step in &mut case.steps {
        if let Action::Launch(Launch { module: Some(module), kernel, .. }) = &step.action
            && drops()
        {
            let (module, name) = (module.clone(), kernel.clone());
            step.action = Action::Kernel(Kernel { module, name, ..Kernel::default() });
        }
    }
}

fn expectations(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    for step in &mut case.steps {
        let mut keys = serde_yaml::to_value(&step.expect).expect("expectations are plain data");
        if let Some(keys) = keys.as_mapping_mut() {
            keys.retain(|key, _| key == "result" || !drops());
        }
        let rest: Expect = serde_yaml::from_value(keys).unwrap_or_else(|_| step.expect.clone());
        if rest != step.expect {
            // A case must expect something, and this is what a step expects by default.
            step.expect =
                Expect { result: rest.result.clone().or(Some(Code::SUCCESS.into())), ..rest };
        }
    }
}

/// An empty list is a scenario of its own, so the last item of each stays.
fn inputs(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    fn thin<T>(items: &mut Vec<T>, drops: &mut dyn FnMut() -> bool) {
        let mut left = items.len();
        if left > 1 {
            items.retain(|_| {
                let is_dropped = drops() && left > 1;
                left -= usize::from(is_dropped);
                !is_dropped
            });
        }
    }
    for step in &mut case.steps {
        match &mut step.action {
            Action::Create(create) if create.inputs.len() > 1 => {
                create.descriptor = Some(true);
                thin(&mut create.inputs, drops);
            }
            Action::DynamicLink(link) => thin(&mut link.modules, drops),
            Action::Program(program) => thin(&mut program.inputs, drops),
            _ => {}
        }
    }
}

fn flags(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    for input in all_inputs(case) {
        let Some(flags) = &input.flags else { continue };
        // An empty string counts as a flag too, since a driver can tell it from a null pointer.
        let kept: Vec<_> = flags.split(' ').filter(|_| !drops()).collect();
        input.flags = (!kept.is_empty()).then(|| kept.join(" "));
    }
}

fn constants(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    for input in all_inputs(case) {
        let given = input.constants.as_ref().map_or(0, Vec::len);
        input.constants.iter_mut().for_each(|list| list.retain(|_| !drops()));
        input.constants.take_if(|list| list.is_empty() && given > 0);
    }
}

fn options(case: &mut Case, drops: &mut dyn FnMut() -> bool) {
    case.device.take_if(|_| drops());
    for create in case.steps.iter_mut().filter_map(create_mut) {
        create.outer.take_if(|_| drops());
        create.threads.take_if(|_| drops());
        create.unknown_extension = create.unknown_extension && !drops();
        if create.descriptor == Some(true) && create.inputs.len() == 1 && drops() {
            create.descriptor = Some(false);
        }
    }
}

/// Stops `after` from expecting the kernels that an edit of `before` took away.
pub fn forget_kernels(before: &Case, after: &mut Case, workspace: &Workspace) {
    let kernels_of = |case: &Case, name: &str| {
        let creates = case.steps.iter().filter_map(|step| match &step.action {
            Action::Create(create) if create.name == name => Some(create),
            _ => None,
        });
        let mut kernels = HashSet::new();
        for module in creates.flat_map(|it| &it.inputs).filter_map(|it| workspace.module(it)) {
            kernels.extend(module.kernels().map(|kernel| kernel.name.to_owned()));
        }
        kernels
    };
    for index in 0..after.steps.len() {
        let name = match &after.steps[index].action {
            Action::Create(create) => &create.name,
            Action::Properties(properties) => &properties.module,
            Action::KernelNames(query) => &query.module,
            _ => continue,
        };
        let (had, has) = (kernels_of(before, name), kernels_of(after, name));
        let Expect { kernels, order, .. } = &mut after.steps[index].expect;
        for list in [kernels, order].into_iter().flatten() {
            list.retain(|kernel| has.contains(kernel) || !had.contains(kernel));
        }
    }
}
