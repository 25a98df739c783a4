//! Spreads scans over the machine's cores.

use std::{
    sync::{Mutex, PoisonError, mpsc},
    thread,
};

use kasper_runtime::{Job, Scanned, Workers};

/// Each thread holds a read buffer, so more would cost memory and gain little.
const MAX_THREADS: usize = 8;

pub struct Threads;

impl Workers for Threads {
    fn run(&self, jobs: Vec<Job>, scan: &(dyn Fn(Job) -> Scanned + Sync), commit: &mut dyn FnMut(Scanned)) {
        let count = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(jobs.len());
        let queue = Mutex::new(jobs.into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let (finished, results) = mpsc::sync_channel(4 * MAX_THREADS);
        thread::scope(|threads| {
            for finished in vec![finished; count] {
                threads.spawn(move || std::iter::from_fn(next).try_for_each(|job| finished.send(scan(job))));
            }
            results.into_iter().for_each(commit);
        });
    }
}
