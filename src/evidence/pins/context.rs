//! The part of a pin that holds what gives a passage its meaning: the headings above prose, the conditions, loops and
//! comment marks around code, and the rest of a definition that was cited whole.

use super::line_index::LineIndex;
use super::token_hash::hash_tokens;
use crate::source::{
    Definition, DefinitionKind, Fingerprint, Lines, Syntax, Text, TokenKind, find_word, is_prose, layout,
};
use crate::workspace::RelPath;
use regex::Regex;
use std::sync::LazyLock;

/// Among the parts of a scope: the passage is a comment. No other part has a line break.
const COMMENT: &str = "\ncomment";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Context {
    /// Of all that the passage stands under. Zero if that is nothing.
    pub scope: u32,
    /// Of the file. While that holds, nothing need be parsed.
    pub file: u32,
    /// The passage was a whole definition or section.
    pub is_whole: bool,
}

impl Context {
    /// `None` for lines that don't parse.
    pub fn new(path: &RelPath, text: &Text, syntax: Option<&Syntax>, lines: Lines) -> Option<Self> {
        let is_whole = syntax.is_some_and(|syntax| {
            definition_headed_by(syntax, text, lines).is_some_and(|it| !has_code_below(syntax, it, lines))
        });
        let scope = scope_hash(path, text, syntax, lines, is_whole)?;
        Some(Self { scope, file: text.fingerprint().0 as u32, is_whole })
    }

    /// Whether the pinned text, which now stands at `lines`, stands under something else.
    pub fn differs_at(&self, index: &LineIndex, lines: Lines) -> bool {
        scope_hash(index.path, index.text, index.syntax(), lines, self.is_whole)
            .is_some_and(|scope| scope != self.scope)
    }
}

fn scope_hash(path: &RelPath, text: &Text, syntax: Option<&Syntax>, lines: Lines, is_whole: bool) -> Option<u32> {
    let lines = text.trimmed(lines)?;
    let parts: Vec<String> = match syntax {
        Some(syntax) if !syntax.understands(lines) => return None,
        Some(syntax) => {
            let lead_ins = if is_prose(path) { layout::lead_ins(text, lines.start) } else { Vec::new() };
            let words = |lines: Lines| plain_words(text.slice(lines));
            parsed_scope(syntax, text, lines, is_whole).into_iter().chain(lead_ins.into_iter().map(words)).collect()
        }
        None => {
            let outer = layout::keys_and_conditions(path, text, lines.start).into_iter();
            let comment = layout::is_in_block_comment(text, lines.start).then(|| COMMENT.to_owned());
            outer.map(|number| layout::bare_line(text.line(number))).chain(comment).collect()
        }
    };
    Some(if parts.is_empty() { 0 } else { Fingerprint::of_parts(parts).0 as u32 })
}

fn parsed_scope(syntax: &Syntax, text: &Text, lines: Lines, is_whole: bool) -> Vec<String> {
    let sections = Vec::from_iter(syntax.outline.sections_around(lines.start));
    // A title over the whole file sets no section apart from another.
    let has_title = sections.len() > 1 && syntax.outline.0.iter().all(|it| sections[0].lines.contains(it.lines));
    let mut parts = Vec::from_iter(sections[usize::from(has_title)..].iter().map(|it| plain_words(it.own_name())));
    parts.extend(syntax.guards_around(lines).map(|guard| guard.hash.to_string()));
    if syntax.is_comment(lines) {
        parts.push(COMMENT.into());
    }
    if let Some(definition) = definition_headed_by(syntax, text, lines).filter(|_| is_whole) {
        let cited = syntax.on(lines);
        let rest = syntax.on(definition.lines).filter(|at| !cited.contains(at)).map(|at| &syntax.tokens[at]);
        let rest = Vec::from_iter(rest.filter(|token| token.kind != TokenKind::Comment));
        parts.extend((!rest.is_empty()).then(|| hash_tokens(rest).to_string()));
    }
    parts
}

/// A heading or a lead-in without its case, its markup, its anchor and the number that it is listed under.
fn plain_words(text: &str) -> String {
    static NUMBER_OR_ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)])\s+(\pL)|\{#[\w-]+\}").expect("the pattern is valid")
    });
    NUMBER_OR_ANCHOR.replace_all(text, "$1").to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The lines above a passage that make its context, in order.
pub fn context_lines(path: &RelPath, text: &Text, syntax: Option<&Syntax>, lines: Lines) -> Vec<usize> {
    let Some(syntax) = syntax else { return layout::keys_and_conditions(path, text, lines.start) };
    let headings = syntax.outline.sections_around(lines.start).map(|section| section.lines.start);
    let mut all = Vec::from_iter(headings.chain(syntax.guards_around(lines).flat_map(|guard| guard.head.numbers())));
    all.extend(
        is_prose(path).then(|| layout::lead_ins(text, lines.start)).into_iter().flatten().flat_map(Lines::numbers),
    );
    all.retain(|number| *number < lines.start);
    all.sort_unstable();
    all.dedup();
    all
}

/// The function, type or section that holds a passage, if the passage has the line that names it.
pub fn definition_headed_by<'s>(syntax: &'s Syntax, text: &Text, lines: Lines) -> Option<&'s Definition> {
    let lines = text.trimmed(lines)?;
    let names = |definition: &Definition, number: usize| {
        let is_code = !syntax.is_comment(Lines::new(number, number));
        definition.kind == DefinitionKind::Heading
            || (is_code && find_word(text.line(number), definition.own_name()).is_some())
    };
    let mut holders = syntax.outline.0.iter().filter(|it| it.lines.contains(lines) && it.kind != DefinitionKind::Value);
    holders.rfind(|it| {
        it.lines.numbers().find(|number| names(it, *number)).is_some_and(|at| lines.numbers().contains(&at))
    })
}

pub fn has_code_below(syntax: &Syntax, definition: &Definition, lines: Lines) -> bool {
    let below = syntax.on(lines).end..syntax.on(definition.lines).end;
    below.into_iter().any(|at| syntax.tokens[at].kind != TokenKind::Comment)
}
