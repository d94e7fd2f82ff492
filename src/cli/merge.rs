use anyhow::Result;

use super::output::say;
use super::{Context, Exit};
use crate::edit;

/// Fold one page into another
///
/// Links to FROM are pointed at INTO at once, and a repair task is staged to join the texts. FROM is archived when
/// that task lands.
#[derive(clap::Args)]
pub struct Arguments {
    /// The page that goes
    from: String,
    /// The page that stays
    into: String,
    /// List the files that would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let done = edit::merge(&context.workspace()?, &arguments.from, &arguments.into, arguments.dry_run)?;
    context.emit(&done, |text| {
        super::mv::describe_links(text, &done);
        say!(
            text,
            "{} a repair task to fold {} into {}",
            if done.dry_run { "Would stage" } else { "Staged" },
            done.from,
            done.to
        );
        if !done.dry_run {
            say!(text, "Next: run /wiki-sync in your agent, or `llmwiki pending` for the prompt.");
        }
    });
    Ok(Exit::Fine)
}
