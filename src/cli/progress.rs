//! A run's progress on standard error: a bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::{LazyLock, Once};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{Text, WARNING, complain, say};
use crate::workspace::CacheEvent;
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

/// Shows a download or embedding as a bar on a terminal, and warns once of an index that can't be used.
pub fn cache_meter() -> Box<dyn Fn(CacheEvent) + Send + Sync> {
    static WARNED: Once = Once::new();
    let bar = LazyLock::new(|| {
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%, {eta} left");
        ProgressBar::new(0).with_style(style.expect("the template is valid"))
    });
    Box::new(move |event| {
        let (what, done, total) = match event {
            CacheEvent::Downloaded { done, total } => ("Fetching the model", done, total),
            CacheEvent::Embedded { done, total } => ("Embedding passages", done, total),
            CacheEvent::Unusable(fault) => {
                return WARNED.call_once(|| complain("warning", WARNING, &fault.message, &fault.hint));
            }
        };
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total);
        bar.set_message(what);
        if done < total { bar.set_position(done) } else { bar.finish_and_clear() }
    })
}
