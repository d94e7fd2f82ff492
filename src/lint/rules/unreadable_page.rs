use crate::lint::{Check, Reporter, Rule, WikiUnderCheck};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unreadable-page",
    level: Level::Error,
    check: Check::Wiki(check),
    explanation: r"A page can't be read, so nothing in it was checked.

It is binary, in a legacy encoding, over 8 MB, a symbolic link, or not permitted. UTF-8 is read, and so is UTF-16
with a byte order mark.",
};

fn check(subject: &WikiUnderCheck, report: &mut Reporter) {
    for error in subject.wiki.unreadable() {
        report.file(&error.path, 1, format!("it {}", error.cause), error.hint());
    }
}
