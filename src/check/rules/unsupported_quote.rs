use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::ProblemKind;
use crate::wiki::markdown::one_line;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-quote",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Error),
    check: Check::Page(check),
    explanation: r#"A cited quote is not in its source.

A quote is a blockquote, or five or more words in quotation marks in a cited paragraph. Wrapping, emphasis and
typographic marks are forgiven, and `…` may stand for a gap; a changed word or number is not. A quote whose source
changed after it was pinned is `stale-page` instead.

    > "Always retry a billing error."^[raw/adr.md:12]   broken
    > "Never retry a billing error."^[raw/adr.md:12]    corrected"#,
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    if page.scan().quotes.is_empty() || page.meta.is_archived() {
        return;
    }
    for problem in subject.problems(ProblemKind::UnsupportedQuote) {
        let quotes = &page.scan().quotes;
        let quote = quotes.get(quotes.partition_point(|quote| quote.range.start < problem.offset));
        let words = quote.map(|quote| one_line(&page.body()[quote.range.clone()])).unwrap_or_default();
        report.page(page, page.line_at(problem.offset), &problem.fault.message, &problem.fault.hint).about(words);
    }
}
