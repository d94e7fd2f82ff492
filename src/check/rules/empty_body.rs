use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "empty-body",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Raised,
    explanation: r"The body holds nothing but blanks and comments.

Write the page as the prompt asks, or drop the task with `llmwiki cancel`.",
};
