use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "nearby-change",
    on_pages: Some(Level::Info),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"The cited lines stand, but the function around them has changed.

A decorator that deprecates it, or an early return above the lines, can make the claim false. The page isn't stale,
but the claim's verdict has ended. `llmwiki verify` asks a judge again, any refresh of the page is shown the change,
and `llmwiki pin --force PAGE` records that the claims still hold.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    for checked in &subject.freshness.citations {
        let Some(nearby) = &checked.nearby else { continue };
        let label = checked.citation.label();
        let message = match &nearby.function {
            Some((name, _)) => format!("{name} changed around {label}"),
            None => format!("{label} has left its function"),
        };
        let hint = format!("`llmwiki stale {}` shows the change", page.path.for_shell());
        report.page(page, checked.citation.line(page), message, hint).about(checked.citation.identity());
    }
}
