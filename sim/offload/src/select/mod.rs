//! Chooses the device images for a link: load the inputs, settle on a target, resolve which
//! archive members are needed, then translate their bitcode.

mod candidate;
mod explain;
mod load;
mod request;
mod resolve;
mod selection;
mod translate;

use crate::DeviceImage;
use crate::error::Result;
use crate::target::Target;
use candidate::{Candidate, Reason, Side, symbols_of};

pub use request::{Input, Request};
pub use selection::{Selected, Selection};

/// Chooses the images that belong to the program.
///
/// An archive member is taken when the host link would take it, since its kernels then belong to
/// the program, or when a device symbol needs it. The order of inputs and members does not matter,
/// except that the first of several definitions wins.
pub fn select(request: &Request) -> Result<Selection> {
    let mut candidates = load::candidates(request)?;
    keep_target(&mut candidates, request.target.as_deref())?;
    if candidates.iter().any(|candidate| candidate.taken.is_none()) {
        for candidate in &mut candidates {
            candidate.device = symbols_of(&candidate.images)?;
        }
        resolve::take_members(&mut candidates, &request.undefined);
    }

    let (mut images, mut members) = (Vec::new(), Vec::new());
    for (index, candidate) in candidates.iter_mut().enumerate() {
        if candidate.taken.is_none() || candidate.images.is_empty() {
            continue;
        }
        members.extend(candidate.origin.member().map(str::to_owned));
        let count = candidate.images.len();
        for (position, image) in candidate.images.drain(..).enumerate() {
            let name = match count {
                1 => candidate.origin.to_string(),
                _ => format!("{}[{position}]", candidate.origin),
            };
            images.push(Selected { name, input: candidate.input, image, candidate: index });
        }
    }
    translate::bitcode(&mut images, request.llvm_spirv.as_deref())?;
    let warnings = explain::warnings(&candidates, &images)?;
    for candidate in &mut candidates {
        (candidate.images, candidate.other_images) = Default::default();
    }
    Ok(Selection { images, members, warnings, candidates })
}

fn keep_target(candidates: &mut [Candidate], wanted: Option<&str>) -> Result<()> {
    let targets =
        candidates.iter().flat_map(|candidate| &candidate.images).map(|image| &image.target);
    let chosen = Target::choose(targets, wanted)?.cloned();
    let pattern = Target::parse(wanted.unwrap_or_default());
    for candidate in candidates {
        let is_other = |image: &mut DeviceImage| {
            let is_chosen = chosen.as_ref().is_some_and(|chosen| image.target.is_same(chosen));
            !image.target.matches(&pattern) || (image.target.is_known() && !is_chosen)
        };
        candidate.other_images = candidate.images.extract_if(.., is_other).collect();
    }
    Ok(())
}
