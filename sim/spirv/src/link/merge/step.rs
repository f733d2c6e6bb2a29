//! The work list with which globals are copied.

use crate::link::Place;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Visit(Place),
    /// Find or write a type, a constant or a string, now that its operands are mapped.
    Share(Place),
    /// Write a variable or a forward pointer, whose id is settled.
    Write(Place),
    /// Find or write the declaration of a symbol that no input defines.
    Declare(Place),
    /// Make an import or a spare copy stand for the chosen definition.
    Bind(Place, Place),
}
