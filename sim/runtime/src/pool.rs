//! The threads that help a launch, one for each further core.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use zesim_contract::limits;

/// What a thread needs to run kernels: their calls, and the host's own functions.
const NEEDED_STACK: usize = limits::CALL_STACK_BYTES + (640 << 10);
const OWN_STACK: usize = 8 << 20;

/// Waking a thread takes about as long, and launches tend to come in bursts.
const SPIN: Duration = Duration::from_micros(50);

struct Offer {
    work: &'static (dyn Fn() + Sync),
    owner: Thread,
    /// The helpers that are in `work`.
    busy: AtomicUsize,
}

/// Each offer with the number of helpers that it can still use.
type Offers = Vec<(Arc<Offer>, usize)>;

#[derive(Default)]
pub(crate) struct Pool {
    offers: Mutex<Offers>,
    open: AtomicUsize,
    offered: Condvar,
    threads: OnceLock<usize>,
}

fn spin_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < SPIN {
        std::hint::spin_loop();
    }
}

impl Pool {
    fn offers(&self) -> MutexGuard<'_, Offers> {
        self.offers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The threads that can work on one launch, with its own.
    pub(crate) fn threads(&'static self) -> usize {
        *self.threads.get_or_init(|| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let spawn = |_: &usize| {
                thread::Builder::new()
                    .name("zesim-worker".into())
                    .stack_size(OWN_STACK)
                    .spawn(|| self.help())
                    .is_ok()
            };
            1 + (1..cores).take_while(spawn).count()
        })
    }

    fn help(&self) {
        loop {
            spin_until(|| self.open.load(Ordering::Relaxed) > 0);
            let offers = self.offered.wait_while(self.offers(), |offers| offers.is_empty());
            let mut offers = offers.unwrap_or_else(PoisonError::into_inner);
            let (offer, wanted) = &mut offers[0];
            let offer = offer.clone();
            offer.busy.fetch_add(1, Ordering::Relaxed);
            *wanted -= 1;
            offers.retain(|(_, wanted)| *wanted > 0);
            self.open.store(offers.len(), Ordering::Relaxed);
            drop(offers);
            // The owner must hear from us whatever happens.
            _ = catch_unwind(AssertUnwindSafe(offer.work));
            offer.busy.fetch_sub(1, Ordering::Release);
            offer.owner.unpark();
        }
    }

    /// Runs `work` on this thread, and on as many as `helpers` others if they come before it ends.
    pub(crate) fn share(&self, helpers: usize, work: &(dyn Fn() + Sync)) {
        if helpers == 0 {
            return work();
        }
        // SAFETY: only the lifetime changes, and the withdrawal waits until no helper uses the reference.
        let lasting =
            unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
        let offer =
            Arc::new(Offer { work: lasting, owner: thread::current(), busy: AtomicUsize::new(0) });
        let _withdrawal = Withdrawal(self, offer.clone());
        let mut offers = self.offers();
        offers.push((offer, helpers));
        self.open.store(offers.len(), Ordering::Relaxed);
        drop(offers);
        for _ in 0..helpers {
            self.offered.notify_one();
        }
        work();
    }
}

/// Takes an offer back and waits for its helpers, even if its owner panics.
struct Withdrawal<'a>(&'a Pool, Arc<Offer>);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        let Self(pool, own) = self;
        let mut offers = pool.offers();
        offers.retain(|(offer, _)| !Arc::ptr_eq(offer, own));
        pool.open.store(offers.len(), Ordering::Relaxed);
        drop(offers);
        let is_idle = || own.busy.load(Ordering::Acquire) == 0;
        spin_until(is_idle);
        while !is_idle() {
            thread::park();
        }
    }
}

/// Runs `work` on this thread and on new ones, `count` in all, so that each may wait for any other.
pub(crate) fn all_at_once(
    count: usize,
    work: &(dyn Fn() + Sync),
    give_up: impl FnOnce(std::io::Error),
) {
    thread::scope(|scope| {
        let builder = || thread::Builder::new().name("zesim-group".into()).stack_size(OWN_STACK);
        match (1..count).try_for_each(|_| builder().spawn_scoped(scope, work).map(drop)) {
            Ok(()) => work(),
            Err(cause) => give_up(cause),
        }
    });
}

pub(crate) fn stack_pointer() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker) as usize
}

fn own_stack() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut bottom, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been initialised.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status =
            libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut bottom, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then_some(bottom as usize..bottom as usize + size)
    }
}

/// Runs `work` here if this thread has the stack for it, and otherwise on one that has.
pub(crate) fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    thread_local!(static STACK: Option<Range<usize>> = own_stack());
    // A caller on a coroutine's stack is in no stack that we know.
    let has_room =
        |stack: Range<usize>| (stack.start + NEEDED_STACK..stack.end).contains(&stack_pointer());
    if STACK.with(Clone::clone).is_some_and(has_room) {
        return Ok(work());
    }
    thread::scope(|scope| {
        let result = thread::Builder::new().stack_size(OWN_STACK).spawn_scoped(scope, work)?.join();
        Ok(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
