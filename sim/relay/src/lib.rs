//! libze_relay.so passes Level Zero calls on to one driver.
//!
//! It has a loader's exports, which include a driver's, and so serves in two places: in front of
//! the program as a `stand_in` for a missing loader, and behind a loader to `watch` a driver that
//! keeps no journal of its own.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod driver;
mod stand_in;
mod tables;
mod watch;

fn warn(text: &str) {
    use std::io::Write;
    _ = std::io::stderr().write_all(format!("zesim: warning: {text}\n").as_bytes());
}
