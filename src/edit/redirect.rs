//! Pointing the links to one page at another path, in any Markdown file.

use crate::evidence::write_footnotes;
use crate::source::{Sources, fold};
use crate::wiki::markdown::{Link, LinkForm, html_links};
use crate::wiki::rewrite::Rewrite;
use crate::wiki::{Outbound, Page, Relinker, Resolved, Snapshot, Target, outbound};
use crate::workspace::RelPath;

pub struct Redirect<'a> {
    pub wiki: &'a Snapshot<'a>,
    pub old: &'a RelPath,
    pub new: &'a RelPath,
    /// In a merge, the page at `new`. The old page then stays where it is.
    pub survivor: Option<&'a Page>,
}

impl Redirect<'_> {
    /// A version of the old page, as it should read at the new path.
    pub fn moved(&self, version: &Page) -> Page {
        let mut moved = self.in_page(version, self.new).unwrap_or_else(|| version.clone());
        refresh_footnotes(&mut moved, version, &self.wiki.sources);
        Rewrite::new(version, moved).after
    }

    /// `page` as it should read at `place` afterwards, if that differs.
    pub fn in_page(&self, page: &Page, place: &RelPath) -> Option<Page> {
        let mut relinker = Relinker::new(page, place);
        let mut point = |link: &Link, in_frontmatter: bool, mut resolved: Resolved| {
            let Some(target) = self.new_target(page, place, link, &resolved) else { return };
            if let Some(survivor) = self.survivor {
                resolved.anchor.take_if(|anchor| survivor.anchors().find(anchor).is_none());
            }
            relinker.point(link, in_frontmatter, &resolved, &target, &self.name_of(&target));
        };
        for Outbound { link, in_frontmatter, resolved, .. } in outbound(self.wiki, page) {
            point(&link, in_frontmatter, resolved);
        }
        for link in html_links(page.body(), page.scan()) {
            point(&link, false, self.wiki.resolve(&page.path, &link));
        }
        let mut changed = relinker.finish();
        if let Some(successor) = self.wiki.successor(page)
            && (successor == *self.old || *place != page.path)
        {
            let successor = if successor == *self.old { self.new } else { &successor };
            let changed = changed.get_or_insert_with(|| page.clone());
            changed.edit(|frontmatter| frontmatter.set("superseded_by", &successor.relative_to(place)));
        }
        if self.survivor.is_none() {
            let page = changed.as_ref().unwrap_or(page);
            changed = self.with_merge_redirected(page).or(changed);
        }
        changed
    }

    /// The page with its task, or the task of the proposal that it is, naming the new path as the one to fold in.
    fn with_merge_redirected(&self, page: &Page) -> Option<Page> {
        let mut tasks = page.task().into_iter().chain(page.record.proposal.iter().map(|origin| &origin.task));
        tasks.find(|task| task.merges.as_ref() == Some(self.old))?;
        let mut page = page.clone();
        page.edit_record(|record| {
            let tasks =
                record.tasks.iter_mut().map(|(_, task)| task).chain(record.proposal.iter_mut().map(|it| &mut it.task));
            tasks
                .filter(|task| task.merges.as_ref() == Some(self.old))
                .for_each(|task| task.merges = Some(self.new.clone()));
        });
        Some(page)
    }

    /// Where a link must be pointed, if it would otherwise lead elsewhere or nowhere afterwards.
    fn new_target(&self, page: &Page, place: &RelPath, link: &Link, resolved: &Resolved) -> Option<RelPath> {
        let page_moves = place.folder() != page.path.folder();
        let is_wikilink = link.form == LinkForm::Wiki;
        match &resolved.target {
            _ if link.target.starts_with('#') => None,
            Target::Page(target) if target == self.old => Some(self.new.clone()),
            Target::Page(target) if is_wikilink => {
                let gains_rival =
                    self.survivor.is_none() && target != self.new && fold(target.stem()) == fold(self.new.stem());
                let is_placed = link.target.starts_with('.') || self.wiki.link_name(target) != target.stem();
                (gains_rival || (page_moves && is_placed)).then(|| target.clone())
            }
            Target::Page(target) | Target::File(target)
                if page_moves && (!is_wikilink || link.target.starts_with('.')) =>
            {
                Some(target.clone())
            }
            Target::Dead if page_moves && !is_wikilink => {
                let (config, target) = (&self.wiki.workspace.config, page.path.parent().resolve(&link.name())?);
                // A page asks for topics in its own part of the wiki.
                let changes_part = config.top_of(place) != config.top_of(&page.path);
                Some(if changes_part && self.wiki.wanted_as(page, link).is_some() {
                    config.counterpart(&target)
                } else {
                    target
                })
            }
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

/// Makes the footnotes of citations lead where they do in `original`, from the page's own folder.
pub fn refresh_footnotes(page: &mut Page, original: &Page, sources: &Sources) {
    let footnotes = original.citations().iter().filter_map(|citation| Some((citation.label()?, citation.span()?)));
    write_footnotes(page, footnotes.filter(|(label, _)| original.defines(label)), sources);
}
