use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::{CitationState, DocumentState};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unavailable-source",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A page rests on a file that isn't in this clone, so its claims can't be checked here.

The file is absent and git-ignored, such as a teammate's transcript; or it is a commit that a shallow clone lacks; or
another tool listed it under `sources` with no claim citing it. The page is not stale.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let (page, freshness) = (subject.page, subject.freshness);
    let absent = freshness.citations.iter().filter(|checked| checked.state == CitationState::Unavailable);
    let line = absent.clone().next().map_or(1, |first| first.citation.line(page));
    let document =
        freshness.documents().filter(|(_, state)| **state == DocumentState::Unavailable).map(|(path, _)| path);
    let files: std::collections::BTreeSet<_> =
        absent.filter_map(|checked| checked.citation.path.as_ref()).chain(document).collect();
    if let Some(first) = files.first() {
        let message = match files.len() {
            1 => format!("{first} is not available here"),
            count => format!("{first} and {} more are not available here", count - 1),
        };
        report.page(page, line, message, "check the page in a clone that has its sources");
    }
}
