//! Prose that is not Markdown: its words, in paragraphs.

use super::outline::{Definition, sections};
use super::token::{Token, TokenKind, words};
use crate::source::enclosing::heading_at;
use crate::source::text::Text;
use crate::workspace::RelPath;

pub fn tokens(text: &Text) -> Vec<Token> {
    let (mut tokens, mut above) = (Vec::new(), "");
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| {
        let sign = line.split_whitespace().next().unwrap_or_default().trim_start_matches(|c: char| c.is_ascii_digit());
        matches!(sign, "-" | "*" | "+" | "." | ")" | "#." | "..") || (sign.starts_with(':') && sign.ends_with(':'))
    };
    for (number, line) in (1..).zip(text.lines(text.all())) {
        let first = tokens.len();
        tokens.extend(words(line).map(|word| Token::new(TokenKind::Code, word, number)));
        // Indentation may be a code sample's, so it counts, except where an item's text hangs below its bullet.
        let is_wrapped = !above.is_empty() && (indent(line) == indent(above) || is_item(above)) && !is_item(line);
        if let Some(token) = tokens.get_mut(first)
            && !is_wrapped
        {
            (token.nesting, token.is_fresh_start) = (1 + indent(line) as u32, true);
        }
        above = line;
    }
    tokens
}

/// Underlined headings. Each new sign is one level deeper, as in reStructuredText.
pub fn headings(path: &RelPath, text: &Text) -> Vec<Definition> {
    let mut signs = Vec::new();
    let heading = |number: usize| {
        let words = heading_at(path, text, number)?;
        let sign = text.line(number + 1).chars().next();
        if !signs.contains(&sign) {
            signs.push(sign);
        }
        Some((signs.iter().position(|known| *known == sign)?, number, words.to_owned()))
    };
    let found: Vec<_> = text.all().numbers().filter_map(heading).collect();
    sections(&found, text.line_count(), |lines| Some(text.trimmed(lines)?.end))
}
