//! Links to lines of a source, which are pinned where they stand: `[the loop](../src/a.py#L10-L20)`, and the like on
//! GitHub.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::footnotes::CitationRecord;
use super::validate::missing_lines;
use crate::evidence::pins::line_index::LineIndex;
use crate::evidence::pins::pin::{Pin, PinKind};
use crate::source::{Fingerprint, Lines, Span, Text};
use crate::wiki::markdown::{Link, LinkForm, PlainText, encode_path, sentences};
use crate::wiki::{Edits, LinkPin, Page, Snapshot, SourceEntry, Target, parse_repo_uri};
use crate::workspace::{Fault, RelPath, Workspace, decode};

/// The lines that a link leads to, as in `#L3-L5` or `#L3C2-L5C9`.
fn lines_of(link: &Link) -> Option<Lines> {
    static FRAGMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$").expect("the pattern is valid"));
    let found =
        FRAGMENT.captures(link.target.rsplit_once('#').filter(|_| link.form != LinkForm::Wiki && !link.embed)?.1)?;
    let number = |group: usize| found.get(group)?.as_str().parse().ok();
    Some(Lines::new(number(1)?, number(2).or(number(1))?))
}

/// The links of a page that an item of its `sources` pins: those in its sentence. If that has been edited, they are
/// those that no other item has.
pub fn links_of<'p>(page: &'p Page, entry: &'p SourceEntry) -> impl Iterator<Item = &'p Link> {
    let mut links = Vec::from_iter(links_to_place(page, entry));
    let is_in_sentence_of = |entry: &SourceEntry, link: &Link| entry.sentence == Some(sentence_hash(page, link));
    if links.iter().any(|link| is_in_sentence_of(entry, link)) {
        links.retain(|link| is_in_sentence_of(entry, link));
    } else {
        let same_place = || page.meta.sources.iter().filter(|other| other.resource == entry.resource);
        links.retain(|link| !same_place().any(|other| is_in_sentence_of(other, link)));
    }
    links.into_iter()
}

/// Matched by where they lead, so that moving the page keeps them pinned.
fn links_to_place<'p>(page: &'p Page, entry: &'p SourceEntry) -> impl Iterator<Item = &'p Link> {
    let place = parse_repo_uri(&entry.resource);
    page.body_links().filter(move |link| match (&entry.link, &place) {
        (Some(LinkPin::Permanent(address)), _) => link.target == *address,
        (Some(LinkPin::Live), Some((path, lines @ Some(_))))
            if link.target.contains("#L") && lines_of(link) == *lines =>
        {
            let name = format!("/{}", link.name().trim_start_matches('/'));
            if link.is_external() {
                let revision = name.split_once("/blob/").and_then(|(_, rest)| rest.split('/').next());
                name.ends_with(&format!("/{path}")) && revision.is_some_and(|revision| !is_commit(revision))
            } else {
                page.path.parent().resolve(&link.name()).as_ref() == Some(path) || format!("/{path}").ends_with(&name)
            }
        }
        _ => false,
    })
}

/// Of the plain words around a link, which don't change when it is pointed elsewhere.
pub fn sentence_hash(page: &Page, link: &Link) -> Fingerprint {
    let (body, scan, at) = (page.body(), page.scan(), link.range.start);
    let sentence =
        scan.block_at(at).and_then(|block| sentences(body, scan, block).into_iter().find(|it| it.contains(&at)));
    match sentence {
        Some(sentence) => Fingerprint::of_parts([PlainText::new(body, scan).of(&sentence)]),
        None => Fingerprint::of_parts([&body[at..link.target_range.start]]),
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Makes the links of an item lead to `now`. One to a commit, a tag or another repository stays right as it is.
pub fn repoint(workspace: &Workspace, page: &Page, entry: &SourceEntry, now: &Span, edits: &mut Edits) {
    let Some((old, _)) = parse_repo_uri(&entry.resource).filter(|_| entry.link == Some(LinkPin::Live)) else { return };
    let shows_today = |link: &&Link| !link.is_external() || is_to_a_branch_here(workspace, link);
    for link in links_of(page, entry).filter(shows_today) {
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

/// An address such as `https://github.com/OWNER/NAME/blob/REVISION/PATH`.
struct HostedFile {
    is_of_this_repository: bool,
    /// The revision is a commit, or a tag of this repository.
    is_permanent: bool,
    /// The parts of the revision and the path. A branch's name may hold slashes.
    parts: Vec<String>,
}

impl HostedFile {
    fn parse(workspace: &Workspace, link: &Link) -> Option<Self> {
        let address = url::Url::parse(&link.target).ok()?;
        let decoded = address.path_segments()?.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        let parts = Vec::from_iter(decoded);
        let [owner, name, view, rest @ ..] = parts.as_slice() else { return None };
        let first = rest.first().filter(|_| view == "blob")?;
        let is_of_this_repository = workspace.remotes().has(address.host_str()?, owner, name);
        let is_permanent = is_commit(first) || (is_of_this_repository && workspace.remotes().has_tag(first));
        Some(Self { is_of_this_repository, is_permanent, parts: rest.to_vec() })
    }
}

fn is_to_a_branch_here(workspace: &Workspace, link: &Link) -> bool {
    HostedFile::parse(workspace, link).is_some_and(|file| file.is_of_this_repository && !file.is_permanent)
}

/// The file that a link into this repository shows, and the commit or tag, unless it is to a branch.
fn on_github(wiki: &Snapshot, link: &Link) -> Option<(RelPath, Option<String>)> {
    let (hosted, git) = (HostedFile::parse(wiki.workspace, link)?, wiki.workspace.git().ok()?);
    let file_after = |count: usize| git.path(&hosted.parts.get(count..)?.join("/"));
    if hosted.is_permanent {
        let revision = &hosted.parts[0];
        // A fork has other remotes, and the same commits.
        let is_here = |path: &RelPath| wiki.workspace.exists(path) && git.file_at(revision, path).is_some();
        let path = file_after(1).filter(|path| hosted.is_of_this_repository || is_here(path))?;
        return Some((path, Some(revision.clone())));
    }
    if !hosted.is_of_this_repository {
        return None;
    }
    Some(((1..hosted.parts.len()).filter_map(file_after).find(|path| wiki.workspace.exists(path))?, None))
}

impl UnpinnedLink<'_> {
    /// A permalink is pinned to what its commit says, so all that has changed since then shows at once.
    pub fn record(&self, wiki: &Snapshot, page: &Page) -> Result<CitationRecord, Fault> {
        let Span { path, lines } = &self.span;
        let mut record = CitationRecord { link: Some(LinkPin::Live), ..CitationRecord::new(None, self.span.clone()) };
        let Some(commit) = &self.commit else {
            record.sentence = Some(sentence_hash(page, self.link));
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
        let pin = Pin::new(&LineIndex::new(path, &text), *lines, PinKind::of(wiki.workspace));
        (record.pin, record.link) = (Some(pin.to_string()), Some(LinkPin::Permanent(self.link.target.clone())));
        Ok(record)
    }
}
