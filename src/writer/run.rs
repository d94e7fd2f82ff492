//! One `synth`: stage, write, and go round until a round lands nothing or a budget is spent.

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use super::{Backend, extract};
use crate::lint::Finding;
use crate::source::Sources;
use crate::task::{self, Author, Outcome, Request, Staging, Subject, Submission, Summary};
use crate::wiki::{Page, Wiki};
use crate::workspace::{FileError, RelPath, Workspace};

pub struct Options {
    pub backend: Backend,
    pub paths: Vec<RelPath>,
    pub subjects: Vec<Subject>,
    /// Only what changed since this commit.
    pub since: Option<String>,
    pub force: bool,
    pub dry_run: bool,
    pub max_pages: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub task: Summary,
    pub error: String,
    pub findings: Vec<Finding>,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub staged: Vec<Summary>,
    pub completed: Vec<Summary>,
    pub proposed: Vec<Summary>,
    pub failed: Vec<Failure>,
    pub deferred: Vec<Summary>,
    /// Tasks from earlier runs that are still pending.
    pub waiting: Vec<Summary>,
    /// Tasks that lost their reason, and were dropped.
    pub withdrawn: Vec<Summary>,
    /// Files that could not be used.
    pub skipped: Vec<FileError>,
    pub notes: Vec<String>,
    pub dry_run: bool,
}

impl Report {
    /// Takes in one round's staging, and returns its pending tasks in the order to write them.
    fn absorb(&mut self, staging: Staging) -> Vec<Summary> {
        let mut pending = [staging.waiting.as_slice(), &staging.staged].concat();
        pending.sort_by_key(|task| task.kind);
        self.staged.extend(staging.staged);
        self.withdrawn.extend(staging.withdrawn);
        (self.waiting, self.deferred, self.skipped) = (staging.waiting, staging.deferred, staging.unusable);
        let known: HashSet<String> = self.notes.iter().cloned().collect();
        self.notes.extend(staging.notes.into_iter().filter(|note| !known.contains(note)));
        pending
    }
}

pub fn synth(workspace: &Workspace, options: &Options) -> Result<Report> {
    let writer = match options.backend {
        Backend::Agent => Author::Agent,
        Backend::Extract => Author::Extract,
    };
    let mut request = Request {
        paths: options.paths.clone(),
        subjects: options.subjects.clone(),
        changed: None,
        force: options.force,
        writer,
    };
    let mut report = Report { dry_run: options.dry_run, ..Report::default() };
    let mut left = options.max_pages.unwrap_or(usize::MAX);
    // A page is tried once in a run, so that a run ends whatever a writer does.
    let mut tried = HashSet::<RelPath>::default();
    loop {
        let changed = options.since.as_ref().map(|revision| workspace.git()?.changed_since(revision)).transpose()?;
        request.changed = changed.map(HashSet::from_iter);
        let mut tasks = report.absorb(task::stage(&workspace.lock()?, &request, left, options.dry_run)?);
        if options.dry_run || request.writer == Author::Agent {
            return Ok(report);
        }
        tasks.retain(|task| !tried.contains(&task.page));
        let landed = report.completed.len();
        let attempted = write_extracts(workspace, tasks, left, &mut report)?;
        left -= attempted.len();
        tried.extend(attempted);
        report.waiting.retain(|task| !tried.contains(&task.page));
        if report.completed.len() == landed {
            return Ok(report);
        }
        request.force = false;
        if !request.subjects.is_empty() {
            return Ok(report);
        }
    }
}

/// Returns the pages that it tried.
fn write_extracts(
    workspace: &Workspace,
    tasks: Vec<Summary>,
    most: usize,
    report: &mut Report,
) -> Result<Vec<RelPath>> {
    let lock = workspace.lock()?;
    let (wiki, sources) = (Wiki::new(&lock), Sources::new(&lock));
    let request = Request::default();
    let planner = task::Planner::new(&wiki, &sources, &request);
    let write = |summary: Summary| {
        let page =
            Page::load(&lock, &summary.page).ok().filter(|page| page.is_placeholder() || page.is_unedited_extract())?;
        let (uuid, task) = task::task_of(&page, &sources)?;
        let body = Ok(extract::body(&planner, &page.path, &task)?);
        Some((
            summary,
            Submission { uuid: Some(uuid), page: page.path.clone(), body, author: Author::Extract, force: false },
        ))
    };
    let (mut tasks, mut submissions): (Vec<Summary>, Vec<Submission>) = tasks.into_par_iter().filter_map(write).unzip();
    report.deferred.extend(tasks.drain(most.min(tasks.len())..));
    submissions.truncate(most);
    let tried = tasks.iter().map(|task| task.page.clone()).collect();
    for (task, completion) in tasks.into_iter().zip(task::complete_all(&lock, &submissions)?) {
        match completion.outcome {
            Outcome::Completed => report.completed.push(Summary { prompt: None, ..task }),
            Outcome::Refused => {
                report.failed.push(Failure { task, error: "the gate refused it".into(), findings: completion.findings })
            }
        }
    }
    Ok(tried)
}
