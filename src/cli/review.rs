use std::io::IsTerminal;

use anyhow::Result;
use serde_json::json;

use super::output::{BOLD, DIM, GOOD, NOTE, REMOVED, Text, WARNING, count, report_skipped, say};
use super::{Context, Exit, diagnostics};
use crate::task::review::{self, Decisions, Detail, Listed, Piece, PieceKind};
use crate::wiki::{Snapshot, names};
use crate::workspace::Workspace;

/// Variables that coding agents and CI services set.
const UNATTENDED: &[&str] = &["CI", "CLAUDECODE", "CODEX_SANDBOX", "CURSOR_AGENT", "GEMINI_CLI"];

/// Decide which proposals become current
///
/// With `review = true` in llmwiki.toml, or --propose, a body that passes the gate waits in .llmwiki/proposals/.
/// With no action, this walks through them on a terminal, and lists them elsewhere.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the proposals
    List,
    /// Show a proposal's changed words, and each new claim beside its cited lines
    Show {
        /// The pages' paths or names [default: all]
        #[arg(value_name = "PAGE")]
        pages: Vec<String>,
    },
    /// Check the evidence again, and make proposals current; parents first
    Accept {
        #[command(flatten)]
        which: Which,
        /// Who verified them [default: your Git user name]
        #[arg(long, value_name = "NAME", value_parser = super::worded)]
        by: Option<String>,
    },
    /// Drop proposals, and with them any page that was never accepted; children first
    Reject {
        #[command(flatten)]
        which: Which,
        /// Why; the page's next prompt includes it
        #[arg(long)]
        reason: Option<String>,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// The pages' paths or names
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Every proposal
    #[arg(long)]
    all: bool,
}

impl Arguments {
    pub fn decides(&self) -> bool {
        matches!(self.action, Some(Action::Accept { .. } | Action::Reject { .. }))
    }
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let wiki = Snapshot::new(&workspace);
    match arguments.action {
        None if is_attended() && !context.json && !wiki.proposed().is_empty() => walk(&workspace),
        None | Some(Action::List) => {
            let (proposals, unreadable) = review::list(&wiki)?;
            report_skipped(&unreadable);
            context.emit(&json!({ "proposals": proposals, "unreadable": unreadable }), |text| list(text, &proposals));
            Ok(Exit::unless(!unreadable.is_empty()))
        }
        Some(Action::Show { pages }) => {
            let details = review::choose(&wiki, &pages)?.into_iter().map(|page| review::show(&wiki, &page));
            let details: Vec<Detail> = details.collect::<Result<_>>()?;
            context.emit(&json!({ "proposals": details }), |text| {
                if details.is_empty() { list(text, &[]) } else { details.iter().for_each(|detail| show(text, detail)) }
            });
            Ok(Exit::Fine)
        }
        Some(Action::Accept { which, by }) => {
            let lock = workspace.lock()?;
            let decisions = review::accept(&lock, &review::choose(&wiki, &which.pages)?, &reviewer(&workspace, by));
            Ok(report(context, "accepted", &decisions))
        }
        Some(Action::Reject { which, reason }) => {
            let lock = workspace.lock()?;
            Ok(report(
                context,
                "rejected",
                &review::reject(&lock, &review::choose(&wiki, &which.pages)?, reason.as_deref()),
            ))
        }
    }
}

fn is_automated() -> bool {
    UNATTENDED.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

fn is_attended() -> bool {
    std::io::stdin().is_terminal() && !is_automated()
}

/// `human:` is a claim that a person looked, so it takes a terminal or an explicit name, and never an agent or CI.
fn reviewer(workspace: &Workspace, named: Option<String>) -> String {
    let kind = if is_attended() || (named.is_some() && !is_automated()) { "human" } else { "process" };
    if let Some(named) = named {
        let (kind, name) = match named.split_once(':') {
            Some((own @ ("team" | "process"), name)) => (own, name.trim()),
            _ => (kind, named.trim_start_matches("human:").trim()),
        };
        // An id is one word. A full name becomes the same one as when Git gives it.
        let is_id = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.@+".contains(c));
        let id = if is_id { name.to_owned() } else { names::slug(name) };
        return format!("{kind}:{}", if id.is_empty() { "unknown" } else { &id });
    }
    let author = workspace.git().and_then(|git| git.line(&["var", "GIT_AUTHOR_IDENT"])).ok();
    let name = author
        .and_then(|author| Some(author.split_once(" <")?.0.to_owned()))
        .or_else(|| std::env::var("USER").or(std::env::var("USERNAME")).ok());
    format!("{kind}:{}", name.map_or("unknown".into(), |name| names::slug(&name)))
}

fn list(text: &mut Text, proposals: &[Listed]) {
    if proposals.is_empty() {
        return say!(text, "No proposals are waiting.");
    }
    say!(text, "{BOLD}{}{BOLD:#}", count(proposals.len(), "proposal"));
    for Listed { page, kind, writer, findings, changes_by_hand, .. } in proposals {
        let blocked =
            findings.first().map(|finding| format!("  {WARNING}{}{WARNING:#}", finding.rule)).unwrap_or_default();
        let yours = if changes_by_hand.is_empty() { "" } else { "  changes a person's text" };
        say!(text, "  {kind:<8} {page}  {DIM}by {writer}{DIM:#}{WARNING}{yours}{WARNING:#}{blocked}");
    }
    say!(text, "Next: `llmwiki review show PAGE`, then `llmwiki review accept PAGE` or `reject PAGE`.");
}

fn show(text: &mut Text, Detail { listed, diff, claims }: &Detail) {
    say!(text, "{BOLD}{}{BOLD:#}  {DIM}{} by {}, {}{DIM:#}\n", listed.page, listed.kind, listed.writer, listed.at);
    let marked = |Piece { kind, text }: &Piece| match kind {
        PieceKind::Removed => format!("{REMOVED}[-{text}-]{REMOVED:#}"),
        PieceKind::Added if !listed.new => format!("{GOOD}{{+{text}+}}{GOOD:#}"),
        _ => shortened(text, listed.new),
    };
    say!(text, "{}\n", diff.iter().map(marked).collect::<String>().trim_end());
    for claim in claims {
        let style = super::claims::style_of(claim.state);
        say!(text, "{BOLD}Claim:{BOLD:#} {}  {style}[{}]{style:#}", claim.claim, claim.state);
        claim.doubts.iter().for_each(|doubt| say!(text, "  {style}{}{style:#}", super::claims::reason(doubt)));
        say!(text, "  {NOTE}{}{NOTE:#}", claim.span);
        claim.text.lines().for_each(|line| say!(text, "  {line}"));
        say!(text);
    }
    for words in &listed.changes_by_hand {
        say!(text, "{WARNING}It changes what a person wrote:{WARNING:#} {words}");
    }
    diagnostics::each(text, &listed.findings, |finding| finding.path.to_string());
}

/// Unchanged text, without the middle of a long stretch.
fn shortened(text: &str, in_full: bool) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    match lines.len() {
        length if length > 8 && !in_full => {
            format!("{}\n{DIM}…{DIM:#}\n{}", lines[..3].join("\n"), lines[length - 3..].join("\n"))
        }
        _ => text.to_owned(),
    }
}

fn describe(text: &mut Text, verb: &str, decisions: &Decisions) {
    say!(text, "{BOLD}{} {verb}{BOLD:#}", count(decisions.done.len(), "proposal"));
    text.list(&decisions.done, ToString::to_string);
    for failure in &decisions.failed {
        say!(text, "{BOLD}Failed{BOLD:#} {}: {}\n  {NOTE}hint:{NOTE:#} {}", failure.page, failure.error, failure.hint);
        diagnostics::each(text, failure.findings.get(1..).unwrap_or_default(), |finding| {
            format!("line {}", finding.line)
        });
    }
}

fn report(context: &Context, verb: &str, decisions: &Decisions) -> Exit {
    let done = decisions.done.iter().map(|page| json!({ "page": page, "outcome": verb }));
    let failed = decisions.failed.iter().map(|failure| json!({ "page": failure.page, "outcome": "failed" }));
    let json =
        json!({ "proposals": Vec::from_iter(done.chain(failed)), verb: decisions.done, "failed": decisions.failed });
    context.emit(&json, |text| describe(text, verb, decisions));
    Exit::unless(!decisions.failed.is_empty())
}

fn walk(workspace: &Workspace) -> Result<Exit> {
    let mut failed = false;
    for page in review::choose(&Snapshot::new(workspace), &[])? {
        let mut text = Text::default();
        match review::show(&Snapshot::new(workspace), &page) {
            Ok(detail) => show(&mut text, &detail),
            Err(error) => say!(text, "{error:#}"),
        }
        std::mem::take(&mut text).print();
        let (verb, decisions) =
            match ask("Accept, reject, skip or quit? [a/r/S/q]").map(|answer| answer.to_lowercase()).as_deref() {
                Some("a" | "accept") => {
                    ("accepted", review::accept(&workspace.lock()?, &[page], &reviewer(workspace, None)))
                }
                Some("r" | "reject") => {
                    let reason = ask("Why? The next prompt will say so.");
                    ("rejected", review::reject(&workspace.lock()?, &[page], reason.as_deref()))
                }
                Some("q" | "quit") | None => break,
                Some(_) => continue,
            };
        failed |= !decisions.failed.is_empty();
        describe(&mut text, verb, &decisions);
        say!(text);
        text.print();
    }
    Ok(Exit::unless(failed))
}

/// `None` at the end of input.
fn ask(question: &str) -> Option<String> {
    super::output::prompt(question);
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
}
