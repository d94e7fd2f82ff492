//! Searching the sources on behalf of writers, each of whom finds only what their page may hold.

use foldhash::HashMap;

use crate::search::{Scope, SourceSearch};
use crate::wiki::{Audience, Page, Reader, Snapshot};

pub struct Searches<'a> {
    wiki: &'a Snapshot<'a>,
    /// In the order of [`Audience::ALL`].
    by_audience: [SourceSearch<'a>; 3],
}

impl<'a> Searches<'a> {
    /// Each page comes with all that will be searched for it. An audience with no query reads nothing.
    pub fn new<'p>(wiki: &'a Snapshot<'a>, queries: impl IntoIterator<Item = (&'p Page, Vec<String>)>) -> Self {
        let mut grouped = HashMap::<Audience, Vec<String>>::default();
        for (page, queries) in queries.into_iter().filter(|(_, queries)| !queries.is_empty()) {
            grouped.entry(wiki.audience_of(page)).or_default().extend(queries);
        }
        let search = |audience| {
            SourceSearch::new(
                wiki,
                Reader::Writer(audience),
                Scope::All,
                &grouped.remove(&audience).unwrap_or_default(),
            )
        };
        Self { wiki, by_audience: Audience::ALL.map(search) }
    }

    pub fn of(&self, page: &Page) -> &SourceSearch<'a> {
        &self.by_audience[self.wiki.audience_of(page) as usize]
    }
}
