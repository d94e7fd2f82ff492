//! `log.md`: what happened to which page, by day, newest first.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::index::{self, Stored};
use crate::wiki::Page;
use crate::wiki::markdown::escape;
use crate::workspace::{KEPT_BY_CODE, Lock, RelPath, Workspace};

#[derive(Clone)]
pub struct Entry {
    page: RelPath,
    day: String,
    line: String,
}

impl Entry {
    /// The same event gives the same line, so recording it again after a crash adds nothing.
    pub fn new(workspace: &Workspace, at: Timestamp, verb: &str, page: &Page) -> Self {
        let link = format!("[{}]({})", escape(page.title()), index::target(&workspace.config.wiki, &page.path));
        Self {
            page: page.path.clone(),
            day: at.strftime("%Y-%m-%d").to_string(),
            line: format!("* {} {verb} {link}", at.strftime("%H:%M:%S")),
        }
    }
}

pub fn path(workspace: &Workspace) -> RelPath {
    workspace.config.wiki.join("log.md")
}

/// Adds entries, and tidies what a union merge left: doubled days and lines, and days out of order.
pub fn record(lock: &Lock, entries: &[Entry]) -> Result<bool> {
    // The log is shared through Git, so it doesn't name a page that is kept from Git.
    let private = lock.private_pages(entries.iter().map(|entry| &entry.page));
    let shared: Vec<Entry> = entries.iter().filter(|entry| !private.contains(&entry.page)).cloned().collect();
    rewrite(lock, &shared, |line| line.to_owned())
}

/// Removes the entry of a change that had to be undone.
pub fn take_back(lock: &Lock, entry: &Entry) -> Result<bool> {
    rewrite(lock, &[], |text| text.split_inclusive('\n').filter(|line| line.trim_end() != entry.line).collect())
}

/// Tidies the log, if there is one.
pub fn tidy(lock: &Lock) -> Result<bool> {
    if lock.exists(&path(lock)) { record(lock, &[]) } else { Ok(false) }
}

/// Points the entries of a renamed page at its new path.
pub fn follow_rename(lock: &Lock, old: &RelPath, new: &RelPath) -> Result<bool> {
    let is_now_private = lock.is_private_page(new);
    let [old, new] = [old, new].map(|page| format!("]({})", index::target(&lock.config.wiki, page)));
    if is_now_private {
        return rewrite(lock, &[], |text| text.split_inclusive('\n').filter(|line| !line.contains(&old)).collect());
    }
    rewrite(lock, &[], |text| text.replace(&old, &new))
}

fn rewrite(lock: &Lock, entries: &[Entry], change: impl Fn(&str) -> String) -> Result<bool> {
    lock.redoing(&path(lock), || {
        let old = match index::read(lock, &path(lock)) {
            Stored::Foreign => return Ok(false),
            Stored::Absent => format!("{KEPT_BY_CODE}\n\n# Log\n"),
            Stored::Ours(text) => text,
        };
        lock.write(&path(lock), with_entries(&change(&old), entries))
    })
}

fn with_entries(old: &str, entries: &[Entry]) -> String {
    let mut opening = String::new();
    let mut days = BTreeMap::<&str, Vec<&str>>::new();
    for entry in entries {
        days.entry(&entry.day).or_default().push(&entry.line);
    }
    let mut day = None;
    for line in old.lines() {
        match (line.strip_prefix("## ").filter(|date| date.parse::<jiff::civil::Date>().is_ok()), day) {
            (Some(date), _) => day = Some(date),
            (None, None) => opening.extend([line, "\n"]),
            (None, Some(_)) if line.trim().is_empty() => {}
            (None, Some(date)) => days.entry(date).or_default().push(line),
        }
    }
    let mut text = format!("{}\n", opening.trim_end());
    for (date, lines) in days.into_iter().rev() {
        let mut seen = foldhash::HashSet::default();
        text.extend(["\n## ", date, "\n\n"]);
        text.extend(lines.into_iter().filter(|line| seen.insert(*line)).flat_map(|line| [line, "\n"]));
    }
    index::with_endings_of(old, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_merge_is_tidied_and_nothing_is_dropped() {
        let merged = "# Log\n\n## 2026-01-01\n\n* a\nmy note\n## 2026-01-02\n\n* b\n## 2026-01-01\n* a\n* c\n";
        assert_eq!(with_entries(merged, &[]), "# Log\n\n## 2026-01-02\n\n* b\n\n## 2026-01-01\n\n* a\nmy note\n* c\n");
    }
}
