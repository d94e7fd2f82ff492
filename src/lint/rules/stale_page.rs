use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "stale-page",
    level: Level::Warning,
    check: Check::Page(check),
    explanation: r"A page's evidence has changed, so some of its claims may no longer hold.

Cited text was edited or is gone, the page's document changed, the page names a file that its evidence has left, or
its `stale_after` has passed. `llmwiki stale` shows each claim beside the change. `llmwiki synth` stages a refresh,
and `llmwiki pin --force PAGE` records that the claims still hold.",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let (page, freshness) = (subject.page, subject.freshness);
    if freshness.is_stale() {
        let line = freshness
            .citations
            .iter()
            .find(|checked| checked.is_doubtful())
            .map_or(1, |checked| checked.citation.line(page));
        report.page(page, line, freshness.explanation(), freshness.next_step());
    }
}
