//! External semaphores. With no graphics driver to export one, they are files of Linux's own.

use super::event::{Event, EventTraits, Kind};
use crate::error::{Error, ErrorKind, Result, require};
use crate::lifetime::Lifetime;
use crate::memory::SharedFile;
use crate::platform::Platform;
use crate::schedule::Remote;
use crate::time::{Span, now};
use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};

pub struct Semaphore {
    pub lifetime: Arc<Lifetime>,
    platform: Arc<Platform>,
    file: SharedFile,
    /// A file that begins with its value. Otherwise an `eventfd`, which a wait empties.
    is_timeline: bool,
}

/// One wait or signal.
struct Point {
    semaphore: Arc<Semaphore>,
    value: u64,
    reached: OnceLock<Span>,
}

impl Semaphore {
    pub fn import(platform: Arc<Platform>, descriptor: RawFd, is_timeline: bool) -> Result<Self> {
        let file = SharedFile::import(descriptor).map_err(|error| {
            Error::new(ErrorKind::InvalidArgument, format!("descriptor {descriptor}: {error}"))
        })?;
        let name = fs::read_link(format!("/proc/self/fd/{descriptor}")).unwrap_or_default();
        let usable = match is_timeline {
            true => file.size().is_ok_and(|size| size >= 8),
            false => name.as_os_str() == "anon_inode:[eventfd]",
        };
        require!(
            usable,
            Unsupported,
            "{} is no semaphore that zesim knows: a binary one is an eventfd, and a timeline a \
             file that begins with its 64-bit value",
            name.display()
        );
        Ok(Self { lifetime: Lifetime::new("semaphore", None), platform, file, is_timeline })
    }

    /// An event for one command, which waits for `value` or signals it.
    pub fn point(self: Arc<Self>, value: u64) -> Event {
        let traits = EventTraits { parent: Some(self.lifetime.clone()), ..EventTraits::default() };
        let platform = self.platform.clone();
        let point = Point { semaphore: self, value, reached: OnceLock::new() };
        Event::remote(platform, Kind::Plain, traits, point)
    }
}

impl Point {
    fn try_to_pass(&self) -> io::Result<bool> {
        let (mut file, mut bytes) = (self.semaphore.file.file()?, [0; 8]);
        if self.semaphore.is_timeline {
            file.read_exact_at(&mut bytes, 0)?;
            return Ok(u64::from_ne_bytes(bytes) >= self.value);
        }
        let mut request = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one request.
        let is_set = unsafe { libc::poll(&mut request, 1, 0) } == 1;
        Ok(is_set && file.read_exact(&mut bytes).is_ok())
    }

    fn signal(&self) -> io::Result<()> {
        let mut file = self.semaphore.file.file()?;
        match self.semaphore.is_timeline {
            true => file.write_all_at(&self.value.to_ne_bytes(), 0),
            false => file.write_all(&1_u64.to_ne_bytes()),
        }
    }
}

impl Remote for Point {
    fn read(&self) -> Result<Option<Span>> {
        let lost =
            |error| Error::new(ErrorKind::DeviceLost, format!("a semaphore failed: {error}"));
        if self.reached.get().is_none() && self.try_to_pass().map_err(lost)? {
            self.reached.get_or_init(|| Span::since(now()));
        }
        Ok(self.reached.get().copied())
    }

    fn set(&self, span: Option<Span>) {
        if let Some(Err(error)) = span.map(|_| self.signal()) {
            let _ = writeln!(io::stderr(), "zesim: warning: cannot signal a semaphore: {error}");
        }
    }
}
