//! `mv` and `merge`. The new page is written first, then the links, and the old page goes last; so every link
//! leads somewhere at every moment, and the same command finishes an interrupted run.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::evidence::{self, Record, Retain};
use crate::lint::{Outbound, outbound};
use crate::source::{Span, fold};
use crate::task::{self, Summary};
use crate::wiki::markdown::LinkForm;
use crate::wiki::{Page, Relinker, Target, Wiki, history, index, keys, log, names, parse_repo_uri, proposal};
use crate::workspace::{Lock, RelPath, Role, fault};

#[derive(Serialize)]
pub struct Rewritten {
    pub from: RelPath,
    pub to: RelPath,
    /// The other files whose links changed.
    pub rewritten: Vec<RelPath>,
    /// The repair that a merge staged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Summary>,
    pub dry_run: bool,
}

pub fn rename(lock: &Lock, old: &str, new: &str, dry_run: bool) -> Result<Rewritten> {
    let wiki = Wiki::new(lock);
    let old = wiki.find(old)?;
    let new = destination(&wiki, &old.path, new)?;
    let redirect = Redirect { wiki: &wiki, old: &old.path, new: &new, survivor: None };
    let mut moved = redirect.in_page(old, &new).unwrap_or_else(|| old.clone());
    refresh_footnotes(&mut moved);
    let only_case = fold(new.as_str()) == fold(old.path.as_str());
    for taken in wiki.paths().iter().filter(|path| **path != old.path && fold(path.as_str()) == fold(new.as_str())) {
        let is_our_copy =
            |page: &Page| page.path == new && page.yaml() == moved.yaml() && page.prose_hash() == moved.prose_hash();
        if !wiki.page(taken).is_some_and(is_our_copy) {
            let hint = format!(
                "choose another name, or fold them together with `llmwiki merge {} {}`",
                old.path.for_shell(),
                taken.for_shell()
            );
            return Err(fault(format!("{taken} already exists"), hint));
        }
    }
    let others = redirect.everywhere_else();
    if !dry_run {
        // Where the file system ignores case, the two names are one file, and deleting the old would lose the page.
        if only_case {
            others.iter().try_for_each(|page| page.save(lock).map(drop))?;
            lock.rename(&old.path, &new)?;
        }
        moved.save(lock)?;
        others.par_iter().try_for_each(|page| page.save(lock).map(drop))?;
        history::follow_rename(lock, &old.path, &new)?;
        proposal::follow_rename(lock, &old.path, &new)?;
        redirect.in_other_versions(lock)?;
        index::update(lock, &[&moved], std::slice::from_ref(&old.path))?;
        log::follow_rename(lock, &old.path, &new)?;
        task::drop_prompt(lock, old)?;
        if !only_case {
            lock.remove_and_prune(&old.path, &lock.config.wiki)?;
        }
    }
    let rewritten = others.into_iter().map(|page| page.path).collect();
    Ok(Rewritten { from: old.path.clone(), to: new, rewritten, task: None, dry_run })
}

pub fn merge(lock: &Lock, from: &str, into: &str, dry_run: bool) -> Result<Rewritten> {
    let wiki = Wiki::new(lock);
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
    if let Some(other) =
        into.meta.task.as_ref().and_then(|task| task.merges.as_ref()).filter(|other| **other != from.path)
    {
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
    let redirect = Redirect { wiki: &wiki, old: &from.path, new: &into.path, survivor: Some(into) };
    let others = redirect.everywhere_else();
    let mut task = None;
    if !dry_run {
        others.par_iter().try_for_each(|page| page.save(lock).map(drop))?;
        redirect.in_other_versions(lock)?;
        let mut staging = task::stage_repairs(lock, &[(into.path.clone(), task::Repair::Merge(from.path.clone()))])?;
        task = Some(staging.staged.pop().ok_or_else(|| staging.unusable.remove(0))?);
    }
    let rewritten = others.into_iter().map(|page| page.path).collect();
    Ok(Rewritten { from: from.path.clone(), to: into.path.clone(), rewritten, task, dry_run })
}

/// A bare name stays in the page's folder; a path counts from the root or from the wiki; a folder takes the page in.
fn destination(wiki: &Wiki, old: &RelPath, typed: &str) -> Result<RelPath> {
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
    if typed.ends_with('/') || (workspace.is_folder(&path) && !is_bare) || path == *top {
        path = path.join(old.name());
    } else if !path.has_extension(&["md"]) {
        path = path.parent().join(&format!("{}.md", path.name()));
    }
    if path == *old {
        return Err(fault(format!("{old} is already there"), "give it another name"));
    }
    if path.stem().contains(['[', ']', '|', '^']) {
        return Err(fault(format!("no wikilink can name {path}"), "leave `[`, `]`, `|` and `^` out of the name"));
    }
    (workspace.role(&path) == Role::Page && !names::is_reserved(path.stem())).then_some(path).ok_or_else(outside)
}

struct Redirect<'a> {
    wiki: &'a Wiki<'a>,
    old: &'a RelPath,
    new: &'a RelPath,
    /// In a merge, the page at `new`. The old page then stays where it is.
    survivor: Option<&'a Page>,
}

impl Redirect<'_> {
    fn everywhere_else(&self) -> Vec<Page> {
        let indexes = self.wiki.foreign_indexes();
        let pages: Vec<&Page> = self.wiki.pages().into_iter().chain(&indexes).collect();
        let is_other = |page: &&Page| page.path != *self.old && (page.path != *self.new || self.survivor.is_some());
        pages.into_par_iter().filter(is_other).filter_map(|page| self.in_page(page, &page.path)).collect()
    }

    /// Rewrites proposals and kept versions too, so that accepting or reverting brings back no dead link.
    fn in_other_versions(&self, lock: &Lock) -> Result<()> {
        let proposals = proposal::pages(lock).into_iter().map(|page| (page.clone(), proposal::file(&page)));
        let versions: Vec<(RelPath, RelPath)> = proposals.chain(history::all(lock)).collect();
        versions.par_iter().try_for_each(|(place, file)| {
            let has_moved = place == self.new && self.survivor.is_none();
            let version = Page::load_as(lock, file, if has_moved { self.old } else { place }).ok();
            let Some(mut version) = version.and_then(|version| self.in_page(&version, place)) else { return Ok(()) };
            refresh_footnotes(&mut version);
            lock.write(file, version.text()).map(drop)
        })
    }

    /// `page` as it should read at `place` afterwards, if that differs.
    fn in_page(&self, page: &Page, place: &RelPath) -> Option<Page> {
        let mut relinker = Relinker::new(page, place);
        for mut link in outbound(self.wiki, page).into_iter().filter(|link| !link.link.target.starts_with('#')) {
            if let Some(target) = self.new_target(page, place, &link) {
                if let Some(survivor) = self.survivor {
                    link.resolved.anchor.take_if(|anchor| survivor.find_anchor(anchor).is_none());
                }
                relinker.point(&link.link, link.in_frontmatter(), &link.resolved, &target, &self.name_of(&target));
            }
        }
        let mut changed = relinker.finish();
        if let Some(successor) =
            self.wiki.successor(page).filter(|successor| successor == self.old || *place != page.path)
        {
            let successor = if successor == *self.old { self.new } else { &successor };
            changed
                .get_or_insert_with(|| page.clone())
                .edit(|frontmatter| frontmatter.set("superseded_by", &successor.relative_to(place)));
        }
        if let Some(mut task) =
            page.meta.task.clone().filter(|task| task.merges.as_ref() == Some(self.old) && self.survivor.is_none())
        {
            task.merges = Some(self.new.clone());
            changed.get_or_insert_with(|| page.clone()).edit(|frontmatter| frontmatter.set(keys::TASK, &task));
        }
        changed
    }

    /// Where a link must be pointed, if it would otherwise lead elsewhere or nowhere afterwards.
    fn new_target(&self, page: &Page, place: &RelPath, link: &Outbound) -> Option<RelPath> {
        let page_moves = place.folder() != page.path.folder();
        let is_wikilink = link.link.form == LinkForm::Wiki;
        match &link.resolved.target {
            Target::Page(target) if target == self.old => Some(self.new.clone()),
            Target::Page(target) if is_wikilink => {
                let gains_rival =
                    self.survivor.is_none() && target != self.new && fold(target.stem()) == fold(self.new.stem());
                let is_placed = link.link.target.starts_with('.') || self.wiki.link_name(target) != target.stem();
                (gains_rival || (page_moves && is_placed)).then(|| target.clone())
            }
            Target::Page(target) | Target::File(target)
                if page_moves && (!is_wikilink || link.link.target.starts_with('.')) =>
            {
                Some(target.clone())
            }
            Target::Dead if page_moves && !is_wikilink => page.path.parent().resolve(&link.link.name()),
            _ => None,
        }
    }

    /// The shortest wikilink target that will mean only `target` afterwards.
    fn name_of(&self, target: &RelPath) -> String {
        if !self.wiki.has(target) && target != self.new {
            return target.to_string();
        }
        let remains = |path: &&RelPath| *path != self.old || self.survivor.is_some();
        let mut namesakes = self.wiki.with_stem(target.stem()).iter().filter(remains).chain([self.new]);
        let is_shared = namesakes.any(|other| other != target && fold(other.stem()) == fold(target.stem()));
        if is_shared { self.wiki.full_name(target) } else { target.stem().to_owned() }
    }
}

/// Writes the footnotes of citations again, for the page's new folder.
pub(super) fn refresh_footnotes(page: &mut Page) {
    let record = |entry: &crate::wiki::SourceEntry| {
        let (path, lines) = parse_repo_uri(&entry.resource)?;
        Some(Record::replacing(entry, Span::new(&path, lines?), entry.pin.clone()))
    };
    let records: Vec<Record> = page.meta.sources.iter().filter_map(record).collect();
    if !records.is_empty() {
        evidence::store(page, &records, Retain::All);
    }
}
