//! Ctrl-C, and its like from a service manager.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The signal that asked the command to stop, or 0. The default is never raised.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// Takes over the process's signals. A second one ends it at once.
    pub fn from_signals() -> Self {
        let (interrupt, is_second) = (Self::default(), Arc::<AtomicBool>::default());
        for signal in [SIGINT, SIGTERM] {
            // If the system refuses, the signal keeps its usual effect.
            let _ = flag::register_conditional_default(signal, is_second.clone())
                .and_then(|_| flag::register(signal, is_second.clone()))
                .and_then(|_| flag::register_usize(signal, interrupt.0.clone(), signal as usize));
        }
        interrupt
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(SeqCst) != 0
    }

    /// Dies of the signal, since a shell stops a script's loop only for a child that did.
    pub fn end_process_if_raised(&self) {
        if cfg!(unix) && self.is_raised() {
            let _ = low_level::emulate_default_handler(self.0.load(SeqCst) as i32);
        }
    }
}
