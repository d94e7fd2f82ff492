//! One run: what the user confirmed, and the record of what the tools did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::outcome::{Outcome, Status};
use super::scope::Pages;
use super::tool::Tool;
use super::workflow::Workflow;
use crate::check::Finding;
use crate::workspace::{Fault, RelPath, Workspace};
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
}
