use anyhow::Result;

use super::output::{Text, count, say};
use super::{Context, Verdict};
use crate::edit::{self, Rewritten};

/// Rename or move a page, and rewrite every link to it and from it
#[derive(clap::Args)]
pub struct Arguments {
    /// The page's path or name
    old: String,
    /// A new name in the same folder, a path, or a folder ending in `/`
    new: String,
    /// List the files that would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Verdict> {
    let done = edit::rename(&context.workspace()?.lock()?, &arguments.old, &arguments.new, arguments.dry_run)?;
    context.emit(&done, |text| {
        say!(text, "{} {} to {}", if done.dry_run { "Would move" } else { "Moved" }, done.from, done.to);
        describe_links(text, &done);
    });
    Ok(Verdict::Fine)
}

pub fn describe_links(text: &mut Text, done: &Rewritten) {
    if !done.rewritten.is_empty() {
        say!(
            text,
            "{} links in {}",
            if done.dry_run { "Would rewrite" } else { "Rewrote" },
            count(done.rewritten.len(), "file")
        );
        text.list(&done.rewritten, ToString::to_string);
    }
}
