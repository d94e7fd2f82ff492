//! The citations of a stored page.

use foldhash::HashSet;

use super::pin::Pin;
use crate::source::{Lines, Sources};
use crate::wiki::markdown::MarkKind;
use crate::wiki::{Page, SourceEntry, parse_repo_uri};
use crate::workspace::RelPath;

#[derive(Clone, Debug)]
pub struct Citation<'p> {
    pub form: Form<'p>,
    /// `None` if it names something outside the root.
    pub path: Option<RelPath>,
    /// `None` for the whole file.
    pub lines: Option<Lines>,
    pub(super) pin: Option<Pin>,
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'p> {
    /// An item of `sources` that the body refers to by its id.
    Footnote(&'p SourceEntry),
    /// An item of `sources` that another tool listed for the page as a whole.
    Listed(&'p SourceEntry),
    /// `^[path:a-b]` typed into the body, at this offset.
    Marker(usize, &'p str),
}

impl<'p> Citation<'p> {
    pub fn entry(&self) -> Option<&'p SourceEntry> {
        if let Form::Footnote(entry) | Form::Listed(entry) = self.form { Some(entry) } else { None }
    }

    pub fn id(&self) -> Option<&'p str> {
        self.entry()?.id.as_deref()
    }

    /// The place as the page names it.
    pub fn label(&self) -> String {
        let path = match (&self.path, self.form) {
            (Some(path), _) => path.as_str(),
            (None, Form::Marker(_, written)) => written,
            (None, Form::Footnote(entry) | Form::Listed(entry)) => &entry.resource,
        };
        self.lines.map_or(path.to_owned(), |lines| format!("{path}:{lines}"))
    }

    /// Where the body uses it.
    pub fn offsets(&self, page: &Page) -> Vec<usize> {
        match self.form {
            Form::Marker(offset, _) => vec![offset],
            Form::Listed(_) => Vec::new(),
            Form::Footnote(_) => {
                page.scan().marks.iter().filter(|mark| mark.label() == self.id()).map(|mark| mark.range.start).collect()
            }
        }
    }

    /// The line of its first use, or else of its item in the frontmatter.
    pub fn line(&self, page: &Page) -> usize {
        let listed = || self.entry().and_then(|entry| page.text().find(&entry.resource)).unwrap_or(0);
        self.offsets(page).first().map_or_else(|| page.line_in_file(listed()), |offset| page.line_at(*offset))
    }
}

/// Parses the Markdown only for a page with typed markers, which keeps `stale` close to the cost of reading.
pub fn citations<'p>(page: &'p Page, sources: &Sources) -> Vec<Citation<'p>> {
    let body = page.body();
    let set = || HashSet::with_capacity_and_hasher(page.meta.sources.len(), Default::default());
    let (mut used, mut defined) = (set(), set());
    let mut has_markers = false;
    for at in memchr::memchr_iter(b'^', body.as_bytes()) {
        has_markers |= body[at + 1..].starts_with('[');
        let rest = &body.as_bytes()[at + 1..body.len().min(at + 256)];
        if let (Some(before), Some(length)) = (body[..at].strip_suffix('['), memchr::memchr(b']', rest)) {
            let defines = rest.get(length + 1) == Some(&b':') && (before.is_empty() || before.ends_with('\n'));
            if defines { &mut defined } else { &mut used }.insert(&body[at + 1..at + 1 + length]);
        }
    }
    let stored = page.meta.sources.iter().filter_map(|entry| {
        let form = match entry.id.as_deref() {
            Some(id) if used.contains(id) => Form::Footnote(entry),
            // Its sentence was deleted, so there is no claim left to doubt.
            id if page.meta.is_ours() || id.is_some_and(|id| defined.contains(id)) => return None,
            _ => Form::Listed(entry),
        };
        let (path, lines) = parse_repo_uri(&entry.resource).map_or((None, None), |(path, lines)| (Some(path), lines));
        let pin = entry.pin.as_deref().and_then(Pin::parse).filter(|_| lines.is_some());
        Some(Citation { form, path, lines, pin })
    });
    let marks = if has_markers { page.scan().marks.as_slice() } else { &[] };
    let typed = marks.iter().flat_map(|mark| {
        let places = if let MarkKind::Marker(places) = &mark.kind { places.as_slice() } else { &[] };
        places.iter().map(|place| Citation {
            form: Form::Marker(mark.range.start, &place.path),
            path: sources.named(&place.path),
            lines: place.lines,
            pin: None,
        })
    });
    let mut all = Vec::with_capacity(page.meta.sources.len());
    all.extend(stored.chain(typed));
    all
}
