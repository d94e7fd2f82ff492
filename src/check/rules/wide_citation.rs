use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "wide-citation",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A claim rests on more than 80 lines.

Nobody can check it, and any edit of those lines makes it stale. Cite the few that prove it, or split the claim.",
};
