//! What a run did with private sources.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{PrivateTextInGit, Report};
use crate::task::Summary;
use crate::wiki::{Page, TaskKind, proposal};
use crate::workspace::{RelPath, Workspace};

pub fn exposures(workspace: &Workspace, report: &Report) -> Vec<PrivateTextInGit> {
    let tasks = || report.staged.iter().chain(&report.completed).chain(&report.proposed);
    let is_private = |source: &&RelPath| workspace.is_private_source(source) && !workspace.is_shared(source);
    let shown: BTreeSet<&RelPath> = tasks().flat_map(|task| &task.sources).filter(is_private).collect();
    let mut used = BTreeMap::<RelPath, BTreeSet<RelPath>>::new();
    // Even a placeholder takes its title from its document.
    for task in report.staged.iter().filter(|task| task.kind == TaskKind::Source) {
        let document = task.sources.first().filter(|document| shown.contains(document));
        used.entry(task.page.clone()).or_default().extend(document.cloned());
    }
    let written = report.completed.iter().map(|task| (task, task.page.clone()));
    let written = written.filter(|(task, _)| task.kind != TaskKind::Verify);
    for (task, file) in written.chain(report.proposed.iter().map(|task| (task, proposal::file(workspace, &task.page))))
    {
        if task.sources.iter().any(|source| shown.contains(source))
            && let Ok(page) = Page::load(workspace, &file)
        {
            used.entry(file).or_default().extend(page.cited_files().filter(|source| shown.contains(source)));
        }
    }
    used.retain(|_, sources| !sources.is_empty());
    let tracked =
        used.iter().filter(|(page, _)| !workspace.config.is_in_private_folder(page) && !workspace.is_private(page));
    tracked
        .map(|(page, sources)| PrivateTextInGit { page: page.clone(), sources: sources.iter().cloned().collect() })
        .collect()
}

pub fn made_private(workspace: &Workspace, report: &Report) -> Vec<RelPath> {
    let is_new = |task: &&Summary| task.kind == TaskKind::Source && workspace.config.is_in_private_folder(&task.page);
    let documents = report.staged.iter().filter(is_new).filter_map(|task| task.sources.first().cloned());
    BTreeSet::from_iter(documents).into_iter().collect()
}

/// For each private document: its folder, if Git ignores all of that, and else the file.
pub fn to_share(workspace: &Workspace, documents: &[RelPath]) -> Vec<RelPath> {
    let entry = |document: &RelPath| {
        let file = workspace.original_of(document).unwrap_or(document.clone());
        Some(file.parent()).filter(|folder| workspace.is_ignored_folder(folder)).unwrap_or(file)
    };
    Vec::from_iter(documents.iter().map(entry).collect::<BTreeSet<_>>())
}
