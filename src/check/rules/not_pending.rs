use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "not-pending",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Raised,
    explanation: r"The page has no pending task.

Its task was completed or cancelled, or the path is wrong. `llmwiki pending` lists the tasks.",
};
