//! Running one workflow: by code, by a model that steers, or by briefing an agent.

use super::outcome::{Outcome, Status};
use super::route::Route;
use super::session::{Job, Session};
use super::tool::Tool;
use super::tools::Arguments;
use super::workflow::Scope;
use super::{claims, scope, steer};
use crate::workspace::Fault;
use anyhow::Result;

impl Session<'_> {
    pub fn run(&mut self, route: &Route) -> Result<()> {
        let workflow = route.workflow;
        let mut job =
            Job { workflow, scope: scope::find(self.workspace, workflow, route.page.as_ref())?, confirmed: None };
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
        // To the tools that report, no pages means the whole wiki.
        let is_a_survey = job.workflow.scope == Scope::Wiki && matches!(tool, Tool::Lint | Tool::PageStates);
        let pages = if is_a_survey { Vec::new() } else { pages };
        if let Err(error) = self.call(job, tool, &Arguments::default(), &pages) {
            let Fault { message, hint } = Fault::from(&error);
            self.end(Status::Stopped, message, hint);
        }
        Ok(())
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
