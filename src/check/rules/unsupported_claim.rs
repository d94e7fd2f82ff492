use crate::check::rule::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unsupported-claim",
    on_pages: None,
    on_drafts: None,
    check: Check::Raised,
    explanation: r"A model that read a claim beside its cited lines found that they don't bear it out.

`llmwiki maintain check-page PAGE` reports it. Correct the claim, or cite the lines that do support it.",
};
