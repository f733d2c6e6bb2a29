//! Finds modules that depend on each other.

use crate::imports::{Crate, Route};
use std::collections::{BTreeMap, BTreeSet};

pub struct Circle {
    /// Siblings, each with all that is below it, and perhaps their parent's own file.
    pub members: BTreeSet<String>,
    /// One import for each arrow between the members.
    pub evidence: Vec<String>,
}

pub fn circles(of: &Crate) -> Vec<Circle> {
    // One graph for each parent, whose nodes are the parent's own file and its children.
    let mut graphs = BTreeMap::<Route, BTreeMap<_, _>>::new();
    for (user, used) in of.uses() {
        let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
        let node = |route: &Route| name(&route[..route.len().min(shared + 1)]);
        let evidence = format!("{} uses {}", name(&user), name(&used));
        let graph = graphs.entry(user[..shared].to_vec()).or_default();
        graph.insert((node(&user), node(&used)), evidence);
    }
    graphs.values().flat_map(circles_in).collect()
}

fn name(route: &[String]) -> String {
    if route.is_empty() { "crate".to_owned() } else { route.join("::") }
}

fn circles_in(arrows: &BTreeMap<(String, String), String>) -> Vec<Circle> {
    let reached_from = |start: &String| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start.clone()]);
        while let Some(node) = pending.pop() {
            let next = arrows.keys().filter(|(from, _)| *from == node).map(|(_, to)| to.clone());
            pending.extend(next.filter(|to| reached.insert(to.clone())));
        }
        reached
    };
    let reach: BTreeMap<_, _> = arrows.keys().map(|(from, _)| (from, reached_from(from))).collect();
    let leads = |from: &String, to: &String| reach.get(from).is_some_and(|it| it.contains(to));
    let groups: BTreeSet<BTreeSet<_>> = (reach.iter())
        .map(|(node, reached)| reached.iter().filter(|it| leads(it, node)).cloned().collect())
        .collect();
    let circle = |members: BTreeSet<String>| {
        let inside = arrows.iter().filter(|((a, b), _)| members.contains(a) && members.contains(b));
        Circle { evidence: inside.map(|(_, import)| import.clone()).collect(), members }
    };
    groups.into_iter().filter(|members| !members.is_empty()).map(circle).collect()
}
