//! Replacements in a text, collected first and applied at once so that offsets stay valid.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that take effect, in order. Of two edits that overlap, the one that starts first wins.
    fn effective(mut self) -> impl Iterator<Item = (Range<usize>, String)> {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        let mut done = 0;
        self.0.into_iter().filter(move |(range, _)| {
            let is_free = range.start >= done;
            done = if is_free { range.end } else { done };
            is_free
        })
    }

    pub fn apply(self, text: &str) -> String {
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for (range, replacement) in self.effective() {
            edited.push_str(&text[done..range.start]);
            edited.push_str(&replacement);
            done = range.end;
        }
        edited + &text[done..]
    }

    /// Where the byte at `offset` of the edited text stood before. Replaced text stood where it began.
    pub fn origin_of(&self, offset: usize) -> usize {
        let (mut old, mut new) = (0, 0);
        for (range, replacement) in self.clone().effective() {
            let start = new + range.start - old;
            if offset < start {
                break;
            }
            if offset < start + replacement.len() {
                return range.start;
            }
            (old, new) = (range.end, start + replacement.len());
        }
        old + offset - new
    }
}
