//! The fixes that can't change what a page says. Each step sees the result of the one before, so one run settles.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;

use super::levels::{Levels, is_silenced};
use super::rules::{bad_frontmatter, index_outdated, loose_link, moved_citation};
use super::{LinkState, Rule, conflict_marker, outbound};
use crate::evidence::{assess, follow_moves};
use crate::source::Sources;
use crate::wiki::rewrite::{self, Rewrite, Saved};
use crate::wiki::{Page, Relinker, Wiki, index, log, seen};
use crate::workspace::{FileError, Level, Lock, RelPath};

#[derive(Default)]
pub struct Fixed {
    pub files: BTreeSet<RelPath>,
    /// Pages whose frontmatter a fix would have damaged.
    pub left: Vec<FileError>,
}

/// Fixes the pages at `paths`, or all.
pub fn fix(lock: &Lock, paths: &[RelPath]) -> Result<Fixed> {
    let mut saved = Saved::default();
    lock.retrying(|| try_fix(lock, paths, &mut saved))?;
    Ok(Fixed { files: saved.changed.into_iter().collect(), left: saved.left })
}

fn try_fix(lock: &Lock, paths: &[RelPath], saved: &mut Saved) -> Result<()> {
    let levels = Levels::new(&lock.config)?;
    let sources = Sources::new(lock);
    let follow = |wiki: &Wiki, pages: &[&Page]| {
        let mut pages = assess(wiki, &sources, pages);
        // `bad-frontmatter` reports such a page, and its citations are followed once that is put right.
        pages.retain(|freshness| freshness.page.bad_frontmatter.is_none());
        follow_moves(&sources, &pages)
    };
    type Step<'a> = (&'static Rule, &'a dyn Fn(&Wiki, &[&Page]) -> Vec<Page>);
    let steps: [Step; 3] = [
        (&bad_frontmatter::RULE, &|_, pages| {
            pages.iter().filter_map(|page| bad_frontmatter::quote_colons(page)).collect()
        }),
        (&loose_link::RULE, &|wiki, pages| pages.par_iter().filter_map(|page| tighten_links(wiki, page)).collect()),
        (&moved_citation::RULE, &follow),
    ];
    let (mut wiki, mut originals) = (Wiki::new(lock), BTreeMap::<RelPath, Page>::new());
    for (rule, step) in steps {
        let is_wanted = |page: &&Page| {
            page.path.is_selected_by(paths)
                && levels.of(rule, &page.path) != Level::Off
                && !is_silenced(page, rule.name, 0)
                && conflict_marker(page.body(), page.scan()).is_none()
        };
        let changed = step(&wiki, &wiki.pages().into_par_iter().filter(is_wanted).collect::<Vec<_>>());
        for page in changed.iter().filter_map(|page| wiki.page(&page.path)) {
            originals.entry(page.path.clone()).or_insert_with(|| page.clone());
        }
        wiki.replace(changed);
    }
    // Each page is written once, so a crash leaves it with all of its fixes or none.
    let rewrites = originals.values().filter_map(|before| Some(Rewrite::new(before, wiki.page(&before.path)?.clone())));
    rewrite::save_all(lock, &wiki, rewrites.collect(), saved)?;
    wiki.leftovers().iter().try_for_each(|file| lock.discard(file))?;
    let fixed = &mut saved.changed;
    let index_path = index::path(lock);
    if lock.exists(&index_path)
        && levels.of(&index_outdated::RULE, &index_path) != Level::Off
        && index::rebuild(lock, &wiki.pages())?
    {
        fixed.push(index_path);
    }
    fixed.extend(log::tidy(lock)?.then(|| log::path(lock)));
    if let Ok(Some(seen)) = seen::Seen::load(lock) {
        fixed.extend(seen.save(lock)?.then(seen::path));
    }
    Ok(())
}

fn tighten_links(wiki: &Wiki, page: &Page) -> Option<Page> {
    let mut relinker = Relinker::new(page, &page.path);
    for link in outbound(wiki, page).iter().filter(|link| link.state == LinkState::Loose) {
        if let Some(target) = link.page().filter(|_| !is_silenced(page, loose_link::RULE.name, link.line)) {
            relinker.point(&link.link, link.in_frontmatter(), &link.resolved, target, &wiki.link_name(target));
        }
    }
    relinker.finish()
}
