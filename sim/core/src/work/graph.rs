//! Graphs: commands that were recorded from immediate lists, to run any number of times.

use super::command::{Command, origin};
use super::event::{Event, EventTraits};
use super::list::List;
use super::queue::{Queue, QueueTraits};
use crate::error::{Result, require};
use crate::home::Home;
use crate::lifetime::Lifetime;
use crate::platform::Platform;
use crate::schedule::Job;
use crate::stack::Stack;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::sync::Arc;

/// Each list that took part is a branch. The one that began the recording is branch 0.
#[derive(Clone, Default)]
pub struct Graph {
    branches: Vec<Branch>,
    /// In the order in which they were appended.
    nodes: Vec<Node>,
    /// The last node to signal each event, by the event's address.
    signallers: FxHashMap<usize, usize>,
}

#[derive(Clone)]
struct Branch {
    home: Arc<Home>,
    traits: QueueTraits,
    last: Option<usize>,
}

#[derive(Clone)]
struct Node {
    branch: usize,
    command: Command,
    /// The node before it in its branch, and those that it waits for.
    after: Vec<usize>,
    origin: Option<Stack>,
}

pub struct ExecutableGraph {
    pub lifetime: Arc<Lifetime>,
    graph: Graph,
    /// For the branches after the first, which runs on the list that the graph is appended to.
    queues: Vec<Queue>,
    started: Arc<Event>,
    /// Of the last run. The lock makes runs take turns.
    ended: Mutex<Arc<Event>>,
}

fn address(event: &Arc<Event>) -> usize {
    Arc::as_ptr(event).addr()
}

impl Graph {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn add_branch(&mut self, list: &List) -> Result<usize> {
        let traits = list.queue()?.traits;
        require!(!traits.synchronous, InvalidArgument, "a synchronous list cannot record a graph");
        self.branches.push(Branch { home: list.home.clone(), traits, last: None });
        Ok(self.branches.len() - 1)
    }

    pub fn record(&mut self, branch: usize, command: Command) {
        let (index, Branch { home, last, .. }) = (self.nodes.len(), &mut self.branches[branch]);
        let awaited = command.waits.iter().filter_map(|it| self.signallers.get(&address(it)));
        let after = last.replace(index).into_iter().chain(awaited.copied()).collect();
        self.signallers.extend(command.signal.as_ref().map(|event| (address(event), index)));
        self.nodes.push(Node { branch, command, after, origin: origin(home) });
    }

    /// Whether the first branch waits for all the work of the others.
    pub fn is_joined(&self) -> bool {
        let mut reached = Vec::from_iter(self.nodes.iter().map(|node| node.branch == 0));
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if reached[index] {
                node.after.iter().for_each(|&earlier| reached[earlier] = true);
            }
        }
        let is_work = |node: &Node| node.command.operation.is_work();
        self.nodes.iter().zip(reached).all(|(node, reached)| reached || !is_work(node))
    }

    /// In Graphviz's language. `detailed` adds the arguments of kernels.
    pub fn to_dot(&self, detailed: bool) -> String {
        let mut text = String::from("digraph {\n");
        for (index, Node { branch, command, after, .. }) in self.nodes.iter().enumerate() {
            let mut lines = vec![format!("list {branch}: {}", command.operation.name())];
            if let Some(launch) = command.operation.as_launch().filter(|_| detailed) {
                lines.extend(launch.describe_arguments());
            }
            let label = lines.join("\n").replace('\\', "\\\\").replace('"', "\\\"");
            let _ =
                writeln!(text, "  n{index} [shape=box, label=\"{}\"];", label.replace('\n', "\\n"));
            after.iter().for_each(|earlier| _ = writeln!(text, "  n{earlier} -> n{index};"));
        }
        text + "}\n"
    }
}

impl ExecutableGraph {
    pub fn new(platform: &Arc<Platform>, mut graph: Graph, source: &Arc<Lifetime>) -> Self {
        let new_event = || Arc::new(Event::counter_based(platform.clone(), EventTraits::default()));
        let mut own = FxHashMap::default();
        for Node { command: Command { waits, signal, .. }, .. } in &mut graph.nodes {
            for event in waits.iter_mut().chain(signal) {
                let key = address(event);
                let is_internal = event.is_counter_based() && !event.traits.crosses_graphs;
                if is_internal && graph.signallers.contains_key(&key) {
                    *event = own.entry(key).or_insert_with(new_event).clone();
                }
            }
        }
        let lifetime = Lifetime::new("executable graph", Some(source));
        let queue = |it: &Branch| Queue::within(it.home.clone(), it.traits, lifetime.clone());
        let queues = graph.branches.iter().skip(1).map(queue).collect();
        Self { started: new_event(), ended: Mutex::new(new_event()), queues, graph, lifetime }
    }

    /// Runs it on an immediate list, between the events of a command that does nothing else.
    pub fn run(&self, list: &List, command: Command) -> Result<()> {
        let first = list.queue()?;
        let group = first.traits.group;
        let recorded = self.graph.branches.first().map_or(group, |branch| branch.traits.group);
        require!(
            recorded == group,
            InvalidArgument,
            "the graph was recorded in queue group {recorded}, and the list is of group {group}"
        );
        list.check(&command)?;
        let (Command { mut waits, signal, .. }, ended) = (command, self.ended.lock());
        let queues = Vec::from_iter([first].into_iter().chain(&self.queues));
        let waiting = |waits| Command { waits, ..Command::default() };
        let signalling =
            |event: &Arc<Event>| Command { signal: Some(event.clone()), ..Command::default() };

        waits.push(ended.clone());
        let start = first.job(Command { waits, ..signalling(&self.started) });
        let mut jobs = vec![vec![start]];
        jobs.extend(self.queues.iter().map(|it| vec![it.job(waiting(vec![self.started.clone()]))]));
        for Node { branch, command, origin, .. } in &self.graph.nodes {
            let (home, in_order) =
                (&queues[*branch].home, self.graph.branches[*branch].traits.in_order);
            let appended = command.clone().bind(home, in_order, origin.clone());
            jobs[*branch].push(appended.job(home, &[&self.lifetime, &first.lifetime], None));
        }
        let mut ends = Vec::new();
        for (queue, jobs) in self.queues.iter().zip(jobs.split_off(1)) {
            let end = Arc::new(Event::counter_based(queue.home.platform().clone(), <_>::default()));
            queue.submit(jobs.into_iter().chain([queue.job(signalling(&end))]).collect())?;
            ends.push(end);
        }
        let last = [waiting(ends), signalling(&ended), Command { signal, ..Command::default() }];
        let mut jobs =
            Vec::from_iter(jobs.into_iter().flatten().chain(last.map(|it| first.job(it))));
        Job::time_as_one(&mut jobs);
        first.submit(jobs)
    }
}
