use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "outdated-mention",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Raised,
    explanation: r"A doc outside the wiki names something that the repository had when the line was written, and has no longer.

That is a path, a symbol, a flag, a setting, a variable or a command. `llmwiki drift` reports these, and the hook those
that a commit brings in.",
};
