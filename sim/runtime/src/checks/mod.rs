//! The host's side of each check: what it keeps, and what it makes of the code's requests.

mod bounds;
mod misuse;
mod observe;
mod probes;
mod race;
mod uninit;
