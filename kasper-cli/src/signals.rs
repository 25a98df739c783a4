//! Ends the judge's program along with Kasper.

use std::{io, sync::Mutex, thread};

use kasper_runtime::native::NativeBackends;
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    iterator::Signals,
    low_level::emulate_default_handler,
};

/// Held from a signal until the process has died of it.
static ENDING: Mutex<()> = Mutex::new(());

/// Runs `work`. A signal that ends the process first kills the judge's program and deletes its folder.
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    // `nohup` ignores the hangup, and takes standard error off the terminal.
    let hangup = io::IsTerminal::is_terminal(&io::stderr()).then_some(SIGHUP);
    // If there can be no handler, signals still end Kasper itself.
    if let Ok(mut signals) = Signals::new([SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup)) {
        thread::spawn(move || {
            for signal in signals.forever() {
                let _ending = ENDING.lock();
                NativeBackends::shut_down();
                let _ = emulate_default_handler(signal);
            }
        });
    }
    let done = work();
    // A call that a signal cut short is no failure to report.
    drop(ENDING.lock());
    done
}
