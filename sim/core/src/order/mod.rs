//! The `order` check. Commands run in some order that works; this judges what the API promised.
//!
//! A command is ordered after:
//! - what the host had waited for when it submitted the command, or signalled an event for it;
//! - the commands whose events it, or an earlier command of its queue, waited for;
//! - all earlier commands of its queue, if its list is in-order or a full barrier lies between;
//! - whatever those are ordered after.
//!
//! The host is one party with one clock, since its threads' mutexes cannot be seen.

mod clock;
mod conflict;
mod footprint;
mod landing;
mod ledger;
mod record;
mod shadow;
mod watch;

pub(crate) use clock::{Clock, first_id};
pub use footprint::Touch;
pub(crate) use footprint::Trace;
pub(crate) use ledger::Ledger;
pub(crate) use record::Record;
