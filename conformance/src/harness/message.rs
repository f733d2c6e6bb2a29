//! What a worker writes for the process that started it, one JSON line each.

use crate::{Event, Outcome};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Event(Event),
    Outcome(Outcome),
}
