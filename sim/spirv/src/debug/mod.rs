//! What `OpLine` and the debug instruction sets say about a module's source.
//!
//! Nothing here can fail: a record that is missing or malformed is one that says nothing.

mod position;
mod records;
mod scopes;
mod types;

pub use position::{Declaration, Position};
pub use records::DebugInfo;
pub use scopes::{Frame, Scope, Step, Subprogram, Variable};
pub use types::{Encoding, Member, Type};
