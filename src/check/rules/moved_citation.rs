use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::{CitationState, DocumentState};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "moved-citation",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"Cited text says the same, but stands somewhere else or was laid out anew.

The claim holds, and its link points at the wrong lines. `--fix` updates the footnote and leaves the prose alone.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    const HINT: &str = "`llmwiki lint --fix` updates it";
    let (page, freshness) = (subject.page, subject.freshness);
    let mut moved = freshness
        .citations
        .iter()
        .filter(|checked| checked.state == CitationState::Moved && !checked.is_doubtful())
        .peekable();
    if let (None, Some((old, DocumentState::Renamed { to, .. }))) = (moved.peek(), &freshness.document)
        && !freshness.is_stale()
    {
        report.page(page, 1, format!("its document {old} is now {to}"), HINT);
    }
    if let Some(old) = &page.renamed_from {
        report.page(page, 1, format!("its record is still that of {old}"), "`llmwiki lint --fix` moves it");
    } else if let Some(checked) =
        freshness.citations.iter().find(|it| it.citation.stored().is_some_and(|it| it.is_misdirected))
    {
        let message = format!("the footnote of {} doesn't lead to that file", checked.citation.label());
        report.page(page, checked.citation.line(page), message, HINT);
    }
    for tie in &freshness.ties {
        if let DocumentState::Renamed { to, .. } = &tie.state {
            report.page(page, 1, format!("its document {} is now {to}", tie.path), HINT).about(&tie.name);
        }
    }
    for checked in moved {
        let message = match checked.now.as_ref().filter(|now| checked.was().as_ref() != Some(now)) {
            Some(now) => format!("{} is now at {now}", checked.citation.label()),
            None if checked.is_restyled => format!("{} was laid out anew", checked.citation.label()),
            None => format!("{} was indented differently", checked.citation.label()),
        };
        report.page(page, checked.citation.line(page), message, HINT).about(checked.citation.identity());
    }
}
