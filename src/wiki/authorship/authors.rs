//! Telling a person's text from a writer's. A landing records a hash of each part that the writer supplied, so every
//! other part is a person's.

use foldhash::HashMap;

use super::parts::{Part, on_one_line, task_box};
use crate::source::Fingerprint;
use crate::wiki::markdown::edits::Edits;
use crate::wiki::page::Page;
use crate::wiki::page::meta::{Event, Landed};

/// A page with more parts gets no record, which would crowd out its citations.
const MOST_PARTS: usize = 4_000;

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
    /// The writer's parts that a person has since changed or deleted, by key.
    removed: HashMap<String, usize>,
    scheme: KeyScheme,
}

/// How the keys of a record were made.
#[derive(Clone, Copy, PartialEq)]
enum KeyScheme {
    /// Six digits, from the Markdown as it is written. Headings have none.
    Written,
    /// Eight digits, from [`Part::content`].
    Content,
}

impl KeyScheme {
    const PREFIX: &str = "v2:";

    fn split(record: &str) -> (Self, Vec<&str>) {
        let (scheme, keys) =
            record.strip_prefix(Self::PREFIX).map_or((Self::Written, record), |it| (Self::Content, it));
        let length = scheme.length();
        (scheme, (0..keys.len()).step_by(length).filter_map(|at| keys.get(at..at + length)).collect())
    }

    fn join(self, keys: impl Iterator<Item = String>) -> String {
        String::from(if self == Self::Content { Self::PREFIX } else { "" }) + &String::from_iter(keys)
    }

    fn length(self) -> usize {
        if self == Self::Content { 8 } else { 6 }
    }

    fn key(self, page: &Page, part: &Part) -> String {
        let hash = match self {
            Self::Content => {
                let targets = part.links.iter().map(|link| link.target.as_str());
                Fingerprint::of_parts([part.content.as_str()].into_iter().chain(targets))
            }
            Self::Written => Fingerprint::of_parts([as_written(page, part)]),
        };
        digits(hash, self.length())
    }
}

impl Landed {
    /// Counts the parts of another landing as a writer's too. Keys of another scheme can't be, and so stay a person's.
    pub fn include(&mut self, other: &Self) {
        let [(scheme, own), (other_scheme, theirs)] = [&self.parts, &other.parts].map(|it| KeyScheme::split(it));
        let more = theirs.into_iter().filter(|key| scheme == other_scheme && !own.contains(key));
        self.parts += &String::from_iter(std::collections::BTreeSet::from_iter(more));
    }
}

fn digits(hash: Fingerprint, length: usize) -> String {
    format!("{:016x}", hash.0)[..length].to_owned()
}

/// A part's Markdown on one line, with any tick and without its citation marks.
pub fn as_written(page: &Page, part: &Part) -> String {
    let (scan, mut edits) = (page.scan(), Edits::default());
    let tick = task_box(page.body(), part.range.start).filter(|mark| *mark != "[ ] ").unwrap_or_default();
    let range = part.range.start - tick.len()..part.range.end;
    for mark in scan.marks[scan.marks_in(&range)].iter().filter(|mark| mark.range.end <= range.end) {
        edits.replace(mark.range.start - range.start..mark.range.end - range.start, "");
    }
    on_one_line(&edits.apply(&page.body()[range]))
}

impl<'p> Authorship<'p> {
    pub fn of(page: &'p Page) -> Self {
        let (scheme, keys) =
            page.meta.landed().map_or((KeyScheme::Content, Vec::new()), |it| KeyScheme::split(&it.parts));
        let mut unmatched = HashMap::<String, usize>::default();
        keys.into_iter().for_each(|key| *unmatched.entry(key.to_owned()).or_default() += 1);
        let is_extract = page.is_unedited_extract();
        let mut hand_of = |part: &Part| match unmatched.get_mut(&scheme.key(page, part)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                AuthorKind::Writer
            }
            _ if is_extract => AuthorKind::Writer,
            // With no record: what is cited can be written again from its source, and the rest exists nowhere else.
            _ if page.meta.landed().is_some() || !part.is_cited => AuthorKind::Person,
            _ if page.meta.is_generated() => AuthorKind::Writer,
            _ => AuthorKind::Unknown,
        };
        let parts = page.parts();
        let hands = Vec::from_iter(parts.iter().map(&mut hand_of));
        for part in &parts {
            unmatched.remove(&scheme.key(page, part));
        }
        Self { parts: parts.into_iter().zip(hands).collect(), removed: unmatched, scheme }
    }

    /// Whether a part of another version of the page is one that a person took out of this one.
    pub fn was_removed(&self, other: &Page, part: &Part) -> bool {
        !self.removed.is_empty() && self.removed.contains_key(&self.scheme.key(other, part))
    }

    /// The parts that are a person's.
    pub fn by_hand(&self) -> impl Iterator<Item = &Part<'p>> {
        self.parts.iter().filter(|(_, hand)| *hand == AuthorKind::Person).map(|(part, _)| part)
    }
}

impl Page {
    fn description_key(&self) -> Option<String> {
        self.meta.description.as_ref().map(|text| digits(Fingerprint::of_parts([text]), 6))
    }

    /// Whether a person wrote the description, as far as that can be told.
    pub fn is_described_by_hand(&self) -> bool {
        match self.meta.landed() {
            _ if self.meta.description.is_none() => false,
            Some(landed) => landed.description != self.description_key(),
            None => self.is_placeholder() || !self.meta.is_generated(),
        }
    }

    /// Records that a writer has just supplied this body. `by_hand` says of each part whether it is a person's.
    pub fn record_authors(&mut self, by_hand: &[bool], is_described_by_hand: bool, is_extract: bool) {
        let (parts, scheme) = (self.parts(), KeyScheme::Content);
        let supplied = parts.iter().zip(by_hand).filter(|(_, by_hand)| !**by_hand);
        let landed = (parts.len() <= MOST_PARTS).then(|| Landed {
            parts: scheme.join(supplied.map(|(part, _)| scheme.key(self, part))),
            description: self.description_key().filter(|_| !is_described_by_hand),
            extract: is_extract.then(|| self.extract_hash()),
        });
        self.set_landed(landed);
    }

    /// For a body that was brought back from `old`.
    pub fn record_authors_as_in(&mut self, old: &Self) {
        if old.meta.landed().is_none() && !old.meta.is_generated() {
            let by_hand = Vec::from_iter(self.parts().iter().map(|part| !part.is_cited));
            return self.record_authors(&by_hand, old.is_described_by_hand(), false);
        }
        let mut landed = old.meta.landed().cloned();
        if let Some(landed) = landed.as_mut()
            && old.is_unedited_extract()
        {
            landed.extract = Some(self.extract_hash());
        }
        self.set_landed(landed);
    }

    /// For a body that llmwiki made from `before` by changing links or citations: each part keeps its author.
    pub fn carry_authors_from(&mut self, before: &Self) {
        let Some(mut landed) = before.meta.landed().cloned() else { return };
        let (old, new) = (before.parts(), self.parts());
        if old.len() == new.len() {
            let (scheme, keys) = KeyScheme::split(&landed.parts);
            let pairs = old.iter().zip(&new).map(|(old, new)| (scheme.key(before, old), scheme.key(self, new)));
            let renamed: HashMap<String, String> = pairs.collect();
            let keys = keys.into_iter().map(|key| renamed.get(key).map_or(key, String::as_str).to_owned());
            landed.parts = scheme.join(keys);
        }
        if landed.extract.is_some() && before.is_unedited_extract() {
            landed.extract = Some(self.extract_hash());
        }
        self.set_landed(Some(landed));
    }

    fn set_landed(&mut self, landed: Option<Landed>) {
        if let Some(written) = self.meta.generated.clone().filter(|written| written.landed != landed) {
            self.edit(|frontmatter| frontmatter.set("generated", &Event { landed, ..written }));
        }
    }
}

/// Who wrote a body.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Author {
    /// A coding agent or a person, through `complete`. They can read any source.
    #[default]
    Agent,
    Extract,
    Model {
        name: String,
        /// It saw nothing but its prompt, so it can't know any other lines.
        is_blind: bool,
    },
}

impl Author {
    /// Who wrote the body that a page has.
    pub fn of(page: &Page) -> Self {
        match &page.meta.writer {
            _ if page.is_unedited_extract() => Self::Extract,
            Some(name) => Self::Model { name: name.clone(), is_blind: false },
            None => Self::Agent,
        }
    }
}
