//! The tasks that wait for a writer, read from the pages themselves.

use std::borrow::Cow;

use serde::Serialize;
use uuid::Uuid;

use super::{evidence, prompts_folder};
use crate::evidence::document_of;
use crate::source::Sources;
use crate::wiki::{Page, Task, TaskKind, Wiki};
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
        Self { uuid, page: page.clone(), kind: task.kind, prompt: uuid.map(prompts_folder::prompt), sources }
    }
}

/// A pending page's task. The Python llm-wiki leaves only a sentinel, which is taken as a task on the page as it stands.
pub fn task_of<'p>(page: &'p Page, sources: &Sources) -> Option<(Uuid, Cow<'p, Task>)> {
    let implied = || {
        let document = document_of(page, sources);
        let kind = if document.is_some() { TaskKind::Source } else { TaskKind::Refresh };
        let subject = document.as_ref().map_or(page.title(), RelPath::as_str);
        let shown = document.iter().filter_map(|path| Some(evidence::whole(path, &*sources.get(path).ok()?)));
        Cow::Owned(Task::new(kind, subject, page, shown.collect()))
    };
    Some((page.sentinel?, page.meta.task.as_ref().map_or_else(implied, Cow::Borrowed)))
}

/// In the order that they should be written.
pub fn pending(wiki: &Wiki, sources: &Sources) -> Vec<Summary> {
    let summary = |page: &Page| task_of(page, sources).map(|(uuid, task)| Summary::new(&page.path, &task, Some(uuid)));
    let mut tasks: Vec<Summary> = wiki
        .pages()
        .into_iter()
        .filter(|page| !page.meta.is_archived() && !wiki.is_proposed(&page.path))
        .filter_map(summary)
        .collect();
    tasks.sort_by_key(|task| task.kind);
    tasks
}
