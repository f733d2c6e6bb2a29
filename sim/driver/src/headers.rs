//! The memory that handles point at, through which a loader finds our tables.
//!
//! Every header is the same, so one small file, mapped again and again, gives endless addresses
//! that cost no memory and stay readable after their handles are destroyed.

use memmap2::Mmap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::FromRawFd;
use zesim_abi::{DIRECTORIES, Directory, NEWEST_VERSION, c_void};

type Table = fn(&str) -> Vec<*const c_void>;

const HEADER_SIZE: usize = size_of::<[usize; DIRECTORIES.len()]>();
const FILE_SIZE: usize = HEADER_SIZE << 14;

pub(crate) struct Headers {
    /// The first mapping is the one that the others copy.
    mappings: Vec<Range<usize>>,
    next: usize,
    /// LeakSanitizer does not look into the mappings, and would think the directories lost.
    _directories: [usize; DIRECTORIES.len()],
}

impl Headers {
    /// `table` gives the table that a getter of that name fills.
    pub fn new(table: Table) -> io::Result<Self> {
        let directories = DIRECTORIES.map(|(api, names)| directory(api, names, table));
        let header = directories.map(usize::to_ne_bytes);
        // SAFETY: the name is a C string.
        let mut file = match unsafe { libc::memfd_create(c"zesim".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => return Err(io::Error::last_os_error()),
            // SAFETY: a new descriptor has no other owner.
            descriptor => unsafe { File::from_raw_fd(descriptor) },
        };
        file.write_all(&header.concat().repeat(FILE_SIZE / HEADER_SIZE))?;
        // SAFETY: nothing else can reach the file.
        let start = std::mem::ManuallyDrop::new(unsafe { Mmap::map(&file) }?).as_ptr() as usize;
        let first = start..start + FILE_SIZE;
        Ok(Self { mappings: vec![first], next: start, _directories: directories })
    }

    /// The address of a header, which has never been given before.
    pub fn issue(&mut self) -> usize {
        if self.mappings.last().is_some_and(|mapping| mapping.end == self.next) {
            let first = self.mappings[0].start as *mut _;
            // SAFETY: with an old size of 0, this maps the same pages anew and changes nothing.
            let start = unsafe { libc::mremap(first, 0, FILE_SIZE, libc::MREMAP_MAYMOVE) };
            assert!(start != libc::MAP_FAILED, "the process has no addresses left for handles");
            self.next = start as usize;
            self.mappings.push(self.next..self.next + FILE_SIZE);
        }
        self.next += HEADER_SIZE;
        self.next - HEADER_SIZE
    }

    pub fn has_issued(&self, address: usize) -> bool {
        let unused = self.next..self.mappings[self.mappings.len() - 1].end;
        address.is_multiple_of(HEADER_SIZE)
            && self.mappings.iter().any(|mapping| mapping.contains(&address))
            && !unused.contains(&address)
    }
}

fn directory(api: &str, names: &str, filled: Table) -> usize {
    let mut directory = Directory { version: NEWEST_VERSION, isValidFlag: 1, tables: [0; _] };
    for (table, name) in directory.tables.iter_mut().zip(names.split(' ')) {
        *table = filled(&format!("{api}Get{name}ProcAddrTable")).leak().as_ptr() as usize;
    }
    std::ptr::from_ref(Box::leak(Box::new(directory))) as usize
}
