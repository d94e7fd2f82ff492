use anyhow::Result;

use super::output::{BOLD, Text, count, report_skipped, say};
use super::{Context, Verdict, diagnostics, selection};
use crate::task::{Subject, Summary};
use crate::writer::{self, Backend, Options, Report};

/// Stage tasks for new and changed sources; with a backend, also write them
///
/// Each task is a prompt in .llmwiki-pending-prompts/ and a sentinel on its page. A page that has a body keeps it
/// until a new one has passed the gate. With nothing changed, nothing is written.
#[derive(clap::Args)]
pub struct Arguments {
    /// Only these documents, pages or folders, and the pages that rest on them
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Who writes the pages
    #[arg(long, value_enum, env = "LLMWIKI_BACKEND", default_value = "agent")]
    backend: BackendName,
    /// Stage a page on this subject, and nothing else. May be repeated
    #[arg(long, value_name = "NAME", value_parser = super::worded)]
    topic: Vec<String>,
    /// Only what has changed since this commit
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Refresh the chosen pages even if they are not stale
    #[arg(long)]
    force: bool,
    /// List the tasks, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take at most N tasks, and report the rest as deferred
    #[arg(long, value_name = "N")]
    max_pages: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendName {
    /// Stage and stop; /wiki-sync writes the pages
    Agent,
    /// Quote each source's most telling passages, with no model
    Extract,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Verdict> {
    let workspace = context.rooted_workspace()?;
    let options = Options {
        backend: match arguments.backend {
            BackendName::Agent => Backend::Agent,
            BackendName::Extract => Backend::Extract,
        },
        paths: selection(&workspace, &arguments.paths, false)?,
        subjects: arguments.topic.into_iter().map(Subject::Topic).collect(),
        since: arguments.since,
        force: arguments.force,
        dry_run: arguments.dry_run,
        max_pages: arguments.max_pages,
    };
    let report = writer::synth(&workspace, &options)?;
    report_skipped(&report.skipped);
    context.emit(&report, |text| {
        describe(text, &report);
        if text.is_empty() && crate::wiki::Wiki::new(&workspace).paths().is_empty() {
            say!(
                text,
                "Nothing to write from. Put documents in {}/, or run `llmwiki init --code DIR`.",
                workspace.config.documents
            );
        } else if text.is_empty() {
            say!(text, "Nothing to do: the wiki is up to date with its sources.");
        }
    });
    Ok(Verdict::unless(!report.failed.is_empty() || !report.skipped.is_empty()))
}

pub fn describe(text: &mut Text, report: &Report) {
    let done: foldhash::HashSet<_> = report.completed.iter().chain(&report.proposed).map(|task| &task.page).collect();
    let staged: Vec<Summary> = report.staged.iter().filter(|task| !done.contains(&task.page)).cloned().collect();
    let groups = [
        (if report.dry_run { "Would stage" } else { "Staged" }, "task", &staged),
        ("Wrote", "page", &report.completed),
        ("Proposed", "page", &report.proposed),
        (if report.dry_run { "Would drop" } else { "Dropped" }, "outdated task", &report.withdrawn),
        ("Deferred", "task", &report.deferred),
    ];
    for (verb, noun, tasks) in groups.into_iter().filter(|(.., tasks)| !tasks.is_empty()) {
        say!(text, "{BOLD}{verb} {}{BOLD:#}", count(tasks.len(), noun));
        text.list(tasks, |task| format!("{:<8} {}", task.kind, task.page));
    }
    for failure in &report.failed {
        say!(text, "{BOLD}Failed{BOLD:#} {}: {}", failure.task.page, failure.error);
        diagnostics::each(text, &failure.findings, |finding| format!("line {}", finding.line));
    }
    if !report.notes.is_empty() {
        say!(text, "{BOLD}Passed over{BOLD:#}");
        text.list(&report.notes, String::clone);
    }
    let pending = if report.dry_run { 0 } else { staged.len() } + report.waiting.len();
    if pending > 0 {
        say!(
            text,
            "{} pending. Next: run /wiki-sync in your agent, or `llmwiki pending` for the prompts.",
            count(pending, "task")
        );
    } else if !report.deferred.is_empty() {
        say!(text, "Next: run the same command again for the rest.");
    }
}
