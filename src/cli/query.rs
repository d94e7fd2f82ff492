use anyhow::Result;

use super::output::{BOLD, NOTE, Text, WARNING, say};
use super::{Context, Verdict, worded};
use crate::source::Sources;
use crate::task::{self, Pack, Subject};
use crate::wiki::Wiki;
use crate::workspace::fault;
use crate::writer::{self, Backend, Options};

/// Answer a question, with citations
#[derive(clap::Args)]
pub struct Arguments {
    /// The question, in plain words
    #[arg(required = true)]
    question: Vec<String>,
    /// Keep the answer as a page, which goes stale like any other
    #[arg(long)]
    save: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Verdict> {
    let question = worded(&arguments.question.join(" "))
        .map_err(|why| fault(format!("that is no question: {why}"), "ask in words"))?;
    if arguments.save {
        let options = Options {
            backend: Backend::Agent,
            paths: Vec::new(),
            subjects: vec![Subject::Question(question)],
            since: None,
            force: false,
            dry_run: false,
            max_pages: None,
        };
        let report = writer::synth(&context.rooted_workspace()?, &options)?;
        context.emit(&report, |text| super::synth::describe(text, &report));
        return Ok(Verdict::Fine);
    }
    let workspace = context.workspace()?;
    let pack = task::pack(&Wiki::new(&workspace), &Sources::new(&workspace), &question);
    context.emit(&pack, |text| describe(text, &pack));
    Ok(Verdict::Fine)
}

fn describe(text: &mut Text, pack: &Pack) {
    for page in &pack.pages {
        say!(text, "{BOLD}Page{BOLD:#} {NOTE}{}{NOTE:#}  {}  [{}]\n{}", page.span, page.title, page.state, page.text);
        if !page.in_doubt.is_empty() {
            say!(text, "{WARNING}Changed since the page was written:{WARNING:#} {}\n", page.in_doubt.join(" "));
        }
    }
    for source in &pack.sources {
        say!(text, "{BOLD}Source{BOLD:#} {NOTE}{}{NOTE:#}\n{}", source.span, source.text);
    }
    if text.is_empty() {
        say!(text, "No page or source matches. Try other words.");
    }
}
