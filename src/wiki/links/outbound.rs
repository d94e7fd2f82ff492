//! A page's links, each resolved once and put in exactly one state, so that one link gives one finding.

use crate::wiki::markdown::Link;
use crate::wiki::{Page, Resolved, Snapshot, Target};
use crate::workspace::RelPath;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkState<'p> {
    Sound,
    Loose,
    Ambiguous,
    /// Dead, and asked for under this name.
    Wanted(&'p str),
    Broken,
}

pub struct Outbound<'p> {
    pub line: usize,
    pub link: Link,
    /// The link's offsets then count from the start of the frontmatter, and not of the body.
    pub in_frontmatter: bool,
    pub resolved: Resolved,
    pub state: LinkState<'p>,
}

impl Outbound<'_> {
    pub fn page(&self) -> Option<&RelPath> {
        self.resolved.page()
    }
}

pub fn outbound<'p>(wiki: &Snapshot, page: &'p Page) -> Vec<Outbound<'p>> {
    let judge = |link: Link, in_frontmatter: bool| {
        let line =
            if in_frontmatter { page.line_in_frontmatter(link.range.start) } else { page.line_at(link.range.start) };
        let mut resolved = wiki.resolve(&page.path, &link);
        let wanted = (resolved.target == Target::Dead).then(|| wiki.wanted_as(page, &link)).flatten();
        // The request may have been met since, by a page with another path.
        if let Some(answer) = wanted.and_then(|name| wiki.answering_from(&page.path, name).into_iter().next()) {
            (resolved.target, resolved.is_loose) = (Target::Page(answer), true);
        }
        let state = match &resolved.target {
            Target::Dead => wanted.map_or(LinkState::Broken, LinkState::Wanted),
            _ if !resolved.rivals.is_empty() => LinkState::Ambiguous,
            _ if resolved.is_loose => LinkState::Loose,
            _ => LinkState::Sound,
        };
        Outbound { line, link, in_frontmatter, resolved, state }
    };
    let above = page.frontmatter_links().into_iter().map(|link| judge(link, true));
    above.chain(page.body_links().map(|link| judge(link.clone(), false))).collect()
}
