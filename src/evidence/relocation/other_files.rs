//! Following a passage into another file. Taking a mere copy for it would hide an edit.

use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::edited_in_place::find_edited;
use super::same_file::choose;
use crate::evidence::freshness::citation::{CheckedCitation, CitationState};
use crate::evidence::pins::line_index::{LineIndex, Occurrence, Surroundings};
use crate::evidence::pins::occurrences::OccurrenceIndex;
use crate::evidence::pins::pin::Pin;
use crate::source::{Sources, Span, Text};
use crate::workspace::RelPath;

/// Whether a file is named as editors, `sed`, `patch`, merge tools and people name the copies that they leave.
pub fn is_backup(path: &RelPath) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let suffix = r"\.(?:bak|bk|backup|orig|old|rej|save|swp|tmp)\d*(?:\.\w+)?$";
        Regex::new(&format!(r"(?i){suffix}|~$|^#.*#$|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\b| copy\b|conflicted copy"))
            .expect("the pattern is valid")
    });
    NAME.is_match(path.name())
}

/// A place in another file that holds a lost passage's text.
struct NewHome<'a> {
    found: &'a Occurrence,
    /// Of its surroundings to the pinned ones.
    likeness: u8,
    /// The file held no copy when the pin was made.
    is_new_place: bool,
    has_old_name: bool,
}

impl CheckedCitation<'_> {
    /// Whether other files are worth searching for this passage.
    pub fn sought_pin(&self) -> Option<Pin> {
        let is_missing = self.state.is_lost() && !self.has_other_context();
        let is_of_a_file = !self.citation.path.as_ref().is_some_and(RelPath::is_commit);
        (is_of_a_file && (is_missing || self.state == CitationState::Unavailable)).then(|| self.citation.pin())?
    }

    /// Takes the passage's new home from a search of the other files, if one is beyond doubt.
    pub fn check_elsewhere(
        &mut self,
        sources: &Sources,
        occurrences: &OccurrenceIndex,
        may_hold: impl Fn(&RelPath) -> bool,
    ) {
        let (Some(pin), Some(was)) = (&self.sought_pin(), self.was()) else { return };
        let may_hold =
            |path: &RelPath| *path != was.path && may_hold(path) && (!is_backup(path) || is_backup(&was.path));
        let holders = occurrences.get(&pin.passage.text).into_iter().flatten().filter(|(path, _)| may_hold(path));
        // More files hold the text than used to hold copies of it, so one of them must hold the original.
        let outnumbers = pin.copies.is_some_and(|copies| holders.clone().nth(copies.files.into()).is_some());
        let candidates = holders.filter_map(|(path, occurrences)| {
            // A passage that moved to another file alone leaves its twins behind.
            let found = choose(pin, was.lines, occurrences)?;
            let likeness = pin.surroundings.likeness(&found.surroundings);
            let is_new_place = pin.copies.is_none_or(|copies| !copies.may_include(path));
            let candidate = NewHome { found, likeness, is_new_place, has_old_name: path.name() == was.path.name() };
            self.has_moved_to(&candidate, pin, outnumbers)
                .then(|| ((likeness, is_new_place, shared_ending(path, &was.path)), Span::new(path, found.lines)))
        });
        let same = candidates.min_by_key(|(rank, _)| Reverse(*rank)).map(|(_, home)| home);
        let restyled = same.is_none() && self.state == CitationState::Gone;
        let home = if restyled { restyled_namesake(sources, pin, &was.path, may_hold) } else { same };
        let Some(home) = home else { return };
        let Ok(text) = sources.get(&home.path) else { return };
        if let Some(old_file) = (self.state == CitationState::Changed).then(|| sources.get(&was.path).ok()).flatten() {
            let index = LineIndex::new(&was.path, &old_file);
            let edited = find_edited(&index, pin, text.slice(home.lines), None, &index.find(&pin.passage));
            if edited.is_some() || is_snapshot_of(&text, &old_file) {
                self.now = self.now.take().or(edited.map(|lines| Span::new(&was.path, lines)));
                return;
            }
        }
        let index = std::cell::LazyCell::new(|| LineIndex::new(&home.path, &text));
        self.hold_at(CitationState::Moved, home.clone(), &text, || &index);
        self.is_restyled = restyled && self.state.holds();
    }

    fn has_moved_to(&self, candidate: &NewHome, pin: &Pin, outnumbers_old_copies: bool) -> bool {
        let old_file_remains = self.state == CitationState::Changed;
        let Some(copies) = pin.copies else {
            // Nobody counted its copies, so it takes a file that is gone and surroundings that came along.
            return !old_file_remains && candidate.likeness > Surroundings::BEST / 2;
        };
        if copies.files == 0 {
            // It stood nowhere else. But a trivial line turns up by chance, and needs some of its old surroundings.
            return candidate.likeness > 0 || !candidate.found.is_trivial;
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

/// The passage in a file that went to another folder and through a formatter at once.
fn restyled_namesake(sources: &Sources, pin: &Pin, old: &RelPath, may_hold: impl Fn(&RelPath) -> bool) -> Option<Span> {
    let fingerprint = pin.fingerprint.filter(|_| pin.copies.is_some_and(|copies| copies.files == 0))?;
    let namesakes = sources.with_name(old.name()).iter().filter(|path| may_hold(path));
    let path = namesakes.max_by_key(|path| shared_ending(path, old))?;
    Some(Span::new(path, fingerprint.find(&*sources.syntax(path)?, &*sources.get(path).ok()?)?))
}

/// Whether `other` holds most of what a file still holds. Text that moves leaves its old file; a copy doesn't.
fn is_snapshot_of(other: &Text, file: &Text) -> bool {
    let theirs: HashSet<&str> = other.lines(other.all()).map(str::trim_start).collect();
    let own: HashSet<&str> = file.lines(file.all()).map(str::trim_start).collect();
    let size = |lines: &mut dyn Iterator<Item = &&str>| lines.map(|line| line.len()).sum::<usize>();
    size(&mut own.intersection(&theirs)) * 3 > size(&mut own.iter()) * 2
}

/// How many bytes two paths share at their ends, then at their starts.
pub fn shared_ending(a: &RelPath, b: &RelPath) -> (usize, usize) {
    let (a, b) = (a.as_str().bytes(), b.as_str().bytes());
    (
        a.clone().rev().zip(b.clone().rev()).take_while(|(a, b)| a == b).count(),
        a.zip(b).take_while(|(a, b)| a == b).count(),
    )
}
