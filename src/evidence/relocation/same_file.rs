//! What became of a pinned passage within one file. When in doubt, the answer is the one that makes the page stale.

use std::cmp::Reverse;

use super::by_surviving_lines::locate;
use super::edited_in_place::find_edited;
use crate::evidence::pins::layers::LayerHashes;
use crate::evidence::pins::line_index::{LineIndex, Occurrence, Surroundings};
use crate::evidence::pins::pin::Pin;
use crate::source::{Lines, Syntax};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relocation {
    /// The same lines, indented or not.
    Same(Lines),
    /// The same tokens.
    Restyled(Lines),
    /// With the place of its edited self, if that is known.
    Changed(Option<Lines>),
}

/// Finds the pinned text by its lines, or else by its tokens.
pub fn relocate(index: &LineIndex, pin: &Pin, was: Lines) -> Relocation {
    let equals = index.find(&pin.passage);
    let same = choose(pin, was, &equals).or_else(|| sole_in_function(index, pin, &equals)).map(|same| same.lines);
    let restyled = || pin.fingerprint?.find(index.syntax()?, index.text);
    let Some(found) = same.or_else(restyled) else { return Relocation::Changed(locate(index, pin, was, &equals)) };
    if is_commented_out(index, pin, found) {
        return Relocation::Changed(
            find_edited(index, pin, index.text.slice(found), Some(found), &equals).or(Some(found)),
        );
    }
    // A formatter disturbs the lines around a passage, and leaves the tokens around it.
    let is_in_place = || {
        pin.fingerprint
            .is_some_and(|fingerprint| index.syntax().is_some_and(|it| fingerprint.has_context_at(it, found)))
    };
    match find_edited(index, pin, index.text.slice(found), Some(found), &equals) {
        Some(edited) if same.is_some() || !is_in_place() => Relocation::Changed(Some(edited)),
        _ if same.is_some() => Relocation::Same(found),
        _ => Relocation::Restyled(found),
    }
}

/// The file is parsed only if something near the passage has changed.
fn is_commented_out(index: &LineIndex, pin: &Pin, lines: Lines) -> bool {
    let is_disturbed = pin.surroundings.likeness(&index.surroundings(lines)) < Surroundings::BEST
        || pin.enclosure.is_some_and(|enclosure| enclosure.unchanged_window(index.text, lines).is_none());
    let is_all_comment = |syntax: &Syntax| syntax.understands(lines) && LayerHashes::of(syntax, lines).is_all_comment();
    is_disturbed
        && pin.fingerprint.is_some_and(|fingerprint| !fingerprint.layers.is_all_comment())
        && index.syntax().is_some_and(is_all_comment)
}

/// Of equal passages whose surroundings say too little, the one in the pinned function.
fn sole_in_function<'s>(index: &LineIndex, pin: &Pin, equals: &'s [Occurrence]) -> Option<&'s Occurrence> {
    let enclosure = pin.enclosure.filter(|enclosure| enclosure.is_sole && !equals.is_empty())?;
    let syntax = index.syntax()?;
    match Vec::from_iter(equals.iter().filter(|equal| enclosure.holds(syntax, equal.lines)))[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Where the passage stands with its very lines, without a parse.
pub fn find_same(index: &LineIndex, pin: &Pin, was: Lines) -> Option<Lines> {
    let equals = index.find(&pin.passage);
    let found = choose(pin, was, &equals)?.lines;
    find_edited(index, pin, index.text.slice(found), Some(found), &equals).is_none().then_some(found)
}

/// Which of a file's equal passages is the pinned one, if that can be told.
pub fn choose<'s>(pin: &Pin, was: Lines, occurrences: &'s [Occurrence]) -> Option<&'s Occurrence> {
    let likeness = |occurrence: &Occurrence| pin.surroundings.likeness(&occurrence.surroundings);
    let best = |among: &'s [Occurrence]| {
        among
            .iter()
            .min_by_key(|occurrence| (Reverse(likeness(occurrence)), occurrence.lines.start.abs_diff(was.start)))
    };
    let favourite = best(occurrences)?;
    if pin.duplicates.count <= 1 || pin.duplicates.is_outdone_by(likeness(favourite)) {
        return Some(favourite);
    }
    // With fewer twins than before, the missing one may be ours.
    let added = occurrences.len().checked_sub(pin.duplicates.count.into())?;
    best(occurrences.get(pin.duplicates.ordinal.into()..=usize::from(pin.duplicates.ordinal) + added)?)
}
