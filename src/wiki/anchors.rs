//! Anchors within a page, as GitHub and as Obsidian spell them.

use foldhash::HashMap;

use super::{Page, names};
use crate::source::fold;

/// GitHub's id for a heading, before any number that tells repeats apart.
pub fn github_slug(heading: &str) -> String {
    let kept = fold(heading.trim()).replace(|c: char| !names::is_word_char(c) && !" -_".contains(c), "");
    kept.replace(' ', "-")
}

impl Page {
    /// GitHub's id for each heading, in order.
    pub fn heading_ids(&self) -> Vec<String> {
        let mut seen = HashMap::<String, usize>::default();
        let numbered = |slug: String| match *seen.entry(slug.clone()).and_modify(|count| *count += 1).or_default() {
            0 => slug,
            repeat => format!("{slug}-{repeat}"),
        };
        self.scan().headings.iter().map(|heading| github_slug(&heading.text)).map(numbered).collect()
    }

    /// The id of the place that `anchor` names; `None` if the page has no such place.
    pub fn find_anchor(&self, anchor: &str) -> Option<String> {
        let (body, scan) = (self.body(), self.scan());
        if let Some(block) = anchor.strip_prefix('^') {
            let ends_line =
                |line: &str| line.trim_end().rsplit_once('^').is_some_and(|(_, id)| id.eq_ignore_ascii_case(block));
            return body.lines().any(ends_line).then(|| anchor.to_owned());
        }
        let (mut ids, folded) = (self.heading_ids(), fold(anchor));
        // Obsidian spells a heading out, and may put its parents first: `#Setup#Linux`.
        let spelt =
            |anchor: &str| scan.headings.iter().position(|heading| names::slug(&heading.text) == names::slug(anchor));
        let heading = ids
            .iter()
            .position(|id| *id == folded)
            .or_else(|| spelt(anchor))
            .or_else(|| spelt(anchor.rsplit_once('#')?.1));
        if let Some(at) = heading {
            return Some(ids.swap_remove(at));
        }
        let attributes = [format!("id=\"{anchor}\""), format!("name=\"{anchor}\""), format!("id='{anchor}'")];
        let in_html =
            scan.html.iter().any(|html| attributes.iter().any(|attribute| body[html.clone()].contains(attribute)));
        let is_explicit = scan.headings.iter().any(|heading| heading.text.ends_with(&format!("{{#{anchor}}}")));
        let is_line = anchor.starts_with('L') && anchor.parse::<crate::source::Lines>().is_ok();
        (in_html || is_explicit || is_line || folded == "top").then(|| anchor.to_owned())
    }
}
