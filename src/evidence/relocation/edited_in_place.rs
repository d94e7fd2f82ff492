//! Telling an edit from a move. A passage's text may stand somewhere else as a mere copy, while the passage itself was
//! edited where it stood. Taking the copy for it would hide the edit.

use std::cmp::Reverse;

use crate::evidence::pins::line_index::{LineHash, LineIndex, Occurrence, Surroundings};
use crate::evidence::pins::pin::Pin;
use crate::source::Lines;

/// The least Sørensen-Dice similarity to the old text, for lines between both of its old neighbours. The place already
/// says much, so half will do.
const SIMILAR_BETWEEN: f64 = 0.5;
/// The same beside only one neighbour, where the other end is a guess.
const SIMILAR_BESIDE: f64 = 0.7;
/// A line that stands more often than this, such as `}`, says nothing about place.
const COMMON: usize = 50;
/// Text with fewer letters and digits, such as `x = 1`, is too short for its similarity to mean anything.
const FEWEST_LETTERS: usize = 8;

/// The most lines that an edit is taken to make of `length` lines. Anything longer is mostly other text.
pub fn longest_edit(length: usize) -> usize {
    3 * length + 20
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    BetweenNeighbours,
    BesideOneNeighbour,
}

struct Search<'a> {
    index: &'a LineIndex<'a>,
    pin: &'a Pin,
    old_text: &'a str,
    /// Where the old text stands in this file, if it does.
    copy: Option<Lines>,
}

/// Lines that read much like `old_text` and stand where it stood, if they are likelier to be the passage than `copy`
/// is. `equals` are all the places in this file that hold the old text.
pub fn find_edited(
    index: &LineIndex,
    pin: &Pin,
    old_text: &str,
    copy: Option<Lines>,
    equals: &[Occurrence],
) -> Option<Lines> {
    let search = Search { index, pin, old_text, copy };
    if search.fit_of_copy() == Surroundings::BEST {
        return None;
    }
    let is_old_text = |lines: Lines| equals.iter().map(|equal| equal.lines).chain(copy).any(|it| it.overlaps(lines));
    let edited = search.candidates().into_iter().filter(|&(lines, position)| {
        index.text.has(lines)
            && !is_old_text(lines)
            && search.could_be_an_edit(lines, position)
            && !search.is_comment_on_copy(lines)
            && !search.is_in_a_sibling(lines)
            && (search.fits_better_than_any_copy(lines) || search.kept_its_function(lines))
    });
    edited.map(|(lines, _)| lines).max_by_key(|lines| (search.fit(*lines), Reverse(lines.count())))
}

impl Search<'_> {
    fn length(&self) -> usize {
        self.pin.passage.length as usize
    }

    /// How like the pinned surroundings those of `lines` are.
    fn fit(&self, lines: Lines) -> u8 {
        self.pin.surroundings.likeness(&self.index.surroundings(lines))
    }

    fn fit_of_copy(&self) -> u8 {
        self.copy.map_or(0, |copy| self.fit(copy))
    }

    /// The runs of lines that start below the old neighbour above, or end above the one below.
    fn candidates(&self) -> Vec<(Lines, Position)> {
        let [above, below] = self.pin.surroundings.context.map(|side| side[0]);
        let filled = self.index.filled();
        let (starts, ends) = (self.next_to(above, 1, filled.first()), self.next_to(below, -1, filled.last()));
        let between = starts.iter().flat_map(|start| ends.iter().map(|end| Lines::new(*start, *end)));
        let between = between.filter(|lines| lines.count() <= longest_edit(self.length()));
        let mut all = Vec::from_iter(between.map(|lines| (lines, Position::BetweenNeighbours)));
        // A similar line may have been inserted next to the passage, so one neighbour counts only if the copy has neither.
        let copy = self.copy.and_then(|copy| self.index.text.trimmed(copy));
        if !copy.is_some_and(|copy| starts.contains(&copy.start) || ends.contains(&copy.end)) {
            let from_starts = starts.iter().map(|start| Lines::new(*start, start + self.length().saturating_sub(1)));
            let from_ends = ends.iter().map(|end| Lines::new((end + 1).saturating_sub(self.length()), *end));
            let beside =
                from_starts.chain(from_ends).filter(|it| self.index.text.has(*it) && !self.is_a_neighbour(*it));
            all.extend(beside.map(|lines| (lines, Position::BesideOneNeighbour)));
        }
        all
    }

    /// The non-blank line `step` away from each line with this hash. For the hash of no line, that is the file's `edge`.
    fn next_to(&self, neighbour: LineHash, step: isize, edge: Option<&usize>) -> Vec<usize> {
        if neighbour == 0 {
            return Vec::from_iter(edge.copied());
        }
        let filled = self.index.filled();
        let places = (0..filled.len()).filter(|at| self.index.short_hash(filled[*at]) == neighbour);
        let lines = Vec::from_iter(places.filter_map(|at| filled.get(at.checked_add_signed(step)?)).copied());
        if lines.len() <= COMMON { lines } else { Vec::new() }
    }

    /// Whether `lines` start or end with what stood around the passage, as after its deletion.
    fn is_a_neighbour(&self, lines: Lines) -> bool {
        let neighbours = self.pin.surroundings.context.as_flattened();
        [lines.start, lines.end].iter().any(|edge| neighbours.contains(&self.index.short_hash(*edge)))
    }

    fn could_be_an_edit(&self, lines: Lines, position: Position) -> bool {
        let similarity = || strsim::sorensen_dice(self.old_text, self.index.text.slice(lines));
        let is_short = self.old_text.chars().filter(|c| c.is_alphanumeric()).nth(FEWEST_LETTERS - 1).is_none();
        match position {
            Position::BesideOneNeighbour => similarity() >= SIMILAR_BESIDE,
            Position::BetweenNeighbours => {
                (is_short && lines.count() == self.length())
                    || similarity() >= SIMILAR_BETWEEN
                    || self.was_swapped(lines)
            }
        }
    }

    /// Whether the old text now stands under another name, and about as much else in its `place`: two functions have
    /// swapped their bodies, or two sections their text. A whole definition takes its name along, and may go anywhere.
    fn was_swapped(&self, place: Lines) -> bool {
        let is_as_long = |copy: &Lines| copy.count() < 2 * place.count() && place.count() < 2 * copy.count() + 2;
        let Some(copy) = self.copy.filter(is_as_long) else { return false };
        let Some(outline) = self.index.syntax().map(|syntax| &syntax.outline) else { return false };
        let [then, now] = [place, copy].map(|lines| outline.around(lines).map(|it| &it.name));
        let starts_definition = |lines: Lines| outline.0.iter().any(|it| lines.numbers().contains(&it.lines.start));
        then.is_some() && then != now && !starts_definition(copy) && !starts_definition(place)
    }

    /// Whether `lines` are only a comment, while the old text still runs in the same function. The comment repeats it.
    fn is_comment_on_copy(&self, lines: Lines) -> bool {
        let Some((copy, syntax)) = self.copy.and_then(|copy| Some((copy, self.index.syntax()?))) else { return false };
        let [place, home] = [lines, copy].map(|lines| syntax.outline.function_around(lines).map(|it| it.lines));
        place == home && syntax.is_comment(lines) && !syntax.is_comment(copy)
    }

    /// Whether the old text still stands in the pinned function, and `lines` in another that was written after its model.
    fn is_in_a_sibling(&self, lines: Lines) -> bool {
        let (Some(function), Some(copy)) = (self.pin.enclosure, self.copy) else { return false };
        self.index.syntax().is_some_and(|syntax| function.holds(syntax, copy) && !function.holds(syntax, lines))
    }

    /// Half of the best fit is one whole side of the surroundings.
    fn fits_better_than_any_copy(&self, lines: Lines) -> bool {
        let fit = self.fit(lines);
        fit > self.fit_of_copy().max(self.pin.duplicates.likeness) && fit >= Surroundings::BEST / 2
    }

    /// Whether `lines` lie in the pinned function, and the copy doesn't.
    fn kept_its_function(&self, lines: Lines) -> bool {
        let (Some(function), Some(copy)) = (self.pin.enclosure, self.copy) else { return false };
        self.index.syntax().is_some_and(|syntax| function.holds(syntax, lines) && !function.holds(syntax, copy))
    }
}
