use crate::evidence::{ProblemKind, verify};
use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-quote",
    level: Level::Error,
    check: Check::Page(check),
    explanation: r#"A cited quote is not in its source.

A quote is a blockquote, or five or more words in quotation marks in a cited paragraph. Wrapping, emphasis and
typographic marks are forgiven, and `…` may stand for a gap; a changed word or number is not. A quote whose source
changed after it was pinned is `stale-page` instead.

    > "Always retry a billing error."^[raw/adr.md:12]   broken
    > "Never retry a billing error."^[raw/adr.md:12]    corrected"#,
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let page = subject.page;
    if page.scan().quotes.is_empty() || page.meta.is_archived() {
        return;
    }
    let (_, problems) = verify(page.body(), page.scan(), subject.sources, &subject.freshness.known(false), None);
    for problem in problems.into_iter().filter(|problem| problem.kind == ProblemKind::UnsupportedQuote) {
        report.page(page, page.line_at(problem.offset), problem.fault.message, problem.fault.hint);
    }
}
