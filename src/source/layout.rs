//! What a passage stands under, where only the layout of the lines can say: in a list or a table, and in a file whose
//! language llmwiki doesn't parse.

use super::{Lines, Text, find_word};
use crate::workspace::RelPath;

/// How far up a file is searched.
const MOST_LINES_ABOVE: usize = 5_000;
const CONDITIONS: &[&str] = &["if", "elif", "else", "for", "foreach", "while", "case", "when", "switch", "unless"];

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn filled_above(text: &Text, number: usize) -> impl Iterator<Item = usize> {
    (1..number).rev().take(MOST_LINES_ABOVE).filter(|number| !text.line(*number).is_empty())
}

/// In a file with no grammar: its section or the head of its table, then the keys and conditions above it, outermost first.
pub fn keys_and_conditions(path: &RelPath, text: &Text, number: usize) -> Vec<usize> {
    let (mut found, mut depth) = (Vec::new(), indent(text.line(number)));
    for above in filled_above(text, number) {
        let (line, words) = (text.line(above), text.line(above).trim_start_matches(['}', ' ', '\t']));
        if indent(line) >= depth || !words.starts_with(|c: char| c.is_alphabetic() || "\"'".contains(c)) {
            continue;
        }
        let is_key = without_comment(line).trim_end_matches(['{', '[', ' ']).ends_with(':');
        found.extend((is_key || CONDITIONS.iter().any(|word| find_word(words, word) == Some(0))).then_some(above));
        // An `else` means nothing without its `if`, which is as far indented.
        depth = indent(line) + usize::from(words.starts_with("else") || words.starts_with("elif"));
    }
    if path.has_extension(&["toml", "ini", "cfg"]) {
        found.extend((1..=number).rfind(|number| text.line(*number).starts_with('[')));
    } else if path.has_extension(&["csv", "tsv"]) {
        found.push(1);
    }
    found.reverse();
    found
}

/// Such a line without what a formatter or a remark may change.
pub fn bare_line(line: &str) -> String {
    without_comment(line).chars().filter(|c| !c.is_whitespace() && !"{}\"'".contains(*c)).collect()
}

fn without_comment(line: &str) -> &str {
    line.split(" #").flat_map(|part| part.split(" //")).next().unwrap_or_default().trim_end()
}

/// In a file with no grammar: whether a block comment that opens a line above is still open.
pub fn is_in_block_comment(text: &Text, number: usize) -> bool {
    [("/*", "*/"), ("<!--", "-->"), ("--[[", "]]")].iter().any(|(open, close)| {
        let mut lines = filled_above(text, number).map(|above| text.line(above).trim_start());
        lines.find(|line| line.starts_with(open) || line.contains(close)).is_some_and(|line| !line.contains(close))
    })
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ "].iter().any(|bullet| line.starts_with(bullet))
        || (after_number.len() < line.len() && [". ", ") "].iter().any(|end| after_number.starts_with(end)))
}

/// In prose: the head of a row's table, or an item's parents and the paragraph that leads in to its list. Outermost first.
pub fn lead_ins(text: &Text, number: usize) -> Vec<Lines> {
    let is_row = |number: &usize| text.line(*number).trim_start().starts_with('|');
    if is_row(&number) {
        return Vec::from_iter((1..number).rev().take_while(is_row).last().map(|head| Lines::new(head, head)));
    }
    let paragraph_of = |number: usize| {
        let goes_on = |number: &usize| *number > 1 && !is_item(text.line(*number)) && !text.line(number - 1).is_empty();
        let mut below =
            (number + 1..=text.line_count()).take_while(|it| !text.line(*it).is_empty() && !is_item(text.line(*it)));
        Lines::new((1..=number).rev().find(|it| !goes_on(it)).unwrap_or(1), below.by_ref().last().unwrap_or(number))
    };
    let mut at = paragraph_of(number).start;
    let (mut found, mut depth) = (Vec::new(), indent(text.line(at)));
    while is_item(text.line(at))
        && let Some(above) = filled_above(text, at).next().map(paragraph_of)
    {
        let (first, last) = (text.line(above.start), text.line(above.end));
        let is_parent = is_item(first) && indent(first) < depth;
        let leads_in =
            !is_item(first) && (last.trim_end_matches(['*', '_']).ends_with([':', '：']) || last.ends_with("**"));
        found.extend((is_parent || leads_in).then_some(above));
        (at, depth) = (above.start, if is_parent { indent(first) } else { depth });
    }
    found.reverse();
    found
}
