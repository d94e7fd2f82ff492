//! Where the words of some lines stand in another conversion of the same file, which wraps and orders them otherwise.

use std::ops::Range;

use crate::source::{Lines, Text, is_page_marker, letters};

/// In bytes of letters. A shorter match could be chance, and a shorter gap between two matches is a changed word.
const SHORTEST_MATCH: usize = 12;
/// About two pages. A piece that lies farther from the rest is a running head, which is now kept only once.
const FARTHEST: usize = 8_000;

/// A text's letters, and where those of each line end.
struct Letters(String, Vec<usize>);

impl Letters {
    fn of(text: &Text) -> Self {
        let (mut all, mut ends) = (String::new(), vec![0]);
        for line in text.lines(text.all()) {
            // A list's numbers are the converter's, and were not always those that are printed.
            let unnumbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
            all += &letters(unnumbered.unwrap_or(line));
            ends.push(all.len());
        }
        Self(all, ends)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.1.partition_point(|end| *end <= offset)
    }
}

pub struct SameWords {
    old: Letters,
    new: Letters,
    /// Only in a PDF do other words come between those of a sentence.
    has_pages: bool,
}

impl SameWords {
    pub fn new(old: &Text, new: &Text) -> Self {
        Self { old: Letters::of(old), new: Letters::of(new), has_pages: old.lines(old.all()).any(is_page_marker) }
    }

    /// `None` if any of the words has changed.
    pub fn find(&self, lines: Lines) -> Option<Lines> {
        let cited = *self.old.1.get(lines.start - 1)?..*self.old.1.get(lines.end)?;
        let expected = (cited.start as f64 / self.old.0.len() as f64 * self.new.0.len() as f64) as usize;
        let whole = if cited.is_empty() { None } else { self.nearest(&self.old.0[cited.clone()], expected) };
        let found = whole.or_else(|| self.has_pages.then(|| self.in_pieces(lines, expected))?)?;
        Some(Lines::new(self.new.line_at(found.start), self.new.line_at(found.end - 1)))
    }

    fn nearest(&self, wanted: &str, near: usize) -> Option<Range<usize>> {
        let start = memchr::memmem::find_iter(self.new.0.as_bytes(), wanted).min_by_key(|at| at.abs_diff(near))?;
        Some(start..start + wanted.len())
    }

    /// The longest opening of `words` that the new text has.
    fn longest(&self, words: &str, near: usize) -> Option<Range<usize>> {
        let ends = Vec::from_iter(words.char_indices().map(|(at, c)| at + c.len_utf8()));
        let count = ends.partition_point(|end| self.new.0.contains(&words[..*end]));
        self.nearest(&words[..ends[count.checked_sub(1)?]], near)
    }

    fn in_pieces(&self, lines: Lines, expected: usize) -> Option<Range<usize>> {
        let mut pieces = Vec::<Range<usize>>::new();
        for line in lines.numbers() {
            let whole = &self.old.0[self.old.1[line - 1]..self.old.1[line]];
            // A page's number.
            let mut rest = if whole.len() <= 5 && !whole.contains(char::is_alphabetic) { "" } else { whole };
            while !rest.is_empty() {
                let last = pieces.last().map(|last| last.end);
                let piece = self.longest(rest, last.unwrap_or(expected))?;
                let is_slip =
                    rest.len() < whole.len() && last.is_some_and(|end| end.abs_diff(piece.start) < SHORTEST_MATCH);
                if is_slip || piece.len() < SHORTEST_MATCH.min(whole.len()) {
                    return None;
                }
                rest = &rest[piece.len()..];
                pieces.push(piece);
            }
        }
        let main = pieces.iter().max_by_key(|piece| piece.len())?.clone();
        let near = pieces.iter().filter(|piece| piece.start.abs_diff(main.start) < FARTHEST + main.len());
        Some(near.fold(main.clone(), |all, piece| all.start.min(piece.start)..all.end.max(piece.end)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_across_what_was_spliced_into_them_and_not_when_one_has_changed() {
        let old = "<!-- page 1 -->\nThe kiln is fired by its Kiln-Master and\n7\nFigure 2: A kiln in winter\n<!-- page 2 -->\n\
            cools through the night.\nEach pot takes a dose of 5 g of cobalt in its glaze.\nIt weighs 23 kg.\n";
        let new = "<!-- page 1 -->\n\nThe kiln is fired by its KilnMaster and cools through the night.\n\nFigure 2: A kiln in winter\n\
            <!-- page 2 -->\nEach pot takes a dose of 5 µg of cobalt in its glaze.\nIt weighs 2^3 kg.\n";
        let words = SameWords::new(&Text::new(old.into()), &Text::new(new.into()));
        let find = |start, end| words.find(Lines::new(start, end)).map(|lines| (lines.start, lines.end));
        assert_eq!([find(2, 2), find(2, 6), find(6, 6)], [Some((3, 3)), Some((3, 5)), Some((3, 3))]);
        assert_eq!([find(7, 7), find(8, 8), find(1, 1)], [None; 3]);
    }
}
