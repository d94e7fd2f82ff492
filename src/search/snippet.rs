//! The stretch of a passage that shows best why it was found.

use std::ops::Range;

use foldhash::HashSet;

use super::tokens::Vocabulary;

/// In bytes: a hit's snippet, which is the shortest, and what it shows ahead of its first match.
pub const SNIPPET_BYTES: usize = 240;
const LEAD: usize = 50;

/// One line of `text` with as many different terms as fit in about `bytes`, and the bytes of it that match.
pub fn snippet(vocabulary: &Vocabulary, text: &str, bytes: usize) -> (String, Vec<Range<usize>>) {
    let length = bytes.max(SNIPPET_BYTES);
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut matches = Vec::new();
    vocabulary.matcher().find(&line, |term, range| matches.push((range, term)));
    matches.sort_by_key(|(range, _)| range.start);
    let variety = |first: &usize| {
        let near =
            matches[*first..].iter().take_while(|(range, _)| range.end <= matches[*first].0.start + length - LEAD);
        near.map(|(_, term)| term).collect::<HashSet<_>>().len()
    };
    let anchor = (0..matches.len()).rev().max_by_key(variety).map_or(0, |first| matches[first].0.start);
    let earliest = line.floor_char_boundary(anchor.saturating_sub(LEAD).min(line.len().saturating_sub(length)));
    let start = line[earliest..anchor].find(' ').filter(|_| earliest > 0).map_or(earliest, |at| earliest + at + 1);
    let latest = line.floor_char_boundary(start + length);
    let last_space = line[start..latest].rfind(' ').filter(|at| latest < line.len() && *at > length - LEAD);
    let end = last_space.map_or(latest, |at| start + at);
    let (before, after) = (if start > 0 { "…" } else { "" }, if end < line.len() { "…" } else { "" });
    let inside = matches.into_iter().filter(|(range, _)| start <= range.start && range.end <= end);
    let mut highlights: Vec<Range<usize>> =
        inside.map(|(range, _)| range.start - start + before.len()..range.end - start + before.len()).collect();
    highlights.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ([before, &line[start..end], after].concat(), highlights)
}
