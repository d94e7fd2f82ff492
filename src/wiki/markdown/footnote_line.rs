//! The parts of a citation's footnote: a link to the lines, perhaps one for GitHub, and a place in the original.

use std::sync::LazyLock;

use regex::Regex;

use crate::workspace::ascii::split_first;

/// Opens the second link.
pub const GITHUB_LINK: &str = " ([on GitHub](";
pub const PLACE_MARK: &str = " · ";

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let place = "(?:(?:pp?\\.|slides?) [0-9]+(?:–[0-9]+)?|[0-9]+:[0-9]{2}:[0-9]{2}|sheet “[^”]*”)";
    Regex::new(&format!(r"^{PLACE_MARK}(?:\[{place}\]\([^ )]*\)|{place})")).expect("the pattern is valid")
});

/// A footnote, less the place that ends it.
pub fn without_place(footnote: &str) -> &str {
    let is_place = |at: &usize| PLACE.find(&footnote[*at..]).is_some_and(|place| at + place.end() == footnote.len());
    &footnote[..footnote.match_indices(PLACE_MARK).map(|(at, _)| at).find(is_place).unwrap_or(footnote.len())]
}

/// Where the link ends that opens a footnote's text, or the one for GitHub that follows it.
pub fn link_end(definition: &str) -> Option<usize> {
    let line = definition.lines().next()?;
    let after_address = |address: &'_ str, mut depth: i32| {
        let close = memchr::memchr2_iter(b'(', b')', address.as_bytes()).find(|at| {
            depth += if address[*at..].starts_with('(') { 1 } else { -1 };
            depth == 0
        })?;
        Some(line.len() - address.len() + close + 1)
    };
    let text = split_first(line, b"]:")?.1.trim_start();
    let end = after_address(split_first(text.strip_prefix('[')?, b"](")?.1, 1)?;
    let end = line[end..].strip_prefix(GITHUB_LINK).and_then(|address| after_address(address, 2)).unwrap_or(end);
    let place = line[end..].starts_with(PLACE_MARK).then(|| PLACE.find(&line[end..])).flatten();
    Some(end + place.map_or(0, |place| place.end()))
}
