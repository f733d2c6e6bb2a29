//! Seeded random calls from several threads, on shared handles that may be stale, null or wrong.
//!
//! `ZESIM_RANDOM_CALLS` sets the calls per thread, and `ZESIM_RANDOM_SEED` the seed.

use super::*;
use fastrand::Rng;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};
use wait_timeout::ChildExt;

const THREADS: u64 = 4;
const KEPT_OF_EACH_KIND: usize = 6;
const IN_CHILD: &str = "ZESIM_RANDOM_CHILD";

#[derive(Clone, Copy)]
enum Kind {
    Context,
    Queue,
    List,
    Fence,
    Pool,
    Event,
    Module,
    Kernel,
    Memory,
}

/// The latest handles and pointers of each kind. Destroyed ones stay for a while.
type Stock = Mutex<[Vec<usize>; 9]>;

struct Caller<'a> {
    gpu: Gpu,
    stock: &'a Stock,
    rng: Rng,
}

macro_rules! pickers {
    ($($name:ident: $kind:ident $handle:ident;)*) => {$(
        fn $name(&mut self) -> $handle {
            $handle(self.pick(Kind::$kind))
        }
    )*};
}

/// Makes a call whose last argument receives something for the stock.
macro_rules! make {
    ($caller:ident, $kind:ident, $name:ident($($argument:expr),*)) => {{
        let mut made = 0_usize;
        let result = call!($name($($argument,)* (&raw mut made).cast()));
        $caller.keep(Kind::$kind, made);
        result
    }};
}

impl Caller<'_> {
    pickers! {
        context: Context ze_context_handle_t;
        queue: Queue ze_command_queue_handle_t;
        list: List ze_command_list_handle_t;
        fence: Fence ze_fence_handle_t;
        pool: Pool ze_event_pool_handle_t;
        event: Event ze_event_handle_t;
        module: Module ze_module_handle_t;
        kernel: Kernel ze_kernel_handle_t;
    }

    fn pick(&mut self, kind: Kind) -> usize {
        let stock = self.stock.lock();
        let own = match self.rng.u8(..60) {
            0 => return 0,
            1 => return self.rng.usize(..) | 1 << 62,
            2 => &stock[self.rng.usize(..Kind::Memory as usize)],
            _ => &stock[kind as usize],
        };
        self.rng.choice(own).copied().unwrap_or(0)
    }

    fn keep(&self, kind: Kind, made: usize) {
        let own = &mut self.stock.lock()[kind as usize];
        own.extend(Some(made).filter(|&made| made != 0));
        own.drain(..own.len().saturating_sub(KEPT_OF_EACH_KIND));
    }

    fn one_of<T: Copy, const N: usize>(&mut self, values: [T; N]) -> T {
        values[self.rng.usize(..N)]
    }

    fn pointer(&mut self) -> *mut c_void {
        self.pick(Kind::Memory).wrapping_add_signed(self.one_of([0, 0, 0, 0, 0, 8, -1])) as _
    }

    fn size(&mut self) -> usize {
        self.one_of([0, 8, 8, 64, 64, 64, 1000, 1 << 17, usize::MAX])
    }

    fn create(&mut self) -> ze_result_t {
        let (Gpu { driver, device, .. }, context) = (self.gpu, self.context());
        let queue = ze_command_queue_desc_t { mode: self.rng.u32(..4), ..Default::default() };
        let pool = ze_event_pool_desc_t { count: self.rng.u32(..9), ..Default::default() };
        let pKernelName = self.one_of([c"store", c"store", c"scratch", c"none"]).as_ptr();
        let kernel = ze_kernel_desc_t { pKernelName, ..Default::default() };
        match self.rng.u8(..12) {
            0 => make!(self, Context, zeContextCreate(driver, &Default::default())),
            1 => make!(self, Queue, zeCommandQueueCreate(context, device, &queue)),
            2 => make!(self, List, zeCommandListCreate(context, device, &Default::default())),
            3 => make!(self, List, zeCommandListCreateImmediate(context, device, &queue)),
            4 => make!(self, Fence, zeFenceCreate(self.queue(), &Default::default())),
            5 => make!(self, Pool, zeEventPoolCreate(context, &pool, 0, null())),
            6 => make!(self, Event, zeEventCreate(self.pool(), &Default::default())),
            7 => {
                make!(self, Event, zeEventCounterBasedCreate(context, device, &Default::default()))
            }
            8 => make!(self, Kernel, zeKernelCreate(self.module(), &kernel)),
            9 => {
                self.keep(Kind::Module, self.gpu.module().0);
                ze_result_t::SUCCESS
            }
            _ => make!(self, Memory, zeMemAllocHost(context, &Default::default(), self.size(), 8)),
        }
    }

    fn destroy(&mut self) -> ze_result_t {
        let policy =
            ze_memory_free_ext_desc_t { freePolicy: self.rng.u32(..5), ..Default::default() };
        match self.rng.u8(..10) {
            0 => call!(zeContextDestroy(self.context())),
            1 => call!(zeCommandQueueDestroy(self.queue())),
            2 => call!(zeCommandListDestroy(self.list())),
            3 => call!(zeFenceDestroy(self.fence())),
            4 => call!(zeEventPoolDestroy(self.pool())),
            5 => call!(zeEventDestroy(self.event())),
            6 => call!(zeModuleDestroy(self.module())),
            7 => call!(zeKernelDestroy(self.kernel())),
            _ => call!(zeMemFreeExt(self.context(), &policy, self.pointer())),
        }
    }

    fn append(&mut self) -> ze_result_t {
        let (list, event, waits) = (self.list(), self.event(), &self.event());
        let (signal, count) = (self.one_of([event, NO_EVENT]), self.one_of([0, 0, 0, 0, 1]));
        let (to, from, size, kernel) = (self.pointer(), self.pointer(), self.size(), self.kernel());
        let groupCountX = self.one_of([0, 1, 8, 5000]);
        let groups = ze_group_count_t { groupCountX, groupCountY: 1, groupCountZ: 1 };
        let (pattern, width) = (untyped(&[1_u8; 8]), self.rng.usize(..=8));
        match self.rng.u8(..8) {
            0 => call!(zeCommandListAppendMemoryCopy(list, to, from, size, signal, count, waits)),
            1 => call!(zeCommandListAppendMemoryFill(
                list, to, pattern, width, size, signal, count, waits
            )),
            2 => call!(zeCommandListAppendBarrier(list, signal, count, waits)),
            3 => call!(zeCommandListAppendEventReset(list, event)),
            4 => call!(zeCommandListAppendWriteGlobalTimestamp(
                list,
                to.cast(),
                signal,
                count,
                waits
            )),
            _ => {
                call!(zeCommandListAppendLaunchKernel(list, kernel, &groups, signal, count, waits))
            }
        }
    }

    fn operate(&mut self) -> ze_result_t {
        let (timeout, pointer) = (self.one_of([0, 0, 1000, FOREVER]), self.pointer());
        let (index, size) = (self.rng.u32(..3), self.one_of([8, 8, 8, 8, 3, usize::MAX]));
        let value = self.one_of([untyped(&pointer), untyped(&pointer), null()]);
        match self.rng.u8(..18) {
            0 => call!(zeCommandListClose(self.list())),
            1 => call!(zeCommandListReset(self.list())),
            2 | 3 => call!(zeCommandQueueExecuteCommandLists(
                self.queue(),
                1,
                &self.list(),
                Default::default()
            )),
            4 => call!(zeCommandQueueExecuteCommandLists(
                self.queue(),
                1,
                &self.list(),
                self.fence()
            )),
            5 => call!(zeCommandQueueSynchronize(self.queue(), timeout)),
            6 => call!(zeCommandListHostSynchronize(self.list(), timeout)),
            7 => call!(zeFenceHostSynchronize(self.fence(), timeout)),
            8 => call!(zeFenceReset(self.fence())),
            9 => call!(zeEventHostSynchronize(self.event(), timeout)),
            10 => call!(zeEventHostSignal(self.event())),
            11 => call!(zeEventHostReset(self.event())),
            12 => call!(zeKernelSetGroupSize(self.kernel(), self.one_of([0, 1, 4, 4000]), 1, 1)),
            13 => {
                call!(zeModuleDynamicLink(2, [self.module(), self.module()].as_ptr(), null_mut()))
            }
            _ => call!(zeKernelSetArgumentValue(self.kernel(), index, size, value)),
        }
    }

    fn any_call(&mut self) -> ze_result_t {
        match self.rng.u8(..20) {
            0 => self.destroy(),
            1..5 => self.create(),
            5..11 => self.append(),
            _ => self.operate(),
        }
    }
}

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

fn call_at_random(calls: u64) {
    let (gpu, stock) = (Gpu::new(), &Stock::default());
    let results: BTreeSet<_> = thread::scope(|scope| {
        let seeds = (0..THREADS).map(|thread| number("ZESIM_RANDOM_SEED", 1) * THREADS + thread);
        let callers = seeds.map(|seed| Caller { gpu, stock, rng: Rng::with_seed(seed) });
        let threads = Vec::from_iter(callers.map(|mut caller| {
            scope.spawn(move || {
                BTreeSet::from_iter((0..calls).map(|_| caller.any_call().to_string()))
            })
        }));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(!results.contains("UNKNOWN"), "the driver panicked");
    for reached in ["SUCCESS", "NOT_READY", "DEVICE_LOST", "INVALID_NULL_HANDLE", "INVALID_SIZE"] {
        assert!(results.contains(reached), "no call gave {reached}");
    }
}

/// The calls need a short time limit, which is the whole process's, so they run in a child.
#[test]
fn random_calls_never_crash_or_hang() {
    let calls = number("ZESIM_RANDOM_CALLS", 5000);
    if env::var_os(IN_CHILD).is_some() {
        return call_at_random(calls);
    }
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["random_calls_never_crash_or_hang", "--nocapture"])
        .envs([(IN_CHILD, "1"), ("ZESIM_TIMEOUT", "0.002")])
        .stdout(Stdio::null())
        .stderr(log.reopen().unwrap())
        .spawn()
        .unwrap();
    if child.wait_timeout(Duration::from_secs(120 + calls / 100)).unwrap().is_none() {
        child.kill().unwrap();
    }
    let (status, log) = (child.wait().unwrap(), std::fs::read_to_string(log).unwrap());
    assert!(status.success() && !log.contains("panicked"), "{status}\n{log}");
}
