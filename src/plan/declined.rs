//! When a task that `cancel --skip` dropped is worth staging again.

use std::collections::BTreeSet;

use crate::source::{Fingerprint, Sources, fold};
use crate::wiki::{Page, Task, TaskKind};
use crate::workspace::Role;

/// A hash of what a task is about. For a topic that is its documents' paths and the lines that name it, since its
/// files may be large and change daily; for any other task, all of its evidence.
pub fn grounds(sources: &Sources, task: &Task) -> Fingerprint {
    if task.kind != TaskKind::Topic {
        return task.evidence_hash();
    }
    let subject = fold(task.subject().as_str().rsplit('/').next().unwrap_or_default());
    let word = subject.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len()).unwrap_or_default();
    let mut lines = BTreeSet::new();
    for text in task.evidence.iter().filter_map(|evidence| sources.get(&evidence.path).ok()) {
        lines.extend(text.lines(text.all()).map(|line| fold(line.trim())).filter(|line| line.contains(word)));
    }
    let paths = task.evidence.iter().map(|evidence| &evidence.path);
    lines.extend(paths.filter(|path| sources.workspace.role(path) == Role::Document).map(ToString::to_string));
    Fingerprint::of_parts([&subject].into_iter().chain(&lines))
}

pub fn is_declined(sources: &Sources, page: &Page, task: &Task) -> bool {
    // A stored topic may have either hash.
    page.record.declined.is_some_and(|declined| declined == task.evidence_hash() || declined == grounds(sources, task))
}
