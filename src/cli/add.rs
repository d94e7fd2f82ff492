use std::time::Duration;

use anyhow::Result;

use super::output::{DIM, GOOD, WARNING, complain, count, say};
use super::{Context, Exit};
use crate::intake::{Adder, Addition, Replacing, Unusable};

/// Bring files, folders and web pages in as documents
///
/// Markdown and text are copied as they are. HTML, PDF, docx and Jupyter notebooks become Markdown. Adding the same
/// thing twice does nothing, and nothing is overwritten without --refresh.
#[derive(clap::Args)]
pub struct Arguments {
    /// What to add
    #[arg(value_name = "FILE|DIR|URL", required_unless_present = "refresh")]
    targets: Vec<String>,
    /// Replace the documents that came from these places, or from every saved URL, if their text has changed
    #[arg(long)]
    refresh: bool,
    /// With --refresh, also replace a document that was edited by hand. It is kept in .llmwiki/history/
    #[arg(long, requires = "refresh")]
    force: bool,
    /// How long one download may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let adder = Adder {
        workspace: &context.rooted_workspace()?,
        converter: &context.converter,
        start: &context.start,
        home: std::env::home_dir().and_then(|home| home.canonicalize().ok()),
        replacing: match (arguments.refresh, arguments.force) {
            (false, _) => Replacing::Nothing,
            (true, false) => Replacing::Unedited,
            (true, true) => Replacing::Anything,
        },
        timeout: Duration::from_secs(arguments.timeout.into()),
    };
    let done = adder.add(&arguments.targets)?;
    report_failed(&done.failed);
    context.emit(&done, |text| {
        for (verb, list) in [("Added", &done.added), ("Updated", &done.updated), ("Already had", &done.unchanged)] {
            if !list.is_empty() {
                say!(text, "{GOOD}{verb} {}{GOOD:#}", count(list.len(), "document"));
                text.list(list, |Addition { origin, path }| format!("{path}  {DIM}from {origin}{DIM:#}"));
            }
        }
        done.notes.iter().for_each(|note| say!(text, "{WARNING}note:{WARNING:#} {note}"));
        match done.added.len() + done.updated.len() {
            0 if arguments.targets.is_empty() && text.is_empty() && done.failed.is_empty() => {
                say!(text, "No address is saved. To refresh a file, name it.")
            }
            0 if text.is_empty() && done.failed.is_empty() => say!(text, "Found no document there."),
            0 => {}
            _ => say!(text, "Next: run /wiki-sync in your agent, or `llmwiki synth`."),
        }
    });
    Ok(Exit::unless(!done.failed.is_empty()))
}

pub fn report_failed(failed: &[Unusable]) {
    failed.iter().for_each(|file| complain("failed", WARNING, &file.message, &file.hint));
}
