use anyhow::Result;
use serde_json::json;

use super::output::say;
use super::{Context, Exit};
use crate::edit;
use crate::wiki::Snapshot;

/// Bring back a page's previous body, with its citations
///
/// The body comes from .llmwiki/history/, or else from Git. The one that it replaces is kept, so reverting again
/// undoes this. If the old evidence has changed since, the page is stale.
#[derive(clap::Args)]
pub struct Arguments {
    /// The page's path or name
    page: String,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let lock = workspace.lock()?;
    let wiki = Snapshot::new(&lock);
    let page = wiki.find(&arguments.page)?;
    edit::revert(&lock, page)?;
    context.emit(&json!({ "page": page.path }), |text| say!(text, "Reverted {}", page.path));
    Ok(Exit::Fine)
}
