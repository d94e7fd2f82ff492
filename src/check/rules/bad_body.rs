use super::merge_conflict::conflict_line;
use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::wiki::{find_sentinel, markdown};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "bad-body",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Landing(check),
    explanation: r"The body can't be stored as a page.

It is not text, or is too large; or it holds a sentinel or a merge conflict, or ends inside a code fence or a comment.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let page = subject.page;
    if let Some(offset) = find_sentinel(page.body(), page.scan()) {
        let hint = "remove that comment; to mention one, put it in backticks";
        report.page(page, page.line_at(offset), "the body holds an llmwiki-pending sentinel", hint);
    }
    if let Some(line) = conflict_line(page) {
        report.page(page, line, "the body holds a merge conflict", "keep one side, and remove the markers");
    }
    if leaves_block_open(landing.after.body()) {
        let message = "the body ends inside a code fence or a comment, which would swallow its footnotes";
        report.page(page, page.line_at(page.body().trim_end().len()), message, "close it");
    }
}

fn leaves_block_open(body: &str) -> bool {
    let probe = format!("{body}\n[^probe]: x\n");
    markdown::scan(&probe).footnotes.last().is_none_or(|last| last.range.start <= body.len())
}
