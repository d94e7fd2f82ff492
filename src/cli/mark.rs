use anyhow::Result;
use serde_json::json;

use super::output::say;
use super::{Context, Exit};
use crate::edit::{self, MarkAs};
use crate::wiki::{Page, Snapshot};

/// Set a page to draft, active or archived
///
/// An archived page stays on disk, but leaves the index and search, and is never stale or staged. Staleness is
/// computed, so marking a stale page active doesn't clear it: `llmwiki pin --force` does.
#[derive(clap::Args)]
pub struct Arguments {
    /// The page's path or name
    page: String,
    /// Its new state
    #[arg(value_enum)]
    state: State,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum State {
    Draft,
    Active,
    Archived,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let wiki = Snapshot::new(&workspace);
    let page = wiki.find(&arguments.page)?;
    let marking = match arguments.state {
        State::Draft => MarkAs::Draft,
        State::Active => MarkAs::Active,
        State::Archived => MarkAs::Archived,
    };
    let changed =
        workspace.change(|lock| edit::mark(lock, &Page::load(lock, &page.path)?, marking, arguments.dry_run))?;
    let state = format!("{:?}", arguments.state).to_lowercase();
    context.emit(
        &json!({ "page": page.path, "state": state, "changed": changed, "dry_run": arguments.dry_run }),
        |text| match (changed, arguments.dry_run) {
            (false, _) => say!(text, "{} is already marked {state}", page.path),
            (true, true) => say!(text, "Would mark {} {state}", page.path),
            (true, false) => say!(text, "Marked {} {state}", page.path),
        },
    );
    Ok(Exit::Fine)
}
