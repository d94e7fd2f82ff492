use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::workspace::{Level, record_of};

pub static RULE: Rule = Rule {
    name: "lost-record",
    on_pages: Some(Level::Error),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A page's record is missing or damaged, or Git would leave it behind.

The record lies in `.llmwiki/` beside the page, and holds its pins, verdicts and authors. Without it nothing says
whether the page is stale. Commit the two together. A copy of a page has no record until `llmwiki pin` gives it one.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let (page, workspace, record) = (subject.page, subject.wiki.workspace, record_of(&subject.page.path));
    if let Some(error) = page.unreadable_record() {
        report.page(page, 1, format!("it {}", error.cause), error.hint());
    } else if workspace.is_git_ignored(&record) && !workspace.is_git_ignored(&page.path) && workspace.exists(&record) {
        let hint = "run `llmwiki lint --fix`; if a rule of yours ignores it, `llmwiki init` adds an exception";
        report.page(page, 1, format!("Git ignores its record, {record}"), hint);
    }
}
