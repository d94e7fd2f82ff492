use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-name",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A claim holds a proper name that none of the page's sources has, nor its title.

It is the mark of something that the writer knew from elsewhere, or made up. Names are told by their capitals, so
scripts that have none are not checked.",
};
