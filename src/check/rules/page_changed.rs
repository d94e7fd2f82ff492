use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "page-changed",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Raised,
    explanation: r"Someone edited the page after its task was staged, or its proposal was written.

The writer never saw the edit, and the body would undo it. Any edit of the body counts, be it only a link.
`llmwiki synth` stages the task again. `complete --force` goes on, and keeps the edit in `.llmwiki/history/`.",
};
