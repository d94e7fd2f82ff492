use anyhow::Result;

use super::output::{Text, WARNING, count, say};
use super::{Context, Exit};
use crate::edit::{self, Rewritten};

/// Rename or move a page, and rewrite every link to it and from it
///
/// Links in other Markdown files, in HTML and in canvases are rewritten too. Any other reference is listed.
#[derive(clap::Args)]
pub struct Arguments {
    /// The page's path or name
    old: String,
    /// A new name in the same folder, a path, or a folder ending in `/`
    new: String,
    /// List the files that would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let done = edit::rename(&context.workspace()?, &arguments.old, &arguments.new, arguments.dry_run)?;
    context.emit(&done, |text| {
        say!(text, "{} {} to {}", if done.dry_run { "Would move" } else { "Moved" }, done.from, done.to);
        describe_links(text, &done);
        done.to.portability_note().iter().for_each(|note| say!(text, "{WARNING}note:{WARNING:#} {note}"));
    });
    Ok(Exit::Fine)
}

pub fn describe_links(text: &mut Text, done: &Rewritten) {
    if !done.rewritten.is_empty() {
        say!(
            text,
            "{} links in {}",
            if done.dry_run { "Would rewrite" } else { "Rewrote" },
            count(done.rewritten.len(), "file")
        );
        text.list(&Vec::from_iter(&done.rewritten), ToString::to_string);
    }
    if done.exposes {
        say!(text, "{WARNING}{} is private or unpublished, and {} is not{WARNING:#}", done.from, done.to);
    }
    if !done.left.is_empty() {
        say!(text, "{WARNING}Check {} by hand{WARNING:#}", count(done.left.len(), "reference"));
        // All of them, since no other command finds these again.
        done.left.iter().for_each(|left| say!(text, "  {}:{}: {}", left.path, left.line, left.why));
    }
}
