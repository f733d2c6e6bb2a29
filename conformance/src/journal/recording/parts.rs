//! Cuts a long recording into cases that each stand alone, and load and run in good time.

use crate::case::{Action, Step};
use std::collections::{BTreeSet, HashMap};

/// Well below the limit on a case file, which leaves room for the steps that a part repeats.
const MOST_BYTES: usize = 2 << 20;
/// A case also has a time limit.
const MOST_STEPS: usize = 2500;

pub fn split(steps: Vec<Step>) -> Vec<Vec<Step>> {
    // For each module, the steps that have made it what it is: its creation and its links.
    let mut makers = HashMap::<String, BTreeSet<usize>>::new();
    let sizes = Vec::from_iter(
        steps.iter().map(|it| serde_yaml::to_string(it).map_or(0, |text| text.len())),
    );
    let (mut parts, mut size, mut own) = (vec![BTreeSet::new()], 0, 0);
    for (index, step) in steps.iter().enumerate() {
        let used = modules_used(&step.action);
        let mut needed =
            BTreeSet::from_iter(used.iter().filter_map(|it| makers.get(*it)).flatten().copied());
        needed.insert(index);
        if size > MOST_BYTES || own == MOST_STEPS {
            parts.push(BTreeSet::new());
            (size, own) = (0, 0);
        }
        own += 1;
        let part = parts.last_mut().expect("it starts with one");
        size +=
            needed.iter().filter(|&&step| part.insert(step)).map(|&it| sizes[it]).sum::<usize>();
        let made = match &step.action {
            Action::Create(create) => vec![&create.name],
            Action::DynamicLink(_) => used,
            _ => Vec::new(),
        };
        makers.extend(made.into_iter().map(|name| (name.clone(), needed.clone())));
    }
    parts.iter().map(|part| part.iter().map(|&index| steps[index].clone()).collect()).collect()
}

fn modules_used(action: &Action) -> Vec<&String> {
    match action {
        Action::Create(it) => {
            it.inputs.iter().filter_map(|input| input.native_of.as_ref()).collect()
        }
        Action::DynamicLink(it) => it.modules.iter().collect(),
        Action::Kernel(it) => vec![&it.module],
        Action::GlobalPointer(it) => vec![&it.module],
        Action::FunctionPointer(it) => vec![&it.module],
        Action::Replay(it) => {
            let variables = it.buffers.iter().filter_map(|buffer| buffer.variable.as_ref());
            variables.map(|variable| &variable.module).chain([&it.module]).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Create, DynamicLink, Expect, Kernel};

    #[test]
    fn each_part_repeats_what_its_modules_need() {
        let create = |name: &str| Action::Create(Create { name: name.into(), ..Create::default() });
        let link = DynamicLink { modules: vec!["a".into(), "c".into()], ..DynamicLink::default() };
        let look_up =
            Kernel { module: "c".into(), name: "k".repeat(MOST_BYTES), ..Kernel::default() };
        let actions = [create("a"), create("b"), create("c"), Action::DynamicLink(link)];
        let actions = actions.into_iter().chain([look_up.clone(), look_up].map(Action::Kernel));
        let steps = Vec::from_iter(actions.map(|action| Step::new(action, Expect::default())));
        let expected = [&[0, 1, 2, 3, 4][..], &[0, 2, 3, 5]]
            .map(|part| Vec::from_iter(part.iter().map(|&it| steps[it].clone())));
        assert!(split(steps) == expected);
    }
}
