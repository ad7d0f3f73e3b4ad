//! Shows a spinner on standard error during long work, if standard error is a terminal.

use std::time::Duration;

use indicatif::ProgressBar;

/// `None` if standard error is no terminal. Asking the bar each time would slow down the work.
pub struct Spinner(Option<ProgressBar>);

impl Spinner {
    /// The spinner appears only after this time, so that a quick command does not make it flicker.
    const DISPLAY_DELAY: Duration = Duration::from_millis(400);

    pub fn new() -> Spinner {
        Spinner(Some(ProgressBar::new_spinner()).filter(|bar| !bar.is_hidden()))
    }

    pub fn report(&self, what: &str, count: usize) {
        if let Some(bar) = self.0.as_ref().filter(|bar| bar.elapsed() > Spinner::DISPLAY_DELAY) {
            bar.set_message(format!("{count} {what}"));
            bar.inc(1);
        }
    }

    pub fn clear(&self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
