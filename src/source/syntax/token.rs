//! The unit that a formatter moves about and never alters.

use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Also a word of prose.
    Code = 0,
    /// Part of a type annotation.
    Type = 1,
    /// A word of a comment or a docstring.
    Comment = 2,
}

/// Pins hold hashes of tokens. So a change in how any token is hashed needs a new kind of pin.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub hash: u64,
    line: u32,
    /// What ends and what begins between the previous token that is no comment and this one. It carries the meaning
    /// of indentation, and of the brackets and semicolons that are not tokens. In a comment, it marks a new paragraph.
    pub nesting: u32,
    /// The same as it would be with no type annotations.
    pub untyped_nesting: u32,
    pub kind: TokenKind,
    /// It is no part of the statement or paragraph before it.
    pub is_fresh_start: bool,
}

impl Token {
    pub(super) fn new(kind: TokenKind, text: &str, line: usize) -> Self {
        let hash = xxh3_64_with_seed(text.as_bytes(), kind as u64);
        Self { hash, line: line as u32, nesting: 0, untyped_nesting: 0, kind, is_fresh_start: false }
    }

    pub fn line(&self) -> usize {
        self.line as usize
    }

    pub(super) fn moved_down(self, lines: usize) -> Self {
        Self { line: self.line + lines as u32, ..self }
    }
}

/// The words of a text, as a wrap may part them: Chinese and Japanese break between any two characters.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_unspaced = |c: char| matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let end = rest.find(|c: char| c.is_whitespace() || is_unspaced(c)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end.max(first.len_utf8()));
        rest = after;
        Some(word)
    })
}
