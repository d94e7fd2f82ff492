//! Noticing that a run has put private words where Git would track them.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Exposure, Report};
use crate::wiki::{Page, TaskKind, proposal};
use crate::workspace::{RelPath, Workspace};

pub fn exposures(workspace: &Workspace, report: &Report) -> Vec<Exposure> {
    let tasks = || report.staged.iter().chain(&report.completed).chain(&report.proposed);
    let shown = workspace.private_among(tasks().flat_map(|task| &task.sources));
    let mut used = BTreeMap::<RelPath, BTreeSet<RelPath>>::new();
    // Even a placeholder takes its title from its document.
    for task in report.staged.iter().filter(|task| task.kind == TaskKind::Source) {
        let document = task.sources.first().filter(|document| shown.contains(document));
        used.entry(task.page.clone()).or_default().extend(document.cloned());
    }
    let written = report.completed.iter().map(|task| (task, task.page.clone()));
    let written = written.filter(|(task, _)| task.kind != TaskKind::Verify);
    for (task, file) in written.chain(report.proposed.iter().map(|task| (task, proposal::file(&task.page)))) {
        if task.sources.iter().any(|source| shown.contains(source))
            && let Ok(page) = Page::load(workspace, &file)
        {
            used.entry(file).or_default().extend(page.cited_files().filter(|source| shown.contains(source)));
        }
    }
    used.retain(|_, sources| !sources.is_empty());
    let kept_from_git = workspace.private_among(used.keys());
    let tracked = used.iter().filter(|(page, _)| !kept_from_git.contains(page));
    tracked.map(|(page, sources)| Exposure { page: page.clone(), sources: sources.iter().cloned().collect() }).collect()
}
