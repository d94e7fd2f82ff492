//! The pages that a newcomer can't reach from the overview.

use foldhash::HashSet;

use crate::wiki::links::outbound::{Outbound, outbound};
use crate::wiki::page::Page;
use crate::wiki::page::meta::PageKind;
use crate::wiki::snapshot::Snapshot;

impl Snapshot<'_> {
    /// The pages of topics and of documents that this version of the overview doesn't link, the newest first.
    pub fn unlisted_in(&self, overview: &Page) -> Vec<&Page> {
        let mut pages = self.context_for(self.audience_of(overview));
        let links = outbound(self, overview);
        let linked = HashSet::from_iter(links.iter().filter_map(Outbound::page).chain([&overview.path]));
        let belongs = |page: &Page| page.meta.is_a(PageKind::Topic) || page.meta.is_a(PageKind::Source);
        pages.retain(|page| {
            belongs(page) && !page.meta.is_archived() && page.record.declined.is_none() && !linked.contains(&page.path)
        });
        pages.sort_by_key(|page| std::cmp::Reverse(page.written_at()));
        pages
    }
}
