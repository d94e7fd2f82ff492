use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unknown-identifier",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"Inline code, a qualified name or a path that the sources don't have, or no longer have.

It is the commonest sign of an invented name, and of one that was renamed since. A name that only a changelog or other
prose still has doesn't count for a page about code. At the gate, one that stands only in a file that the page doesn't
cite is `info`.",
};
