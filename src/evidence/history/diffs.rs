//! How cited text and documents changed, for a reader who must judge a stale claim.

use super::{Earlier, GitHistory};
use crate::evidence::freshness::citation::CheckedCitation;
use crate::evidence::freshness::page::Freshness;
use crate::evidence::pins::context::context_lines;
use crate::evidence::relocation::by_diff::FileRevision;
use crate::source::{Lines, Span, Text};
use crate::workspace::RelPath;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use std::sync::Arc;

/// Of one citation in doubt. Credentials in it are masked.
#[derive(Clone, Debug, Serialize)]
pub struct EvidenceChange {
    /// From the pinned text to today's, if Git has the former.
    pub diff: Option<String>,
    /// Today's text, if its place is known.
    pub text: Option<String>,
}

pub struct DocumentChange {
    /// Where the document is today.
    pub path: RelPath,
    pub diff: String,
    /// The lines of today's document that differ.
    pub lines: Vec<Lines>,
}

impl GitHistory<'_> {
    /// A source's lines with credentials masked. The whole file is masked first, as a key spans many lines.
    fn masked(&self, text: &Text, lines: Lines) -> String {
        text.masked(&self.sources.workspace.config.allow_secrets).as_ref().unwrap_or(text).excerpt(lines)
    }

    /// The text that a citation pinned.
    pub fn pinned_text(&self, checked: &CheckedCitation) -> Option<String> {
        self.last_seen(checked, |_, _| true).map(|(old, lines)| self.masked(&old.file.text, lines))
    }

    pub fn change(&self, checked: &CheckedCitation) -> EvidenceChange {
        let text =
            checked.now.as_ref().and_then(|now| Some(self.masked(&*self.sources.get(&now.path).ok()?, now.lines)));
        let seen = checked.state.is_lost().then(|| self.last_seen(checked, |_, _| true)).flatten();
        let diff = seen.map(|(old, lines)| {
            let pinned = self.masked(&old.file.text, lines);
            match &text {
                // The same lines have come to mean something else, and what did it stands around them.
                Some(text) if *text == pinned || checked.has_other_context() => {
                    self.diff_around(&old, lines, checked).unwrap_or_else(|| whole_diff(text, text))
                }
                Some(text) => whole_diff(&pinned, text),
                // With no one place to compare it with, only the lines that are nowhere count as deleted.
                None => {
                    let homes = [self.today(&old.file.path), self.new_file(&old, lines)];
                    let homes = Vec::from_iter(homes.into_iter().flatten().map(|new| self.align(&old, new)));
                    let sign = |number| if homes.iter().any(|home| home.survives(number)) { ' ' } else { '-' };
                    lines
                        .numbers()
                        .zip(pinned.lines())
                        .map(|(number, line)| format!("{}{line}\n", sign(number)))
                        .collect()
                }
            }
        });
        EvidenceChange { diff, text }
    }

    fn diff_around(&self, old: &Earlier, lines: Lines, checked: &CheckedCitation) -> Option<String> {
        let now = checked.now.as_ref()?;
        let versions = [(old.file.clone(), lines), (self.today(&now.path)?, now.lines)];
        let with_context = |(file, lines): &(Arc<FileRevision>, Lines)| {
            let above = context_lines(&file.path, &file.text, file.syntax(), *lines);
            let parts = above.into_iter().map(|number| Lines::new(number, number)).chain([*lines]);
            String::from_iter(parts.map(|lines| self.masked(&file.text, lines)))
        };
        let with_margin = |(file, lines): &(Arc<FileRevision>, Lines)| {
            self.masked(&file.text, lines.widened(2, file.text.line_count()))
        };
        let [before, after] = Some(versions.each_ref().map(with_context))
            .filter(|[before, after]| before != after)
            .unwrap_or_else(|| versions.each_ref().map(with_margin));
        Some(whole_diff(&before, &after))
    }

    /// The first line of today's file that differs from the cited text, or that stands where it did.
    pub fn changed_at(&self, checked: &CheckedCitation, change: &EvidenceChange) -> Option<Span> {
        let Span { path, lines } = checked.now.clone().or(checked.was())?;
        let today = self.today(&path)?;
        let line = match &checked.now {
            Some(_) => {
                let diff = change.diff.as_deref().unwrap_or_default();
                lines.end.min(lines.start + diff.lines().take_while(|it| it.starts_with(' ')).count())
            }
            None => {
                let seen = self.last_seen(checked, |_, _| true);
                seen.and_then(|(old, lines)| self.align(&old, today.clone()).first_change(lines)).unwrap_or(lines.start)
            }
        };
        let line = line.min(today.text.line_count()).max(1);
        Some(Span::new(&path, Lines::new(line, line)))
    }

    /// How the function around a citation changed, if Git has the old one. For a citation that changed itself, only if
    /// the rest of its function did too.
    pub fn nearby_diff(&self, checked: &CheckedCitation) -> Option<String> {
        let (enclosure, now) = (checked.citation.pin()?.enclosure?, checked.now.as_ref()?);
        let (old, lines) = self.last_seen(checked, |text, lines| enclosure.unchanged_window(text, lines).is_some())?;
        let (then, today) = (old.file.function_around(lines)?.lines, self.today(&now.path)?);
        let function = today.function_around(now.lines).map_or(now.lines, |function| function.lines);
        let rest = |text: &Text, function: Lines, cited: Lines| {
            let others = function.numbers().filter(|number| !cited.numbers().contains(number));
            String::from_iter(others.flat_map(|number| text.line(number).split_whitespace()))
        };
        if checked.nearby.is_none()
            && (!checked.state.is_lost() || rest(&old.file.text, then, lines) == rest(&today.text, function, now.lines))
        {
            return None;
        }
        let (before, after) = (self.masked(&old.file.text, then), self.masked(&today.text, function));
        let diff = TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string();
        Some(
            diff.lines().map(|line| if line.starts_with("@@") { "@@\n".into() } else { format!("{line}\n") }).collect(),
        )
    }

    /// How the page's documents changed since it was written, for those of which Git has the old text.
    pub fn document_changes(&self, freshness: &Freshness) -> Vec<DocumentChange> {
        let change = |(path, hash, now): (&RelPath, _, &RelPath)| {
            let old = &self.earlier(path).find(|old| old.file.text.fingerprint() == hash)?.file.text;
            let new = self.sources.get(now).ok()?;
            let (old, new) = (self.masked(old, old.all()), self.masked(&new, new.all()));
            let diff = TextDiff::from_lines(&old, &new);
            let edits = diff.ops().iter().filter(|op| op.tag() != similar::DiffTag::Equal).map(|op| op.new_range());
            let lines = Vec::from_iter(edits.map(|range| Lines::new(range.start + 1, range.end.max(range.start + 1))));
            let diff = diff.unified_diff().context_radius(2).to_string();
            (!lines.is_empty()).then(|| DocumentChange { path: now.clone(), diff, lines })
        };
        freshness.changed_documents().filter_map(change).collect()
    }

    /// All of those as one diff, which names each document unless the page has just the one.
    pub fn documents_diff(&self, freshness: &Freshness) -> Option<String> {
        let named = |DocumentChange { path, diff, .. }| {
            if freshness.documents().count() == 1 { diff } else { format!("@@ {path}\n{diff}") }
        };
        Some(String::from_iter(self.document_changes(freshness).into_iter().map(named))).filter(|diff| !diff.is_empty())
    }
}

fn whole_diff(old: &str, new: &str) -> String {
    let sign = |tag| match tag {
        ChangeTag::Delete => '-',
        ChangeTag::Insert => '+',
        ChangeTag::Equal => ' ',
    };
    // A line that was only indented anew is no change.
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let [bare_old, bare_new] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.trim_start())));
    let (before, after) = if bare_old == bare_new { (&old, &new) } else { (&bare_old, &bare_new) };
    let diff = TextDiff::from_slices(before, after);
    let line = |change: similar::Change<&str>| {
        let text = change.new_index().map(|at| new[at]).or(change.old_index().map(|at| old[at]));
        format!("{}{}\n", sign(change.tag()), text.unwrap_or_default())
    };
    diff.iter_all_changes().map(line).collect()
}
