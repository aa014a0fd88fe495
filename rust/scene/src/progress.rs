use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::{Error, Result};

/// How far planning has come, and the flag that stops it. Shared between the workers and whoever watches them.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<&'static str>,
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts a stage of `total` steps, unless the work was cancelled.
    pub fn begin(&self, stage: &'static str, total: usize) -> Result<()> {
        *self.stage.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) = stage;
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
        self.check()
    }

    /// Counts one step, unless the work was cancelled.
    pub fn step(&self) -> Result<()> {
        self.done.fetch_add(1, Relaxed);
        self.check()
    }

    /// Fails with [`Error::Cancelled`] once [`cancel`](Self::cancel) has been called.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Asks the work to stop at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The current stage and the fraction of it that is done.
    pub fn current(&self) -> (&'static str, f32) {
        let stage = *self.stage.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        (stage, (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0))
    }
}
