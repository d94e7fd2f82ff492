use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "contradicted-page",
    level: Level::Warning,
    check: Check::Page(check),
    explanation: r"A page's `## Contradictions` section holds a link or a citation.

Sources disagree, and a person should decide which is right. Correct the page or the source, then remove the entry.",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let page = subject.page;
    if let Some(offset) = page.contradiction().filter(|_| !page.meta.is_archived()) {
        report.page(page, page.line_at(offset), "its sources disagree", "decide which is right, then remove the entry");
    }
}
