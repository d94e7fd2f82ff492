//! Asking the user, once, for every page that a workflow may change.

use crate::maintain::outcome::{Outcome, Status};
use crate::maintain::session::{Answer, Job, Question, Session};
use crate::workspace::{RelPath, fault};
use anyhow::Result;

impl Session<'_> {
    /// Asks the user, once. A dry run shows the question and takes it as declined.
    pub fn confirm(&mut self, job: &mut Job, pages: &[RelPath], plan: Option<&str>) -> Result<bool> {
        if job.confirmed.is_some() {
            return Err(fault("the user has already been asked", "work within what was confirmed, or finish"));
        }
        let workflow = job.workflow;
        let by_code = if plan.is_none() { workflow.each.or(workflow.fallback) } else { None };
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
}
