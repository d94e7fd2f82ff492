use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::{CitationState, DocumentState, Form};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unpinned-citation",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A citation has no pin, so nobody will know when its text changes.

It was typed by hand or written by another tool. `llmwiki pin` records what the cited lines say today.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    const HINT: &str = "`llmwiki pin` records it";
    let (page, freshness) = (subject.page, subject.freshness);
    let unpinned = freshness
        .citations
        .iter()
        .filter(|checked| checked.state == CitationState::Unpinned && checked.fault.is_none());
    let (listed, cited): (Vec<_>, Vec<_>) =
        unpinned.partition(|checked| matches!(checked.citation.form, Form::Listed(_)));
    for checked in &cited {
        report
            .page(page, checked.citation.line(page), format!("{} has no pin", checked.citation.label()), HINT)
            .about(checked.citation.label());
    }
    if let Some(first) = listed.first() {
        report.page(page, first.citation.line(page), "the files listed under `sources` have no pins", HINT);
    } else if let Some((document, DocumentState::Unrecorded)) = &freshness.document
        && cited.is_empty()
        && !page.is_placeholder()
        && subject.wiki.workspace.exists(document)
    {
        report.page(page, 1, format!("nothing records what {document} said when this page was written"), HINT);
    }
}
