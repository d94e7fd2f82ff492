//! Links to lines of a source, which are pinned where they stand: `[the loop](../src/a.py#L10-L20)`, and the like on
//! GitHub.

use foldhash::HashSet;

use percent_encoding::percent_decode_str;

use super::footnotes::CitationRecord;
use super::validate::missing_lines;
use crate::evidence::pins::line_index::LineIndex;
use crate::evidence::pins::pin::Pin;
use crate::source::{Lines, Span, Text};
use crate::wiki::markdown::{Link, encode_path};
use crate::wiki::{Anchor, Edits, Page, Snapshot, StoredCitation, Target};
use crate::workspace::{Fault, RelPath, Workspace, decode, is_commit_hash};

/// Makes the links of a citation lead to `now`. One to a commit, a tag or another repository stays right as it is.
pub fn repoint(workspace: &Workspace, page: &Page, citation: &StoredCitation, now: &Span, edits: &mut Edits) {
    let Some(old) = citation.path.clone().filter(|_| citation.anchor == Anchor::Link) else { return };
    let shows_today = |link: &&Link| !link.is_external() || is_to_a_branch_here(workspace, link);
    for link in page.links_of(citation).filter(shows_today) {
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
    let mut links = page.body_links().filter_map(|link| Some((link, link.lines()?))).peekable();
    if links.peek().is_none() || page.meta.is_archived() {
        return Vec::new();
    }
    let pinned: HashSet<usize> = page.citations().iter().flat_map(|citation| &citation.links).copied().collect();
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
        let is_permanent = is_commit_hash(first) || (is_of_this_repository && workspace.remotes().has_tag(first));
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
        let claims = Some(page.claims_on_link(self.link, page.claims()));
        let mut record = CitationRecord { claims, ..CitationRecord::new(Anchor::Link, self.span.clone()) };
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
        let pin = Pin::new(&LineIndex::new(path, &text), *lines);
        (record.pin, record.anchor) = (Some(pin.to_string()), Anchor::Permalink(self.link.target.clone()));
        Ok(record)
    }
}
