use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-number",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A claim holds a number, date or version that isn't in or beside its cited lines.

Any spelling and any equal unit will do: `three` for `3`, `2 s` for `2000 ms`. Beside means within three lines, in the
heading above, or in the file's name. A sum of the writer's own is doubted too, until `llmwiki verify` upholds it.

    It exits with code 64.^[src/main.rs:12]   the line says 2
    It exits with code 2.^[src/main.rs:12]    corrected",
};
