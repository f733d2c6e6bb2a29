//! Memory that other processes can map. It has no name, so a process that dies leaves nothing.

use super::os::READ_WRITE;
use crate::error::require;
use parking_lot::Mutex;
use std::fs::{self, File, Metadata};
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

pub struct SharedFile {
    own: Descriptor,
    /// The one that the program has been shown, and may have closed.
    lent: Mutex<Option<Descriptor>>,
}

/// Bytes of a shared file.
#[derive(Clone)]
pub struct Extent {
    pub file: Arc<SharedFile>,
    pub offset: u64,
    pub size: u64,
}

/// How another process finds a file, for as long as this one keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub process: u32,
    pub descriptor: RawFd,
    /// Device and inode, which tell the file from a later one under the same number.
    pub identity: [u64; 2],
}

/// Programs close descriptors that are not theirs, so the number is checked before each use.
struct Descriptor {
    file: ManuallyDrop<File>,
    identity: [u64; 2],
}

fn identity(metadata: Metadata) -> [u64; 2] {
    [metadata.dev(), metadata.ino()]
}

impl Descriptor {
    fn new(file: File) -> io::Result<Self> {
        Ok(Self { identity: identity(file.metadata()?), file: ManuallyDrop::new(file) })
    }

    fn get(&self) -> io::Result<&File> {
        let same = self.file.metadata().is_ok_and(|now| identity(now) == self.identity);
        same.then_some(&*self.file).ok_or(io::Error::other("the program closed its descriptor"))
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.get().is_ok() {
            // SAFETY: the field is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) };
        }
    }
}

impl SharedFile {
    /// A file of zeros.
    pub fn new(size: u64) -> io::Result<Self> {
        // SAFETY: the name is a C string.
        let file = match unsafe { libc::memfd_create(c"zesim".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => return Err(io::Error::last_os_error()),
            // SAFETY: a new descriptor has no other owner.
            descriptor => unsafe { File::from_raw_fd(descriptor) },
        };
        file.set_len(size)?;
        Self::of(file)
    }

    /// The file behind a descriptor, which stays the program's.
    pub fn import(descriptor: RawFd) -> io::Result<Self> {
        if descriptor < 0 {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        // SAFETY: it is only duplicated, which fails harmlessly if it is not open.
        Self::of(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?.into())
    }

    pub fn open(ticket: Ticket) -> io::Result<Self> {
        let Ticket { process, descriptor, .. } = ticket;
        let path = format!("/proc/{process}/fd/{descriptor}");
        let gone = || io::Error::other(format!("process {process} has ended or released it"));
        // Asking first keeps a stale ticket from opening some other file.
        match fs::metadata(&path).map(identity) {
            Ok(found) if found == ticket.identity => {}
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => return Err(gone()),
        }
        let file = Self::of(File::options().read(true).write(true).open(path)?)?;
        if file.own.identity == ticket.identity { Ok(file) } else { Err(gone()) }
    }

    /// Refuses a file that no zesim made, so that a stray number maps none of the program's.
    pub fn if_ours(self) -> io::Result<Self> {
        let name = fs::read_link(format!("/proc/self/fd/{}", self.own.get()?.as_raw_fd()))?;
        let is_ours = name.as_os_str().as_encoded_bytes().starts_with(b"/memfd:zesim");
        is_ours.then_some(self).ok_or(io::Error::other("it is not memory that zesim exported"))
    }

    fn of(file: File) -> io::Result<Self> {
        Ok(Self { own: Descriptor::new(file)?, lent: Mutex::default() })
    }

    pub fn ticket(&self) -> Ticket {
        let Descriptor { file, identity } = &self.own;
        Ticket { process: std::process::id(), descriptor: file.as_raw_fd(), identity: *identity }
    }

    /// A descriptor for the program, which lasts until it closes it or this is dropped.
    pub fn lend(&self) -> io::Result<RawFd> {
        let mut lent = self.lent.lock();
        if let Some(Ok(file)) = lent.as_ref().map(Descriptor::get) {
            return Ok(file.as_raw_fd());
        }
        // The stale one goes first, or it would take the new one's number for its own.
        *lent = None;
        Ok(lent.insert(Descriptor::new(self.own.get()?.try_clone()?)?).file.as_raw_fd())
    }

    pub fn size(&self) -> io::Result<u64> {
        Ok(self.own.get()?.metadata()?.len())
    }

    /// The file itself, for reading, writing or mapping it.
    pub fn file(&self) -> io::Result<&File> {
        self.own.get()
    }

    /// Puts the file's bytes from `offset` in the place of some pages.
    ///
    /// # Safety
    /// The pages must be part of a `Mapping`, and no reference may point into them.
    pub(super) unsafe fn map_over(&self, pages: &Range<usize>, offset: u64) -> io::Result<()> {
        let (flags, file) = (libc::MAP_SHARED | libc::MAP_FIXED, self.own.get()?.as_raw_fd());
        // SAFETY: the caller's promise.
        let start = unsafe {
            libc::mmap(pages.start as *mut _, pages.len(), READ_WRITE, flags, file, offset as i64)
        };
        if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

impl Extent {
    /// Its first `size` bytes. Touching a page beyond a file's end would kill the process.
    pub(super) fn checked(&self, size: usize) -> crate::Result<Self> {
        let (size, length) = (size as u64, self.file.size().unwrap_or(0));
        require!(
            self.offset.checked_add(size).is_some_and(|end| end <= length),
            InvalidArgument,
            "the file has {length} bytes, which is too few for {size} from offset {}",
            self.offset
        );
        Ok(Self { size, ..self.clone() })
    }
}
