use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::diagram::diagrams_in;
use crate::workspace::{Fault, Level};

pub static RULE: Rule = Rule {
    name: "bad-diagram",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A Mermaid diagram doesn't parse, so the site shows its source.

The parser is not Mermaid's own. It passes some diagrams that GitHub refuses, and may not know the newest kinds.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    for (block, source) in diagrams_in(page).filter(|(block, _)| !page.scan().is_hidden(block.start)) {
        if let Some(Fault { message, hint }) = fault_in(&source) {
            report.page(page, page.line_at(block.start), message, hint);
        }
    }
}

#[cfg(feature = "renderers")]
fn fault_in(source: &str) -> Option<Fault> {
    let why = crate::wiki::diagram::syntax::parse(source).err()?;
    Some(Fault {
        message: format!("this diagram doesn't parse: {why}"),
        hint: "correct it; a label with brackets in it needs quotes".into(),
    })
}

#[cfg(not(feature = "renderers"))]
fn fault_in(_: &str) -> Option<Fault> {
    Some(crate::workspace::features::lack_of("renderers", "this diagram is not checked"))
}
