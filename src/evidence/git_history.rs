//! How cited text changed, for a reader who must judge a stale claim.
//! This is the only use of Git history, and nothing depends on it being there.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::drift::CheckedCitation;
use super::freshness::Freshness;
use super::shape::Shape;
use crate::source::{Lines, Sources, Span, Text};
use crate::workspace::{RelPath, decode};

/// How many commits of one file are searched for the pinned text.
const COMMITS_SEARCHED: usize = 40;

/// Of one citation in doubt. Credentials in it are masked.
#[derive(Clone, Debug, Serialize)]
pub struct EvidenceChange {
    /// From the pinned text to today's, if Git has the former.
    pub diff: Option<String>,
    /// Today's text, if its place is known.
    pub text: Option<String>,
}

pub struct DocumentChange {
    pub diff: String,
    /// The lines of today's document that differ.
    pub lines: Vec<Lines>,
}

/// Earlier versions of sources, fetched once for each file.
pub struct GitHistory<'a> {
    sources: &'a Sources<'a>,
    versions: Mutex<HashMap<RelPath, Arc<[Text]>>>,
}

impl<'a> GitHistory<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, versions: Mutex::default() }
    }

    fn versions(&self, path: &RelPath) -> Arc<[Text]> {
        let fetch = || {
            let git = self.sources.workspace.git().ok()?;
            let blobs = git.blobs(&git.versions(path, COMMITS_SEARCHED)).ok()?;
            Some(blobs.into_iter().flatten().filter_map(|bytes| decode(bytes).ok()).map(Text::new).collect())
        };
        let known = || self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(versions) = known().get(path) {
            return versions.clone();
        }
        let versions: Arc<[Text]> = fetch().unwrap_or_default();
        known().insert(path.clone(), versions.clone());
        versions
    }

    /// A source's lines with credentials masked. The whole file is masked first, as a key spans many lines.
    fn masked(&self, text: &Text, lines: Lines) -> String {
        text.masked(&self.sources.workspace.config.allow_secrets).as_ref().unwrap_or(text).excerpt(lines)
    }

    /// The text that a citation pinned.
    pub fn pinned_text(&self, checked: &CheckedCitation) -> Option<String> {
        let (pin, path) = (checked.citation.pin.as_ref()?, checked.citation.path.as_ref()?);
        self.versions(path)
            .iter()
            .find_map(|text| Some(self.masked(text, Shape::new(text).find(&pin.passage).first()?.lines)))
    }

    pub fn change(&self, checked: &CheckedCitation) -> EvidenceChange {
        let text =
            checked.now.as_ref().and_then(|now| Some(self.masked(&*self.sources.get(&now.path).ok()?, now.lines)));
        let old = self.pinned_text(checked).filter(|_| checked.state.is_lost());
        let diff = old.map(|old| {
            let sign = |tag| match tag {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            let diff = TextDiff::from_lines(old.as_str(), text.as_deref().unwrap_or_default());
            diff.iter_all_changes().map(|change| format!("{}{}", sign(change.tag()), change.value())).collect()
        });
        EvidenceChange { diff, text }
    }

    /// How the page's document changed since the page was written, if Git has the old one.
    pub fn document_change(&self, freshness: &Freshness) -> Option<DocumentChange> {
        let ((path, _), hash) = (freshness.document.as_ref()?, freshness.page.meta.document_hash?);
        freshness.reasons.contains(&super::Reason::DocumentChanged).then_some(())?;
        let versions = self.versions(path);
        let old = versions.iter().find(|text| text.fingerprint() == hash)?;
        let new = self.sources.get(freshness.document_now()?).ok()?;
        let (old, new) = (self.masked(old, old.all()), self.masked(&new, new.all()));
        let diff = TextDiff::from_lines(&old, &new);
        let edits = diff.ops().iter().filter(|op| op.tag() != similar::DiffTag::Equal).map(|op| op.new_range());
        let lines: Vec<Lines> =
            edits.map(|range| Lines::new(range.start + 1, range.end.max(range.start + 1))).collect();
        (!lines.is_empty()).then(|| DocumentChange { diff: diff.unified_diff().context_radius(2).to_string(), lines })
    }

    /// Places changed passages more closely than their pins can, by likeness to the old words.
    pub fn refine(&self, freshness: &mut Freshness) {
        for checked in freshness.citations.iter_mut().filter(|checked| checked.state == super::CitationState::Changed) {
            let Some(was) = checked.was() else { continue };
            let is_loose = checked.now.as_ref().is_none_or(|now| now.lines.count() > was.lines.count() + 1);
            let path = checked.now.as_ref().map_or(was.path, |now| now.path.clone());
            let Some((old, text)) =
                is_loose.then(|| self.pinned_text(checked).zip(self.sources.get(&path).ok())).flatten()
            else {
                continue;
            };
            let within = checked.now.as_ref().map_or(text.all(), |now| now.lines);
            let stood_before = |lines: Lines| {
                let (versions, excerpt) = (self.versions(&path), text.excerpt(lines));
                let then = versions
                    .iter()
                    .map(|version| version.excerpt(version.all()))
                    .find(|version| version.contains(&old));
                then.is_none_or(|then| then.contains(&excerpt))
            };
            // A look-alike that was there all along is another passage, not this one edited.
            if let Some(lines) = most_alike(&old, &text, within).filter(|lines| !stood_before(*lines)) {
                checked.now = Some(Span::new(&path, lines));
            }
        }
    }
}

/// The run of lines that shares the most words with `old`, if it shares well over half.
fn most_alike(old: &str, text: &Text, within: Lines) -> Option<Lines> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let wanted: HashSet<&str> = words(old).collect();
    let longest = (old.lines().count() * 2 + 2).min(200);
    let mut best = (0.6, None);
    for start in within.numbers().filter(|start| words(text.line(*start)).any(|word| wanted.contains(word))) {
        let (mut seen, mut shared) = (HashSet::default(), 0);
        for end in (start..=within.end).take(longest) {
            shared += words(text.line(end)).filter(|word| seen.insert(*word) && wanted.contains(word)).count();
            let likeness = 2.0 * shared as f32 / (wanted.len() + seen.len()) as f32;
            if likeness > best.0 {
                best = (likeness, Some(Lines::new(start, end)));
            }
        }
    }
    best.1
}
