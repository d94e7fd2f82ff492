use foldhash::HashSet;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{HandTextPolicy, Landing, Subject};
use crate::claims::{Loss, LossKind};
use crate::evidence::{Freshness, backed_claims, brief};
use crate::source::SpanSet;
use crate::wiki::TaskKind;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "dropped-text",
    on_pages: None,
    on_drafts: Some(Level::Warning),
    check: Check::Landing(check),
    explanation: r"The body changes or drops a person's text, or drops a writer's paragraph that was not in doubt.

A person's words, numbers, link targets and code must land exactly, in their order; only wrapping and emphasis may
change. Any other body is refused. Where that text is itself in doubt, or with `complete --propose`, the body becomes a
proposal for `llmwiki review`. `complete --force` goes on, and keeps the old page in `.llmwiki/history/`.

For a writer's paragraph it is a warning: none of its sentences is left, and its evidence is no longer cited. So is
a change to cited text on a page that nothing says who wrote.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    // After an edit that the writer never saw, `page-changed` says it all.
    if landing.is_outdated && landing.policy != HandTextPolicy::Force {
        return;
    }
    for loss in &landing.hand_text.losses {
        let (severity, hint) = match landing.policy {
            HandTextPolicy::Refuse => (
                Level::Error,
                "hand their text back word for word; if it is out of date, `complete --propose` puts your change up for review",
            ),
            HandTextPolicy::Review => (Level::Info, "a person decides, with `llmwiki review`"),
            HandTextPolicy::Force => (Level::Warning, "the page as it was is kept in .llmwiki/history"),
        };
        report.page(subject.page, 1, describe(loss), hint).severity = severity;
    }
    for Loss { page, line, text, .. } in &landing.hand_text.possible_losses {
        let message =
            format!("the body changes what a person may have written at {page}:{line}: \"{}\"", brief(text, 200));
        report.page(subject.page, 1, message, "nothing had put it in doubt: hand it back word for word");
    }
    let is_mended = landing.task.kind == TaskKind::Repair && landing.merged.is_none();
    // A repair may remove what it was asked to mend, and a real writer is meant to replace an extract.
    let own = (!is_mended && subject.freshness.page.record.extract.is_none()).then_some(subject.freshness);
    for old in own.into_iter().chain(landing.merged) {
        let losses = || landing.hand_text.losses.iter().chain(&landing.hand_text.possible_losses);
        let is_reported = |line: &usize| losses().any(|it| it.page == old.page.path && it.line == *line);
        for (line, text) in dropped_paragraphs(old, landing).into_iter().filter(|(line, _)| !is_reported(line)) {
            let message =
                format!("the body leaves out the text at {}:{line}: \"{}\"", old.page.path, brief(&text, 200));
            report.page(
                subject.page,
                1,
                message,
                "nothing had put it in doubt: restore it, unless you meant to drop it",
            );
        }
    }
}

fn describe(Loss { kind, page, line, text, .. }: &Loss) -> String {
    let (place, text) = (format!("{page}:{line}"), brief(text, 200));
    match kind {
        LossKind::ChangedOrDropped => {
            format!("the body changes or leaves out what a person wrote at {place}: \"{text}\"")
        }
        LossKind::Reordered => format!("the body changes the order of what a person wrote at {place}: \"{text}\""),
        LossKind::CitationDropped => {
            format!("the body drops the citation of what a person wrote at {place}: \"{text}\"")
        }
        LossKind::Restored => format!("the body brings back what a person corrected or removed in {page}: \"{text}\""),
    }
}

/// The line and the words of each cited paragraph of which neither a sentence nor a cited line is left.
fn dropped_paragraphs(old: &Freshness, landing: &Landing) -> Vec<(usize, String)> {
    let kept: HashSet<&String> = landing.after.claims().iter().map(|claim| &claim.text).collect();
    let still_cited = SpanSet::new(landing.records.iter().map(|record| &record.span));
    let mut dropped = Vec::new();
    for paragraph in backed_claims(old).chunk_by(|a, b| a.claim.block == b.claim.block) {
        let citations = Vec::from_iter(paragraph.iter().flat_map(|backed| &backed.citations));
        let is_accounted_for = paragraph.iter().any(|backed| kept.contains(&backed.claim.text))
            || citations
                .iter()
                .any(|it| it.is_doubtful() || it.now.as_ref().is_some_and(|now| still_cited.overlaps(now)));
        if !citations.is_empty() && !is_accounted_for {
            let words = Vec::from_iter(paragraph.iter().map(|backed| backed.claim.text.as_str())).join(" ");
            dropped.push((old.page.line_at(paragraph[0].claim.range.start), words));
        }
    }
    dropped
}
