//! One run: what the user confirmed, and the record of what the tools did.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::report::{Outcome, Status};
use super::route::Route;
use super::scope::{self, Pages};
use super::tools::{Arguments, Tool};
use super::workflow::{Scope, Workflow};
use super::{claims, steer};
use crate::lint::Finding;
use crate::workspace::{Fault, RelPath, Workspace, fault};
use crate::writer::{Options, Usage};

/// Whoever watches a run, and answers for the user.
pub trait Host: Sync {
    fn progress(&self, step: Step);
    fn confirm(&self, question: &Question) -> Answer;
}

#[derive(Serialize)]
pub struct Step<'a> {
    pub tool: &'a str,
    pub page: Option<&'a RelPath>,
    /// `started`, `failed`, `finished`, or a page's outcome.
    pub status: &'a str,
    pub message: &'a str,
}

#[derive(Serialize)]
pub struct Question<'a> {
    pub workflow: &'a str,
    pub message: String,
    pub pages: Vec<&'a RelPath>,
    /// Why each page is in scope.
    pub reasons: Vec<String>,
    /// The tools that may change them.
    pub tools: Vec<Tool>,
    /// What the steering model says that it means to do. Only `pages` and `tools` bind it.
    pub plan: Option<&'a str>,
    pub estimate: Option<Usage>,
    pub cost: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    /// The time ran out, or the input ended.
    None,
}

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub options: &'a Options<'a>,
    pub host: &'a dyn Host,
    /// Pages that a model may still write.
    pub pages_left: Option<usize>,
    pub workflows: Vec<String>,
    pub outcomes: BTreeMap<RelPath, (Outcome, String)>,
    /// What checks found, and the lint errors that a workflow was to mend and left.
    pub findings: Vec<Finding>,
    /// Why the run fell short.
    pub ending: Option<(Status, Fault)>,
    /// For an agent, where a workflow needs judgement and there is no model.
    pub brief: Option<String>,
    /// The model's last words, from a workflow that only reads.
    pub summary: Option<String>,
}

/// One workflow being run.
pub struct Job<'a> {
    pub workflow: &'a Workflow,
    pub scope: Pages,
    /// `None` until the user has been asked.
    pub confirmed: Option<BTreeSet<RelPath>>,
}

impl<'a> Session<'a> {
    pub fn new(workspace: &'a Workspace, options: &'a Options<'a>, host: &'a dyn Host) -> Self {
        Self {
            workspace,
            options,
            host,
            pages_left: options.max_pages,
            workflows: Vec::new(),
            outcomes: BTreeMap::new(),
            findings: Vec::new(),
            ending: None,
            brief: None,
            summary: None,
        }
    }

    pub fn end(&mut self, status: Status, message: impl Into<String>, hint: impl Into<String>) {
        self.ending.get_or_insert((status, Fault { message: message.into(), hint: hint.into() }));
    }

    /// A later workflow that leaves a page alone doesn't hide what an earlier one did to it.
    pub fn record(&mut self, page: &RelPath, outcome: Outcome, detail: impl Into<String>) {
        let replaces = |(old, _): &(Outcome, String)| !outcome.is_idle() || *old == Outcome::Unchanged;
        if self.outcomes.get(page).is_none_or(replaces) {
            self.outcomes.insert(page.clone(), (outcome, detail.into()));
        }
    }

    pub fn run(&mut self, route: &Route) -> Result<()> {
        let workflow = route.workflow;
        let mut job = Job { workflow, scope: scope::find(self.workspace, route)?, confirmed: None };
        if job.scope.is_empty() && workflow.scope != Scope::Wiki {
            self.workflows.extend(
                (!route.words.is_empty() || workflow.name == super::workflow::DEFAULT).then(|| workflow.name.clone()),
            );
            return Ok(());
        }
        self.workflows.push(workflow.name.clone());
        let model = self.options.backend.model();
        match (workflow.each.or(workflow.fallback.filter(|_| model.is_none())), model) {
            (Some(Tool::CheckClaims), _)
                if route.page.as_ref().is_some_and(|page| claims::listed(self.workspace, page).is_empty()) =>
            {
                route.page.iter().for_each(|page| {
                    self.record(page, Outcome::Skipped, "it cites no lines, so no claim can be checked")
                });
            }
            (Some(Tool::CheckClaims), None) | (None, None) => self.brief_agent(&job),
            (Some(tool), _) => self.apply(&mut job, tool)?,
            (None, Some(_)) if self.options.dry_run => {}
            (None, Some(model)) => steer::steer(self, &mut job, model, route.words),
        }
        if workflow.scope != Scope::Wiki {
            job.scope.iter().for_each(|(page, faults)| {
                self.record(page, Outcome::Unchanged, faults.first().cloned().unwrap_or_default())
            });
        }
        Ok(())
    }

    /// Applies one tool to the whole scope.
    fn apply(&mut self, job: &mut Job, tool: Tool) -> Result<()> {
        let pages = self.workable(job, tool, job.scope.keys().cloned().collect());
        if tool.writes() && (pages.is_empty() || !self.confirm(job, &pages, None)?) {
            return Ok(());
        }
        let pages = if job.workflow.scope == Scope::Wiki && !tool.writes() { Vec::new() } else { pages };
        if let Err(error) = self.call(job, tool, &Arguments::default(), &pages) {
            let Fault { message, hint } = Fault::from(&error);
            self.end(Status::Stopped, message, hint);
        }
        Ok(())
    }

    /// Asks the user, once. A dry run shows the question and takes it as declined.
    pub fn confirm(&mut self, job: &mut Job, pages: &[RelPath], plan: Option<&str>) -> Result<bool> {
        if job.confirmed.is_some() {
            return Err(fault("the user has already been asked", "work within what was confirmed, or finish"));
        }
        let workflow = job.workflow;
        let by_code = workflow.each.or(workflow.fallback).filter(|_| plan.is_none());
        let estimate = self.estimate(job, by_code, pages)?;
        let answer = self.host.confirm(&Question {
            workflow: &workflow.name,
            message: workflow.description.clone(),
            pages: pages.iter().collect(),
            reasons: pages
                .iter()
                .map(|page| job.scope.get(page).map(|faults| faults.join("; ")).unwrap_or_default())
                .collect(),
            tools: workflow
                .tools
                .iter()
                .copied()
                .filter(|tool| tool.writes() && by_code.is_none_or(|only| only == *tool))
                .collect(),
            plan,
            estimate,
            cost: estimate.zip(self.options.price).map(|(usage, price)| usage.cost(price)),
        });
        let agreed = answer == Answer::Yes && !self.options.dry_run;
        job.confirmed = Some(pages.iter().filter(|_| agreed).cloned().collect());
        if !agreed && !self.options.dry_run {
            let why = if answer == Answer::No { "declined" } else { "no answer came" };
            self.end(
                Status::Declined,
                format!("{why}, so {} changed nothing", workflow.name),
                "answer yes, or pass --yes",
            );
            pages.iter().for_each(|page| self.record(page, Outcome::Declined, ""));
        }
        Ok(agreed)
    }

    fn brief_agent(&mut self, job: &Job) {
        let mut brief = format!("# {}\n\n{}\n\n", job.workflow.name, job.workflow.policy);
        for tool in &job.workflow.tools {
            brief += &format!("- `{tool}`: {}\n", tool.by_hand());
        }
        for (page, faults) in job.scope.iter().filter(|_| job.workflow.scope != Scope::Wiki) {
            brief += &format!("\n## {page}\n\n");
            brief.extend(faults.iter().map(|fault| format!("- {fault}\n")));
            if job.workflow.each == Some(Tool::CheckClaims) {
                brief += &claims::listed(self.workspace, page).concat();
            }
        }
        *self.brief.get_or_insert_default() += &brief;
    }
}
