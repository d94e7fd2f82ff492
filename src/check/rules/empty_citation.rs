use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "empty-citation",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A claim cites only page markers, headings or punctuation.

Such lines exist and prove nothing. Cite the lines that say it.",
};
