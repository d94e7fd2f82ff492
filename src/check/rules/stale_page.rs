use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::Reason;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "stale-page",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A page's evidence has changed, so some of its claims may no longer hold.

Cited text was edited or is gone, the page's document changed, the page names a file that its evidence has left, or
its `stale_after` has passed. `llmwiki stale` shows each claim beside the change. `llmwiki synth` stages a refresh,
and `llmwiki pin --force PAGE` records that the claims still hold.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let (page, freshness) = (subject.page, subject.freshness);
    if freshness.is_stale() {
        let line = freshness
            .citations
            .iter()
            .find(|checked| checked.is_doubtful())
            .map_or(1, |checked| checked.citation.line(page));
        // One finding stands for all that is stale, so mending a part of it leaves an old finding.
        let citations = freshness
            .citations
            .iter()
            .filter(|checked| checked.is_doubtful())
            .map(|checked| checked.citation.identity());
        let of_the_page =
            freshness.reasons.iter().filter(|reason| !matches!(reason, Reason::CitationChanged | Reason::CitationGone));
        let about = citations.chain(of_the_page.map(|reason| format!("{reason:?}"))).collect();
        report.page(page, line, freshness.explanation(), freshness.next_step()).about = about;
    }
}
