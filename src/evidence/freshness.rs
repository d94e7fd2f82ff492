//! Whether a page still holds, and why not.

use std::collections::BTreeSet;
use std::fmt;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::citation::Form;
use super::document::DocumentState;
use super::drift::{CheckedCitation, CitationState};
use super::links::links_of;
use super::ties::Tie;
use crate::source::{Fingerprint, Lines};
use crate::wiki::{Edits, Page, Status, names};
use crate::workspace::RelPath;

#[derive(Clone)]
pub struct Freshness<'p> {
    pub page: &'p Page,
    pub citations: Vec<CheckedCitation<'p>>,
    pub document: Option<(RelPath, DocumentState)>,
    /// The other documents that its frontmatter names.
    pub ties: Vec<Tie>,
    /// Why the page is stale; empty if it isn't.
    pub reasons: Vec<Reason>,
    pub has_proposal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    CitationChanged,
    CitationGone,
    NamesOldPath,
    DocumentChanged,
    DocumentGone,
    DocumentSuperseded,
    Expired,
}

/// In the order in which they take precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PageState {
    Archived,
    Proposed,
    Pending,
    Stale,
    Contradicted,
    Draft,
    Active,
}

impl fmt::Display for PageState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl<'p> Freshness<'p> {
    /// For a page whose evidence is not looked at.
    pub fn of_nothing(page: &'p Page) -> Self {
        Self { page, citations: Vec::new(), document: None, ties: Vec::new(), reasons: Vec::new(), has_proposal: false }
    }

    pub fn is_stale(&self) -> bool {
        !self.reasons.is_empty()
    }

    pub fn state(&self) -> PageState {
        let page = self.page;
        match page.meta.status {
            Status::Deprecated => PageState::Archived,
            _ if self.has_proposal => PageState::Proposed,
            _ if page.sentinel.is_some() => PageState::Pending,
            _ if self.is_stale() || page.unreadable_evidence().is_some() => PageState::Stale,
            _ if page.contradiction().is_some() => PageState::Contradicted,
            Status::Stable if !page.is_placeholder() => PageState::Active,
            _ => PageState::Draft,
        }
    }

    /// Each place in the body that uses a citation, in order.
    pub fn uses(&self) -> Vec<(usize, &CheckedCitation<'p>)> {
        let by_id: HashMap<&str, &CheckedCitation> =
            self.citations.iter().filter_map(|checked| Some((checked.citation.id()?, checked))).collect();
        let stored =
            self.page.scan().marks.iter().filter_map(|mark| Some((mark.range.start, *by_id.get(mark.label()?)?)));
        let typed = self.citations.iter().filter_map(|checked| match checked.citation.form {
            Form::Marker(offset, _) => Some((offset, checked)),
            _ => None,
        });
        let mut uses: Vec<_> = stored.chain(typed).collect();
        uses.sort_by_key(|(offset, _)| *offset);
        uses
    }

    /// The same for pinned links, which have no marks.
    pub fn link_uses(&self) -> Vec<(usize, &CheckedCitation<'p>)> {
        let mut uses = Vec::new();
        for checked in self.citations.iter().filter(|checked| checked.citation.is_link()) {
            uses.extend(checked.citation.offsets(self.page).into_iter().map(|offset| (offset, checked)));
        }
        uses.sort_by_key(|(offset, _)| *offset);
        uses
    }

    /// The citations that these lines of the page's file use.
    pub fn cited_in(&self, lines: Lines) -> impl Iterator<Item = &CheckedCitation<'p>> {
        let is_within = move |offset: &usize| lines.numbers().contains(&self.page.line_at(*offset));
        self.citations.iter().filter(move |checked| checked.citation.offsets(self.page).iter().any(is_within))
    }

    /// Where the page's document is today.
    pub fn document_now(&self) -> Option<&RelPath> {
        self.document.as_ref().and_then(|(path, state)| state.place_of(path))
    }

    /// Its own document and those that it is tied to, where the page records them.
    pub fn documents(&self) -> impl Iterator<Item = (&RelPath, &DocumentState)> + Clone {
        let own = self.document.iter().map(|(path, state)| (path, state));
        own.chain(self.ties.iter().map(|tie| (&tie.path, &tie.state)))
    }

    pub fn documents_now(&self) -> impl Iterator<Item = &RelPath> + Clone {
        self.documents().filter_map(|(path, state)| state.place_of(path))
    }

    /// Each place where one of its documents stood or stands.
    pub fn document_paths(&self) -> impl Iterator<Item = &RelPath> + Clone {
        self.documents().map(|(path, _)| path).chain(self.documents_now())
    }

    /// For each document that changed: where it stood, its hash then, and where it stands.
    pub fn changed_documents(&self) -> impl Iterator<Item = (&RelPath, Fingerprint, &RelPath)> {
        let own = self.document.iter().map(|_| self.page.meta.document_hash);
        let all = self.documents().zip(own.chain(self.ties.iter().map(|tie| tie.hash)));
        all.filter(|((_, state), _)| state.is_changed())
            .filter_map(|((path, state), hash)| Some((path, hash?, state.place_of(path)?)))
    }

    /// The cited documents that newer ones replace, each with the newer.
    pub fn replacements(&self) -> BTreeSet<(&RelPath, &RelPath)> {
        self.citations.iter().filter_map(|checked| checked.files().last().zip(checked.replaced_by.as_ref())).collect()
    }

    /// The files that the page cites and that exist today, once for each citation.
    pub fn files_cited(&self) -> impl Iterator<Item = RelPath> {
        let cited = self.citations.iter().filter_map(|checked| match &checked.now {
            Some(now) => Some(&now.path),
            None => checked.citation.path.as_ref().filter(|_| checked.state == CitationState::Changed),
        });
        cited.cloned()
    }

    /// Those and its documents, sorted.
    pub fn files_now(&self) -> Vec<RelPath> {
        let mut files: Vec<RelPath> = self.files_cited().chain(self.documents_now().cloned()).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Whether the page rests, or used to rest, on a path that `chosen` accepts.
    pub fn depends_on(&self, chosen: impl Fn(&RelPath) -> bool) -> bool {
        let cited = self.citations.iter().flat_map(|checked| checked.files());
        cited.chain(self.document_paths()).any(chosen)
    }

    /// Forgets the citations that aren't `wanted`, and the documents that aren't `chosen`.
    pub fn narrow_to(
        &mut self,
        wanted: impl Fn(&CheckedCitation) -> bool,
        chosen: impl Fn(&RelPath) -> bool,
        now: Timestamp,
    ) {
        self.citations.retain(wanted);
        if !self.document.iter().map(|(path, _)| path).chain(self.document_now()).any(&chosen) {
            self.document = None;
        }
        self.ties.retain(|tie| chosen(&tie.path) || tie.now().is_some_and(&chosen));
        self.conclude(now);
        self.reasons.retain(|reason| *reason != Reason::Expired);
    }

    /// Whether it is stale for a reason that no single claim shows.
    pub fn is_in_doubt_as_a_whole(&self) -> bool {
        let is_listed = |checked: &CheckedCitation| matches!(checked.citation.form, Form::Listed(_));
        self.citations.iter().any(|checked| is_listed(checked) && checked.is_doubtful())
            || [Reason::DocumentChanged, Reason::DocumentGone, Reason::Expired]
                .iter()
                .any(|reason| self.reasons.contains(reason))
    }

    /// Stale, with nothing left to write it from.
    pub fn is_orphaned(&self) -> bool {
        let had_sources = self.documents().next().is_some() || !self.citations.is_empty();
        let lost_its_document =
            matches!(self.document, Some((_, DocumentState::Gone))) && !self.citations.iter().any(|c| c.state.holds());
        self.is_stale() && had_sources && (self.files_now().is_empty() || lost_its_document)
    }

    /// The reasons in a sentence.
    pub fn explanation(&self) -> String {
        let first_of = |names: &mut dyn Iterator<Item = String>| match (names.next().unwrap_or_default(), names.count())
        {
            (first, 0) => first,
            (first, more) => format!("{first} and {more} more"),
        };
        let places = |wanted: &dyn Fn(&CheckedCitation) -> bool| {
            first_of(
                &mut self.citations.iter().filter(|checked| wanted(checked)).map(|checked| checked.citation.label()),
            )
        };
        let documents = |wanted: &dyn Fn(&DocumentState) -> bool| {
            let chosen = self.documents().filter(|(_, state)| wanted(state));
            first_of(&mut chosen.map(|(path, state)| state.place_of(path).unwrap_or(path).to_string()))
        };
        let explain = |reason: &Reason| match reason {
            Reason::CitationChanged if self.citations.iter().any(|c| c.citation.has_damaged_pin()) => {
                format!("the pin of {} is damaged", places(&|c| c.citation.has_damaged_pin()))
            }
            Reason::CitationChanged => {
                format!("cited text changed at {}", places(&|c| c.state == CitationState::Changed))
            }
            Reason::CitationGone => format!("cited text is gone from {}", places(&|c| c.state == CitationState::Gone)),
            Reason::NamesOldPath => "it names a file that its evidence has left".into(),
            Reason::DocumentChanged => format!("its document {} changed", documents(&DocumentState::is_changed)),
            Reason::DocumentGone => {
                format!("its document {} is gone", documents(&|state| *state == DocumentState::Gone))
            }
            Reason::DocumentSuperseded => {
                let mut pairs =
                    self.replacements().into_iter().map(|(old, new)| format!("{old}, which {new} supersedes"));
                format!("it cites {}", first_of(&mut pairs))
            }
            Reason::Expired => match self.page.meta.stale_after.as_deref().unwrap_or_default() {
                time if parse_time(time).is_some() => format!("its stale_after, {time}, has passed"),
                time => format!("its stale_after, `{time}`, is not a date such as 2027-01-31"),
            },
        };
        self.reasons.iter().map(explain).collect::<Vec<_>>().join("; ")
    }

    pub fn next_step(&self) -> String {
        let page = self.page.path.for_shell();
        match self.page.sentinel {
            _ if self.is_orphaned() => format!("no source is left: archive it with `llmwiki mark {page} archived`"),
            _ if self.has_proposal => format!("a proposal waits: `llmwiki review show {page}`"),
            Some(_) if self.page.is_before_a_judge() => {
                "it waits for a judge: run /wiki-verify, then `llmwiki synth`".into()
            }
            Some(_) => "a refresh is staged: `llmwiki pending` lists it".into(),
            None => {
                format!("refresh it with `llmwiki synth`, or if its claims still hold run `llmwiki pin --force {page}`")
            }
        }
    }
}

impl Freshness<'_> {
    /// Works out the reasons from the states of the citations and documents.
    pub(super) fn conclude(&mut self, now: Timestamp) {
        let page = self.page;
        let prose = std::cell::LazyCell::new(|| prose_without_citations(page));
        for checked in self.citations.iter_mut().filter(|checked| checked.state == CitationState::Moved) {
            if let (Some(old), Some(now)) = (&checked.citation.path, &checked.now) {
                checked.names_old_path = *old != now.path && names_old_path(&prose, old, &now.path);
            }
        }
        let any = |state: CitationState| self.citations.iter().any(|checked| checked.state == state);
        let names_old_document =
            matches!(&self.document, Some((old, DocumentState::Renamed { to, .. })) if names_old_path(&prose, old, to));
        let expires = page.meta.stale_after.as_deref().filter(|_| !page.meta.is_archived());
        let reasons = [
            (Reason::CitationChanged, any(CitationState::Changed)),
            (Reason::CitationGone, any(CitationState::Gone)),
            (Reason::NamesOldPath, names_old_document || self.citations.iter().any(|checked| checked.names_old_path)),
            (Reason::DocumentChanged, self.documents().any(|(_, state)| state.is_changed())),
            (Reason::DocumentGone, self.documents().any(|(_, state)| *state == DocumentState::Gone)),
            (Reason::DocumentSuperseded, self.citations.iter().any(|checked| checked.replaced_by.is_some())),
            (Reason::Expired, expires.is_some_and(|time| parse_time(time).is_none_or(|time| time <= now))),
        ];
        self.reasons = reasons.into_iter().filter_map(|(reason, applies)| applies.then_some(reason)).collect();
    }
}

fn prose_without_citations(page: &Page) -> String {
    let (scan, mut edits) = (page.scan(), Edits::default());
    let footnotes = scan.footnotes.iter().filter(|footnote| footnote.is_only_a_link()).map(|footnote| &footnote.range);
    let pinned = page.meta.sources.iter().filter(|entry| entry.link.is_some()).flat_map(|entry| links_of(page, entry));
    pinned.for_each(|link| edits.replace(link.target_range.clone(), ""));
    // A quote repeats the source's words, whatever file they name.
    for range in
        footnotes.chain(scan.marks.iter().map(|mark| &mark.range)).chain(scan.quotes.iter().map(|quote| &quote.range))
    {
        edits.replace(range.clone(), "");
    }
    edits.apply(page.body())
}

/// By its whole path, or by its file name if that changed too.
fn names_old_path(prose: &str, old: &RelPath, new: &RelPath) -> bool {
    let continues_name = |c: char| names::is_word_char(c) || "_-".contains(c);
    let mentions = |name: &str| {
        prose.match_indices(name).any(|(at, _)| {
            let (before, after) = (&prose[..at], &prose[at + name.len()..]);
            let in_other_folder = before.strip_suffix('/').is_some_and(|folder| folder.ends_with(continues_name));
            !before.ends_with(continues_name) && !in_other_folder && !after.starts_with(continues_name)
        })
    };
    mentions(old.as_str()) || (old.name() != new.name() && !old.extension().is_empty() && mentions(old.name()))
}

/// RFC 3339, or a date meaning midnight UTC.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| format!("{text}T00:00:00Z").parse()).ok()
}
