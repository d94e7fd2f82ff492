use crate::lint::LinkState;
use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "loose-link",
    level: Level::Warning,
    check: Check::Page(check),
    explanation: r"A link finds its page only by title, alias or slug.

llmwiki follows it; Obsidian and GitHub don't. `--fix` writes the page's file name and keeps the words shown.

    See [[Retry policy]].                loose, if the file is retry-policy.md
    See [[retry-policy|Retry policy]].   corrected",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    for outbound in subject.links.iter().filter(|link| link.state == LinkState::Loose) {
        if let Some(target) = outbound.page() {
            let message =
                format!("\"{}\" finds {target} only by its title, an alias or its slug", outbound.link.name());
            report.page(subject.page, outbound.line, message, "`llmwiki lint --fix` writes its file name");
        }
    }
}
