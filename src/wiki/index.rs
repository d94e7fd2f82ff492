//! `index.md`: one line for each written page, sorted by path so that branches merge.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::markdown::{encode_path, escape};
use super::{Page, Snapshot, frontmatter};
use crate::workspace::{FileError, KEPT_BY_CODE, Lock, RelPath, Workspace};

const NEW_FRONTMATTER: &str = "---\nokf_version: \"0.3\"\n---\n";

/// Lines by section and link target.
type Entries<'a> = BTreeMap<(Section<'a>, &'a str), &'a str>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section<'a> {
    Overview,
    Pages,
    Topics,
    Answers,
    Folder(&'a str),
    Sources,
}

/// An index or log as it stands on disk.
pub(super) enum Stored {
    Absent,
    Foreign,
    Ours(String),
}

pub(super) fn read(workspace: &Workspace, path: &RelPath) -> Stored {
    let spelt_otherwise = || [path.name().to_uppercase().replace(".MD", ".md"), capitalised(path.name())];
    match workspace.read_optional(path) {
        Ok(Some(text)) if text.contains(KEPT_BY_CODE) => Stored::Ours(text),
        Ok(None) if workspace.is_not_checked_out(path) => Stored::Foreign,
        Ok(None) if !spelt_otherwise().iter().any(|name| workspace.exists(&path.parent().join(name))) => Stored::Absent,
        Ok(_) | Err(FileError { .. }) => Stored::Foreign,
    }
}

pub fn path(workspace: &Workspace) -> RelPath {
    workspace.config.wiki.join("index.md")
}

/// The index's new text, if it is ours and no longer lists these pages.
pub fn outdated(workspace: &Workspace, pages: &[&Page]) -> Option<String> {
    let old = match read(workspace, &path(workspace)) {
        Stored::Foreign => return None,
        Stored::Absent => String::new(),
        Stored::Ours(text) => text,
    };
    if workspace.files_not_checked_out().any(|file| file.is_in(&workspace.config.wiki)) {
        // The lines of the pages that aren't here stay.
        return Some(with_lines_of(workspace, &old, pages, &[])).filter(|new| *new != old);
    }
    let pages = listable(workspace, pages);
    let entry = |page: &&Page| Some((target(workspace, &page.path), line(workspace, page)?));
    let lines: Vec<(String, String)> = pages.par_iter().filter_map(entry).collect();
    let entries = lines.iter().map(|(target, line)| ((section(target), target.as_str()), line.as_str()));
    Some(render(&old, &entries.collect())).filter(|new| *new != old)
}

/// Like [`outdated`], judging only the lines of a few pages.
pub fn misstates(workspace: &Workspace, pages: &[&Page]) -> bool {
    let Stored::Ours(old) = read(workspace, &path(workspace)) else { return false };
    with_lines_of(workspace, &old, pages, &[]) != old
}

/// Rewrites the index from all pages, and says whether it changed.
pub fn rebuild(lock: &Lock, pages: &[&Page]) -> Result<bool> {
    lock.redoing(&path(lock), || outdated(lock, pages).map_or(Ok(false), |text| lock.write(&path(lock), text)))
}

/// Brings the lines of a few pages up to date without reading the others.
pub fn update(lock: &Lock, changed: &[&Page], removed: &[RelPath]) -> Result<()> {
    lock.redoing(&path(lock), || try_update(lock, changed, removed))
}

fn try_update(lock: &Lock, changed: &[&Page], removed: &[RelPath]) -> Result<()> {
    let old = match read(lock, &path(lock)) {
        Stored::Foreign => return Ok(()),
        Stored::Absent => return rebuild(lock, &Snapshot::new(lock).pages()).map(drop),
        Stored::Ours(text) => text,
    };
    lock.write(&path(lock), with_lines_of(lock, &old, changed, removed)).map(drop)
}

fn with_lines_of(workspace: &Workspace, old: &str, changed: &[&Page], removed: &[RelPath]) -> String {
    let targets: Vec<String> =
        changed.iter().map(|page| &page.path).chain(removed).map(|path| target(workspace, path)).collect();
    let lines: Vec<String> = listable(workspace, changed).iter().filter_map(|page| line(workspace, page)).collect();
    let mut all = entries(old.lines());
    for target in &targets {
        all.remove(&(section(target), target));
    }
    all.extend(entries(lines.iter().map(String::as_str)));
    render(old, &all)
}

/// The index is shared through Git, so it doesn't name a page that is kept from Git.
fn listable<'p>(workspace: &Workspace, pages: &[&'p Page]) -> Vec<&'p Page> {
    let private = workspace.private_pages(pages.iter().map(|page| &page.path));
    pages.iter().copied().filter(|page| !private.contains(&page.path)).collect()
}

pub(super) fn target(workspace: &Workspace, page: &RelPath) -> String {
    encode_path(page.below(&workspace.config.wiki).unwrap_or(page.as_str()))
}

fn line(workspace: &Workspace, page: &Page) -> Option<String> {
    if page.is_placeholder() || page.meta.is_archived() {
        return None;
    }
    let description = page.meta.description.as_ref().map(|text| format!(" - {}", escape(text))).unwrap_or_default();
    Some(format!("* [{}]({}){description}", escape(page.title()), target(workspace, &page.path)))
}

fn entries<'a>(lines: impl Iterator<Item = &'a str>) -> Entries<'a> {
    let entry = |line: &'a str| {
        // Brackets in titles and descriptions are escaped, and a title's own `\` is doubled.
        let is_real =
            |(at, _): &(usize, &str)| line[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
        let (close, _) = line
            .starts_with("* [")
            .then(|| line.match_indices(']').filter(|(at, _)| line[*at..].starts_with("](")).find(is_real))??;
        let (target, _) = line[close + 2..].split_once(')')?;
        Some(((section(target), target), line))
    };
    lines.filter_map(entry).collect()
}

fn section(target: &str) -> Section<'_> {
    match target.split_once('/') {
        None if target == "overview.md" => Section::Overview,
        None => Section::Pages,
        Some(("topics", _)) => Section::Topics,
        Some(("answers", _)) => Section::Answers,
        Some(("sources", _)) => Section::Sources,
        Some((folder, _)) => Section::Folder(folder),
    }
}

fn render(old: &str, entries: &Entries) -> String {
    let mut text = frontmatter::locate(old).map_or(NEW_FRONTMATTER, |(_, end)| &old[..end]).replace("\r\n", "\n");
    text.push_str(KEPT_BY_CODE);
    text.push('\n');
    let mut current = None;
    for ((section, _), line) in entries {
        if current.replace(section) != Some(section) {
            let heading = match section {
                Section::Overview => "Overview".into(),
                Section::Pages => "Pages".into(),
                Section::Topics => "Topics".into(),
                Section::Answers => "Answers".into(),
                Section::Sources => "Sources".into(),
                Section::Folder(name) => {
                    escape(&capitalised(&percent_encoding::percent_decode_str(name).decode_utf8_lossy()))
                }
            };
            text.push_str(&format!("\n# {heading}\n\n"));
        }
        text.push_str(line);
        text.push('\n');
    }
    with_endings_of(old, text)
}

pub(super) fn with_endings_of(old: &str, text: String) -> String {
    if old.split('\n').next().is_some_and(|first| first.ends_with('\r')) { text.replace('\n', "\r\n") } else { text }
}

fn capitalised(name: &str) -> String {
    let mut chars = name.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
