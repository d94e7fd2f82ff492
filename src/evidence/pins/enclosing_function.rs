//! The part of a pin that describes the function around a passage, which helps to place the passage, and lets
//! `stale --since` name the claims near a change.

use super::line_index::hash_block;
use super::token_hash::hash_tokens;
use crate::source::{Definition, Fingerprint, Lines, Syntax, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnclosingFunction {
    pub name: u16,
    pub tokens: u32,
    /// A hash of the function's lines and one more on each side. While that holds, nothing need be parsed.
    pub window: u32,
    /// How far the window reaches above and below the passage.
    pub margins: [u16; 2],
    /// The passage's text stood just once in the function, wherever else it did.
    pub is_sole: bool,
}

/// The cited lines stand, and the function around them is not what it was.
#[derive(Clone, Debug, PartialEq)]
pub struct NearbyChange {
    /// As it is today; `None` if the lines now stand in no function.
    pub function: Option<(String, Lines)>,
    /// A hash of that function.
    pub tokens: u32,
}

impl EnclosingFunction {
    pub fn new(syntax: &Syntax, text: &Text, lines: Lines) -> Option<Self> {
        let function = function_around(syntax, text, lines)?;
        let window = function.lines.widened(1, text.line_count());
        let margins = [lines.start.saturating_sub(window.start), window.end.saturating_sub(lines.end)];
        let margins = [margins[0].try_into().ok()?, margins[1].try_into().ok()?];
        let window = window_of(margins, text, lines).map_or(0, |window| window_hash(text, window));
        Some(Self {
            name: name_hash(function),
            tokens: function_hash(syntax, function),
            window,
            margins,
            is_sole: false,
        })
    }

    /// The lines of the window around a passage, if they read as they did.
    pub fn unchanged_window(&self, text: &Text, lines: Lines) -> Option<Lines> {
        window_of(self.margins, text, lines).filter(|window| window_hash(text, *window) == self.window)
    }

    /// `None` if the function was only restyled.
    pub fn change(&self, syntax: &Syntax, text: &Text, lines: Lines) -> Option<NearbyChange> {
        let function = function_around(syntax, text, lines);
        let tokens = function.map_or(0, |function| function_hash(syntax, function));
        let function = function.map(|function| (function.name.clone(), function.lines));
        (tokens != self.tokens).then_some(NearbyChange { function, tokens })
    }

    /// Whether lines lie in the function of the pinned name.
    pub fn holds(&self, syntax: &Syntax, lines: Lines) -> bool {
        syntax.outline.functions().any(|function| name_hash(function) == self.name && function.lines.contains(lines))
    }

    /// Whether lines can be the passage's: they lie in its function, or that is gone and may have been renamed.
    pub fn admits(&self, syntax: &Syntax, lines: Lines) -> bool {
        let is_gone = syntax.outline.functions().all(|function| name_hash(function) != self.name);
        self.holds(syntax, lines) || (is_gone && syntax.outline.function_around(lines).is_some())
    }
}

/// At an edge of the file there is no line to spare, so what is put there must show in another way.
fn window_hash(text: &Text, window: Lines) -> u32 {
    hash_block(text, window).0 as u32 ^ u32::from(window.start == 1) ^ u32::from(window.end == text.line_count()) << 1
}

fn window_of([above, below]: [u16; 2], text: &Text, lines: Lines) -> Option<Lines> {
    Some(Lines::new(lines.start.checked_sub(above.into())?, lines.end + usize::from(below))).filter(|it| text.has(*it))
}

fn function_around<'s>(syntax: &'s Syntax, text: &Text, lines: Lines) -> Option<&'s Definition> {
    syntax.outline.function_around(text.trimmed(lines)?)
}

fn function_hash(syntax: &Syntax, function: &Definition) -> u32 {
    hash_tokens(&syntax.tokens[syntax.on(function.lines)]) as u32
}

fn name_hash(function: &Definition) -> u16 {
    Fingerprint::of_parts([&function.name]).0 as u16
}
