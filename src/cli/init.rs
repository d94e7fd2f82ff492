use anyhow::Result;

use super::output::{GOOD, Text, WARNING, count, report_skipped, say};
use super::{Context, Exit};
use crate::setup::{self, InitOptions};
use crate::workspace::{RelPath, Workspace};

/// Set up a wiki in this folder, or adopt the one that is here
///
/// Writes llmwiki.toml, the wiki's index and log, ignore rules, and the commands for coding agents. It changes no
/// page, and replaces only agent commands that nobody has edited, so it is safe to run again. Git is optional.
#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of code for topic pages to cover; `.` for the whole repository. May be repeated
    #[arg(long, value_name = "DIR")]
    code: Vec<String>,
    /// Where the pages are; `.` adopts this folder, such as an Obsidian vault [default: wiki]
    #[arg(long, value_name = "DIR")]
    wiki: Option<String>,
    /// Also install the pre-commit hook and the merge driver
    #[arg(long)]
    hook: bool,
    /// Also have Claude Code told, after each edit, which claims that put in doubt
    #[arg(long)]
    agent_hook: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let mut workspace = Workspace::at(&context.start, context.clock)?;
    let choices = InitOptions {
        code: arguments.code.iter().map(|folder| workspace.argument(folder)).collect::<Result<_>>()?,
        wiki: arguments.wiki.map(|folder| workspace.argument(&folder)).transpose()?,
        agent_hook: arguments.agent_hook,
    };
    if arguments.hook {
        workspace.git()?;
    }
    let done = setup::init(&mut workspace, &choices)?;
    context.upgrade_if_older()?;
    let workspace = context.workspace()?;
    let hook =
        arguments.hook.then(|| setup::hook::install(&workspace.lock()?, &std::env::current_exe()?)).transpose()?;
    report_skipped(&done.skipped);
    let mut json = serde_json::to_value(&done)?;
    json["hook"] = serde_json::to_value(hook.as_ref().map(|change| &change.hook))?;
    context.emit(&json, |text| {
        done.created.iter().for_each(|path| say!(text, "{GOOD}created{GOOD:#} {path}"));
        done.updated.iter().for_each(|path| say!(text, "{GOOD}updated{GOOD:#} {path}"));
        hook.iter().for_each(|change| super::hook::describe_install(text, change));
        if text.is_empty() {
            say!(text, "Already set up; nothing changed.");
        }
        name_edited_commands(text, &done.edited_commands);
        done.notes.iter().for_each(|note| say!(text, "\n{WARNING}Note:{WARNING:#} {note}"));
        let config = &workspace.config;
        match (done.pages, config.code.is_empty()) {
            (0, true) => say!(
                text,
                "\nNext: put documents in {}/, then run /wiki-sync in your agent, or `llmwiki synth`.",
                config.documents
            ),
            (0, false) => say!(text, "\nNext: run /wiki-sync in your agent, or `llmwiki synth`, to outline the code."),
            (pages, _) => say!(text, "\nThe wiki has {}. Next: `llmwiki lint`.", count(pages, "page")),
        }
    });
    Ok(Exit::Fine)
}

pub(super) fn name_edited_commands(text: &mut Text, files: &[RelPath]) {
    if !files.is_empty() {
        say!(text, "\n{WARNING}Note:{WARNING:#} These agent commands were edited, so they stay as they are:");
        files.iter().for_each(|file| say!(text, "  {file}"));
        say!(text, "See that none pre-approves `Bash(llmwiki *)`. To get today's, delete one and run `llmwiki init`.");
    }
}
