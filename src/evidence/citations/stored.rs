//! The citations of a stored page.

use foldhash::HashSet;

use super::line_links::links_of;
use super::validate::typed_lines;
use crate::evidence::pins::pin::Pin;
use crate::source::{Fingerprint, Lines, Sources};
use crate::wiki::markdown::{MarkKind, TypedLines, TypedPlace};
use crate::wiki::{Page, SourceEntry, parse_repo_uri};
use crate::workspace::RelPath;

#[derive(Clone, Debug)]
pub struct Citation<'p> {
    pub form: Form<'p>,
    /// `None` if it names something outside the root.
    pub path: Option<RelPath>,
    /// `None` for the whole file.
    pub lines: Option<Lines>,
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'p> {
    /// An item of `sources` that the body refers to by its id.
    Footnote(&'p SourceEntry),
    /// An item of `sources` that another tool listed for the page as a whole.
    Listed(&'p SourceEntry),
    /// An item of `sources` that pins a link of the body.
    Link(&'p SourceEntry),
    /// `^[path:a-b]` typed into the body, at this offset.
    Marker(usize, &'p TypedPlace),
}

impl<'p> Citation<'p> {
    pub fn entry(&self) -> Option<&'p SourceEntry> {
        if let Form::Footnote(entry) | Form::Listed(entry) | Form::Link(entry) = self.form { Some(entry) } else { None }
    }

    pub fn id(&self) -> Option<&'p str> {
        self.entry()?.id.as_deref()
    }

    /// It is read when it is asked for: held for every citation, pins would be much of a run's memory.
    pub fn pin(&self) -> Option<Pin> {
        self.lines.and_then(|_| Pin::parse(self.entry()?.pin.as_ref()?))
    }

    /// Whether it was pinned, and the pin or its lines can no longer be read.
    pub fn has_damaged_pin(&self) -> bool {
        self.entry().is_some_and(|entry| entry.pin.is_some() && entry.unknown_pin().is_none()) && self.pin().is_none()
    }

    /// Whether its pin is of a kind that only a later release knows.
    pub fn has_unknown_pin(&self) -> bool {
        self.entry().is_some_and(|entry| entry.unknown_pin().is_some())
    }

    pub fn pinned_hash(&self) -> Option<Fingerprint> {
        self.pin().map(|pin| pin.evidence(None))
    }

    pub fn is_link(&self) -> bool {
        self.entry().is_some_and(|entry| entry.link.is_some())
    }

    /// Whether it is a marker such as `^[a.md:?]`.
    pub fn lacks_lines(&self) -> bool {
        self.lines.is_none() && matches!(self.form, Form::Marker(_, TypedPlace { lines: TypedLines::Unknown, .. }))
    }

    /// What tells it from the page's other citations, wherever its lines have moved.
    pub fn identity(&self) -> String {
        match (self.id(), self.pin()) {
            (Some(id), Some(pin)) => {
                format!("{id} {:x}", pin.fingerprint.map_or(pin.passage.text, |fingerprint| fingerprint.hash))
            }
            _ => self.label(),
        }
    }

    /// The place as the page names it.
    pub fn label(&self) -> String {
        let path = match (&self.path, self.form) {
            (Some(path), _) => path.as_str(),
            (None, Form::Marker(_, typed)) => &typed.path,
            (None, Form::Footnote(entry) | Form::Listed(entry) | Form::Link(entry)) => &entry.resource,
        };
        self.lines.map_or(path.to_owned(), |lines| format!("{path}:{lines}"))
    }

    /// Where the body uses it.
    pub fn offsets(&self, page: &Page) -> Vec<usize> {
        match self.form {
            Form::Marker(offset, _) => vec![offset],
            Form::Listed(_) => Vec::new(),
            // A link in a footnote backs the claims that refer to that.
            Form::Link(entry) => links_of(page, entry)
                .flat_map(|link| match link.in_footnote {
                    Some(at) => page.uses_of(&page.scan().footnotes[at].label).to_vec(),
                    None => vec![link.range.start],
                })
                .collect(),
            Form::Footnote(_) => page.uses_of(self.id().unwrap_or_default()).to_vec(),
        }
    }

    /// The line of its first use, or else of its item in the frontmatter.
    pub fn line(&self, page: &Page) -> usize {
        let listed = || self.entry().and_then(|entry| page.text().find(&entry.resource)).unwrap_or(0);
        self.offsets(page).first().map_or_else(|| page.line_in_file(listed()), |offset| page.line_at(*offset))
    }
}

/// Each item of `sources`, and each marker that is typed into the body. An item counts as a footnote until
/// [`form_in_body`] has been asked.
pub fn citations<'p>(page: &'p Page, sources: &Sources) -> Vec<Citation<'p>> {
    let mut all = Vec::with_capacity(page.meta.sources.len());
    for entry in &page.meta.sources {
        let (path, lines) = parse_repo_uri(&entry.resource).map_or((None, None), |(path, lines)| (Some(path), lines));
        all.push(Citation { form: Form::Footnote(entry), path, lines });
    }
    if !page.body().contains("^[") {
        return all;
    }
    for mark in &page.scan().marks {
        let MarkKind::Marker(places) = &mark.kind else { continue };
        all.extend(places.iter().map(|place| {
            let path = sources.named(&place.path);
            let lines = path.as_ref().and_then(|path| typed_lines(sources, path, place).ok()).unwrap_or(place.lines);
            Citation { form: Form::Marker(mark.range.start, place), path, lines: lines.given() }
        }));
    }
    all
}

/// How the body uses an item of `sources`. `None` if its sentence was deleted, which leaves no claim to doubt.
pub fn form_in_body<'p>(page: &'p Page, entry: &'p SourceEntry, defined: &HashSet<&str>) -> Option<Form<'p>> {
    match entry.id.as_deref() {
        _ if entry.link.is_some() => links_of(page, entry).next().map(|_| Form::Link(entry)),
        Some(id) if !page.uses_of(id).is_empty() => Some(Form::Footnote(entry)),
        Some(id) if defined.contains(id) => None,
        _ if page.meta.is_ours() => None,
        _ => Some(Form::Listed(entry)),
    }
}

/// A hash of what an item of `sources` pins, wherever that stands.
pub fn pinned_evidence(entry: &SourceEntry) -> Option<Fingerprint> {
    Some(Pin::parse(entry.pin.as_ref()?)?.evidence(None))
}
