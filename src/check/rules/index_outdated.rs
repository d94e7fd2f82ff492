use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::WikiSubject;
use crate::wiki::index;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "index-outdated",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Wiki(check),
    explanation: r"`index.md` doesn't list the pages as they are.

Pages were added, removed or retitled by hand, or a merge doubled its lines. `--fix` writes it again. An index that
llmwiki didn't write is never judged or changed, and nor is that of a branch other than the default one.",
};

fn check(subject: &WikiSubject, report: &mut Reporter) {
    let (workspace, pages) =
        (subject.wiki.workspace, Vec::from_iter(subject.pages.iter().map(|freshness| freshness.page)));
    let path = index::path(workspace);
    let is_outdated = || {
        if subject.is_whole {
            index::outdated(workspace, &pages).is_some()
        } else {
            index::misstates(workspace, &pages)
        }
    };
    if (subject.is_judged)(&path) && workspace.exists(&path) && is_outdated() && !workspace.is_on_side_branch() {
        report.file(&path, 1, "the index doesn't match the pages", "`llmwiki lint --fix` writes it again");
    }
}
