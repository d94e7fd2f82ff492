//! How cited text changed, for a reader who must judge a stale claim, and where its edited self stands.
//! Whether a page is stale never depends on history being there.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::align::{Alignment, Version};
use super::drift::{CheckedCitation, CitationState};
use super::elsewhere::is_backup;
use super::enclosure::public_names;
use super::fate::find_same;
use super::freshness::Freshness;
use super::pin::PinKind;
use super::shape::Shape;
use super::wording::Makeup;
use crate::source::{Definition, Lines, Sources, Span, Text};
use crate::workspace::{RelPath, decode};

/// How many commits of one file are searched for the pinned text.
const COMMITS_SEARCHED: usize = 40;
/// How many of the files that changed since are searched for a definition that moved.
const FILES_SEARCHED: usize = 2_000;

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

/// Values that are made once each, whichever thread asks first.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

/// A file as the index or a commit has it.
#[derive(Clone)]
struct Earlier {
    /// `None` for the index.
    commit: Option<String>,
    file: Arc<Version>,
}

pub struct GitHistory<'a> {
    sources: &'a Sources<'a>,
    /// Newest first.
    earlier: Memo<RelPath, Arc<[Earlier]>>,
    today: Memo<RelPath, Option<Arc<Version>>>,
    alignments: Memo<(Option<String>, RelPath, RelPath), Arc<Alignment>>,
    changed_since: Memo<Option<String>, Arc<[Arc<Version>]>>,
}

impl<'a> GitHistory<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, earlier: Memo::new(), today: Memo::new(), alignments: Memo::new(), changed_since: Memo::new() }
    }

    fn earlier(&self, path: &RelPath) -> Arc<[Earlier]> {
        let fetch = || {
            let versions = self.sources.workspace.git().ok()?.versions(path, COMMITS_SEARCHED).into_iter();
            let read = |(commit, bytes)| {
                Some(Earlier { commit, file: Version::new(path, Text::new(decode(bytes).ok()?).into()).into() })
            };
            Some(versions.filter_map(read).collect())
        };
        self.earlier.get(path.clone(), || fetch().unwrap_or_default())
    }

    fn today(&self, path: &RelPath) -> Option<Arc<Version>> {
        self.today.get(path.clone(), || Some(Version::new(path, self.sources.get(path).ok()?).into()))
    }

    fn align(&self, old: &Earlier, new: Arc<Version>) -> Arc<Alignment> {
        let key = (old.commit.clone(), old.file.path.clone(), new.path.clone());
        self.alignments.get(key, || Alignment::new(old.file.clone(), new).into())
    }

    /// The newest version that has the pinned text, at lines which `fits` accepts.
    fn last_seen(&self, checked: &CheckedCitation, fits: impl Fn(&Text, Lines) -> bool) -> Option<(Earlier, Lines)> {
        let (pin, was) = (&checked.citation.pin()?, checked.was()?);
        self.earlier(&was.path).iter().find_map(|old| {
            let lines = find_same(&Shape::new(&was.path, &old.file.text), pin, was.lines)?;
            fits(&old.file.text, lines).then(|| (old.clone(), lines))
        })
    }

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
                Some(text) if *text == pinned => {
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
        let (now, then) = (checked.now.as_ref()?, &old.file.text);
        let today = self.sources.get(&now.path).ok()?;
        let [before, after] = [(then, lines), (&today, now.lines)]
            .map(|(text, lines)| self.masked(text, lines.widened(2, text.line_count())));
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
            let versions = self.earlier(path);
            let old = &versions.iter().find(|old| old.file.text.fingerprint() == hash)?.file.text;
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

    /// The public definitions that a cited file has gained since the page's newest pin of it was made.
    pub fn added_definitions(&self, freshness: &Freshness, path: &RelPath) -> Vec<Definition> {
        let of_file = freshness.citations.iter().filter(|checked| checked.citation.path.as_ref() == Some(path));
        let pins = Vec::from_iter(
            of_file.filter_map(|checked| checked.citation.pin()).filter(|pin| pin.kind == PinKind::Parsed),
        );
        let is_pinned =
            |file: &Version| file.syntax().is_some_and(|it| pins.iter().any(|pin| pin.names == public_names(it)));
        let Some(today) = self.today(path).filter(|today| !pins.is_empty() && !is_pinned(today)) else {
            return Vec::new();
        };
        let versions = self.earlier(path);
        let then = versions.iter().find(|old| is_pinned(&old.file)).and_then(|old| old.file.syntax());
        let Some((then, now)) = then.zip(today.syntax()) else { return Vec::new() };
        let mut known: HashSet<&str> = then.outline.public().map(|old| old.name.as_str()).collect();
        now.outline.public().filter(|definition| known.insert(&definition.name)).cloned().collect()
    }

    /// Places lost passages by a diff of their files, which knows more than a pin can.
    pub fn refine(&self, freshness: &mut Freshness) {
        for checked in freshness.citations.iter_mut().filter(|checked| checked.state.is_lost()) {
            let Some((old, lines)) = self.last_seen(checked, |_, _| true) else { continue };
            // A renamed document has been followed already.
            let own = self.today(checked.now.as_ref().map_or(&old.file.path, |now| &now.path));
            let follow = |new: Arc<Version>| Some((self.align(&old, new.clone()).follow(lines)?, new));
            let found = own.and_then(follow).or_else(|| follow(self.new_file(&old, lines)?));
            // A diff takes the old text itself for the passage, where the pin has seen that it is a copy.
            let is_copy = |(now, new): &(Lines, Arc<Version>)| {
                new.text.lines(*now).map(str::trim).eq(old
                    .file
                    .text
                    .lines(old.file.text.trimmed(lines).unwrap_or(lines))
                    .map(str::trim))
            };
            if found.as_ref().is_some_and(is_copy) {
                continue;
            }
            checked.now = found.as_ref().map(|(now, new)| Span::new(&new.path, *now));
            if let Some(then) = old.file.syntax().filter(|_| checked.state == CitationState::Changed) {
                let now = found.as_ref().and_then(|(now, new)| Some(Makeup::of(new.syntax()?, *now)));
                checked.change = Some(Makeup::of(then, lines).change_to(now));
            }
        }
    }

    /// The file that a passage's function, or its whole file, has moved to.
    fn new_file(&self, old: &Earlier, lines: Lines) -> Option<Arc<Version>> {
        let (file, function) = (&old.file, old.file.function_around(lines));
        let remaining = self.today(&file.path);
        if remaining.as_ref().zip(function).is_some_and(|(remaining, function)| remaining.defines(function)) {
            return None;
        }
        let around = function.map_or(lines, |function| function.lines).widened(3, file.text.line_count());
        let mut probe = Vec::from_iter(file.telling_in(around));
        probe.retain(|line| remaining.as_ref().is_none_or(|remaining| remaining.places_of(*line).is_empty()));
        let changed = self.changed_since.get(old.commit.clone(), || self.files_changed_since(old));
        let share = |other: &Version| probe.iter().filter(|line| !other.places_of(**line).is_empty()).count();
        let rank = |other: &&Arc<Version>| (share(other), other.path.stem() == file.path.stem());
        let best = changed.iter().filter(|other| other.path != file.path).max_by_key(rank)?;
        let is_there = function.is_none_or(|function| best.defines(function) || share(best) * 2 > probe.len());
        (is_there && share(best) >= 2.max(probe.len() / 3)).then(|| best.clone())
    }

    fn files_changed_since(&self, old: &Earlier) -> Arc<[Arc<Version>]> {
        let workspace = self.sources.workspace;
        let changed = workspace.git().and_then(|git| git.changed_since(old.commit.as_deref().unwrap_or("HEAD")));
        let paths = changed.unwrap_or_default().into_iter().filter(|path| !is_backup(path));
        paths.filter_map(|path| self.today(&path)).take(FILES_SEARCHED).collect()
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
