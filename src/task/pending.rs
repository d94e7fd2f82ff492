//! The tasks that wait for a writer, read from the pages themselves.

use serde::Serialize;
use uuid::Uuid;

use crate::evidence::task_of;
use crate::wiki::{Page, Snapshot, Task, TaskKind, prompts};
use crate::workspace::RelPath;

/// A task as commands report it. One that was not staged has no UUID and no prompt.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub uuid: Option<Uuid>,
    pub page: RelPath,
    pub kind: TaskKind,
    pub prompt: Option<RelPath>,
    pub sources: Vec<RelPath>,
}

impl Summary {
    pub fn new(page: &RelPath, task: &Task, uuid: Option<Uuid>) -> Self {
        let sources = task.evidence.iter().map(|evidence| evidence.path.clone()).collect();
        Self { uuid, page: page.clone(), kind: task.kind, prompt: uuid.map(prompts::prompt), sources }
    }
}

/// In the order that they should be written.
pub fn pending(wiki: &Snapshot) -> Vec<Summary> {
    let summary =
        |page: &Page| task_of(page, &wiki.sources).map(|(uuid, task)| Summary::new(&page.path, &task, Some(uuid)));
    let mut tasks: Vec<Summary> = wiki
        .pages()
        .into_iter()
        .filter(|page| !page.meta.is_archived() && (page.awaits_verdicts() || !wiki.is_proposed(&page.path)))
        .filter_map(summary)
        .collect();
    // An agent that writes them in this order has read nothing private while it writes what Git tracks.
    tasks.sort_by_cached_key(|task| (wiki.workspace.config.is_in_private_folder(&task.page), task.kind));
    tasks
}
