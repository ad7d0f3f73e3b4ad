//! A spinner on standard error, if that is a terminal and the work has gone on for a while.

use std::time::Duration;

use indicatif::ProgressBar;

pub struct Progress(ProgressBar);

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(400);

    pub fn new() -> Progress {
        Progress(ProgressBar::new_spinner())
    }

    pub fn report(&self, what: &str, count: usize) {
        if !self.0.is_hidden() && self.0.elapsed() > Progress::PATIENCE {
            self.0.set_message(format!("{count} {what}"));
            self.0.inc(1);
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
