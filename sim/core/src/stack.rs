//! Call stacks of the host, for saying where in the program something happened.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, LazyLock, OnceLock};
use zesim_control::finding::Place;

const DEEPEST: usize = 32;
const MOST_PLACES: usize = 6;
/// How the file names begin of libraries that pass a call on and keep nothing of their own.
const CONDUITS: &[&str] = &["libze_", "libc.so", "libc-", "libpthread", "libstdc++", "libffi"];
/// The same for the runtimes and libraries that stand between a program and Level Zero.
const RUNTIMES: &[&str] = &[
    "libur_",
    "libpi_",
    "libumf",
    "libsycl",
    "libomptarget",
    "libmkl_",
    "libdnnl",
    "libonedal",
    "libccl",
    "libmpi",
    "libpti",
];
const LIBRARY_HEADERS: &[&str] = &["/include/sycl/", "/include/c++/", "/include/oneapi/"];

/// Return addresses, innermost first.
pub(crate) type Trace = SmallVec<[usize; DEEPEST]>;

/// Equal stacks are one object, so keeping and comparing them is cheap.
#[derive(Clone)]
pub struct Stack(Arc<Frames>);

struct Frames {
    frames: Vec<Arc<Frame>>,
    places: OnceLock<Vec<Place>>,
}

/// What is known of an address without debug information. Its library may be gone by the report.
struct Frame {
    address: usize,
    file: String,
    offset: usize,
    exported_name: String,
    /// The imported function that the program calls here.
    callee: String,
    owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Conduit,
    Runtime,
    Program,
}

/// Who wanted the call that a stack ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller<'a> {
    Program,
    /// A runtime, within this exported function. The name is mangled, or empty.
    Runtime(&'a str),
}

#[derive(Default)]
struct Known {
    stacks: FxHashMap<Box<[usize]>, Stack>,
    frames: FxHashMap<usize, Arc<Frame>>,
}

static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

/// The calling thread's return addresses. It allocates nothing, so a signal handler may call it.
pub(crate) fn trace() -> Trace {
    let mut trace = Trace::new();
    // SAFETY: only the unwinders of Windows need the lock that this goes without.
    unsafe {
        backtrace::trace_unsynchronized(|frame| {
            trace.push(frame.ip() as usize);
            trace.len() < DEEPEST
        });
    }
    trace
}

/// The return addresses outside zesim.
pub(crate) fn callers() -> Trace {
    // Our own frames would use up the depth, and nothing reads them.
    let mut trace = Trace::new();
    let ours = own_code();
    // SAFETY: as in `trace`.
    unsafe {
        backtrace::trace_unsynchronized(|frame| {
            let address = frame.ip() as usize;
            if !trace.is_empty() || !ours.contains(&address) {
                trace.push(address);
            }
            trace.len() < DEEPEST
        });
    }
    trace
}

impl Stack {
    /// Takes a few microseconds. Source lines are looked up only for a report.
    pub fn capture() -> Self {
        Self::of(&callers())
    }

    pub(crate) fn of(trace: &[usize]) -> Self {
        if let Some(stack) = KNOWN.lock().stacks.get(trace) {
            return stack.clone();
        }
        // The dynamic linker's lock is taken without ours: its holder may be calling the driver.
        let frame = |&address: &usize| {
            let known = KNOWN.lock().frames.get(&address).cloned();
            known.unwrap_or_else(|| Arc::new(Frame::at(address)))
        };
        let frames = Vec::from_iter(trace.iter().filter(|&&address| address != 0).map(frame));
        let mut known = KNOWN.lock();
        known.frames.extend(frames.iter().map(|frame| (frame.address, frame.clone())));
        let new = || Self(Arc::new(Frames { frames, places: OnceLock::new() }));
        known.stacks.entry(trace.into()).or_insert_with(new).clone()
    }

    pub fn caller(&self) -> Caller<'_> {
        let frames = &self.0.frames;
        let caller = frames.iter().position(|frame| frame.owner == Owner::Program);
        let (below, above) = frames.split_at(caller.unwrap_or(frames.len()));
        match (below.iter().rfind(|frame| frame.owner == Owner::Runtime), above.first()) {
            (None, _) => Caller::Program,
            // An exported function that ends in a jump leaves no frame, as `malloc_host` does.
            (Some(entry), Some(caller)) if entry.exported_name.is_empty() => {
                Caller::Runtime(&caller.callee)
            }
            (Some(entry), _) => Caller::Runtime(&entry.exported_name),
        }
    }

    /// The names of the binaries that it passes through, without their folders.
    pub(crate) fn files(&self) -> Vec<String> {
        let names = self.0.frames.iter().filter_map(|frame| frame.file.rsplit('/').next());
        let mut names = Vec::from_iter(names.map(String::from));
        names.dedup();
        names
    }

    /// The program's own lines, innermost first; a runtime's, if the thread is a runtime's.
    pub fn places(&self) -> Vec<Place> {
        let of = |owner| {
            let frames = self.0.frames.iter().filter(|frame| frame.owner == owner);
            let mut places = Vec::new();
            for place in frames.flat_map(|frame| frame.places()).take(MOST_PLACES) {
                let is_main = place.function.as_deref() == Some("main");
                places.push(place);
                if is_main {
                    break;
                }
            }
            Some(places).filter(|places| !places.is_empty())
        };
        let look_up = || of(Owner::Program).or_else(|| of(Owner::Runtime)).unwrap_or_default();
        self.0.places.get_or_init(look_up).clone()
    }
}

impl PartialEq for Stack {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Stack {}

impl Hash for Stack {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}

impl Frame {
    fn at(address: usize) -> Self {
        // A return address may lie just past its function.
        let info = describe(address - 1);
        let text = |text: *const c_char| match text.is_null() {
            true => String::new(),
            // SAFETY: the linker's strings last while their library does, which is on a stack.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned(),
        };
        let file = text(info.dli_fname);
        let name = file.rsplit('/').next().unwrap_or_default();
        let among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let owner = match () {
            () if among(CONDUITS) || own_code().contains(&address) => Owner::Conduit,
            () if among(RUNTIMES) => Owner::Runtime,
            () => Owner::Program,
        };
        let offset = address - info.dli_fbase as usize;
        let callee = (owner == Owner::Program).then(|| imported_callee(address)).flatten();
        let callee = callee.map(|callee| text(describe(callee).dli_sname)).unwrap_or_default();
        Self { address, offset, exported_name: text(info.dli_sname), callee, file, owner }
    }

    /// One for each inlined call, apart from those in a library's headers.
    fn places(&self) -> Vec<Place> {
        let binary = || Place::new(format!("{}+{:#x}", self.file, self.offset), 0);
        let mut places = Vec::new();
        backtrace::resolve(self.address as *mut _, |symbol| {
            let line = symbol.filename().zip(symbol.lineno().filter(|&line| line > 0));
            let place = line.map_or_else(binary, |(file, line)| {
                Place::new(file.to_string_lossy(), line.into())
            });
            let name = symbol.name().and_then(|name| name.as_str());
            let function = name.map(|name| zesim_spirv::demangle(name).to_string());
            places.push(Place { function, ..place });
        });
        if places.is_empty() {
            places.push(binary());
        }
        places.retain(|place| {
            let function = place.function.as_deref().unwrap_or_default();
            let result_and_name = function.split(['<', '(']).next().unwrap_or_default();
            let name = result_and_name.rsplit(' ').next().unwrap_or_default();
            !name.starts_with("sycl::")
                && !LIBRARY_HEADERS.iter().any(|folder| place.file.contains(folder))
        });
        places
    }
}

/// Where the call before a return address leads, if it goes through the dynamic linker's table.
fn imported_callee(return_address: usize) -> Option<usize> {
    // The bytes may be misread, and a file makes a wild address an error instead of a fault.
    let memory = File::open("/proc/self/mem").ok()?;
    let read = |address: usize, bytes: &mut [u8]| memory.read_exact_at(bytes, address as u64).ok();
    let relative_to =
        |end: usize, distance| end.wrapping_add_signed(i32::from_le_bytes(distance) as isize);
    let (mut call, mut stub, mut slot) = ([0; 6], [0; 11], [0; 8]);
    read(return_address.checked_sub(call.len())?, &mut call)?;
    let [first, second, distance @ ..] = call;
    let mut target = relative_to(return_address, distance);
    match [first, second] {
        [0xff, 0x15] => {}
        // A stub jumps through the table, perhaps after `endbr64` and `bnd`.
        [_, 0xe8] => {
            read(target, &mut stub)?;
            let jump = [0, 4, 5].into_iter().find(|&at| stub[at..].starts_with(&[0xff, 0x25]))?;
            target = relative_to(target + jump + 6, *stub[jump + 2..].first_chunk()?);
        }
        _ => return None,
    }
    read(target, &mut slot)?;
    Some(usize::from_le_bytes(slot))
}

fn describe(address: usize) -> libc::Dl_info {
    // SAFETY: the structure is all raw pointers, and any address may be asked about.
    unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(address as *const _, &mut info);
        info
    }
}

/// The addresses of the file that holds zesim.
fn own_code() -> std::ops::Range<usize> {
    unsafe extern "C" {
        // The linker defines both for each file that it makes.
        static __ehdr_start: u8;
        static __init_array_start: u8;
    }
    (&raw const __ehdr_start) as usize..(&raw const __init_array_start) as usize
}
