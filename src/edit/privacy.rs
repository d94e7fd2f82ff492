//! Moving pages into the private folder and out of it, when their sources change sides.

use anyhow::Result;

use super::rename::rename;
use crate::intake::hide_private_receipts;
use crate::source::title_of;
use crate::wiki::names::Namer;
use crate::wiki::{Audience, Page, PageKind, Snapshot, history, index, outbound, prompts};
use crate::workspace::{Lock, RelPath, Workspace};
use crate::writer::Move;

/// Hides the uncommitted pages whose sources have become private, and brings out those whose sources are now shared.
pub fn follow_privacy(workspace: &Workspace) -> Result<Vec<Move>> {
    workspace.change(hide_private_receipts)?;
    let wiki = Snapshot::new(workspace);
    let (releasable, all_are_free) = releasable_pages(&wiki);
    let moving = pages_to_hide(&wiki).into_iter().chain(releasable.iter().copied().filter(|_| all_are_free));
    let mut moves = Vec::new();
    for page in moving {
        if let Some(to) = free_counterpart(&wiki, page) {
            rename(workspace, page.path.as_str(), to.as_str(), false)?;
            moves.push(Move { from: page.path.clone(), to });
        }
    }
    if !all_are_free {
        for page in releasable.iter().filter(|page| page.meta.document.is_some() && !page.meta.is_archived()) {
            moves.extend(workspace.change(|lock| start_afresh(lock, &page.path))?);
        }
    }
    Ok(moves)
}

/// A page that Git tracks stays where it is, and so does one that a person made.
fn pages_to_hide<'w>(wiki: &'w Snapshot) -> Vec<&'w Page> {
    let workspace = wiki.workspace;
    if workspace.git().is_err() {
        return Vec::new();
    }
    let untracked = Vec::from_iter(wiki.paths().iter().filter(|path| !workspace.is_tracked(path)));
    let private = workspace.private_pages(untracked.iter().copied());
    let mut pages = wiki.pages_at(&Vec::from_iter(untracked.into_iter().filter(|path| !private.contains(path))));
    pages.retain(|page| page.is_ours() || page.is_placeholder());
    let rests_on_private = |page: &&Page| {
        page.cited_files().any(|file| workspace.exists(&file) && !wiki.restrictions_from([&file]).private.is_empty())
    };
    let (mut hidden, mut rest): (Vec<&Page>, Vec<&Page>) = pages.into_iter().partition(rests_on_private);
    // A page that links to one of those names it.
    let mut done = 0;
    while done < hidden.len() {
        let new = Vec::from_iter(hidden[done..].iter().map(|page| &page.path));
        let names_one =
            |page: &mut &Page| outbound(wiki, page).iter().any(|link| link.page().is_some_and(|it| new.contains(&it)));
        done = hidden.len();
        hidden.extend(rest.extract_if(.., names_one));
    }
    hidden
}

/// The private pages whose own sources are private no longer, and whether that is true of all that their writers
/// could have seen.
fn releasable_pages<'w>(wiki: &'w Snapshot) -> (Vec<&'w Page>, bool) {
    let in_folder = wiki.paths().iter().filter(|path| wiki.workspace.config.is_in_private_folder(path));
    let mut pages = wiki.pages_at(&Vec::from_iter(in_folder));
    // One that remembers no private source is there because a person put it there.
    pages.retain(|page| wiki.is_made_private(page) && !page.record.restrictions.private.is_empty());
    let (free, bound): (Vec<&Page>, Vec<&Page>) =
        pages.into_iter().partition(|page| wiki.restrictions_of(page).private.is_empty());
    let is_private = |document: &RelPath| wiki.audience_of_source(document) == Audience::Owner;
    if free.is_empty() && bound.iter().all(|page| page.meta.document.as_ref().is_none_or(is_private)) {
        return (Vec::new(), false);
    }
    if bound.is_empty() && !wiki.workspace.documents().files.iter().any(is_private) {
        return (free, true);
    }
    let has_free_document =
        |page: &&Page| page.meta.document.as_ref().is_some_and(|it| wiki.workspace.exists(it) && !is_private(it));
    (free.into_iter().chain(bound).filter(has_free_document).collect(), false)
}

/// A page that must be hidden takes any free name. One that could come out stays if its place is taken.
fn free_counterpart(wiki: &Snapshot, page: &Page) -> Option<RelPath> {
    let config = &wiki.workspace.config;
    let place = config.counterpart(&page.path);
    let numbered = (2..).map(|number| place.parent().join(&format!("{}-{number}.md", place.stem())));
    let tries = if config.is_in_private_folder(&place) { usize::MAX } else { 1 };
    // A page with the same words is what a killed move left, and `rename` finishes that.
    let is_free = |path: &RelPath| {
        wiki.page(path).is_none_or(|other| {
            other.title() == page.title()
                && other.parts().iter().map(|it| &it.content).eq(page.parts().iter().map(|it| &it.content))
                && other.meta.document == page.meta.document
        })
    };
    std::iter::once(place.clone()).chain(numbered).take(tries).find(is_free)
}

/// A private page's writer may have seen other private sources. So its document, now shared, gets a new page for
/// another writer, and the private one is archived.
fn start_afresh(lock: &Lock, path: &RelPath) -> Result<Option<Move>> {
    let wiki = Snapshot::new(lock);
    let Some((old, document)) = wiki.page(path).and_then(|page| Some((page, page.meta.document.as_ref()?))) else {
        return Ok(None);
    };
    let is_twin = |page: &&Page| page.meta.document.as_ref() == Some(document) && !wiki.is_made_private(page);
    let new = match wiki.pages().into_iter().find(is_twin) {
        Some(twin) => twin.path.clone(),
        None => {
            let place = Namer::new(&lock.config, wiki.paths().iter()).source_path(&lock.config.wiki, document);
            let title = title_of(document, &*wiki.sources.get(document)?);
            Page::placeholder(&place, PageKind::Source, &title, Some(document)).save(lock)?;
            place
        }
    };
    let mut archived = old.clone();
    archived.clear_task();
    archived.edit(|frontmatter| {
        frontmatter.set("status", &"deprecated");
        frontmatter.set("superseded_by", &new.relative_to(path));
    });
    history::keep(lock, old)?;
    prompts::drop_prompt(lock, old)?;
    index::update(lock, &[&archived], &[])?;
    archived.save(lock)?;
    Ok(Some(Move { from: path.clone(), to: new }))
}
