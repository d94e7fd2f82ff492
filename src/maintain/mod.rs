//! Maintenance: find the scope, ask once, do the work, check, and report what the tools did.

mod claims;
mod links;
mod outcome;
mod report;
mod route;
mod run;
mod scope;
mod session;
mod steer;
mod tool;
mod tools;
mod workflow;

use anyhow::Result;

pub use outcome::{Outcome, Status};
pub use report::Report;
pub use session::{Answer, Host, Question, Step};
pub use workflow::{Workflows, workflows};

use crate::lint;
use crate::workspace::{Level, Workspace};
use crate::writer::Options;
use route::Route;
use session::Session;

pub enum Request<'a> {
    /// In the user's words, which may be none.
    Words(&'a str),
    /// Whatever today's errors and warnings call for.
    FromLint,
}

pub fn maintain(
    workspace: &Workspace,
    workflows: &Workflows,
    request: Request,
    options: &Options,
    host: &dyn Host,
) -> Result<Report> {
    if !options.dry_run {
        // Taking the lock clears up after a killed run, even if nothing is left to do.
        workspace.lock()?;
    }
    let mut session = Session::new(workspace, options, host);
    let routes = match request {
        Request::Words(words) => Vec::from_iter(route::route(&mut session, workflows, words)?),
        Request::FromLint => {
            let mut findings = lint::lint(workspace, &[])?.findings;
            findings.retain(|finding| finding.severity <= Level::Warning);
            let all = workflows.usable.iter().filter(|workflow| !workflow.needs_page());
            let due = all.filter(|workflow| findings.iter().any(|finding| workflow.answers(finding)));
            due.map(|workflow| Route { workflow, page: None, words: "" }).collect()
        }
    };
    for route in &routes {
        session.run(route)?;
    }
    report::build(session, workflows)
}
