//! What became of a pinned passage within one file. When in doubt, the answer is the one that makes the page stale.

use std::cmp::Reverse;

use super::locate::locate;
use super::pin::Pin;
use super::shape::{Shape, Sighting, Surroundings};
use super::wording::Makeup;
use crate::source::{Lines, Syntax};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// The same lines, indented or not.
    Same(Lines),
    /// The same tokens.
    Restyled(Lines),
    /// With the place of its edited self, if that is known.
    Changed(Option<Lines>),
}

/// How alike two texts must be, from 0 to 1, for one to be the other edited: between both of its old neighbours, and
/// beside only one.
const ALIKE_BETWEEN: f64 = 0.5;
const ALIKE_BESIDE: f64 = 0.7;
/// A neighbour that stands more often than this says nothing about place.
const COMMON: usize = 50;

pub fn fate(shape: &Shape, pin: &Pin, was: Lines) -> Fate {
    let equals = shape.find(&pin.passage);
    let same = choose(pin, was, &equals).or_else(|| sole_in_function(shape, pin, &equals)).map(|same| same.lines);
    let restyled = || pin.wording?.find(shape.syntax()?, shape.text);
    let Some(found) = same.or_else(restyled) else { return Fate::Changed(locate(shape, pin, was, &equals)) };
    if is_commented_out(shape, pin, found) {
        return Fate::Changed(edited_self(shape, pin, shape.text.slice(found), Some(found), &equals).or(Some(found)));
    }
    // A formatter disturbs the lines around a passage, and leaves the tokens around it.
    let is_in_place =
        || pin.wording.is_some_and(|wording| shape.syntax().is_some_and(|it| wording.has_context_at(it, found)));
    match edited_self(shape, pin, shape.text.slice(found), Some(found), &equals) {
        Some(edited) if same.is_some() || !is_in_place() => Fate::Changed(Some(edited)),
        _ if same.is_some() => Fate::Same(found),
        _ => Fate::Restyled(found),
    }
}

/// The file is parsed only if something near the passage has changed.
fn is_commented_out(shape: &Shape, pin: &Pin, lines: Lines) -> bool {
    let is_disturbed = pin.surroundings.likeness(&shape.surroundings(lines)) < Surroundings::BEST
        || pin.enclosure.is_some_and(|enclosure| enclosure.unchanged_window(shape.text, lines).is_none());
    let is_all_comment = |syntax: &Syntax| syntax.understands(lines) && Makeup::of(syntax, lines).is_all_comment();
    is_disturbed
        && pin.wording.is_some_and(|wording| !wording.makeup.is_all_comment())
        && shape.syntax().is_some_and(is_all_comment)
}

/// Whether a passage's text now stands under another name, and as much else stands in its `place`: two functions have
/// swapped their bodies, or two sections their text. A whole definition takes its name along, and may go anywhere.
fn is_displaced(shape: &Shape, copy: Lines, place: Lines) -> bool {
    let is_as_long = copy.count() < 2 * place.count() && place.count() < 2 * copy.count() + 2;
    let Some(outline) = is_as_long.then(|| shape.syntax()).flatten().map(|syntax| &syntax.outline) else {
        return false;
    };
    let [then, now] = [place, copy].map(|lines| outline.around(lines).map(|it| &it.name));
    let starts_definition = |lines: Lines| outline.0.iter().any(|it| lines.numbers().contains(&it.lines.start));
    then.is_some() && then != now && !starts_definition(copy) && !starts_definition(place)
}

/// Of equal passages whose surroundings say too little, the one in the pinned function.
fn sole_in_function<'s>(shape: &Shape, pin: &Pin, equals: &'s [Sighting]) -> Option<&'s Sighting> {
    let enclosure = pin.enclosure.filter(|enclosure| enclosure.is_sole && !equals.is_empty())?;
    let syntax = shape.syntax()?;
    match Vec::from_iter(equals.iter().filter(|equal| enclosure.holds(syntax, equal.lines)))[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Where the passage stands with its very lines, without a parse.
pub fn find_same(shape: &Shape, pin: &Pin, was: Lines) -> Option<Lines> {
    let equals = shape.find(&pin.passage);
    let found = choose(pin, was, &equals)?.lines;
    edited_self(shape, pin, shape.text.slice(found), Some(found), &equals).is_none().then_some(found)
}

/// Which of a file's equal passages is the pinned one, if that can be told.
pub fn choose<'s>(pin: &Pin, was: Lines, sightings: &'s [Sighting]) -> Option<&'s Sighting> {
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

/// Lines that read much like the `old` text, and stand where it stood. They outrank a `copy` of it in this file, or
/// one in another.
pub fn edited_self(shape: &Shape, pin: &Pin, old: &str, copy: Option<Lines>, equals: &[Sighting]) -> Option<Lines> {
    let fit = |lines: Lines| pin.surroundings.likeness(&shape.surroundings(lines));
    let copy_fit = copy.map_or(0, fit);
    if copy_fit == Surroundings::BEST {
        return None;
    }
    let [above, below] = pin.surroundings.context.map(|side| side[0]);
    let (filled, length) = (shape.filled(), pin.passage.length as usize);
    let beside = |trace, shift: isize, edge: Option<&usize>| -> Vec<usize> {
        let places = (0..filled.len()).filter(|at| shape.trace(filled[*at]) == trace);
        let lines = Vec::from_iter(places.filter_map(|at| filled.get(at.checked_add_signed(shift)?)).copied());
        if trace == 0 {
            Vec::from_iter(edge.copied())
        } else {
            Some(lines).filter(|it| it.len() <= COMMON).unwrap_or_default()
        }
    };
    let (starts, ends) = (beside(above, 1, filled.first()), beside(below, -1, filled.last()));
    let pairs = starts.iter().flat_map(|start| ends.iter().map(|end| Lines::new(*start, *end)));
    let mut candidates =
        Vec::from_iter(pairs.filter(|lines| lines.count() <= 3 * length + 20).map(|lines| (lines, ALIKE_BETWEEN)));
    // A like line may have been put in next to the passage, so one neighbour counts only if the copy has neither.
    let has_neighbour = |copy: Lines| starts.contains(&copy.start) || ends.contains(&copy.end);
    if !copy.and_then(|copy| shape.text.trimmed(copy)).is_some_and(has_neighbour) {
        let from_starts = starts.iter().map(|start| Lines::new(*start, start + length.saturating_sub(1)));
        let from_ends = ends.iter().map(|end| Lines::new((end + 1).saturating_sub(length), *end));
        let neighbours = pin.surroundings.context.as_flattened();
        let has_slid_in =
            |lines: &Lines| [lines.start, lines.end].iter().any(|edge| neighbours.contains(&shape.trace(*edge)));
        let beside_one = from_starts.chain(from_ends).filter(|lines| shape.text.has(*lines) && !has_slid_in(lines));
        candidates.extend(beside_one.map(|lines| (lines, ALIKE_BESIDE)));
    }
    let kept_its_function = |lines: Lines| {
        let Some(((enclosure, copy), syntax)) =
            pin.enclosure.zip(copy).and_then(|known| Some((known, shape.syntax()?)))
        else {
            return false;
        };
        enclosure.holds(syntax, lines) && !enclosure.holds(syntax, copy)
    };
    let is_trivial = old.chars().filter(|c| c.is_alphanumeric()).nth(7).is_none();
    candidates.retain(|&(lines, needed)| {
        let is_free = || !equals.iter().map(|equal| equal.lines).chain(copy).any(|equal| equal.overlaps(lines));
        let is_alike = || {
            (is_trivial && needed == ALIKE_BETWEEN && lines.count() == length)
                || strsim::sorensen_dice(old, shape.text.slice(lines)) >= needed
                || (needed == ALIKE_BETWEEN && copy.is_some_and(|copy| is_displaced(shape, copy, lines)))
        };
        let fits = || fit(lines) > copy_fit.max(pin.twins.likeness) && fit(lines) >= Surroundings::BEST / 2;
        shape.text.has(lines) && is_free() && is_alike() && (fits() || kept_its_function(lines))
    });
    candidates.into_iter().map(|(lines, _)| lines).max_by_key(|lines| (fit(*lines), Reverse(lines.count())))
}
