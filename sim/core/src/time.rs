//! The clock of the host and of every device.

/// In nanoseconds.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid. The clock is the one that Intel's driver reports for the host.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// When a command began and ended, by [`now`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    /// Lets it last a tick of the coarsest GPU timer, since no command on a GPU ends as it begins.
    pub(crate) fn since(start: u64) -> Self {
        const TICK: u64 = 84;
        loop {
            let end = now();
            if end >= start + TICK {
                return Self { start, end };
            }
        }
    }
}
