//! The tools: thin wrappers of the library, and the check that keeps those that write within what was confirmed.

mod confirm;
mod reading;
mod writing;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::links::Fix;
use super::session::{Job, Session};
use super::tool::Tool;
use crate::edit::MarkAs;
use crate::wiki::Audience;
use crate::wiki::Snapshot;
use crate::workspace::{RelPath, fault};

/// Every argument that any tool takes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arguments {
    page: Option<String>,
    pages: Vec<String>,
    path: Option<String>,
    words: Option<String>,
    sources: bool,
    plan: Option<String>,
    instruction: Option<String>,
    fixes: Vec<Fix>,
    to: Vec<String>,
}

impl Arguments {
    pub fn pages(&self, wiki: &Snapshot) -> Result<Vec<RelPath>> {
        let mut pages = find_all(wiki, self.page.iter().chain(&self.pages))?;
        pages.sort_unstable();
        pages.dedup();
        Ok(pages)
    }
}

fn find_all<'a>(wiki: &Snapshot, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<RelPath>> {
    names.into_iter().map(|name| Ok(wiki.find(name)?.path.clone())).collect()
}

/// The widest audience among a job's pages.
pub(super) fn audience_of(job: &Job, wiki: &Snapshot) -> Audience {
    let pages = job.scope.keys().filter_map(|page| wiki.page(page));
    pages.map(|page| wiki.audience_of(page)).min().unwrap_or(Audience::Public)
}

fn missing(argument: &str) -> anyhow::Error {
    fault(format!("the argument `{argument}` is missing"), "call the tool as it is listed")
}

fn within_scope(job: &Job, pages: &[RelPath]) -> Result<()> {
    match pages.iter().find(|page| !job.scope.contains_key(*page)) {
        Some(page) => Err(fault(format!("{page} is outside this workflow's scope"), "leave it alone")),
        None => Ok(()),
    }
}

impl Session<'_> {
    /// The only way to a tool.
    pub fn call(&mut self, job: &mut Job, tool: Tool, arguments: &Arguments, pages: &[RelPath]) -> Result<Value> {
        let (workspace, wiki) = (self.workspace, Snapshot::new(self.workspace));
        if pages.is_empty() && (tool.writes() || matches!(tool, Tool::Confirm | Tool::CheckClaims | Tool::FindSources))
        {
            return Err(missing("pages"));
        }
        if tool.writes() {
            let confirmed = job
                .confirmed
                .as_ref()
                .ok_or_else(|| fault("the user has confirmed nothing", "call `confirm` first"))?;
            if let Some(page) = pages.iter().find(|page| !confirmed.contains(*page)) {
                return Err(fault(format!("the user did not confirm {page}"), "leave it alone"));
            }
        }
        // A link to a page of the scope has to stand on some other page.
        let reaches_out =
            tool == Tool::AddLinks || (tool == Tool::Confirm && job.workflow.tools.contains(&Tool::AddLinks));
        if (tool.writes() || tool == Tool::Confirm) && !reaches_out {
            within_scope(job, pages)?;
        }
        let audience = audience_of(job, &wiki);
        let workable = self.workable(job, tool, pages.to_vec());
        match tool {
            Tool::FindStale => return Ok(reading::stale(&wiki, audience)),
            Tool::FindSources => return Ok(reading::sources(&wiki, audience, pages)),
            Tool::FindLinks => return Ok(super::links::find(&wiki, &or_scope(job, pages))),
            Tool::Read => {
                let path = arguments.path.as_deref().or(pages.first().map(RelPath::as_str));
                return reading::read(&wiki, audience, path.ok_or_else(|| missing("path"))?);
            }
            Tool::Search => {
                return Ok(reading::search(
                    &wiki,
                    audience,
                    arguments.words.as_ref().ok_or_else(|| missing("words"))?,
                    arguments.sources,
                ));
            }
            Tool::Lint => {
                let mut findings = crate::lint::lint(workspace, pages)?.findings;
                findings.retain(|it| job.scope.contains_key(&it.path) || reading::may_read(&wiki, audience, &it.path));
                return Ok(json!(findings));
            }
            Tool::PageStates => return Ok(reading::states(&wiki, audience, pages)),
            Tool::CheckClaims => {
                return super::claims::check(self, job.workflow.direct_policy().unwrap_or_default(), pages);
            }
            Tool::Confirm => {
                let agreed = self.confirm(job, pages, Some(arguments.plan.as_deref().unwrap_or_default()))?;
                return Ok(json!({ "confirmed": agreed }));
            }
            _ if workable.is_empty() => {}
            Tool::Refresh => self.write(tool, &workable, job.workflow.scope != super::workflow::Scope::Stale)?,
            Tool::Repair => self.repair(job, &workable, arguments.instruction.as_deref())?,
            Tool::FixCitations => self.fix_citations(job, &workable)?,
            Tool::FixLinks if arguments.fixes.is_empty() => return Err(missing("fixes")),
            Tool::FixLinks => self.amend(&workable, |wiki, page| super::links::fixed(wiki, page, &arguments.fixes))?,
            Tool::AddLinks if arguments.to.is_empty() => return Err(missing("to")),
            Tool::AddLinks => {
                let targets = find_all(&wiki, &arguments.to)?;
                within_scope(job, &targets)?;
                self.add_links(&workable, &targets)?
            }
            Tool::Archive => self.mark(&workable, MarkAs::Archived),
            Tool::Activate => self.mark(&workable, MarkAs::Active),
            Tool::Draft => self.mark(&workable, MarkAs::Draft),
        }
        let result = |page| {
            self.outcomes
                .get(page)
                .map(|(outcome, detail)| json!({ "page": page, "outcome": outcome, "detail": detail }))
        };
        Ok(pages.iter().filter_map(result).collect())
    }
}

fn or_scope(job: &Job, pages: &[RelPath]) -> Vec<RelPath> {
    if pages.is_empty() { job.scope.keys().cloned().collect() } else { pages.to_vec() }
}
