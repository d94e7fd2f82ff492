//! Answers that pass the gate and are not stored.

use super::submission::{GateResult, Submission, check_unstaged};
use crate::check::Finding;
use crate::source::Span;
use crate::wiki::markdown::marker;
use crate::wiki::{Author, Edits, Page, Snapshot, Task};

/// An answer that passed the gate, in the writer's syntax.
pub struct Answer {
    pub answer: String,
    pub citations: Vec<Span>,
}

/// Puts an answer that won't be stored through the gate.
pub fn check_answer(
    wiki: &Snapshot,
    page: &Page,
    task: &Task,
    body: &str,
    author: &Author,
    strict: bool,
) -> (Option<Answer>, Vec<Finding>) {
    let submission = Submission { strict, ..Submission::new(None, &page.path, body.into(), author.clone()) };
    let GateResult { accepted, findings } = check_unstaged(wiki, page, task, &submission);
    let answer = accepted.map(|accepted| {
        let (page, mut edits) = (&accepted.after, Edits::default());
        for footnote in page.scan().footnotes.iter().filter(|footnote| page.is_citation(footnote)) {
            edits.replace(footnote.range.clone(), "");
        }
        for mark in &page.scan().marks {
            if let Some(record) = accepted.records.iter().find(|record| record.id() == mark.label()) {
                edits.replace(mark.range.clone(), marker(&record.span.path, Some(record.span.lines)));
            }
        }
        // The paths of links start from a page that won't exist.
        for (link, label) in
            page.body_links().filter(|link| !link.is_external()).filter_map(|link| Some((link, link.label.clone()?)))
        {
            edits.replace(link.range.clone(), &page.body()[label]);
        }
        let citations = accepted.records.iter().map(|record| record.span.clone()).collect();
        Answer { answer: edits.apply(page.body()).trim().to_owned(), citations }
    });
    (answer, findings)
}
