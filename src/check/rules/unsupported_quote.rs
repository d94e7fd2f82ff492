use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::merge_conflict::conflict_line;
use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::evidence::{ProblemKind, Quotation, QuoteIndex, brief};
use crate::wiki::markdown::{self, inline_quotes, one_line};
use crate::workspace::{Level, RelPath};

pub static RULE: Rule = Rule {
    name: "unsupported-quote",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Error),
    check: Check::Page(check),
    explanation: r#"A cited quote is not in its source.

A quote is all of a blockquote but its attribution, or words in quotation marks that a citation covers: five or more,
or fewer that someone is said to have said. Struck-out words are no part of a source.
Wrapping, emphasis and typography are forgiven; a changed word, number, sign or unit is not. `…` may stand for a gap
that holds no negation and joins no two sentences. A quote whose source changed after it was pinned is `stale-page`
instead. At the gate, quoted words that cite nothing and aren't in the evidence are a warning.

    > "Always retry a billing error."^[raw/adr.md:12]   broken
    > "Never retry a billing error."^[raw/adr.md:12]    corrected"#,
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    if let Some(landing) = subject.landing {
        check_uncited(subject, landing, report);
    }
    // Git's last marker reads as a blockquote.
    if page.scan().quotes.is_empty() || page.meta.is_archived() || conflict_line(page).is_some() {
        return;
    }
    for problem in subject.problems(ProblemKind::UnsupportedQuote) {
        let quotes = &page.scan().quotes;
        let quote = quotes.get(quotes.partition_point(|quote| quote.range.start < problem.offset));
        let words = quote.map(|quote| one_line(&page.body()[quote.range.clone()])).unwrap_or_default();
        report.page(page, page.line_at(problem.offset), &problem.fault.message, &problem.fault.hint).about(words);
    }
}

/// With no citation, words in quotation marks may be nobody's, such as a question that a reader would ask. So a writer
/// is only warned.
fn check_uncited(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let (page, scan, sources) = (subject.page, subject.page.scan(), &subject.wiki.sources);
    let shown = LazyCell::new(|| {
        let shown = landing.task.evidence.iter().map(|evidence| &evidence.path);
        let files: BTreeSet<&RelPath> = shown.chain(subject.placed().iter().map(|placed| &placed.span.path)).collect();
        let searchable = |path: &RelPath| sources.get(path).ok().map(|text| QuoteIndex::new(path, &text, text.all()));
        files.into_iter().filter_map(searchable).collect::<Vec<_>>()
    });
    let description = landing
        .after
        .meta
        .description
        .as_ref()
        .filter(|new| subject.freshness.page.meta.description.as_ref() != Some(new));
    let (description, its_scan) = description.map(|text| (text.as_str(), markdown::scan(text))).unwrap_or_default();
    for quote in (0..its_scan.blocks.len()).flat_map(|block| inline_quotes(description, &its_scan, block)) {
        let words = &description[quote.range];
        if shown.iter().all(|file| Quotation::new(words).find(file, 1).is_none()) {
            let message = format!("\"{}\", in the description, is not in the evidence", brief(words, 80));
            report.page(page, 1, message, "copy the words exactly, or leave the quotation marks off");
        }
    }
    let is_checked = |block: usize| scan.quotes.binary_search_by_key(&block, |quote| quote.block).is_ok();
    for block in (0..scan.blocks.len()).filter(|block| !is_checked(*block)) {
        for quote in inline_quotes(page.body(), scan, block) {
            let words = &page.body()[quote.range.clone()];
            let is_kept = subject.freshness.page.body().contains(words);
            if !is_kept && shown.iter().all(|file| Quotation::new(words).find(file, 1).is_none()) {
                let message = format!("\"{}\" cites nothing, and is not in the evidence", brief(words, 80));
                let hint = "cite where it stands, or leave the quotation marks off";
                report.page(page, page.line_at(quote.range.start), message, hint).severity = Level::Warning;
            }
        }
    }
}
