//! What makes a well-formed case wrong, found before any driver is asked.

mod checked;
mod commands;
mod inputs;
mod programs;

use super::{
    Action, Argument, Case, Code, Create, Data, Destroy, Expect, Launch, Parameter, Peer, Replay,
    Step,
};
use checked::{Checked, each, require, valid, within};
use inputs::{constants, has_values, input};

/// The simulator's settings that a case may choose. Others could make it write files.
const VARIABLES: [&str; 6] = [
    "ZESIM_CHECKS",
    "ZESIM_FAIL",
    "ZESIM_KEEP_GOING",
    "ZESIM_QUIRKS",
    "ZESIM_SHUFFLE",
    "ZESIM_TIMEOUT",
];

/// The expectations about what only a successful call gives.
const NEED_SUCCESS: [&str; 7] =
    ["imports", "kernels", "order", "size", "text", "markers", "same_as"];

pub(super) fn case(case: &Case) -> Checked {
    require(!case.modes.is_empty(), "modes", "the case has no mode, so it would never run")?;
    for name in case.environment.keys() {
        let problem = format!("a case may set {}, but not {name}", VARIABLES.join(", "));
        require(VARIABLES.contains(&name.as_str()), &format!("environment.{name}"), problem)?;
    }
    each("steps", &case.steps, |it| step(case, it))?;
    require(
        case.steps.iter().any(Step::expects_something),
        "steps",
        "the case expects nothing; give a step an `expect`, such as `{result: SUCCESS}`",
    )
}

fn step(case: &Case, step: &Step) -> Checked {
    within("expect", expectations(&step.action, &step.expect))?;
    within("simulator", expectations(&step.action, &step.simulator))?;
    within(step.action.key(), arguments(case, &step.action))
}

/// Refuses what could never be checked, or could never fail.
fn expectations(action: &Action, expect: &Expect) -> Checked {
    let results = expect.result.as_deref().unwrap_or(&[Code::SUCCESS]);
    require(!results.is_empty(), "result", "no result is allowed")?;
    let (kind, understood) = (action.key(), action.understands());
    for key in expect.keys() {
        let problem =
            format!("a `{kind}` step cannot expect `{key}`; it has: {}", understood.join(", "));
        require(understood.contains(&key), key, problem)?;
        let checked = results.contains(&Code::SUCCESS) || !NEED_SUCCESS.contains(&key);
        require(checked, key, format!("`{key}` is never checked, since the step must fail"))?;
    }
    for (key, texts) in [("log", &expect.log), ("log_lacks", &expect.log_lacks)] {
        let blank = texts.as_ref().is_some_and(|it| it.is_empty() || it.contains(&String::new()));
        require(!blank, key, format!("`{key}` needs some text; there is also `log_empty`"))?;
    }
    require(expect.markers != Some(Vec::new()), "markers", "`markers` needs a value")
}

fn arguments(case: &Case, action: &Action) -> Checked {
    use Parameter::*;
    match action {
        Action::Create(it) => create(case, it),
        Action::DynamicLink(it) => omits(&it.omit, &[PhModules, PhLinkLog]),
        Action::Kernel(it) => omits(&it.omit, &[HModule, PKernelName]),
        Action::GlobalPointer(it) => omits(&it.omit, &[PSize, Pptr]),
        Action::KernelName(it) => query_size(it.size),
        Action::KernelNames(it) | Action::BuildLog(it) | Action::NativeBinary(it) => {
            query_size(it.size)
        }
        Action::Destroy(it) => destroy(it),
        Action::Launch(it) => launch(it),
        Action::Replay(it) => replay(case, it),
        Action::Allocate(it) => has_values(it.data()),
        Action::Read(it) => has_values(it.data()),
        Action::List(it) => commands::list(it),
        Action::Append(it) => {
            commands::append(it)?;
            it.launch.iter().try_for_each(|it| within("launch", launch(it)))
        }
        Action::Image(it) => commands::image(it),
        Action::Peer(it) => peer(case, it),
        _ => programs::arguments(case, action),
    }
}

fn peer(case: &Case, peer: &Peer) -> Checked {
    require(!peer.steps.is_empty(), "steps", "the second process has no steps")?;
    each("steps", &peer.steps, |it| {
        require(!matches!(it.action, Action::Peer(_)), "peer", "a peer cannot start another")?;
        step(case, it)
    })
}

fn omits(omitted: &[Parameter], possible: &[Parameter]) -> Checked {
    let names = serde_json::json!(possible).to_string().replace(['"', '[', ']'], "");
    let problem = format!("this step can omit only {}", names.replace(',', ", "));
    require(omitted.iter().all(|it| possible.contains(it)), "omit", problem)
}

fn query_size(size: Option<usize>) -> Checked {
    const LIMIT: usize = 1 << 26;
    require(size.unwrap_or(0) <= LIMIT, "size", format!("the size is at most {LIMIT}"))
}

fn create(case: &Case, create: &Create) -> Checked {
    use Parameter::*;
    omits(&create.omit, &[PInputModule, PInputModules, InputSizes, PhBuildLog])?;
    require(create.threads != Some(0), "threads", "at least one thread is needed")?;
    let in_descriptor = create.omit.iter().any(|it| matches!(it, PInputModules | InputSizes));
    require(
        !in_descriptor || case.modes.iter().all(|mode| create.uses_descriptor(*mode)),
        "omit",
        "that is a field of the program descriptor; add `descriptor: true`",
    )?;
    require(
        create.descriptor != Some(false) || (create.inputs.len() == 1 && create.outer.is_none()),
        "descriptor",
        "without the program descriptor there is exactly one input, and no `outer`",
    )?;
    each("inputs", &create.inputs, |it| input(case, it))?;
    create.outer.iter().try_for_each(|outer| {
        outer.input.iter().try_for_each(|it| within("outer.input", input(case, it)))?;
        within("outer", constants(outer.constants.as_deref()))
    })
}

fn destroy(destroy: &Destroy) -> Checked {
    omits(&destroy.omit, &[Parameter::HModule])?;
    let named = [&destroy.module, &destroy.kernel, &destroy.log, &destroy.object]
        .into_iter()
        .flatten()
        .count();
    let objects = named + usize::from(destroy.context) + destroy.omit.len();
    require(
        objects == 1,
        "",
        "give exactly one of `module`, `kernel`, `log`, `object`, `context` and `omit`",
    )
}

fn launch(launch: &Launch) -> Checked {
    let both = launch.module.is_some() && launch.program.is_some();
    require(!both, "program", "give `module` or `program`, not both")?;
    for (key, sizes) in [("items", &launch.items), ("group", &launch.group)] {
        require(sizes.len() <= 3, key, "there are at most three dimensions")?;
        require(!sizes.contains(&0), key, "a size cannot be 0")?;
    }
    let (items, group) = launch.range();
    let divides = items.iter().zip(group).all(|(items, group)| items % group == 0);
    require(divides, "group", "`items` must be a multiple of `group` in each dimension")?;
    each("args", &launch.args, argument)
}

fn replay(case: &Case, replay: &Replay) -> Checked {
    each("args", &replay.args, |it| {
        require(it.bytes.is_none() || it.local.is_none(), "", "give either `bytes` or `local`")
    })?;
    each("buffers", &replay.buffers, |buffer| {
        require(buffer.size > 0, "size", "a buffer cannot be empty")?;
        [("before", &buffer.before), ("after", buffer.expected())].iter().try_for_each(
            |(key, file)| {
                require(
                    case.resolve(file).is_file(),
                    key,
                    format!("there is no file {}", file.display()),
                )
            },
        )
    })
}

fn argument(argument: &Argument) -> Checked {
    let data = valid("", argument.data())?;
    let kinds = [
        data.is_some(),
        argument.buffer.is_some(),
        argument.object.is_some(),
        argument.local.is_some(),
        argument.unset,
    ];
    require(
        kinds.iter().filter(|given| **given).count() == 1,
        "",
        "an argument is exactly one of: values such as `u32: [1, 2]`, `buffer`, `object`, `local`, \
         `unset`",
    )?;
    require(data.as_ref().is_none_or(|it| !it.bytes.is_empty()), "", "a buffer cannot be empty")?;
    let expects = argument.expects();
    let stray = !expects && (argument.marker || argument.tolerance.is_some());
    require(!stray, "", "`marker` and `tolerance` need an `expect`")?;
    let buffer = data.filter(|data| !data.scalar && !argument.by_value);
    require(
        buffer.is_some() || argument.buffer.is_some() || (!expects && argument.offset == 0),
        "expect",
        "only a buffer has `expect` or `offset`; write its values as a list, such as `u32: [0]`",
    )?;
    let Some(buffer) = buffer else { return Ok(()) };
    argument.expected().try_for_each(|values| {
        let count = valid("expect", Data::new(buffer.element, values))?.bits().count();
        let held = buffer.bits().count();
        require(count == held, "expect", format!("the buffer has {held} values, not {count}"))
    })
}
