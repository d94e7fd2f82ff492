use anyhow::Result;

use super::output::{count, say};
use super::{Context, Exit};
use crate::edit::{Superseded, supersede};

/// Record that a newer document replaces an older one
///
/// The claims that cite the older one go stale, and their refresh is shown the newer. Search labels the older one and
/// its page, and ranks them last. Nothing is deleted.
#[derive(clap::Args)]
pub struct Arguments {
    /// The older document, or its page
    old: String,
    /// The newer document, or its page
    #[arg(required_unless_present = "undo")]
    new: Option<String>,
    /// Take back what is recorded of OLD
    #[arg(long, conflicts_with = "new")]
    undo: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let done = context.rooted_workspace()?.change(|lock| supersede(lock, &arguments.old, arguments.new.as_deref()))?;
    let Superseded { old, new, page, stale, .. } = &done;
    context.emit(&done, |text| {
        match new {
            Some(new) => say!(text, "{new} supersedes {old}, as {page} records."),
            None if done.changed => say!(text, "{old} is no longer superseded."),
            None => say!(text, "Nothing supersedes {old}."),
        }
        if !stale.is_empty() {
            say!(text, "`llmwiki synth` stages a refresh of {}:", count(stale.len(), "page"));
            text.list(stale, ToString::to_string);
        }
    });
    Ok(Exit::Fine)
}
