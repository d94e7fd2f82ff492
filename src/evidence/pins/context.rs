//! The part of a pin that holds what gives a passage its meaning: the headings above prose, the conditions, loops and
//! comment marks around code, and the rest of a definition that was cited whole.

use super::line_index::LineIndex;
use super::token_hash::hash_tokens;
use crate::source::{Definition, DefinitionKind, Fingerprint, Lines, Syntax, Text, TokenKind, enclosing, find_word};
use crate::workspace::RelPath;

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
    let parts = match syntax {
        Some(syntax) if !syntax.understands(lines) => return None,
        Some(syntax) => parsed_scope(syntax, text, lines, is_whole),
        None => Vec::from_iter(outer_lines(path, text, lines).into_iter().map(|number| squashed(text.line(number)))),
    };
    Some(if parts.is_empty() { 0 } else { Fingerprint::of_parts(parts).0 as u32 })
}

fn parsed_scope(syntax: &Syntax, text: &Text, lines: Lines, is_whole: bool) -> Vec<String> {
    let mut parts = Vec::from_iter(syntax.outline.sections_around(lines.start).map(|it| squashed(it.own_name())));
    parts.extend(syntax.guards_around(lines).map(|guard| guard.hash.to_string()));
    if syntax.is_comment(lines) {
        parts.push("\ncomment".into());
    }
    if let Some(definition) = definition_headed_by(syntax, text, lines).filter(|_| is_whole) {
        let cited = syntax.on(lines);
        let rest = syntax.on(definition.lines).filter(|at| !cited.contains(at)).map(|at| &syntax.tokens[at]);
        let rest = Vec::from_iter(rest.filter(|token| token.kind != TokenKind::Comment));
        parts.extend((!rest.is_empty()).then(|| hash_tokens(rest).to_string()));
    }
    parts
}

fn squashed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// With no grammar, indentation shows conditions and the keys of settings, and brackets a section of them.
fn outer_lines(path: &RelPath, text: &Text, lines: Lines) -> Vec<usize> {
    const CONDITIONS: &[&str] = &["if", "elif", "else", "for", "foreach", "while", "case", "when", "switch", "unless"];
    let governs = |number: &usize| {
        let line = text.line(*number).trim_start();
        line.ends_with(':') || CONDITIONS.iter().any(|word| find_word(line, word) == Some(0))
    };
    let has_sections = path.has_extension(&["toml", "ini", "cfg"]);
    let section = has_sections.then(|| (1..=lines.start).rfind(|number| text.line(*number).starts_with('[')));
    section.flatten().into_iter().chain(enclosing(path, text, lines.start).into_iter().filter(governs)).collect()
}

/// The lines above a passage that make its context, in order.
pub fn context_lines(path: &RelPath, text: &Text, syntax: Option<&Syntax>, lines: Lines) -> Vec<usize> {
    let Some(syntax) = syntax else { return outer_lines(path, text, lines) };
    let headings = syntax.outline.sections_around(lines.start).map(|section| section.lines.start);
    let mut all = Vec::from_iter(headings.chain(syntax.guards_around(lines).flat_map(|guard| guard.head.numbers())));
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
