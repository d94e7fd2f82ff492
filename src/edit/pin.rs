//! Recording what cited lines say today.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::evidence::{Past, ProblemKind, assess, pin_pages};
use crate::lint::Finding;
use crate::source::Sources;
use crate::wiki::{Page, Wiki, log};
use crate::workspace::{Level, Lock, RelPath};

#[derive(Default, Serialize)]
pub struct Pinned {
    /// The pages that changed.
    pub pages: Vec<RelPath>,
    pub pinned: usize,
    pub findings: Vec<Finding>,
}

pub fn pin(lock: &Lock, paths: &[RelPath], force: bool) -> Result<Pinned> {
    let (wiki, sources) = (Wiki::new(lock), Sources::new(lock));
    let chosen: Vec<&Page> =
        wiki.pages().into_iter().filter(|page| page.path.is_selected_by(paths) && !page.meta.is_archived()).collect();
    let mut pages = assess(&wiki, &sources, &chosen);
    let past = Past::new(&sources);
    pages.par_iter_mut().filter(|_| force).for_each(|freshness| past.refine(freshness));
    let outcomes = pin_pages(&sources, &pages, force);
    let saved: Vec<Result<()>> =
        outcomes.par_iter().map(|outcome| outcome.after.iter().try_for_each(|page| page.check_storable())).collect();
    let storable = outcomes.par_iter().zip(&saved).filter(|(_, saved)| saved.is_ok());
    storable.flat_map_iter(|(outcome, _)| &outcome.after).try_for_each(|page| page.save(lock).map(drop))?;
    let (mut report, mut confirmed) = (Pinned::default(), Vec::new());
    let mut refuse = |rule, path: &RelPath, line, message, hint| {
        report.findings.push(Finding { rule, severity: Level::Error, path: path.clone(), line, message, hint });
    };
    for error in wiki.unreadable().into_iter().filter(|error| error.path.is_selected_by(paths)) {
        refuse("unreadable-page", &error.path, 1, error.to_string(), error.hint());
    }
    for ((outcome, saved), freshness) in outcomes.into_iter().zip(saved).zip(&pages) {
        let page = outcome.before;
        for problem in outcome.problems {
            let rule = if problem.kind == ProblemKind::UnsupportedQuote { "unsupported-quote" } else { "bad-citation" };
            refuse(rule, &page.path, page.line_at(problem.offset), problem.fault.message, problem.fault.hint);
        }
        if let Err(error) = saved {
            let fault = crate::workspace::Fault::from(&error);
            refuse("bad-frontmatter", &page.path, 1, fault.message, fault.hint);
        } else if outcome.after.is_some() {
            report.pages.push(page.path.clone());
            report.pinned += outcome.pinned;
            confirmed
                .extend((force && freshness.is_stale()).then(|| log::Entry::new(lock, lock.now(), "Confirmed", page)));
        }
    }
    if !confirmed.is_empty() {
        log::record(lock, &confirmed)?;
    }
    Ok(report)
}
