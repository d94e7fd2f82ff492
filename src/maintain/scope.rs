//! The pages that a workflow may work on. Code finds them, so no model can widen them.

use std::collections::BTreeMap;

use anyhow::Result;

use super::workflow::{Scope, Workflow};
use crate::check::Finding;
use crate::evidence::{Freshness, assess};
use crate::lint;
use crate::wiki::Snapshot;
use crate::workspace::{RelPath, Workspace};

/// Each page, with what is wrong with it.
pub type Pages = BTreeMap<RelPath, Vec<String>>;

pub fn find(workspace: &Workspace, workflow: &Workflow, named: Option<&RelPath>) -> Result<Pages> {
    let wiki = Snapshot::new(workspace);
    let stale = |wanted: fn(&Freshness) -> bool| -> Pages {
        let pages = assess(&wiki, &wiki.pages()).into_iter().filter(wanted);
        pages.map(|freshness| (freshness.page.path.clone(), vec![freshness.explanation()])).collect()
    };
    let mut pages = match workflow.scope {
        Scope::Stale => stale(|freshness| freshness.is_stale()),
        Scope::Sourceless => stale(|freshness| freshness.is_orphaned()),
        Scope::Page => named.into_iter().map(|page| (page.clone(), Vec::new())).collect(),
        Scope::Wiki => wiki.paths().iter().map(|page| (page.clone(), Vec::new())).collect(),
        Scope::Findings => {
            let mut pages = findings(workspace, |finding| workflow.answers(finding))?;
            pages.retain(|page, _| wiki.page(page).is_some_and(|page| !page.meta.is_archived()));
            pages
        }
    };
    pages.retain(|page, _| named.is_none_or(|named| named == page));
    Ok(pages)
}

pub fn findings(workspace: &Workspace, wanted: impl Fn(&Finding) -> bool) -> Result<Pages> {
    let mut pages = Pages::new();
    for finding in lint::lint(workspace, &[])?.findings.into_iter().filter(wanted) {
        pages
            .entry(finding.path)
            .or_default()
            .push(format!("{}: {} ({})", finding.rule, finding.message, finding.hint));
    }
    Ok(pages)
}
