//! Where an edited passage now stands, from its pin alone.
//!
//! Each pinned line that survives votes for a start or an end, and a rare line's vote counts for more.
//! Old line numbers only break ties, because they are exactly what an edit makes wrong.

use foldhash::HashMap;

use super::edited_in_place::longest_edit;
use crate::evidence::pins::line_index::{CONTEXT, LineHash, LineIndex, Occurrence};
use crate::evidence::pins::pin::Pin;
use crate::source::Lines;

/// A line that stands more often than this says nothing about place.
const COMMON: usize = 12;
/// Votes of one rare line, or of a few that repeat.
const CONVINCING: f32 = 0.9;
/// The passage's own first or last line outvotes any neighbour.
const EDGE_WEIGHT: f32 = 3.0;
/// Nearest first. The nearest outvotes the other two together, since lines may have come between them.
const NEIGHBOUR_WEIGHTS: [f32; CONTEXT] = [2.0, 0.6, 0.4];

/// Weights by position among the lines that aren't blank.
type Votes = HashMap<isize, f32>;

/// `equals` are the places that still hold the old text, and so are not the edited passage.
pub fn locate(index: &LineIndex, pin: &Pin, was: Lines, equals: &[Occurrence]) -> Option<Lines> {
    let filled = index.filled();
    let [above, below] = pin.surroundings.context;
    let traces = || above.iter().chain(&below).chain(&pin.edges).copied();
    let mut places: HashMap<LineHash, Vec<isize>> = traces().map(|trace| (trace, Vec::new())).collect();
    for (at, number) in filled.iter().enumerate() {
        places.entry(index.short_hash(*number)).and_modify(|places| places.push(at as isize));
    }
    let has_words = |at: isize| index.text.line(filled[at as usize]).contains(char::is_alphanumeric);
    let vote = |votes: &mut Votes, trace: LineHash, shift: isize, weight: f32| {
        let places = &places[&trace];
        for at in places.iter().filter(|_| places.len() <= COMMON) {
            let telling = if has_words(*at) { 1.0 } else { 0.5 };
            *votes.entry(at + shift).or_default() += telling * weight / places.len() as f32;
        }
    };
    let last = filled.len() as isize - 1;
    let mut votes = [Votes::default(), Votes::default()];
    for (side, (context, inward, edge)) in [(above, 1, 0), (below, -1, last)].into_iter().enumerate() {
        vote(&mut votes[side], pin.edges[side], 0, EDGE_WEIGHT);
        for (distance, (trace, weight)) in context.into_iter().zip(NEIGHBOUR_WEIGHTS).enumerate() {
            vote(&mut votes[side], trace, inward * (distance as isize + 1), weight);
        }
        if context[0] == 0 {
            *votes[side].entry(edge).or_default() += 1.0;
        }
    }
    let [starts, ends] = &votes;
    let length = was.count() as isize;
    // With nothing but the file's edges to go by, only a passage of about the old size will do.
    let has_line = |side: usize| pin.surroundings.context[side][0] != 0 || !places[&pin.edges[side]].is_empty();
    let longest = if has_line(0) && has_line(1) { longest_edit(was.count()) as isize } else { 2 * length + 2 };
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
    let covers_equal = |start: isize, end: isize| {
        let (Some(start), Some(end)) = (filled.get(start as usize), filled.get(end as usize)) else { return false };
        equals.iter().any(|equal| equal.lines.overlaps(Lines::new(*start, *end)))
    };
    // What used to stand beside the passage is not the passage, whatever place it has slid into.
    let swallows_neighbour = |start: isize, end: isize| {
        let is_inside = |at: &isize| (start..=end).contains(at) && has_words(*at);
        above.iter().chain(&below).any(|trace| !places[trace].is_empty() && places[trace].iter().all(is_inside))
    };
    let plausible = pairs.filter(|((start, opening), (end, closing))| {
        opening.min(**closing) >= CONVINCING
            && (-(CONTEXT as isize)..longest).contains(&(*end - *start))
            && !covers_equal(**start, **end)
            && !swallows_neighbour(**start, **end)
    });
    let rank = |start: isize, end: isize| {
        let line = filled.get(start as usize).copied().unwrap_or(0);
        std::cmp::Reverse(((end - start + 1 - length).abs(), line.abs_diff(was.start), start, end))
    };
    let best =
        plausible.map(|((start, a), (end, b))| (((a + b) * 100.0) as u32, rank(*start, *end), *start, *end)).max();
    let (.., start, end) = best?;
    // If its neighbours meet, the passage was deleted.
    let lines = Lines::new(*filled.get(start as usize)?, *filled.get(end as usize)?);
    let is_in_function = || {
        pin.enclosure
            .zip(pin.enclosure.and_then(|_| index.syntax()))
            .is_none_or(|(function, syntax)| function.admits(syntax, lines))
    };
    (lines.start <= lines.end && is_whole(index, pin, lines, equals) && is_in_function()).then_some(lines)
}

/// Whether nothing suggests that a part of the passage survives outside `lines`.
fn is_whole(index: &LineIndex, pin: &Pin, lines: Lines, equals: &[Occurrence]) -> bool {
    let leaves_out_anchor =
        equals.is_empty() && matches!(index.lines_with(pin.passage.anchor), [only] if !lines.numbers().contains(only));
    let now = index.surroundings(lines).context;
    let has_neighbour = |side: usize| now[side][0] == pin.surroundings.context[side][0];
    // A closing line such as `}` also ends what was put into the passage, so a shorter one needs both neighbours.
    let has_shrunk = lines.count() < pin.passage.length as usize;
    !leaves_out_anchor && (!has_shrunk || (has_neighbour(0) && has_neighbour(1)))
}
