use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::WikiSubject;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unreadable-page",
    on_pages: Some(Level::Error),
    on_drafts: None,
    check: Check::Wiki(check),
    explanation: r"A page can't be read, so nothing in it was checked.

It is binary, in a legacy encoding, over 8 MB, a symbolic link, or not permitted. UTF-8 is read, and so is UTF-16
with a byte order mark.",
};

fn check(subject: &WikiSubject, report: &mut Reporter) {
    for error in subject.wiki.unreadable_so_far() {
        report.file(&error.path, 1, format!("it {}", error.cause), error.hint());
    }
}
