use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "contradicted-page",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A page's `## Contradictions` section holds a link or a citation.

Sources disagree, and a person should decide which is right. Correct the page or the source, then remove the entry.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    if let Some(offset) = page.contradiction()
        && !page.meta.is_archived()
    {
        report.page(page, page.line_at(offset), "its sources disagree", "decide which is right, then remove the entry");
    }
}
