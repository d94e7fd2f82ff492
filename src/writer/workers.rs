//! Writing one round's tasks. The lock is held only to land a body, never while a model is thinking.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::compose::{ComposeError, compose};
use super::judge::{Rulings, rulings};
use super::model::ModelError;
use super::{Model, Options, Progress, extract};
use crate::check::Finding;
use crate::claims::cases_of_task;
use crate::evidence::{assess_with_history, task_of};
use crate::gate::{Submission, VerdictBatch};
use crate::plan::{Planner, Request};
use crate::prompt::{Prompter, judges_brief};
use crate::task::{self, Completion, Destination, Outcome, Summary};
use crate::wiki::{Author, Page, Snapshot, Task, TaskKind, proposal};
use crate::workspace::{Fault, Workspace};

const REFUSED: &str = "the gate refused it";
const MOST_HEARINGS: usize = 3;

pub enum Attempt {
    /// With what the gate had to say all the same.
    Passed(Completion),
    Failed(String, Vec<Finding>),
    /// Some verdicts landed. With why the rest didn't.
    Partial(Completion, String, Vec<Finding>),
    /// A budget was spent first. The task stays pending.
    Deferred,
}

/// Writes at most `most` of the pending `tasks`. Those that this backend can't write are left out of the result.
pub fn write(
    workspace: &Workspace,
    options: &Options,
    tasks: Vec<Summary>,
    most: usize,
) -> Result<Vec<(Summary, Attempt)>> {
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    if options.is_spent() {
        return Ok(tasks.into_iter().map(|task| (task, Attempt::Deferred)).collect());
    }
    let (wiki, request) = (Snapshot::new(workspace), Request::default());
    let planner = Planner::new(&wiki, &request);
    match options.backend.model() {
        Some(model) => with_model(&planner, options, model, tasks, most),
        None => with_extract(&planner, options, tasks, most),
    }
}

fn with_extract(
    planner: &Planner,
    options: &Options,
    tasks: Vec<Summary>,
    most: usize,
) -> Result<Vec<(Summary, Attempt)>> {
    let write = |summary: Summary| {
        let page =
            planner.wiki.page(&summary.page).filter(|page| page.is_placeholder() || page.is_unedited_extract())?;
        let (uuid, task) = task_of(page, planner.sources)?;
        let body = extract::body(planner, page, &task)?;
        Some((summary, Submission::new(Some(uuid), &page.path, body, Author::Extract)))
    };
    let (tasks, mut submissions): (Vec<Summary>, Vec<Submission>) = tasks.into_par_iter().filter_map(write).unzip();
    submissions.truncate(most);
    let lock = planner.wiki.workspace.lock()?;
    let completions = task::complete_all(&lock, &submissions, Destination::new(&lock, options.propose))?;
    let attempts = completions.into_iter().map(|completion| match completion.outcome {
        Outcome::Refused => Attempt::Failed(REFUSED.into(), completion.findings),
        _ => Attempt::Passed(completion),
    });
    Ok(tasks.into_iter().zip(attempts.chain(std::iter::repeat_with(|| Attempt::Deferred))).collect())
}

fn with_model(
    planner: &Planner,
    options: &Options,
    model: &Model,
    tasks: Vec<Summary>,
    most: usize,
) -> Result<Vec<(Summary, Attempt)>> {
    let prompter = Prompter::new(planner, std::iter::empty())?;
    let (due, next) = (&tasks[..most.min(tasks.len())], AtomicUsize::new(0));
    (options.progress)(Progress::Queued(due.len()));
    let work = || {
        let mut done = Vec::new();
        while !options.is_spent()
            && let at = next.fetch_add(1, Ordering::Relaxed)
            && let Some(summary) = due.get(at)
        {
            (options.progress)(Progress::Started(summary));
            let attempt = write_one(planner, &prompter, options, model, summary);
            match &attempt {
                Attempt::Passed(Completion { outcome: Outcome::Proposed, .. }) => {
                    (options.progress)(Progress::Finished(summary, "proposed"))
                }
                Attempt::Passed(Completion { verdicts: Some(_), .. }) => {
                    (options.progress)(Progress::Finished(summary, "judged"))
                }
                Attempt::Passed(..) => (options.progress)(Progress::Finished(summary, "completed")),
                Attempt::Failed(..) | Attempt::Partial(..) => (options.progress)(Progress::Finished(summary, "failed")),
                Attempt::Deferred => {}
            }
            done.push((at, attempt));
        }
        done
    };
    let mut attempts: Vec<Attempt> = tasks.iter().map(|_| Attempt::Deferred).collect();
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..options.jobs.min(due.len())).map(|_| scope.spawn(work)).collect();
        let done = threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        done.for_each(|(at, attempt)| attempts[at] = attempt);
    });
    Ok(tasks.into_iter().zip(attempts).collect())
}

fn write_one(planner: &Planner, prompter: &Prompter, options: &Options, model: &Model, summary: &Summary) -> Attempt {
    let workspace = planner.wiki.workspace;
    // Someone else may have finished it while it stood in the queue, and then nothing need be paid for it.
    let page = Page::load(workspace, &summary.page).ok().filter(|page| page.sentinel == summary.uuid);
    let Some((page, (_, task))) = page.as_ref().and_then(|page| Some((page, task_of(page, planner.sources)?))) else {
        return Attempt::Failed("its task was finished or replaced by another run".into(), Vec::new());
    };
    let gate = |body: &str, strict| {
        let submission =
            Submission { strict, ..Submission::new(summary.uuid, &page.path, body.into(), options.backend.author()) };
        match workspace
            .lock()
            .and_then(|lock| task::complete(&lock, submission, Destination::new(&lock, options.propose)))
        {
            Ok(completion) if completion.outcome == Outcome::Refused => Err(ComposeError::Refused(completion.findings)),
            Ok(completion) => Ok(completion),
            // What can't be stored isn't worth paying for.
            Err(error) => {
                model.stop(Fault::from(&error));
                Err(ComposeError::Model(ModelError::Run(Fault::from(&error))))
            }
        }
    };
    let outcome = match task.kind {
        TaskKind::Verify => judge_one(planner.wiki, model, page, &task, gate),
        _ => compose(model, prompter, page, &task, gate).map(Attempt::Passed),
    };
    match outcome {
        Ok(attempt) => attempt,
        Err(ComposeError::Refused(findings)) => Attempt::Failed(REFUSED.into(), findings),
        Err(ComposeError::Model(ModelError::Abandoned)) => Attempt::Deferred,
        Err(ComposeError::Model(error)) => Attempt::Failed(error.message().to_owned(), Vec::new()),
    }
}

fn judge_one(
    wiki: &Snapshot,
    model: &Model,
    page: &Page,
    task: &Task,
    gate: impl Fn(&str, bool) -> Result<Completion, ComposeError>,
) -> Result<Attempt, ComposeError> {
    let brief = judges_brief(wiki.workspace, page, task.stale)
        .map_err(|error| ComposeError::Model(ModelError::Task(error.to_string())))?;
    let judged = proposal::or_page(wiki.workspace, page);
    let freshness = assess_with_history(wiki, &judged);
    let cases = cases_of_task(wiki, &freshness, task);
    let batch = VerdictBatch::of_task(wiki, &page.path, &cases);
    let Rulings { by_number, findings, error } = rulings(model, &brief, &batch, MOST_HEARINGS);
    if by_number.is_empty() && !batch.cases.is_empty() {
        return Err(error.map_or(ComposeError::Refused(findings), ComposeError::Model));
    }
    let completion = gate(&serde_json::json!({ "verdicts": Vec::from_iter(by_number.values()) }).to_string(), false)?;
    Ok(match batch.cases.len() - by_number.len() {
        0 => Attempt::Passed(completion),
        left => {
            let why = error.as_ref().map_or("the gate refused their verdicts", ModelError::message);
            Attempt::Partial(
                completion,
                format!("{left} of {} claims were not judged: {why}", batch.cases.len()),
                findings,
            )
        }
    })
}
