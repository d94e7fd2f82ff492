use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "uuid-mismatch",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Raised,
    explanation: r"The page is waiting for another task.

It was staged again, because it or its evidence changed. Write from the prompt that `llmwiki pending` lists for it.",
};
