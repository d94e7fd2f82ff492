//! What a person added to the frontmatter on the other branch, and no key's value holds: comments.

use super::Sides;
use crate::source::yaml::{self};
use crate::wiki::{Page, frontmatter};

/// The comment that ends a line, or is all of it.
fn comment(line: &str) -> Option<&str> {
    let reading = |text: &str| yaml::parse(text.trim_start().trim_start_matches("- ")).ok();
    let is_comment = |at: &usize| {
        let before = &line[..*at];
        before.trim().is_empty() || (before.ends_with([' ', '\t']) && reading(before) == reading(line))
    };
    line.match_indices('#').map(|(at, _)| at).find(is_comment).map(|at| line[at..].trim_end())
}

/// `page` has our frontmatter. Each of their new comments goes above the key that it stood in or over.
pub fn carry_over(pages: Sides<&Page>, page: &mut Page) {
    let (theirs, mut text, mut offset) = (pages.theirs.yaml(), page.yaml().to_owned(), 0);
    let keys = frontmatter::keys(theirs);
    for line in theirs.split_inclusive('\n') {
        let is_new = |words: &&str| !text.contains(words) && pages.base.is_none_or(|base| !base.yaml().contains(words));
        if let Some(words) = comment(line).filter(is_new) {
            let from_here =
                keys.iter().filter(|key| frontmatter::find(theirs, key).is_some_and(|range| range.end > offset));
            let place = from_here.filter_map(|key| frontmatter::find(&text, key)).next();
            text.insert_str(place.map_or(text.len(), |place| place.start), &format!("{words}\n"));
        }
        offset += line.len();
    }
    if text != page.yaml() && !page.yaml().is_empty() {
        *page = page.with_text(page.text().replacen(page.yaml(), &text, 1));
    }
}
