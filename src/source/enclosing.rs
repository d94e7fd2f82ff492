//! What a line stands under: a heading in prose, and less indented lines in code.

use super::kind::{is_markdown, is_page_marker, is_prose};
use super::place::Place;
use super::text::Text;
use crate::workspace::RelPath;

/// How far up a file is searched.
const MOST_LINES_ABOVE: usize = 5_000;

/// The words of the heading that this line is, if it is one.
pub fn heading_at<'t>(path: &RelPath, text: &'t Text, number: usize) -> Option<&'t str> {
    let line = text.line(number);
    let after_signs = line.trim_start_matches('#');
    let is_underlined = || {
        let next = if number < text.line_count() { text.line(number + 1) } else { "" };
        let is_rule = next.len() >= 3 && b"=-~^".iter().any(|sign| next.bytes().all(|byte| byte == *sign));
        is_rule && (number == 1 || !text.line(number - 1).contains(char::is_alphanumeric))
    };
    if after_signs.len() < line.len() && after_signs.starts_with(' ') && is_markdown(path) {
        Some(after_signs.trim())
    } else {
        (is_underlined() && is_prose(path) && line.contains(char::is_alphanumeric)).then(|| line.trim())
    }
}

/// Whether a line says something: it has words, and is no heading and no conversion's marker.
pub fn is_statement(path: &RelPath, text: &Text, number: usize) -> bool {
    let line = text.line(number).trim();
    line.contains(char::is_alphanumeric)
        && !is_page_marker(line)
        && Place::of_marker(line).is_none()
        && heading_at(path, text, number).is_none()
}

/// The numbers of the lines that a line stands under, outermost first.
pub fn enclosing(path: &RelPath, text: &Text, number: usize) -> Vec<usize> {
    let mut above = (1..number).rev().take(MOST_LINES_ABOVE);
    if is_prose(path) {
        let is_heading = |number: usize| heading_at(path, text, number).is_some();
        return Vec::from_iter(above.find(|above| is_heading(*above)).filter(|_| !is_heading(number)));
    }
    let indent = |number: usize| text.line(number).len() - text.line(number).trim_start().len();
    let (mut depth, mut found) = (indent(number), Vec::new());
    while depth > 0
        && let Some(outer) = above
            .find(|above| indent(*above) < depth && text.line(*above).trim_start().starts_with(char::is_alphabetic))
    {
        depth = indent(outer);
        found.insert(0, outer);
    }
    found
}
