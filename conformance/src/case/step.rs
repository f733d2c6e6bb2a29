//! A step: one action, and what must come of it.

use super::forms::{arguments, is_default, parse_scalar};
use super::{
    Expect, Requirements, calls, commands, images, memory, programs, replay, virtual_memory,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    /// What every driver must give.
    pub expect: Expect,
    /// What the simulator must give, key by key in place of `expect`.
    pub simulator: Expect,
    /// On a driver that lacks any of this, the step is left out.
    pub requires: Requirements,
}

impl Step {
    pub fn new(action: Action, expect: Expect) -> Self {
        Self { action, expect, simulator: Expect::default(), requires: Requirements::default() }
    }

    /// The action and what it is about, such as `create app`.
    pub(crate) fn heading(&self) -> String {
        let (action, step) = (self.action.key(), serde_json::json!(self));
        let keys = [
            "name", "kernel", "module", "program", "buffer", "from", "log", "list", "queue",
            "object",
        ];
        let subject = keys.iter().find_map(|key| step[action][key].as_str());
        subject.map_or_else(|| action.to_owned(), |subject| format!("{action} {subject}"))
    }

    pub(super) fn expects_something(&self) -> bool {
        self.reads() || !self.simulator.or(&self.expect).keys().is_empty()
    }

    /// Whether the action itself states values that must come back.
    pub(crate) fn reads(&self) -> bool {
        match &self.action {
            Action::Launch(launch) => launch.args.iter().any(memory::Argument::expects),
            Action::Read(_) | Action::Replay(_) => true,
            Action::Peer(peer) => peer.steps.iter().any(Self::expects_something),
            _ => false,
        }
    }
}

arguments! {
    /// Starts a second process on the same driver, and waits until it has taken its steps.
    Peer("a map",
        /// The buffers and event pools that it opens by IPC handle. They keep their names there.
        share: Vec<String>,
        steps: Vec<Step>
    ) {
        /// It gets only the handles' bytes, and inherits no descriptor that they begin with.
        by_value: bool,
    }
}

/// Each line is a step's key, its arguments, and the keys of `expect` that it understands besides
/// `result` and those about the log.
macro_rules! actions {
    ($($key:ident => $variant:ident($arguments:ty) [$($understood:ident)*],)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Action {
            $($variant($arguments),)*
        }

        const ACTIONS: &[&str] = &[$(stringify!($key)),*];

        impl Action {
            /// The key that the action is written with.
            pub fn key(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => stringify!($key),)*
                }
            }

            pub(super) fn understands(&self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant(_) => {
                        &["result", "log", "log_lacks", "log_empty", $(stringify!($understood)),*]
                    })*
                }
            }

            fn read<'de, A: MapAccess<'de>>(key: &str, map: &mut A) -> Result<Self, A::Error> {
                match key {
                    $(stringify!($key) => map.next_value().map(Self::$variant),)*
                    _ => Err(de::Error::unknown_field(key, ACTIONS)),
                }
            }

            fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                match self {
                    $(Self::$variant(it) => map.serialize_entry(self.key(), it),)*
                }
            }

            fn schemas(generator: &mut SchemaGenerator) -> Vec<Schema> {
                vec![$(generator.subschema_for::<$arguments>()),*]
            }
        }
    };
}

actions! {
    create => Create(calls::Create) [imports kernels],
    dynamic_link => DynamicLink(calls::DynamicLink) [],
    properties => Properties(calls::Properties) [imports kernels],
    inspect_linkage => InspectLinkage(calls::InspectLinkage) [],
    kernel => Kernel(calls::Kernel) [],
    kernel_name => KernelName(calls::KernelName) [size text],
    kernel_names => KernelNames(calls::Query) [size kernels order],
    build_log => BuildLog(calls::Query) [size],
    native_binary => NativeBinary(calls::Query) [markers same_as],
    function_pointer => FunctionPointer(calls::FunctionPointer) [],
    global_pointer => GlobalPointer(calls::GlobalPointer) [size],
    destroy => Destroy(calls::Destroy) [],
    launch => Launch(memory::Launch) [],
    replay => Replay(replay::Replay) [],
    allocate => Allocate(memory::Allocate) [],
    copy => Copy(memory::MemoryCopy) [],
    read => Read(memory::Read) [],
    free => Free(memory::Free) [],
    queue => Queue(commands::Queue) [],
    list => List(commands::List) [],
    pool => Pool(commands::Pool) [],
    fence => Fence(commands::Fence) [],
    append => Append(Box<commands::Append>) [],
    execute => Execute(commands::Execute) [],
    wait => Wait(commands::Wait) [],
    status => Status(commands::Subject) [],
    signal => Signal(commands::Subject) [],
    reset => Reset(commands::Subject) [],
    reserve => Reserve(virtual_memory::Pages) [],
    physical => Physical(virtual_memory::Pages) [],
    map => Map(virtual_memory::Map) [],
    unmap => Unmap(virtual_memory::Span) [],
    set_access => SetAccess(virtual_memory::SetAccess) [],
    get_access => GetAccess(virtual_memory::Span) [size text],
    image => Image(images::Image) [],
    sampler => Sampler(images::Sampler) [],
    peer => Peer(Peer) [],
    program => Program(Box<programs::Program>)
        [error false_error calls modules kernels unresolved members warnings],
    bundle => Bundle(programs::Bundle) [error calls modules unresolved],
    syclbin => Syclbin(programs::Syclbin) [error false_error calls modules kernels unresolved],
    compile => Compile(programs::FromInput) [error calls modules constants],
    build => Build(programs::FromInput)
        [error false_error calls modules kernels unresolved constants],
    link => Link(programs::Link) [error calls modules kernels unresolved constants],
    link_concurrently => LinkConcurrently(programs::LinkConcurrently)
        [error modules kernels unresolved],
}

impl Action {
    /// The name that the step gives to what it makes.
    pub(crate) fn defines(&self) -> Option<&str> {
        match self {
            Self::Create(it) => Some(&it.name),
            Self::Kernel(it) => Some(&it.name),
            Self::GlobalPointer(it) => Some(&it.name),
            Self::Allocate(it) => Some(&it.name),
            Self::Queue(it) => Some(&it.name),
            Self::List(it) => Some(&it.name),
            Self::Pool(it) => Some(&it.name),
            Self::Fence(it) => Some(&it.name),
            Self::Reserve(it) | Self::Physical(it) => Some(&it.name),
            Self::Image(it) => Some(&it.name),
            Self::Sampler(it) => Some(&it.name),
            Self::Program(it) => Some(&it.name),
            Self::Bundle(it) => Some(&it.name),
            Self::Syclbin(it) => Some(&it.name),
            Self::Compile(it) | Self::Build(it) => Some(&it.name),
            Self::Link(it) => Some(&it.name),
            _ => None,
        }
    }
}

const MODIFIERS: [&str; 3] = ["expect", "simulator", "requires"];

/// A step's key, checked as it is read so that the error has its line.
struct Key(&'static str);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer, "a step's key", |text| {
            let keys = || ACTIONS.iter().chain(&MODIFIERS);
            keys().find(|key| **key == text).map(|key| Key(key)).ok_or_else(|| {
                let keys: Vec<_> = keys().map(|key| format!("`{key}`")).collect();
                format!("unknown field `{text}`, expected one of {}", keys.join(", "))
            })
        })
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(StepVisitor)
    }
}

struct StepVisitor;

impl<'de> Visitor<'de> for StepVisitor {
    type Value = Step;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a step, such as `create: {name: app, inputs: [a.spv]}`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Step, A::Error> {
        let mut action: Option<Action> = None;
        let (mut expect, mut simulator, mut requires) = Default::default();
        let mut seen = Vec::new();
        while let Some(Key(key)) = map.next_key()? {
            match (key, &action) {
                _ if seen.contains(&key) => return Err(de::Error::duplicate_field(key)),
                ("expect", _) => expect = map.next_value()?,
                ("simulator", _) => simulator = map.next_value()?,
                ("requires", _) => requires = map.next_value()?,
                (_, None) => action = Some(Action::read(key, &mut map)?),
                (_, Some(first)) => {
                    return Err(de::Error::custom(format_args!(
                        "a step has one action, but this has `{}` and `{key}`; begin each with `- `",
                        first.key()
                    )));
                }
            }
            seen.push(key);
        }
        let action = action.ok_or_else(|| {
            de::Error::custom(format_args!("a step needs an action: {}", ACTIONS.join(", ")))
        })?;
        Ok(Step { action, expect, simulator, requires })
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.action.write(&mut map)?;
        if !is_default(&self.requires) {
            map.serialize_entry("requires", &self.requires)?;
        }
        for (key, expect) in [("expect", &self.expect), ("simulator", &self.simulator)] {
            if !is_default(expect) {
                map.serialize_entry(key, expect)?;
            }
        }
        map.end()
    }
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schemas = Action::schemas(generator);
        let expect = generator.subschema_for::<Expect>();
        schemas.extend([expect.clone(), expect, generator.subschema_for::<Requirements>()]);
        let keys = ACTIONS.iter().chain(&MODIFIERS).map(|key| (*key).to_owned());
        let properties: serde_json::Map<_, _> =
            keys.zip(schemas.into_iter().map(Schema::to_value)).collect();
        let one_action: Vec<_> =
            ACTIONS.iter().map(|key| serde_json::json!({"required": [key]})).collect();
        json_schema!({
            "description": "One action. `expect` is what every driver must give, and `simulator` \
                what the simulator must. A driver that lacks what it `requires` leaves it out.",
            "type": "object",
            "properties": properties,
            "additionalProperties": false,
            "oneOf": one_action,
        })
    }
}
