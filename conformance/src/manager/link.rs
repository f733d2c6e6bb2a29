//! `sycl::link`, ordinary and fast.

use super::adapter::{Imports, Program};
use super::bundle::{Content, Unit, native_for, wrong_state};
use super::graph::{self, Group, Offer};
use super::{Bundle, Error, Manager, Modules, RuntimeImage};
use std::collections::BTreeSet;
use std::ptr;
use std::sync::Arc;
use zesim_offload::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// Links SPIR-V only.
    Ordinary,
    /// Prefers a SYCLBIN's native images, and joins them by dynamic linking.
    Fast,
}

/// An image in the link graph.
#[derive(Clone, Copy)]
enum Node<'b> {
    Object(&'b Program),
    Native(&'b RuntimeImage),
}

impl<'b> Node<'b> {
    fn image(self) -> &'b RuntimeImage {
        match self {
            Self::Object(program) => &program.image,
            Self::Native(image) => image,
        }
    }
}

impl Manager<'_> {
    /// Every `Error::Invalid` comes before the first module is made.
    pub fn link(
        &self,
        bundles: &[&Bundle],
        devices: &[usize],
        kind: LinkKind,
    ) -> Result<Bundle, Error> {
        let infos = self.infos(devices)?;
        let units = check_bundles(bundles, devices)?;

        let mut nodes = Vec::new();
        let mut offers = Vec::new();
        for (&device, info) in devices.iter().zip(infos) {
            let mut images = BTreeSet::new();
            for (bundle, units) in bundles.iter().zip(&units) {
                let native = if kind == LinkKind::Fast { native_for(bundle, info) } else { vec![] };
                images.extend(offered(&native, units).map(|node| index_of(node, &mut nodes)));
            }
            offers.push(Offer { device, info, images });
        }
        let images: Vec<_> = nodes.iter().map(|node| node.image()).collect();
        let groups = graph::plan(&images, &offers)?;

        let mut modules = self.link_embedded(&units, devices)?;
        for group in groups {
            modules.extend(self.link_group(&group, &nodes)?);
        }
        Ok(Bundle {
            context: bundles.first().map(|bundle| bundle.context.clone()).unwrap_or_default(),
            constants: bundles.iter().flat_map(|bundle| bundle.constants.clone()).collect(),
            ..Bundle::new(devices, Content::Executable(modules))
        })
    }

    /// Each is linked alone with its dependencies, because the ids of their specialization
    /// constants collide and per-kernel images repeat common code.
    fn link_embedded(&self, units: &[Objects], devices: &[usize]) -> Result<Modules, Error> {
        let mut modules = Modules::new();
        let mut done: Vec<&Arc<Program>> = Vec::new();
        for unit in units.iter().copied().flatten() {
            let Unit::Embedded(programs) = unit else { continue };
            let devices = self.suited(devices, programs.iter().map(|program| &program.image));
            if devices.is_empty() || done.iter().any(|main| Arc::ptr_eq(main, &programs[0])) {
                continue;
            }
            done.push(&programs[0]);
            let programs: Vec<_> = programs.iter().map(Arc::as_ref).collect();
            modules.extend(self.adapter.link(&programs, &devices, "", Imports::Refuse)?);
        }
        Ok(modules)
    }

    fn link_group(&self, group: &Group, nodes: &[Node]) -> Result<Modules, Error> {
        let (adapter, devices) = (&self.adapter, &group.devices);
        let mut modules = Modules::new();
        let mut objects = Vec::new();
        for &index in &group.images {
            match nodes[index] {
                Node::Object(program) => objects.push(program),
                Node::Native(image) => {
                    let program = adapter.create(image.clone());
                    modules.extend(adapter.build(&program, devices, "", Imports::Allow)?);
                }
            }
        }
        if modules.is_empty() {
            return adapter.link(&objects, devices, "", Imports::Refuse);
        }
        if !objects.is_empty() {
            modules.extend(adapter.link(&objects, devices, "", Imports::Allow)?);
        }
        adapter.dynamic_link(&modules, devices)?;
        Ok(modules)
    }
}

/// The content of a bundle in object state.
type Objects<'b> = &'b [Unit<Arc<Program>>];

fn check_bundles<'b>(bundles: &[&'b Bundle], devices: &[usize]) -> Result<Vec<Objects<'b>>, Error> {
    let check = |bundle: &&'b Bundle| {
        if bundle.context != bundles[0].context {
            return Err(Error::Invalid("the bundles belong to different contexts".into()));
        }
        if let Some(device) = devices.iter().find(|device| !bundle.devices.contains(device)) {
            return Err(Error::Invalid(format!("one of the bundles is not for device {device}")));
        }
        match &bundle.content {
            Content::Object(units) => Ok(units.as_slice()),
            _ => Err(wrong_state("a link", State::Object, bundle.state())),
        }
    };
    bundles.iter().map(check).collect()
}

/// A bundle's native images, and those of its SPIR-V images that none of them replaces.
fn offered<'b>(
    native: &[&'b Arc<RuntimeImage>],
    units: Objects<'b>,
) -> impl Iterator<Item = Node<'b>> {
    let objects = units.iter().filter_map(|unit| match unit {
        Unit::Syclbin(program) if !native.iter().any(|image| image.overlaps(&program.image)) => {
            Some(Node::Object(program))
        }
        _ => None,
    });
    native.iter().map(|image| Node::Native(image)).chain(objects)
}

/// Goes by identity: a bundle that is passed twice counts once, but a file loaded twice does not.
fn index_of<'b>(node: Node<'b>, nodes: &mut Vec<Node<'b>>) -> usize {
    nodes.iter().position(|known| ptr::eq(known.image(), node.image())).unwrap_or_else(|| {
        nodes.push(node);
        nodes.len() - 1
    })
}
