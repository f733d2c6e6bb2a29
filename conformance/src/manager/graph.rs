//! Decides which images of a `sycl::link` go into which program, for which devices.

use super::{DeviceInfo, Error, RuntimeImage};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What one device is offered, as indices into the link's images.
pub(super) struct Offer<'a> {
    pub device: usize,
    pub info: &'a DeviceInfo,
    pub images: BTreeSet<usize>,
}

/// Images that are linked together, once for each of the devices.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Group {
    pub devices: Vec<usize>,
    pub images: BTreeSet<usize>,
}

/// From an importer to the exporter of one of its imports.
type Edge = (usize, usize);

pub(super) fn plan(images: &[&RuntimeImage], offers: &[Offer]) -> Result<Vec<Group>, Error> {
    let mut all_edges = Vec::new();
    let mut kept = Vec::new();
    for offer in offers {
        // The checks come first, so they count images that the device cannot use.
        check_kernels(images, &offer.images)?;
        let edges = edges(images, &offer.images)?;
        kept.push((offer.device, usable(images, offer, &edges)));
        all_edges.extend(edges);
    }

    let mut groups = BTreeMap::<Vec<usize>, BTreeSet<usize>>::new();
    for component in components(images.len(), &all_edges) {
        let mut devices_by_part = BTreeMap::<BTreeSet<usize>, Vec<usize>>::new();
        for (device, kept) in &kept {
            devices_by_part.entry(&component & kept).or_default().push(*device);
        }
        for (part, devices) in devices_by_part.into_iter().filter(|entry| !entry.0.is_empty()) {
            groups.entry(devices).or_default().extend(part);
        }
    }
    Ok(groups.into_iter().map(|(devices, images)| Group { devices, images }).collect())
}

fn check_kernels(images: &[&RuntimeImage], nodes: &BTreeSet<usize>) -> Result<(), Error> {
    owners(images, nodes, "kernel", |image| &image.symbols.kernels).map(drop)
}

/// The image that defines each name; two of them are an error.
fn owners<'i>(
    images: &[&'i RuntimeImage],
    nodes: &BTreeSet<usize>,
    kind: &str,
    names: impl Fn(&'i RuntimeImage) -> &'i [String],
) -> Result<HashMap<&'i str, usize>, Error> {
    let mut owners = HashMap::new();
    for &node in nodes {
        for name in names(images[node]) {
            if let Some(first) = owners.insert(name.as_str(), node) {
                let (first, second) = (&images[first].name, &images[node].name);
                let problem = format!("the {kind} `{name}` is in both `{first}` and `{second}`");
                return Err(Error::Invalid(problem));
            }
        }
    }
    Ok(owners)
}

fn edges(images: &[&RuntimeImage], nodes: &BTreeSet<usize>) -> Result<Vec<Edge>, Error> {
    let exporters = owners(images, nodes, "export", |image| &image.symbols.exports)?;
    let mut edges = Vec::new();
    for &node in nodes {
        for import in images[node].dependencies() {
            let Some(&exporter) = exporters.get(import) else {
                let importer = &images[node].name;
                let problem = format!("no image exports `{import}`, which `{importer}` imports");
                return Err(Error::Invalid(problem));
            };
            edges.push((node, exporter));
        }
    }
    Ok(edges)
}

/// Drops the images that the device cannot use and, transitively, their importers.
fn usable(images: &[&RuntimeImage], offer: &Offer, edges: &[Edge]) -> BTreeSet<usize> {
    let (mut kept, dropped): (BTreeSet<_>, _) =
        offer.images.iter().partition(|&&node| images[node].suits(offer.info));
    let mut dropped = Vec::from_iter(dropped);
    while let Some(node) = dropped.pop() {
        let importers = edges.iter().filter(|edge| edge.1 == node).map(|edge| edge.0);
        dropped.extend(importers.filter(|importer| kept.remove(importer)));
    }
    kept
}

fn components(count: usize, edges: &[Edge]) -> Vec<BTreeSet<usize>> {
    let mut neighbours = vec![Vec::new(); count];
    for &(importer, exporter) in edges {
        neighbours[importer].push(exporter);
        neighbours[exporter].push(importer);
    }
    let mut unseen: BTreeSet<_> = (0..count).collect();
    let mut components = Vec::new();
    while let Some(first) = unseen.pop_first() {
        let mut component = BTreeSet::new();
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            component.insert(node);
            pending.extend(neighbours[node].iter().filter(|next| unseen.remove(next)));
        }
        components.push(component);
    }
    components
}
