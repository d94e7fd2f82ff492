//! Replacements in a text, collected first and applied at once so that offsets stay valid.

use std::ops::Range;

#[derive(Default)]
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

    /// Of two edits that overlap, the one that starts first wins.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for (range, replacement) in self.0 {
            if range.start >= done {
                edited.push_str(&text[done..range.start]);
                edited.push_str(&replacement);
                done = range.end;
            }
        }
        edited + &text[done..]
    }
}
