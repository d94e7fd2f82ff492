use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-claim",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A judge read a claim beside its cited lines, and found that they don't bear it out.

`llmwiki verify` stores that verdict, and `llmwiki synth` then stages a repair. The verdict lapses when the claim's words
or its evidence change. `llmwiki verify --force PAGE` asks again.",
};
