use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::LinkState;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "loose-link",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A link finds its page only by title, alias or slug, or a Markdown link only by file name.

llmwiki follows it. GitHub doesn't, and Obsidian follows only the last kind. `--fix` writes the file's name or path,
and keeps the words shown.

    See [[Retry policy]].                loose, if the file is retry-policy.md
    See [[retry-policy|Retry policy]].   corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    for outbound in subject.links().iter().filter(|link| link.state == LinkState::Loose) {
        if let Some(target) = outbound.resolved.path() {
            let message = format!(
                "\"{}\" finds {target} only by its title, an alias, its slug or part of its path",
                outbound.link.name()
            );
            report
                .page(subject.page, outbound.line, message, "`llmwiki lint --fix` writes its file name or path")
                .about(outbound.link.name());
        }
    }
}
