//! The parts of a citation's footnote: a link to the lines, and a place in the original. A formatter may have wrapped it.

use std::sync::LazyLock;

use regex::Regex;

use super::marks::commit_lines;
use crate::workspace::ascii::split_first;

/// Opens the second link, which format 2 gave to a citation of Markdown.
const GITHUB_LINK: &str = "([on GitHub](";
pub const PLACE_MARK: &str = " · ";

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?:(?:pp?\.|slides?)\s+[0-9]+(?:–[0-9]+)?|[0-9]+:[0-9]{2}:[0-9]{2}|sheet\s+“[^”]*”)";
    Regex::new(&format!(r"^\s+·\s+(?:\[{place}\]\([^ )]*\)|{place})")).expect("the pattern is valid")
});

/// A footnote that is on one line, less the place that ends it.
pub fn without_place(footnote: &str) -> &str {
    let is_place = |at: &usize| PLACE.find(&footnote[*at..]).is_some_and(|place| at + place.end() == footnote.len());
    &footnote[..footnote.match_indices(PLACE_MARK).map(|(at, _)| at).find(is_place).unwrap_or(footnote.len())]
}

/// Where the link ends that opens a footnote's text, with what llmwiki puts after it; and whether it names lines.
pub fn opening_link(definition: &str) -> Option<(usize, bool)> {
    let after_address = |address: &'_ str, mut depth: i32| {
        let line = address.lines().next()?;
        let close = memchr::memchr2_iter(b'(', b')', line.as_bytes()).find(|at| {
            depth += if line[*at..].starts_with('(') { 1 } else { -1 };
            depth == 0
        })?;
        Some(definition.len() - address.len() + close + 1)
    };
    let text = split_first(definition, b"]:")?.1.trim_start();
    let (label, address) = split_first(text.strip_prefix('[')?, b"](").filter(|(label, _)| !label.contains("\n\n"))?;
    let end = after_address(address, 1)?;
    let target = &definition[definition.len() - address.len()..end];
    let before_lines = label.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    let names_file =
        before_lines.ends_with(':') && before_lines != label && target.contains("#L") && !target.contains("://");
    let names_lines = names_file || commit_lines(label).is_some();

    let second = definition[end..].trim_start().strip_prefix(GITHUB_LINK);
    let end = second.and_then(|address| after_address(address, 2)).unwrap_or(end);
    let place = definition[end..].trim_start().starts_with('·').then(|| PLACE.find(&definition[end..])).flatten();
    Some((end + place.map_or(0, |place| place.end()), names_lines))
}
