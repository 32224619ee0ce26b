//! Runs that call their adversary every few microseconds take turns.
//!
//! Only one thread at a time holds the GIL, so such runs gain nothing from going side by side, and handing
//! the GIL over at every call would take longer than the calls do.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::convert::lock;

/// A run is busy if a call and the episodes after it take less than this.
const BRIEF: Duration = Duration::from_micros(50);
/// A run loses its turn if it makes no call for this long.
const LAPSE: Duration = Duration::from_micros(200);
/// How long a run waits before it looks again.
const PAUSE: Duration = Duration::from_millis(5);

/// When the last call of any busy run began. It is locked only with the GIL, so never during a fork.
static LAST_BUSY_CALL: Mutex<Option<Instant>> = Mutex::new(None);

/// One run's part in the turns.
#[derive(Default)]
pub(crate) struct Turns {
    last_call: Option<Instant>,
    last_busy_call: Option<Instant>,
}

impl Turns {
    /// Whether this run is busy. Ask before waiting for the GIL, which would count as its work.
    pub(crate) fn is_busy(&self) -> bool {
        self.last_call.is_some_and(|began| began.elapsed() < BRIEF)
    }

    /// Notes that a call begins. If this run `is_busy`, it first waits until no other is.
    pub(crate) fn begin_call(&mut self, py: Python<'_>, is_busy: bool) {
        while is_busy && self.is_another_busy() {
            py.detach(|| std::thread::sleep(PAUSE));
        }
        self.last_call = Some(Instant::now());
        if is_busy {
            self.last_busy_call = self.last_call;
            *lock(&LAST_BUSY_CALL) = self.last_call;
        }
    }

    fn is_another_busy(&self) -> bool {
        let last = *lock(&LAST_BUSY_CALL);
        last != self.last_busy_call && last.is_some_and(|began| began.elapsed() < LAPSE)
    }
}
