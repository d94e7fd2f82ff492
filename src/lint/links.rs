//! A page's links, each resolved once and put in exactly one state, so that one link gives one finding.

use std::borrow::Cow;

use crate::wiki::markdown::Link;
use crate::wiki::{Page, Resolved, Target, Wiki};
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
    /// Owned if it stands in the frontmatter.
    pub link: Cow<'p, Link>,
    pub resolved: Resolved,
    pub state: LinkState<'p>,
}

impl Outbound<'_> {
    pub fn page(&self) -> Option<&RelPath> {
        self.resolved.page()
    }

    pub fn in_frontmatter(&self) -> bool {
        matches!(self.link, Cow::Owned(_))
    }
}

pub fn outbound<'p>(wiki: &Wiki, page: &'p Page) -> Vec<Outbound<'p>> {
    let judge = |(line, link): (usize, Cow<'p, Link>)| {
        let mut resolved = wiki.resolve(&page.path, &link);
        let wanted = (resolved.target == Target::Dead).then(|| wiki.wanted_as(page, &link)).flatten();
        // The request may have been met since, by a page with another path.
        if let Some(answer) = wanted.and_then(|name| wiki.answering_to(name).into_iter().next()) {
            (resolved.target, resolved.is_loose) = (Target::Page(answer), true);
        }
        let state = match &resolved.target {
            Target::Dead => wanted.map_or(LinkState::Broken, LinkState::Wanted),
            _ if !resolved.rivals.is_empty() => LinkState::Ambiguous,
            _ if resolved.is_loose => LinkState::Loose,
            _ => LinkState::Sound,
        };
        Outbound { line, link, resolved, state }
    };
    page.links().map(judge).collect()
}
