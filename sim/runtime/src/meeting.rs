//! Where the groups of a cooperative launch, each on its own thread, wait for each other.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long a waiting group may take to notice that the launch has been stopped.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Attendance {
    round: u64,
    waiting: u64,
    finished: u64,
    /// How many had finished when the last round ended.
    missed: u64,
}

pub(crate) struct Meeting {
    pub(crate) groups: u64,
    attendance: Mutex<Attendance>,
    ended: Condvar,
}

impl Meeting {
    pub(crate) fn new(groups: u64) -> Self {
        Self { groups, attendance: Mutex::default(), ended: Condvar::new() }
    }

    fn attendance(&self) -> MutexGuard<'_, Attendance> {
        self.attendance.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end_if_complete(&self, it: &mut Attendance) {
        if it.waiting + it.finished == self.groups {
            (it.round, it.waiting, it.missed) = (it.round + 1, 0, it.finished);
            self.ended.notify_all();
        }
    }

    /// Waits until every group has come or has finished, and tells how many did not come.
    pub(crate) fn attend(&self, is_stopped: impl Fn() -> bool) -> u64 {
        let mut attendance = self.attendance();
        let round = attendance.round;
        attendance.waiting += 1;
        self.end_if_complete(&mut attendance);
        while attendance.round == round {
            if is_stopped() {
                return 0;
            }
            let woken = self.ended.wait_timeout(attendance, PATIENCE);
            attendance = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        attendance.missed
    }

    /// A group has run to its end.
    pub(crate) fn leave(&self) {
        let mut attendance = self.attendance();
        attendance.finished += 1;
        self.end_if_complete(&mut attendance);
    }
}
