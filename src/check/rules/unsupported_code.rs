use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-code",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A cited code block holds lines that its source doesn't.

Layout and added comments don't count, and `…` may stand for a gap. A diagram is not checked, nor a block that no
citation covers, so an example of your own takes none.",
};
