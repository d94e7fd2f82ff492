//! What became of one cited passage. When in doubt, the answer is the one that makes the page stale.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::census::Census;
use super::citation::{Citation, Form};
use super::locate::locate;
use super::pin::Pin;
use super::shape::{Shape, Sighting, Surroundings, hash_block};
use super::verify::missing_lines;
use crate::source::{Fingerprint, Lines, Sources, Span, Text};
use crate::workspace::{Fault, FileError, RelPath, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CitationState {
    Intact,
    Moved,
    Changed,
    Gone,
    Unavailable,
    Unpinned,
}

impl CitationState {
    pub fn is_lost(self) -> bool {
        matches!(self, Self::Changed | Self::Gone)
    }

    /// Whether the pinned text is known to stand somewhere.
    pub fn holds(self) -> bool {
        matches!(self, Self::Intact | Self::Moved)
    }
}

impl fmt::Display for CitationState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug)]
pub struct CheckedCitation<'p> {
    pub citation: Citation<'p>,
    pub state: CitationState,
    /// Where the passage stands today, edited or not, if that is known.
    pub now: Option<Span>,
    /// Why an unpinned citation could not be pinned.
    pub fault: Option<Box<Fault>>,
    /// It moved to another file, and the prose still names the old one.
    pub names_old_path: bool,
    /// Its old surroundings still enclose as many lines, so a copy with none of them is not it.
    edited_in_place: bool,
    /// It has no pin, and its file could not be read.
    is_file_unreadable: bool,
}

/// A file that is being checked against its citations. Its line hashes are made only if something moved.
pub struct File<'a> {
    pub path: &'a RelPath,
    pub text: &'a Result<Text, FileError>,
    shape: OnceCell<Shape<'a>>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a RelPath, text: &'a Result<Text, FileError>) -> Self {
        Self { path, text, shape: OnceCell::new() }
    }
}

impl<'p> CheckedCitation<'p> {
    pub(super) fn new(citation: Citation<'p>) -> Self {
        let outside = || Fault {
            message: format!("{} is outside the wiki's root", citation.label()),
            hint: "cite a source by its path from the root".into(),
        };
        let fault = citation.path.is_none().then(outside).map(Box::new);
        Self {
            citation,
            state: CitationState::Unpinned,
            now: None,
            fault,
            names_old_path: false,
            edited_in_place: false,
            is_file_unreadable: false,
        }
    }

    /// The place that the page records.
    pub fn was(&self) -> Option<Span> {
        let lines = self.citation.lines.or(self.now.as_ref().map(|now| now.lines))?;
        Some(Span::new(self.citation.path.as_ref()?, lines))
    }

    /// The file that is cited, and the one where the passage stands today.
    pub fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.citation.path.iter().chain(self.now.iter().map(|now| &now.path))
    }

    /// A hash of the cited text as it reads today; for a source that this clone lacks, as it was pinned.
    pub fn text_hash(&self, sources: &Sources) -> Option<Fingerprint> {
        let pinned = self.citation.pinned_hash().filter(|_| !self.state.is_lost());
        pinned.or_else(|| text_hash(sources, self.now.as_ref()?))
    }

    pub fn is_doubtful(&self) -> bool {
        self.state.is_lost() || self.names_old_path
    }

    /// Looks for the passage in one file: the cited one, or the one that it was renamed to.
    pub(super) fn check_in(&mut self, workspace: &Workspace, file: &File) {
        let citation = &self.citation;
        (self.now, self.edited_in_place) = (None, false);
        if let Some(kind) = citation.entry().and_then(|entry| entry.unknown_pin()) {
            let message = format!("the pin of {} is of the unknown kind {kind}", citation.label());
            self.fault = Some(Box::new(Fault { message, hint: "install a newer llmwiki".into() }));
            return;
        }
        let text = match file.text {
            Ok(text) => text,
            Err(error) => return self.note_unreadable(workspace, error),
        };
        let (Some(pin), Some(was)) = (&citation.pin, citation.lines) else {
            let lines = (!citation.lacks_lines()).then(|| citation.lines.unwrap_or(text.all()));
            self.fault = missing_lines(file.path, text, lines).map(Box::new);
            self.now = lines.filter(|_| self.fault.is_none()).map(|lines| Span::new(file.path, lines));
            return;
        };
        let same_file = citation.path.as_ref() == Some(file.path);
        let undisturbed = text.has(was) && hash_block(text, was) == (pin.passage.text, pin.indent);
        if same_file && undisturbed && pin.twins.count <= 1 {
            (self.state, self.now) = (CitationState::Intact, Some(Span::new(file.path, was)));
            return;
        }
        let shape = file.shape.get_or_init(|| Shape::new(text));
        let sightings = shape.find(&pin.passage);
        let chosen = choose(pin, was, &sightings);
        let likeness = chosen.map_or(0, |chosen| pin.surroundings.likeness(&chosen.surroundings));
        let edited = if pin.twins.is_outdone_by(likeness) { None } else { locate(shape, pin, was, &sightings) };
        self.edited_in_place = edited.is_some_and(|edited| {
            let fit = pin.surroundings.likeness(&shape.surroundings(edited));
            edited.count() == was.count() && fit > likeness.max(pin.twins.likeness).max(Surroundings::BEST / 2)
        });
        let (state, lines) = match chosen.filter(|_| !self.edited_in_place) {
            Some(found) if same_file && undisturbed && found.lines == was => (CitationState::Intact, Some(was)),
            Some(found) => (CitationState::Moved, Some(found.lines)),
            None => (CitationState::Changed, edited),
        };
        (self.state, self.now) = (state, lines.map(|lines| Span::new(file.path, lines)));
    }

    fn note_unreadable(&mut self, workspace: &Workspace, error: &FileError) {
        let is_source = workspace.role(&error.path).is_source();
        let is_private = (error.is_missing() || !is_source) && workspace.is_git_ignored(&error.path);
        self.state = match &self.citation.pin {
            _ if is_private => CitationState::Unavailable,
            Some(_) if error.is_missing() || !is_source => CitationState::Gone,
            Some(_) => CitationState::Changed,
            None => {
                self.fault = Some(Box::new(Fault { message: error.to_string(), hint: error.hint() }));
                self.is_file_unreadable = true;
                CitationState::Unpinned
            }
        };
    }

    pub(super) fn set_form(&mut self, form: Form<'p>) {
        self.citation.form = form;
        // No claim rests on it, and nothing says that it was ever here.
        if matches!(form, Form::Listed(_)) && self.is_file_unreadable {
            (self.state, self.fault) = (CitationState::Unavailable, None);
        }
    }

    /// Whether other files are worth searching for this passage.
    pub(super) fn sought_pin(&self) -> Option<&Pin> {
        self.citation.pin.as_ref().filter(|_| self.state.is_lost() || self.state == CitationState::Unavailable)
    }

    /// Takes the passage's new home from a search of the other files, if one is beyond doubt.
    pub(super) fn check_elsewhere(&mut self, census: &Census, may_hold: impl Fn(&RelPath) -> bool) {
        let (Some(pin), Some(was)) = (self.sought_pin(), self.was()) else { return };
        let holders =
            census.get(&pin.passage.text).into_iter().flatten().filter(|(path, _)| *path != was.path && may_hold(path));
        // More files hold the text than used to hold copies of it, so one of them must hold the original.
        let outnumbers = pin.copies.is_some_and(|copies| holders.clone().nth(copies.files.into()).is_some());
        let candidates = holders.filter_map(|(path, sightings)| {
            // A passage that moved to another file alone leaves its twins behind.
            let found = choose(pin, was.lines, sightings)?;
            let likeness = pin.surroundings.likeness(&found.surroundings);
            let is_new_place = pin.copies.is_none_or(|copies| !copies.may_include(path));
            let candidate = NewHome { found, likeness, is_new_place, has_old_name: path.name() == was.path.name() };
            self.has_moved_to(&candidate, pin, outnumbers)
                .then(|| ((likeness, is_new_place, shared_ending(path, &was.path)), Span::new(path, found.lines)))
        });
        if let Some((_, now)) = candidates.min_by_key(|(rank, _)| Reverse(*rank)) {
            (self.state, self.now) = (CitationState::Moved, Some(now));
        }
    }

    /// Whether the same text in another file is the cited passage itself. Taking a mere copy for it would hide an edit.
    fn has_moved_to(&self, candidate: &NewHome, pin: &Pin, outnumbers_old_copies: bool) -> bool {
        let old_file_remains = self.state == CitationState::Changed;
        let Some(copies) = pin.copies else {
            // Nobody counted its copies, so it takes a file that is gone and surroundings that came along.
            return !old_file_remains && candidate.likeness > Surroundings::BEST / 2;
        };
        if copies.files == 0 {
            // It stood nowhere else. But a trivial line turns up by chance, and one that was edited where it stood
            // may have been copied first; those need some of their old surroundings.
            let may_be_chance = candidate.found.is_trivial || self.edited_in_place;
            return candidate.likeness > 0 || !may_be_chance;
        }
        let fits_better_than_old_copies = candidate.likeness > copies.likeness;
        if old_file_remains {
            // An edit is the likelier story, so every sign must point here.
            return outnumbers_old_copies && candidate.is_new_place && fits_better_than_old_copies;
        }
        // Its file is gone, as in a rename, so any one sign will do.
        outnumbers_old_copies || fits_better_than_old_copies || (candidate.is_new_place && candidate.has_old_name)
    }
}

/// A place in another file that holds a lost passage's text.
struct NewHome<'a> {
    found: &'a Sighting,
    /// Of its surroundings to the pinned ones.
    likeness: u8,
    /// The file held no copy when the pin was made.
    is_new_place: bool,
    has_old_name: bool,
}

/// The hash that a pin of these lines would hold.
pub fn text_hash(sources: &Sources, span: &Span) -> Option<Fingerprint> {
    let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines))?;
    Some(Fingerprint(hash_block(&text, span.lines).0))
}

/// How many bytes two paths share at their ends, then at their starts.
pub(super) fn shared_ending(a: &RelPath, b: &RelPath) -> (usize, usize) {
    let (a, b) = (a.as_str().bytes(), b.as_str().bytes());
    (
        a.clone().rev().zip(b.clone().rev()).take_while(|(a, b)| a == b).count(),
        a.zip(b).take_while(|(a, b)| a == b).count(),
    )
}

/// Which of a file's equal passages is the pinned one, if that can be told.
fn choose<'s>(pin: &Pin, was: Lines, sightings: &'s [Sighting]) -> Option<&'s Sighting> {
    let likeness = |sighting: &Sighting| pin.surroundings.likeness(&sighting.surroundings);
    let best = |among: &'s [Sighting]| {
        among.iter().min_by_key(|sighting| (Reverse(likeness(sighting)), sighting.lines.start.abs_diff(was.start)))
    };
    let favourite = best(sightings)?;
    if pin.twins.count <= 1 || pin.twins.is_outdone_by(likeness(favourite)) {
        return Some(favourite);
    }
    // With fewer twins than before, the missing one may be ours.
    let added = sightings.len().checked_sub(pin.twins.count.into())?;
    best(sightings.get(pin.twins.ordinal.into()..=usize::from(pin.twins.ordinal) + added)?)
}

#[cfg(test)]
mod tests;
