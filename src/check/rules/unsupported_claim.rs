use crate::check::doubts::report_doubts;
use crate::check::rule::{Check, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "unsupported-claim",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Warning),
    check: Check::Page(report_doubts),
    explanation: r"A judge read a claim beside its cited lines, and found that they don't bear it out.

The page's state is then `unsupported`, and the claim is marked wherever it is shown. `llmwiki synth` stages one repair.
After that, correct or delete the claim yourself. The verdict lapses when the claim's words or its evidence change, and
`llmwiki verify --force PAGE` asks again.",
};
