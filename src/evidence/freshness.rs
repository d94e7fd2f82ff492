//! Whether pages still hold, from the working tree alone. Each cited file is read once; the rest of the tree
//! is read only if a passage is missing from its file.

use std::fmt;

use foldhash::HashMap;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::census;
use super::citation::{Form, citations, form_in_body};
use super::document::{DocumentState, Unowned, document_of};
use super::drift::{CheckedCitation, CitationState, File};
use crate::source::{self, Fingerprint, Lines, Sources};
use crate::wiki::{Edits, Page, Snapshot, Status, names};
use crate::workspace::{RelPath, Workspace};

pub struct Freshness<'p> {
    pub page: &'p Page,
    pub citations: Vec<CheckedCitation<'p>>,
    pub document: Option<(RelPath, DocumentState)>,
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
        Self { page, citations: Vec::new(), document: None, reasons: Vec::new(), has_proposal: false }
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
            _ if self.is_stale() => PageState::Stale,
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

    /// The citations that these lines of the page's file use.
    pub fn cited_in(&self, lines: Lines) -> impl Iterator<Item = &CheckedCitation<'p>> {
        let is_within = move |offset: &usize| lines.numbers().contains(&self.page.line_at(*offset));
        self.citations.iter().filter(move |checked| checked.citation.offsets(self.page).iter().any(is_within))
    }

    /// Where the page's document is today.
    pub fn document_now(&self) -> Option<&RelPath> {
        match self.document.as_ref()? {
            (_, DocumentState::Renamed { to, .. }) => Some(to),
            (_, DocumentState::Gone | DocumentState::Unavailable) => None,
            (path, _) => Some(path),
        }
    }

    /// The files that the page cites and that exist today, once for each citation.
    pub fn files_cited(&self) -> impl Iterator<Item = RelPath> {
        let cited = self.citations.iter().filter_map(|checked| match &checked.now {
            Some(now) => Some(&now.path),
            None => checked.citation.path.as_ref().filter(|_| checked.state == CitationState::Changed),
        });
        cited.cloned()
    }

    /// Those and its document, sorted.
    pub fn files_now(&self) -> Vec<RelPath> {
        let mut files: Vec<RelPath> = self.files_cited().chain(self.document_now().cloned()).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Whether the page rests, or used to rest, on a path that `chosen` accepts.
    pub fn depends_on(&self, chosen: impl Fn(&RelPath) -> bool) -> bool {
        let cited = self.citations.iter().flat_map(|checked| checked.files());
        cited.chain(self.document.iter().map(|(path, _)| path)).chain(self.document_now()).any(chosen)
    }

    /// Forgets all that doesn't concern the paths that `chosen` accepts.
    pub fn narrow_to(&mut self, chosen: impl Fn(&RelPath) -> bool, now: Timestamp) {
        self.citations.retain(|checked| checked.files().any(&chosen));
        if !self.document.iter().map(|(path, _)| path).chain(self.document_now()).any(&chosen) {
            self.document = None;
        }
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
        let had_sources = self.document.is_some() || !self.citations.is_empty();
        let lost_its_document =
            self.reasons.contains(&Reason::DocumentGone) && !self.citations.iter().any(|c| c.state.holds());
        self.is_stale() && had_sources && (self.files_now().is_empty() || lost_its_document)
    }

    /// The reasons in a sentence.
    pub fn explanation(&self) -> String {
        let places = |wanted: &dyn Fn(&CheckedCitation) -> bool| {
            let mut labels =
                self.citations.iter().filter(|checked| wanted(checked)).map(|checked| checked.citation.label());
            let first = labels.next().unwrap_or_default();
            Some(labels.count())
                .filter(|more| *more > 0)
                .map_or(first.clone(), |more| format!("{first} and {more} more"))
        };
        let document = self.document.as_ref().map(|(path, _)| path.as_str()).unwrap_or_default();
        let explain = |reason: &Reason| match reason {
            Reason::CitationChanged => {
                format!("cited text changed at {}", places(&|c| c.state == CitationState::Changed))
            }
            Reason::CitationGone => format!("cited text is gone from {}", places(&|c| c.state == CitationState::Gone)),
            Reason::NamesOldPath => "it names a file that its evidence has left".into(),
            Reason::DocumentChanged => {
                format!("its document {} changed", self.document_now().map_or(document, RelPath::as_str))
            }
            Reason::DocumentGone => format!("its document {document} is gone"),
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

/// Judges `pages`, in their order. An archived page is never stale, and its citations aren't looked at.
pub fn assess<'p>(wiki: &Snapshot, pages: &[&'p Page]) -> Vec<Freshness<'p>> {
    assess_with(wiki, pages, |_| true)
}

/// Like [`assess`], for a caller that passes over intact citations. A page that has no others is not parsed, so its
/// `citations` may include ones that its body no longer uses.
pub fn assess_changes<'p>(wiki: &Snapshot, pages: &[&'p Page]) -> Vec<Freshness<'p>> {
    assess_with(wiki, pages, |freshness| {
        freshness.citations.iter().any(|checked| checked.state != CitationState::Intact)
    })
}

fn assess_with<'p>(wiki: &Snapshot, pages: &[&'p Page], needs_body: fn(&Freshness) -> bool) -> Vec<Freshness<'p>> {
    let sources = &wiki.sources;
    let unchecked = |page: &&'p Page| {
        let is_judged = !page.meta.is_archived();
        let cited = if is_judged { citations(page, sources) } else { Vec::new() };
        let document = document_of(page, sources).filter(|_| is_judged).map(|path| (path, DocumentState::Unrecorded));
        Freshness {
            page,
            citations: cited.into_iter().map(CheckedCitation::new).collect(),
            document,
            reasons: Vec::new(),
            has_proposal: wiki.is_proposed(&page.path),
        }
    };
    let mut all: Vec<Freshness> = pages.par_iter().map(unchecked).collect();
    check_own_files(wiki.workspace, &mut all);
    all.par_iter_mut().filter(|freshness| needs_body(freshness)).for_each(Freshness::read_body);
    search_for_lost(sources, &mut all);
    follow_documents(wiki, &mut all);
    let now = wiki.workspace.now();
    all.par_iter_mut().for_each(|freshness| freshness.conclude(now));
    all
}

fn check_own_files(workspace: &Workspace, all: &mut [Freshness]) {
    type Dependants<'a, 'p> = (Vec<&'a mut CheckedCitation<'p>>, Vec<(Fingerprint, &'a mut DocumentState)>);
    let mut by_file = HashMap::<RelPath, Dependants>::default();
    for Freshness { page, citations, document, .. } in all {
        for checked in citations {
            if let Some(path) = checked.citation.path.clone() {
                by_file.entry(path).or_default().0.push(checked);
            }
        }
        if let (Some((path, state)), Some(hash)) = (document, page.meta.document_hash) {
            by_file.entry(path.clone()).or_default().1.push((hash, state));
        }
    }
    Vec::from_iter(by_file).into_par_iter().for_each(|(path, (citations, documents))| {
        let text = source::read(workspace, &path);
        let file = File::new(&path, &text);
        citations.into_iter().for_each(|checked| checked.check_in(workspace, &file));
        for (hash, state) in documents {
            *state = match &text {
                Ok(text) if text.fingerprint() == hash => DocumentState::Same,
                Err(error) if error.is_missing() && workspace.is_git_ignored(&path) => DocumentState::Unavailable,
                Err(error) if error.is_missing() || !workspace.role(&path).is_source() => DocumentState::Gone,
                _ => DocumentState::Changed,
            };
        }
    });
}

fn search_for_lost(sources: &Sources, all: &mut [Freshness]) {
    let workspace = sources.workspace;
    let lost =
        all.iter_mut().flat_map(|freshness| &mut freshness.citations).filter(|checked| checked.sought_pin().is_some());
    let mut lost: Vec<&mut CheckedCitation> = lost.collect();
    if lost.is_empty() {
        return;
    }
    // A private source can only have moved to another private one, so a clone without them searches nothing.
    let only_private = lost.iter().all(|checked| checked.state == CitationState::Unavailable);
    let mut files = if only_private { workspace.documents().files } else { sources.paths().to_vec() };
    files.retain(|path| !only_private || workspace.is_git_ignored(path));
    let census =
        census::take(workspace, &files, lost.iter().filter_map(|checked| checked.sought_pin()).map(|pin| &pin.passage));
    lost.par_iter_mut().for_each(|checked| {
        let is_private = checked.state == CitationState::Unavailable;
        checked.check_elsewhere(&census, |path| !is_private || workspace.is_git_ignored(path));
    });
}

fn follow_documents(wiki: &Snapshot, all: &mut [Freshness]) {
    let is_lost = |freshness: &&mut Freshness| {
        matches!(freshness.document, Some((_, DocumentState::Gone | DocumentState::Unavailable)))
    };
    let mut lost: Vec<&mut Freshness> = all.iter_mut().filter(is_lost).collect();
    if lost.is_empty() {
        return;
    }
    let mut unowned = Unowned::new(wiki);
    // Identical texts are paired off first, so that an edited document can't take another's page.
    for changed in [false, true] {
        for Freshness { page, citations, document, .. } in lost.iter_mut().map(|freshness| &mut **freshness) {
            let Some((old, state @ (DocumentState::Gone | DocumentState::Unavailable))) = document else { continue };
            let identical = page.meta.document_hash.and_then(|hash| unowned.take_identical(old, hash));
            if let Some(to) = identical.or_else(|| changed.then(|| unowned.take_edited(old, citations))?) {
                *state = DocumentState::Renamed { to, changed };
            }
        }
    }
    lost.into_par_iter().for_each(|Freshness { citations, document, .. }| {
        let Some((old, DocumentState::Renamed { to, .. })) = document else { return };
        let text = source::read(wiki.workspace, to);
        let file = File::new(to, &text);
        for checked in citations.iter_mut().filter(|checked| checked.citation.path.as_ref() == Some(old)) {
            let elsewhere = checked.clone();
            checked.check_in(wiki.workspace, &file);
            if elsewhere.state.holds() && !checked.state.holds() {
                *checked = elsewhere;
            }
        }
    });
}

impl Freshness<'_> {
    /// Finds how the body uses each item of `sources`, and forgets those that it doesn't.
    fn read_body(&mut self) {
        let page = self.page;
        if self.citations.is_empty() {
            return;
        }
        let defined = page.scan().footnotes.iter().map(|footnote| footnote.label.as_str()).collect();
        self.citations.retain_mut(|checked| {
            let Some(entry) = checked.citation.entry() else { return true };
            form_in_body(page, entry, &defined).map(|form| checked.set_form(form)).is_some()
        });
    }

    fn conclude(&mut self, now: Timestamp) {
        let page = self.page;
        let prose = std::cell::LazyCell::new(|| prose_without_citations(page));
        for checked in self.citations.iter_mut().filter(|checked| checked.state == CitationState::Moved) {
            if let (Some(old), Some(now)) = (&checked.citation.path, &checked.now) {
                checked.names_old_path = *old != now.path && names_old_path(&prose, old, &now.path);
            }
        }
        let any = |state: CitationState| self.citations.iter().any(|checked| checked.state == state);
        let document = self.document.as_ref().map(|(_, state)| state);
        let names_old_document =
            matches!(&self.document, Some((old, DocumentState::Renamed { to, .. })) if names_old_path(&prose, old, to));
        let expires = page.meta.stale_after.as_deref().filter(|_| !page.meta.is_archived());
        let reasons = [
            (Reason::CitationChanged, any(CitationState::Changed)),
            (Reason::CitationGone, any(CitationState::Gone)),
            (Reason::NamesOldPath, names_old_document || self.citations.iter().any(|checked| checked.names_old_path)),
            (
                Reason::DocumentChanged,
                matches!(document, Some(DocumentState::Changed | DocumentState::Renamed { changed: true, .. })),
            ),
            (Reason::DocumentGone, document == Some(&DocumentState::Gone)),
            (Reason::Expired, expires.is_some_and(|time| parse_time(time).is_none_or(|time| time <= now))),
        ];
        self.reasons = reasons.into_iter().filter_map(|(reason, applies)| applies.then_some(reason)).collect();
    }
}

fn prose_without_citations(page: &Page) -> String {
    let (scan, mut edits) = (page.scan(), Edits::default());
    let footnotes = scan.footnotes.iter().filter(|footnote| footnote.is_only_a_link()).map(|footnote| &footnote.range);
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
