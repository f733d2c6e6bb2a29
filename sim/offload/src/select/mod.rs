//! Chooses the device images for a link: load the inputs, settle on a target, resolve which
//! archive members are needed, then translate their bitcode.

mod explain;
mod load;
mod resolve;
mod translate;

use crate::error::Result;
use crate::image::{Image, Origin, Symbols};
use crate::target::Target;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Input {
    /// An object, archive or any other container.
    File(PathBuf),
    /// What follows `-l`: `abc` for `libabc.a`, or `:file`.
    Library(String),
    /// SPIR-V that is already in memory. It is linked as it is, whatever the target.
    Module { name: String, spirv: Vec<u8> },
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub inputs: Vec<Input>,
    /// `-L`.
    pub library_dirs: Vec<PathBuf>,
    /// Take every member of every archive.
    pub whole_archive: bool,
    /// `-u`: host or device symbols to treat as needed.
    pub undefined: Vec<String>,
    /// See [`Target::matches`]. It may be left out if the inputs have only one.
    pub target: Option<String>,
    /// The translator for bitcode, instead of the one on PATH or beside `icpx`.
    pub llvm_spirv: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Selected {
    /// What messages should call it, such as `libabc.a(a1.o)` or `partial.o[2]`.
    pub name: String,
    /// Its index in [`Request::inputs`].
    pub input: usize,
    /// SPIR-V or native code: bitcode has been translated.
    pub image: Image,
    unit: usize,
}

#[derive(Debug)]
pub struct Selection {
    /// In the order of the inputs and their members. It may be empty.
    pub images: Vec<Selected>,
    /// The archive members that give images, by name.
    pub members: Vec<String>,
    /// One for each file or member whose kernels are left out.
    pub warnings: Vec<String>,
    units: Vec<Unit>,
}

/// What is taken or left as a whole: a file named as an input, or an archive member.
#[derive(Debug)]
struct Unit {
    origin: Origin,
    input: usize,
    images: Vec<Image>,
    /// The images for targets other than the chosen one.
    other_images: Vec<Image>,
    host: Symbols,
    /// Only read if there are members to choose among.
    device: Symbols,
    taken: Option<Reason>,
}

#[derive(Clone, Debug)]
enum Reason {
    Named,
    WholeArchive,
    Undefined(String),
    Needed { by: usize, symbol: String, side: Side },
}

#[derive(Clone, Copy, Debug)]
enum Side {
    Host,
    Device,
}

/// Chooses the images that belong to the program.
///
/// An archive member is taken when the host link would take it, since its kernels then belong to
/// the program, or when a device symbol needs it. The order of inputs and members does not matter,
/// except that the first of several definitions wins.
pub fn select(request: &Request) -> Result<Selection> {
    let mut units = load::units(request)?;
    keep_target(&mut units, request.target.as_deref())?;
    if units.iter().any(|unit| unit.taken.is_none()) {
        for unit in &mut units {
            unit.device = symbols_of(&unit.images)?;
        }
        resolve::take_members(&mut units, &request.undefined);
    }

    let (mut images, mut members) = (Vec::new(), Vec::new());
    for (index, unit) in units.iter_mut().enumerate() {
        if unit.taken.is_none() || unit.images.is_empty() {
            continue;
        }
        members.extend(unit.origin.member().map(str::to_owned));
        let count = unit.images.len();
        for (position, image) in unit.images.drain(..).enumerate() {
            let name = match count {
                1 => unit.origin.to_string(),
                _ => format!("{}[{position}]", unit.origin),
            };
            images.push(Selected { name, input: unit.input, image, unit: index });
        }
    }
    translate::bitcode(&mut images, request.llvm_spirv.as_deref())?;
    let warnings = explain::warnings(&units, &images)?;
    for unit in &mut units {
        (unit.images, unit.other_images) = Default::default();
    }
    Ok(Selection { images, members, warnings, units })
}

fn keep_target(units: &mut [Unit], wanted: Option<&str>) -> Result<()> {
    let targets = units.iter().flat_map(|unit| &unit.images).map(|image| &image.target);
    let chosen = Target::choose(targets, wanted)?.cloned();
    let pattern = Target::parse(wanted.unwrap_or_default());
    for unit in units {
        let is_other = |image: &mut Image| {
            let is_chosen = chosen.as_ref().is_some_and(|chosen| image.target.is_same(chosen));
            !image.target.matches(&pattern) || (image.target.is_known() && !is_chosen)
        };
        unit.other_images = unit.images.extract_if(.., is_other).collect();
    }
    Ok(())
}

fn symbols_of<'i>(images: impl IntoIterator<Item = &'i Image>) -> Result<Symbols> {
    let mut symbols = Symbols::default();
    for image in images {
        symbols.extend(image.symbols()?);
    }
    Ok(symbols.tidied())
}
