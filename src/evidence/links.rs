//! Links to lines of a source, which are pinned where they stand: `[the loop](../src/a.py#L10-L20)`, and the like on
//! GitHub.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::footnotes::CitationRecord;
use super::pin::{Pin, PinKind};
use super::shape::Shape;
use super::verify::missing_lines;
use crate::source::{Lines, Span, Text};
use crate::wiki::markdown::{Link, LinkForm, encode_path};
use crate::wiki::{Edits, LinkPin, Page, Snapshot, SourceEntry, Target, parse_repo_uri};
use crate::workspace::{Fault, RelPath, decode};

/// The lines that a link leads to, as in `#L3-L5` or `#L3C2-L5C9`.
fn lines_of(link: &Link) -> Option<Lines> {
    static FRAGMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$").expect("the pattern is valid"));
    let found =
        FRAGMENT.captures(link.target.rsplit_once('#').filter(|_| link.form != LinkForm::Wiki && !link.embed)?.1)?;
    let number = |group: usize| found.get(group)?.as_str().parse().ok();
    Some(Lines::new(number(1)?, number(2).or(number(1))?))
}

/// The links of a page that an item of its `sources` pins. They are matched by where they lead, so that moving the
/// page keeps them pinned.
pub fn links_of<'p>(page: &'p Page, entry: &'p SourceEntry) -> impl Iterator<Item = &'p Link> {
    let place = parse_repo_uri(&entry.resource);
    page.body_links().filter(move |link| match (&entry.link, &place) {
        (Some(LinkPin::Permanent(address)), _) => link.target == *address,
        (Some(LinkPin::Live), Some((path, lines @ Some(_))))
            if link.target.contains("#L") && lines_of(link) == *lines =>
        {
            let name = format!("/{}", link.name().trim_start_matches('/'));
            match link.is_external() {
                true => name.ends_with(&format!("/{path}")),
                false => {
                    page.path.parent().resolve(&link.name()).as_ref() == Some(path)
                        || format!("/{path}").ends_with(&name)
                }
            }
        }
        _ => false,
    })
}

/// Makes the links of an item lead to `now`. A permalink shows its commit, and stays right.
pub(super) fn repoint(page: &Page, entry: &SourceEntry, now: &Span, edits: &mut Edits) {
    let Some((old, _)) = parse_repo_uri(&entry.resource).filter(|_| entry.link == Some(LinkPin::Live)) else { return };
    for link in links_of(page, entry) {
        let written = page.body()[link.target_range.clone()].split('#').next().unwrap_or_default();
        let (address, query) = written.split_at(written.find('?').unwrap_or(written.len()));
        let address = if old == now.path {
            address.to_owned()
        } else if link.is_external() {
            let above = address.rsplitn(old.as_str().split('/').count() + 1, '/').last().unwrap_or_default();
            format!("{above}/{}", encode_path(now.path.as_str()))
        } else {
            encode_path(&now.path.relative_to(&page.path))
        };
        edits.replace(link.target_range.clone(), format!("{address}{query}#{}", now.lines.fragment()));
    }
}

/// A link to lines of a source that has no pin yet.
pub struct UnpinnedLink<'p> {
    pub link: &'p Link,
    pub span: Span,
    /// The commit that a permalink shows.
    commit: Option<String>,
}

pub fn unpinned_links<'p>(wiki: &Snapshot, page: &'p Page) -> Vec<UnpinnedLink<'p>> {
    let mut links = page.body_links().filter_map(|link| Some((link, lines_of(link)?))).peekable();
    if links.peek().is_none() || page.meta.is_archived() {
        return Vec::new();
    }
    let pinned = page.meta.sources.iter().filter(|entry| entry.link.is_some()).flat_map(|entry| links_of(page, entry));
    let pinned: foldhash::HashSet<usize> = pinned.map(|link| link.range.start).collect();
    let loose = |(link, lines): (&'p Link, Lines)| {
        let (path, commit) = match wiki.resolve(&page.path, link).target {
            Target::File(path) => (path, None),
            Target::External => on_github(wiki, link)?,
            _ => return None,
        };
        let is_shared_source = wiki.workspace.role(&path).is_source() && !wiki.workspace.is_private_code(&path);
        is_shared_source.then(|| UnpinnedLink { link, span: Span::new(&path, lines), commit })
    };
    links.filter(|(link, _)| !pinned.contains(&link.range.start)).filter_map(loose).collect()
}

/// The file that a link into this repository shows, and the commit or tag, unless it is to a branch.
fn on_github(wiki: &Snapshot, link: &Link) -> Option<(RelPath, Option<String>)> {
    let address = url::Url::parse(&link.target).ok()?;
    let decoded = address.path_segments()?.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
    let parts = Vec::from_iter(decoded);
    let [owner, name, view, rest @ ..] = parts.as_slice() else { return None };
    let (git, remotes) = (wiki.workspace.git().ok().filter(|_| view == "blob")?, wiki.workspace.remotes());
    let is_ours = remotes.has(address.host_str()?, owner, name);
    let file_after = |count: usize| git.path(&rest.get(count..)?.join("/"));
    let first = rest.first()?;
    let is_commit = first.len() >= 7 && first.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_commit || (is_ours && remotes.has_tag(first)) {
        // A fork has other remotes, and the same commits.
        let is_here = |path: &RelPath| wiki.workspace.exists(path) && git.file_at(first, path).is_some();
        return Some((file_after(1).filter(|path| is_ours || is_here(path))?, Some(first.clone())));
    }
    is_ours.then_some(())?;
    // A branch's name may hold slashes.
    Some(((1..rest.len()).filter_map(file_after).find(|path| wiki.workspace.exists(path))?, None))
}

impl UnpinnedLink<'_> {
    /// A permalink is pinned to what its commit says, so all that has changed since then shows at once.
    pub fn record(&self, wiki: &Snapshot) -> Result<CitationRecord, Fault> {
        let Span { path, lines } = &self.span;
        let mut record =
            CitationRecord { id: None, replaces: None, span: self.span.clone(), pin: None, link: Some(LinkPin::Live) };
        let Some(commit) = &self.commit else {
            let text =
                wiki.sources.get(path).map_err(|error| Fault { message: error.to_string(), hint: error.hint() })?;
            return missing_lines(path, &text, Some(*lines)).map_or(Ok(record), Err);
        };
        let bytes = wiki.workspace.git().ok().and_then(|git| git.file_at(commit, path));
        let text = Text::new(bytes.and_then(|bytes| decode(bytes).ok()).ok_or_else(|| Fault {
            message: format!("this clone doesn't have {path} as it was at {commit}, so the link to it can't be pinned"),
            hint: "fetch the whole history, or link to today's lines".into(),
        })?);
        missing_lines(path, &text, Some(*lines)).map_or(Ok(()), Err)?;
        let pin = Pin::new(&Shape::new(path, &text), *lines, PinKind::of(wiki.workspace));
        (record.pin, record.link) = (Some(pin.to_string()), Some(LinkPin::Permanent(self.link.target.clone())));
        Ok(record)
    }
}
