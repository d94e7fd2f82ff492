use super::no_citation;
use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::claims::needs_a_citation;
use crate::evidence::brief;
use crate::wiki::markdown::Heading;
use crate::wiki::names;
use crate::workspace::Level;
use foldhash::HashSet;
use regex::Regex;
use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    name: "uncited-claim",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A sentence that a writer supplied cites nothing.

Nothing shows where it came from, or when it stops being true. A judge reads it beside its paragraph's evidence, and
settles this finding by upholding it. Left out are a person's notes, the overview, questions, code samples, lead-ins
that end in a colon, and lines that only lead to another page.

    Retries stop after three attempts, then the job fails.                      uncited
    Retries stop after three attempts, then the job fails.^[src/http.rs:40-52]  corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    let (applies, hint) = match subject.landing {
        // `no-citation` says it once for the whole body.
        Some(landing) => (!no_citation::cites_nothing(landing), "put ^[path:first-last] after each claim"),
        None => (
            page.is_ours() && !page.began_as_extract() && !page.meta.is_archived(),
            "add ^[path:first-last], and run `llmwiki pin`",
        ),
    };
    if !applies || subject.is_overview() {
        return;
    }
    if subject.landing.is_some() {
        check_unjudged(subject, report);
    }
    // A writer has been told already of what it only hands back.
    let old = subject.freshness.page.claims().iter().filter(|it| subject.landing.is_some() && !it.is_cited());
    let old = HashSet::from_iter(old.map(|claim| claim.id));
    for (at, examined) in subject.claims().iter().enumerate() {
        let claim = examined.claim;
        let is_cited = || {
            let starts = claim.range.start..=claim.range.end;
            !examined.citations.is_empty() || subject.placed().iter().any(|placed| starts.contains(&placed.range.start))
        };
        let is_open = || !is_cited() && examined.verdict.is_none() && !old.contains(&claim.id);
        if needs_a_citation(page, at) && is_open() && !subject.is_by_hand(claim.range.start) {
            let message = format!("this claim has no citation: {}", brief(&claim.text, 80));
            report.page(page, page.line_at(claim.range.start), message, hint).about(&claim.text);
        }
    }
}

/// Statements where no claim can stand, so that no judge would read them: in raw HTML, and in a heading.
fn check_unjudged(subject: &Subject, report: &mut Reporter) {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->|<[^<>]*>").expect("the pattern is valid"));
    const FEWEST_WORDS: usize = 4;
    let (page, scan) = (subject.page, subject.page.scan());
    let is_sentence =
        |heading: &&Heading| heading.text.ends_with(['.', '!', '。']) && scan.marks_in(&heading.range).is_empty();
    for range in scan.html.iter().chain(scan.headings.iter().filter(is_sentence).map(|heading| &heading.range)) {
        let written = &page.body()[range.clone()];
        let is_claim = page.claims().iter().any(|claim| claim.range.start < range.end && range.start < claim.range.end);
        let is_new = !subject.freshness.page.body().contains(written.trim());
        if names::word_count(&TAG.replace_all(written, " ")) >= FEWEST_WORDS && is_new && !is_claim {
            let hint = "write it as a Markdown sentence, with its citation";
            report.page(page, page.line_at(range.start), "no judge reads a statement in HTML or in a heading", hint);
        }
    }
}
