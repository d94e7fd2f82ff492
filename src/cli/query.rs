use anyhow::Result;

use super::output::{BOLD, ERROR, NOTE, Text, WARNING, complain, say};
use super::search::replacement_label;
use super::{Context, Exit, backend, diagnostics, synth, worded};
use crate::claims::ClaimState;
use crate::evidence::WriterView;
use crate::lookup::{Pack, pack};
use crate::plan::Asked;
use crate::wiki::Snapshot;
use crate::workspace::{Workspace, fault};
use crate::writer::{self, Backend, Options};

/// Answer a question, with citations
///
/// With the agent backend, this prints the best passages of pages and sources to answer from. Any other backend
/// answers directly, and its citations are checked at the gate.
#[derive(clap::Args)]
pub struct Arguments {
    /// The question, in plain words
    #[arg(required = true)]
    question: Vec<String>,
    /// Keep the answer as a page, which goes stale like any other
    #[arg(long)]
    pub save: bool,
    #[command(flatten)]
    pub(super) ranking: super::Ranking,
    #[command(flatten)]
    backend: backend::Flags,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let question = worded(&arguments.question.join(" "))
        .map_err(|why| fault(format!("that is no question: {why}"), "ask in words"))?;
    let workspace = if arguments.save { context.rooted_workspace()? } else { context.workspace()? };
    let chosen = arguments.backend.choose(context, &workspace, false)?;
    if arguments.save {
        return save(
            context,
            &workspace,
            Options { subjects: vec![Asked::Question(question)], ..chosen.options(&|_| {}) },
        );
    }
    if matches!(chosen.backend, Backend::Agent) {
        let pack = pack(&Snapshot::new(&workspace), &question);
        context.emit(&pack, |text| describe(text, &pack));
        return Ok(Exit::Fine);
    }
    let answered = writer::answer(&workspace, &chosen.backend, &question)?;
    context.emit(&answered, |text| answered.answer.iter().for_each(|answer| say!(text, "{answer}")));
    let mut asides = Text::default();
    diagnostics::each(&mut asides, &answered.findings, |finding| format!("line {}", finding.line));
    synth::describe_usage(&mut asides, "Used", answered.usage, None);
    asides.print_to_stderr();
    if let Some(error) = &answered.error {
        let stopped = chosen.backend.model().and_then(|model| model.stopped());
        complain(
            "no answer",
            ERROR,
            error,
            stopped.map_or("`--backend agent` prints the passages that were found", |fault| &fault.hint),
        );
    }
    Ok(Exit::unless(answered.error.is_some()))
}

fn save(context: &Context, workspace: &Workspace, options: Options) -> Result<Exit> {
    let report = writer::synth(workspace, &options)?;
    context.emit(&report, |text| {
        let wiki = Snapshot::new(workspace);
        if let Some(page) = report.completed.last().and_then(|task| wiki.page(&task.page)) {
            say!(text, "{}", WriterView::of(&wiki, page).text);
        }
        synth::describe(text, &report);
        for prompt in report
            .staged
            .iter()
            .chain(&report.waiting)
            .flat_map(|task| &task.prompt)
            .filter(|prompt| workspace.exists(prompt))
        {
            say!(text, "The prompt is {prompt}");
        }
    });
    Ok(synth::conclude(&report))
}

fn describe(text: &mut Text, pack: &Pack) {
    for page in &pack.pages {
        let (label, words) = (replacement_label(page.superseded_by.as_ref()), &page.text);
        say!(text, "{BOLD}Page{BOLD:#} {NOTE}{}{NOTE:#}  {}  [{}]{label}\n{words}", page.span, page.title, page.state);
        let telling = page.claims.iter().filter(|claim| claim.state <= ClaimState::Verified);
        for claim in telling.clone() {
            say!(text, "{}", super::claims::marked(claim));
            claim.doubts.iter().for_each(|doubt| say!(text, "  {}", super::claims::reason(doubt)));
        }
        if telling.count() > 0 {
            say!(text);
        }
        if !page.in_doubt.is_empty() {
            say!(text, "{WARNING}Changed since the page was written:{WARNING:#} {}\n", page.in_doubt.join(" "));
        }
    }
    for source in &pack.sources {
        let (name, label) =
            (source.name.as_deref().unwrap_or_default(), replacement_label(source.superseded_by.as_ref()));
        say!(text, "{BOLD}Source{BOLD:#} {NOTE}{}{NOTE:#}  {name}{label}\n{}", source.span, source.text);
    }
    if text.is_empty() {
        say!(text, "No page or source matches. Try other words.");
    }
}
