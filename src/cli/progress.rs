//! A run's progress on standard error: a bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{Text, say};
use crate::writer::Progress;

pub struct Meter(ProgressBar);

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
        Self(ProgressBar::new(0).with_style(style.expect("the template is valid")))
    }

    pub fn show(&self, progress: Progress) {
        let bar = &self.0;
        match progress {
            Progress::Queued(0) => {}
            Progress::Queued(tasks) => {
                bar.inc_length(tasks as u64);
                bar.enable_steady_tick(Duration::from_millis(120));
            }
            Progress::Started(task) => bar.set_message(task.page.to_string()),
            Progress::Finished(task, outcome) => {
                bar.inc(1);
                if !std::io::stderr().is_terminal() || bar.is_hidden() {
                    let mut text = Text::default();
                    say!(text, "[{}/{}] {outcome} {}", bar.position(), bar.length().unwrap_or(0), task.page);
                    text.print_to_stderr();
                }
            }
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
