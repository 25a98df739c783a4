//! One line of progress on standard error, drawn only on a terminal.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kasper_runtime::{Progress, Task};

#[derive(Default)]
pub struct ProgressLine {
    bar: Mutex<Option<ProgressBar>>,
}

impl Progress for ProgressLine {
    fn report(&self, task: Task, done: usize, total: usize) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if done == total {
            // Dropping the bar clears its line.
            *bar = None;
        } else {
            bar.get_or_insert_with(|| start(task, total)).set_position(done as u64);
        }
    }
}

fn start(task: Task, total: usize) -> ProgressBar {
    let label = match task {
        Task::Reading => "Reading logs",
        Task::Scoring => "Waiting for the judge",
        Task::Grouping => "Waiting for the model",
        Task::Backtesting => "Backtesting",
    };
    let style = ProgressStyle::with_template("{spinner} {msg} {pos}/{len} {wide_bar} {elapsed}");
    let bar = ProgressBar::new(total as u64).with_message(label).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
