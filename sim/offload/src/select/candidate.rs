//! The files and members among which a link chooses.

use crate::error::Result;
use crate::{DeviceImage, Origin, Symbols};

/// What is taken or left as a whole: a file named as an input, or an archive member.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub origin: Origin,
    pub input: usize,
    pub images: Vec<DeviceImage>,
    /// The images for targets other than the chosen one.
    pub other_images: Vec<DeviceImage>,
    pub host: Symbols,
    /// Only read if there are members to choose among.
    pub device: Symbols,
    pub taken: Option<Reason>,
}

#[derive(Clone, Debug)]
pub(super) enum Reason {
    Named,
    WholeArchive,
    Undefined(String),
    Needed { by: usize, symbol: String, side: Side },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Host,
    Device,
}

pub(super) fn symbols_of<'i>(images: impl IntoIterator<Item = &'i DeviceImage>) -> Result<Symbols> {
    let mut symbols = Symbols::default();
    for image in images {
        symbols.extend(image.symbols()?);
    }
    Ok(symbols.tidied())
}
