//! State that worker threads share.

use std::fmt::Display;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use trackside_scene::Report;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Computes each value once, without holding up threads that want another.
pub struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}

/// A report that any thread can add to.
#[derive(Default)]
pub struct Log(Mutex<Report>);

impl Log {
    pub fn warn(&self, heading: &'static str, line: impl Display) {
        lock(&self.0).warn(heading, line);
    }

    pub fn note(&self, heading: &'static str, line: impl Display) {
        lock(&self.0).note(heading, line);
    }

    pub fn merge(&self, report: Report) {
        lock(&self.0).merge(report);
    }

    /// Empties it, and tells whether it held a warning.
    pub fn take_warnings(&self) -> bool {
        std::mem::take(&mut *lock(&self.0)).warnings().next().is_some()
    }

    pub fn into_report(self) -> Report {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
