use crate::lint::{Check, Reporter, Rule, WikiUnderCheck};
use crate::wiki::index;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "index-outdated",
    level: Level::Warning,
    check: Check::Wiki(check),
    explanation: r"`index.md` doesn't list the pages as they are.

Pages were added, removed or retitled by hand, or a merge doubled its lines. `--fix` writes it again. An index that
llmwiki didn't write is never judged or changed.",
};

fn check(subject: &WikiUnderCheck, report: &mut Reporter) {
    let (workspace, pages) = (subject.wiki.workspace, subject.wiki.pages());
    let path = index::path(workspace);
    if workspace.exists(&path) && index::outdated(workspace, &pages).is_some() {
        report.file(&path, 1, "the index doesn't match the pages", "`llmwiki lint --fix` writes it again");
    }
}
