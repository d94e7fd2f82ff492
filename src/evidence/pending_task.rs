//! The task that a pending page holds.

use uuid::Uuid;

use super::freshness::document::document_of;
use crate::source::{Sources, Text};
use crate::wiki::{Evidence, Page, Task, TaskKind, TaskSubject};
use crate::workspace::RelPath;

/// A source as a task shows it whole.
pub fn whole_file(path: &RelPath, text: &Text) -> Evidence {
    Evidence { path: path.clone(), hash: text.fingerprint(), lines: vec![text.all()], tiers: Vec::new(), new: false }
}

/// A pending page's task. The Python llm-wiki leaves only a sentinel, which is taken as a task on the page as it stands.
pub fn task_of(page: &Page, sources: &Sources) -> Option<(Uuid, Task)> {
    let implied = || {
        let document = document_of(page, sources);
        let kind = if document.is_some() { TaskKind::Source } else { TaskKind::Refresh };
        let subject = document.clone().map_or_else(|| TaskSubject::Name(page.title().into()), TaskSubject::Document);
        let shown = document.iter().filter_map(|path| Some(whole_file(path, &*sources.get(path).ok()?)));
        Task::new(kind, &subject, page, shown.collect())
    };
    Some((page.sentinel?, page.task().cloned().unwrap_or_else(implied)))
}
