//! `mv` and `merge`. The new page is written first, then the links, and the old page goes last; so every link
//! leads somewhere at every moment, and the same command finishes an interrupted run.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::redirect::{Redirect, refresh_footnotes};
use super::references::{Reference, left_by_moving};
use crate::plan::repair::Repair;
use crate::source::{Fingerprint, fold};
use crate::task::{self, Summary};
use crate::wiki::rewrite::{self, Rewrite, Saved};
use crate::wiki::{Page, Snapshot, history, index, log, names, prompts, proposal};
use crate::workspace::{CONFIG_FILE, Lock, RelPath, Role, Workspace, fault};

#[derive(Serialize)]
pub struct Rewritten {
    pub from: RelPath,
    pub to: RelPath,
    /// The other files whose links changed.
    pub rewritten: BTreeSet<RelPath>,
    /// The references that could not be rewritten.
    pub left: Vec<Reference>,
    /// The text was private where it stood, and is not where it goes.
    pub exposes: bool,
    /// The repair that a merge staged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Summary>,
    pub dry_run: bool,
}

pub fn rename(workspace: &Workspace, old: &str, new: &str, dry_run: bool) -> Result<Rewritten> {
    let mut saved = Saved::default();
    workspace.change(|lock| try_rename(lock, old, new, dry_run, &mut saved))
}

pub fn merge(workspace: &Workspace, from: &str, into: &str, dry_run: bool) -> Result<Rewritten> {
    let mut saved = Saved::default();
    workspace.change(|lock| try_merge(lock, from, into, dry_run, &mut saved))
}

/// Names the copy that a move writes, so that a later run knows it from any other page at that path.
fn job(copy: &Page, path: &RelPath) -> String {
    format!("mv to {path} as {}", Fingerprint::of_parts([copy.text()]))
}

fn try_rename(lock: &Lock, old: &str, new: &str, dry_run: bool, saved: &mut Saved) -> Result<Rewritten> {
    let mut wiki = Snapshot::new(lock);
    // The copy of a run that was cut short would answer to the old page's names too.
    let copies: Vec<RelPath> =
        wiki.answering_to(old).into_iter().filter(|path| is_unfinished_copy(lock, &wiki, path)).collect();
    copies.iter().for_each(|copy| wiki.leave_out(copy));
    let old = wiki.find(old)?.path.clone();
    let new = destination(&wiki, &old, new)?;
    if is_unfinished_copy(lock, &wiki, &new) {
        wiki.leave_out(&new);
    }
    let (redirect, old) = (Redirect { wiki: &wiki, old: &old, new: &new, survivor: None }, wiki.find(old.as_str())?);
    let restrictions = wiki.restrictions_of(old);
    if let Some(source) = restrictions.private.first()
        && lock.is_private_page(&old.path)
        && !lock.is_private_page(&new)
    {
        let hint = format!("list it under `share` in {CONFIG_FILE} first, if Git may track what is made from it");
        return Err(fault(
            format!("{} is made from {source}, which is private, and Git would track {new}", old.path),
            hint,
        ));
    }
    let mut moved = redirect.moved(old);
    if lock.config.is_in_private_folder(&new) {
        moved.remember(restrictions);
    } else if lock.config.is_in_private_folder(&old.path) {
        // Nothing that it remembers as private is so any more, or else is shared.
        moved.edit_record(|record| record.restrictions.private.clear());
    }
    moved.check_storable()?;
    for taken in wiki.paths().iter().filter(|path| **path != old.path && fold(path.as_str()) == fold(new.as_str())) {
        if !wiki.page(taken).is_some_and(|page| page.path == new && page.text() == moved.text()) {
            let (old, taken_word) = (old.path.for_shell(), taken.for_shell());
            let hint = format!("choose another name, or fold them together with `llmwiki merge {old} {taken_word}`");
            return Err(fault(format!("{taken} already exists"), hint));
        }
    }
    // Where the file system ignores case, the two names are one file. So the page is changed in place, and renamed last.
    let only_case = fold(new.as_str()) == fold(old.path.as_str()) && !wiki.has(&new);
    let mut left = [redirect.left_in(&moved, &old.path), left_by_moving(&redirect, &moved)].concat();
    let mut written = moved.clone();
    if only_case {
        written.set_path(&old.path);
    } else if !dry_run {
        lock.begin(&job(&moved, &new));
    }
    let mut done = redirect_all(lock, &redirect, Some(Rewrite { before: old, after: written }), dry_run, saved)?;
    done.left.append(&mut left);
    if dry_run {
        return Ok(done);
    }
    history::follow_rename(lock, &old.path, &new, |version| redirect.moved(version))?;
    proposal::follow_rename(lock, &old.path, &new, |version| redirect.moved(version))?;
    index::update(lock, &[&moved], std::slice::from_ref(&old.path))?;
    log::follow_rename(lock, &old.path, &new)?;
    prompts::drop_prompt(lock, old)?;
    if only_case { lock.rename_page(&old.path, &new) } else { lock.remove_page(&old.path) }?;
    Ok(done)
}

fn is_unfinished_copy(lock: &Lock, wiki: &Snapshot, path: &RelPath) -> bool {
    wiki.page(path).is_some_and(|page| lock.unfinished(&job(page, path)).is_some())
}

/// Rewrites every reference that can be rewritten, and lists the rest. `moved` is written first.
fn redirect_all<'w>(
    lock: &Lock,
    redirect: &Redirect<'w>,
    moved: Option<Rewrite<'w>>,
    dry_run: bool,
    saved: &mut Saved,
) -> Result<Rewritten> {
    let Redirect { wiki, old, new, survivor } = *redirect;
    let mut others = wiki.pages();
    others.retain(|page| page.path != *old && (page.path != *new || survivor.is_some()));
    let redirected = |page: &&'w Page| {
        let rewrite = redirect.in_page(page, &page.path).map(|after| Rewrite::new(page, after));
        let left = redirect.left_in(rewrite.as_ref().map_or(page, |rewrite| &rewrite.after), &page.path);
        (rewrite, left)
    };
    let (rewrites, left): (Vec<Option<Rewrite>>, Vec<Vec<Reference>>) = others.par_iter().map(redirected).unzip();
    let (mut rewrites, mut left): (Vec<Rewrite>, _) = (rewrites.into_iter().flatten().collect(), left.concat());
    let mut elsewhere = redirect.elsewhere();
    left.append(&mut elsewhere.left);
    let mut is_storable = |page: &Page| {
        let outcome = page.check_storable();
        outcome.map_err(|error| left.push(Reference::new(&page.path, 1, format!("{error:#}")))).is_ok()
    };
    rewrites.retain(|rewrite| is_storable(&rewrite.after));
    elsewhere.rewritten.retain(is_storable);
    let planned = rewrites.iter().map(|rewrite| &rewrite.after).chain(&elsewhere.rewritten);
    let mut rewritten: BTreeSet<RelPath> = planned.map(|page| page.path.clone()).collect();
    if !dry_run {
        rewrite::save_all(lock, wiki, moved.into_iter().chain(rewrites).collect(), saved)?;
        for file in &elsewhere.rewritten {
            file.save(lock)?;
            saved.changed.push(file.path.clone());
        }
        in_other_versions(lock, redirect)?;
        // An earlier try may have written some.
        let is_other = |path: &&RelPath| *path != old && (*path != new || survivor.is_some());
        rewritten.extend(saved.changed.iter().filter(is_other).cloned());
    }
    let is_unpublished =
        |page: &RelPath| lock.is_left_out(page) || wiki.page(page).is_some_and(Page::is_marked_unpublished);
    let stays_unpublished = is_unpublished(new) || wiki.page(old).is_some_and(Page::is_marked_unpublished);
    let exposes = survivor.is_none()
        && !lock.is_private_page(new)
        && (lock.is_private_page(old) || (is_unpublished(old) && !stays_unpublished));
    Ok(Rewritten { from: old.clone(), to: new.clone(), rewritten, left, exposes, task: None, dry_run })
}

/// Rewrites the proposals and kept versions of other pages, so that accepting or reverting brings back no dead link.
fn in_other_versions(lock: &Lock, redirect: &Redirect) -> Result<()> {
    let proposals = proposal::pages(lock).into_iter().map(|page| (page.clone(), proposal::file(lock, &page)));
    let mut versions: Vec<(RelPath, RelPath)> = proposals.chain(history::all(lock)).collect();
    versions.retain(|(page, _)| redirect.survivor.is_some() || (page != redirect.old && page != redirect.new));
    versions.par_iter().try_for_each(|(page, file)| {
        let Ok(version) = Page::load_as(lock, file, page) else { return Ok(()) };
        let Some(mut after) = redirect.in_page(&version, page) else { return Ok(()) };
        refresh_footnotes(&mut after, &version, &redirect.wiki.sources);
        let after = Rewrite::new(&version, after).after;
        if after.check_storable().is_ok() {
            after.save_as(lock, file)?;
        }
        Ok(())
    })
}

fn try_merge(lock: &Lock, from: &str, into: &str, dry_run: bool, saved: &mut Saved) -> Result<Rewritten> {
    let wiki = Snapshot::new(lock);
    let (from, into) = (wiki.find(from)?, wiki.find(into)?);
    if from.path == into.path {
        return Err(fault(format!("both names mean {}", from.path), "name two different pages"));
    }
    if let Some(page) = [from, into].into_iter().find(|page| page.is_placeholder() || page.meta.is_archived()) {
        let hint = "merge two written pages that are not archived";
        return Err(fault(
            format!("{} is {}", page.path, if page.is_placeholder() { "not written yet" } else { "archived" }),
            hint,
        ));
    }
    if let Some(other) = into.task().and_then(|task| task.merges.as_ref()).filter(|other| **other != from.path) {
        return Err(fault(
            format!("{other} is already being merged into {}", into.path),
            "complete or cancel that task first",
        ));
    }
    if let Some(page) = [from, into].into_iter().find(|page| wiki.is_proposed(&page.path)) {
        return Err(fault(
            format!("{} has a proposal waiting", page.path),
            "accept or reject it first, with `llmwiki review`",
        ));
    }
    if lock.is_private_page(&from.path) != lock.is_private_page(&into.path) {
        return Err(fault(
            format!("only one of {} and {} is private", from.path, into.path),
            "move one with `llmwiki mv` first, so that both are private or neither is",
        ));
    }
    // Both pages get keys of ours before the merge is over, so find out now if one can't.
    for page in [from, into] {
        let mut trial = page.clone();
        trial.edit(|frontmatter| frontmatter.set("superseded_by", &into.path));
        trial.check_storable()?;
    }
    let redirect = Redirect { wiki: &wiki, old: &from.path, new: &into.path, survivor: Some(into) };
    let mut done = redirect_all(lock, &redirect, None, dry_run, saved)?;
    if !dry_run {
        let mut staging = task::stage_repairs(lock, &[(into.path.clone(), Repair::Merge(from.path.clone()))])?;
        done.task = Some(staging.staged.pop().ok_or_else(|| staging.unusable.remove(0))?);
    }
    Ok(done)
}

/// A bare name stays in the page's folder; a path counts from the root or from the wiki; a folder takes the page in.
fn destination(wiki: &Snapshot, old: &RelPath, typed: &str) -> Result<RelPath> {
    let workspace = wiki.workspace;
    let top = &workspace.config.wiki;
    let outside = || {
        fault(
            format!("{typed} is not a place for a page"),
            format!("give a name, or a path below {top}/ other than index.md and log.md"),
        )
    };
    let given = workspace.argument(typed).map_err(|_| outside())?;
    let is_bare = !typed.contains(['/', '\\']);
    let mut path = match given.is_in(top) {
        _ if is_bare && !(given.is_in(top) && workspace.is_folder(&given)) => old.parent().resolve(typed),
        true => Some(given),
        false if workspace.is_folder(&given.parent()) && !workspace.is_folder(&top.join(given.folder())) => None,
        false => top.resolve(typed),
    }
    .ok_or_else(outside)?;
    if typed.ends_with(['/', '\\']) || (workspace.is_folder(&path) && !is_bare) || path == *top {
        path = path.join(old.name());
    } else if !path.has_extension(&["md"]) {
        path = path.parent().join(&format!("{}.md", path.name()));
    }
    // The folder is the one that the disk has, and the name is as it was typed: its letter case may be the change.
    let name = typed.rsplit(['/', '\\']).next().filter(|name| fold(name) == fold(path.name()));
    path = workspace.as_on_disk(&path.parent()).join(name.unwrap_or(path.name()));
    if path == *old {
        return Err(fault(format!("{old} is already there"), "give it another name"));
    }
    if path.stem().contains(['[', ']', '|', '^']) {
        return Err(fault(format!("no wikilink can name {path}"), "leave `[`, `]`, `|` and `^` out of the name"));
    }
    let is_reserved = path.parent() == workspace.config.top_of(&path) && names::is_reserved(path.stem());
    (workspace.role(&path) == Role::Page && !is_reserved).then_some(path).ok_or_else(outside)
}
