//! Telling a person's text from a writer's. A landing records the key of each part that the writer supplied, so every
//! other part is a person's.

use foldhash::{HashMap, HashSet};

use super::parts::Part;
use crate::wiki::page::Page;
use crate::wiki::record::facts::Author;
use crate::wiki::record::keys::TextKey;

/// Whose a part is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuthorKind {
    Writer,
    Person,
    /// Cited text on a page that no program says it wrote. It may have been adopted from another tool.
    Unknown,
}

/// The parts of a page, each with its author.
pub struct Authorship<'p> {
    pub parts: Vec<(Part<'p>, AuthorKind)>,
    /// The writer's parts that a person has since changed or deleted.
    removed: HashSet<TextKey>,
}

impl<'p> Authorship<'p> {
    pub fn of(page: &'p Page) -> Self {
        let mut unmatched = HashMap::<TextKey, usize>::default();
        page.record.writers_parts.iter().flatten().for_each(|key| *unmatched.entry(*key).or_default() += 1);
        let is_extract = page.is_unedited_extract();
        let mut author_of = |part: &Part| match unmatched.get_mut(&part.key()) {
            Some(count @ 1..) => {
                *count -= 1;
                AuthorKind::Writer
            }
            _ if is_extract => AuthorKind::Writer,
            // With no record: what is cited can be written again from its source, and the rest exists nowhere else.
            _ if page.knows_its_authors() || !part.is_cited => AuthorKind::Person,
            _ if page.is_generated() => AuthorKind::Writer,
            _ => AuthorKind::Unknown,
        };
        let parts = page.parts();
        let authors = Vec::from_iter(parts.iter().map(&mut author_of));
        for part in &parts {
            unmatched.remove(&part.key());
        }
        Self { parts: parts.into_iter().zip(authors).collect(), removed: unmatched.into_keys().collect() }
    }

    /// Whether a part of another version of the page is one that a person took out of this one.
    pub fn was_removed(&self, part: &Part) -> bool {
        self.removed.contains(&part.key())
    }

    /// Whether a byte of the body lies in a person's text.
    pub fn is_by_hand(&self, offset: usize) -> bool {
        self.by_hand().any(|part| part.range.contains(&offset))
    }

    /// The parts that are a person's.
    pub fn by_hand(&self) -> impl Iterator<Item = &Part<'p>> {
        self.parts.iter().filter(|(_, author)| *author == AuthorKind::Person).map(|(part, _)| part)
    }
}

impl Page {
    pub fn knows_its_authors(&self) -> bool {
        self.record.writers_parts.is_some()
    }

    /// Who wrote the body that it has.
    pub fn author(&self) -> Author {
        match self.record.written.get().map(|written| &written.by) {
            _ if self.is_unedited_extract() => Author::Extract,
            Some(model @ Author::Model { .. }) => model.clone(),
            _ => Author::Agent,
        }
    }

    /// Whether a person wrote the description, as far as that can be told.
    pub fn is_described_by_hand(&self) -> bool {
        if self.meta.description.is_none() {
            false
        } else if self.knows_its_authors() {
            self.record.writers_description != Some(self.version().description)
        } else {
            self.is_placeholder() || !self.is_generated()
        }
    }

    /// Records that a writer has just supplied this body. `by_hand` says of each part whether it is a person's.
    pub fn record_authors(&mut self, by_hand: &[bool], is_described_by_hand: bool) {
        let parts = self.parts();
        let supplied =
            parts.iter().zip(by_hand).filter(|(_, by_hand)| !**by_hand).map(|(part, _)| part.key()).collect();
        let description =
            (self.meta.description.is_some() && !is_described_by_hand).then(|| self.version().description);
        self.edit_record(|record| (record.writers_parts, record.writers_description) = (Some(supplied), description));
    }

    /// For a body that was brought back from `old`.
    pub fn record_authors_as_in(&mut self, old: &Self) {
        if !old.knows_its_authors() && !old.is_generated() {
            let by_hand = Vec::from_iter(self.parts().iter().map(|part| !part.is_cited));
            return self.record_authors(&by_hand, old.is_described_by_hand());
        }
        let extract = if old.is_unedited_extract() { Some(self.version()) } else { old.record.extract };
        self.edit_record(|record| {
            record.writers_parts = old.record.writers_parts.clone();
            (record.writers_description, record.extract) = (old.record.writers_description, extract);
        });
    }
}
