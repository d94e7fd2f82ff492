use super::no_citation;
use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::markdown::BlockKind;
use crate::wiki::{Page, names};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "uncited-claim",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A paragraph or list item on a page that llmwiki wrote cites nothing.

Nothing shows where it came from, or when it stops being true. Left out are a person's notes, the overview, passages
of under eight words, lead-ins that end in a colon, items that open with a link, and sections such as Connections and See also.

    Retries stop after three attempts, then the job fails.                      uncited
    Retries stop after three attempts, then the job fails.^[src/http.rs:40-52]  corrected",
};

const SHORTEST_CLAIM: usize = 8;
const SIGNPOSTS: &[&str] = &["connections", "see also", "related", "related pages", "open questions", "gaps"];

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    let (applies, hint) = match subject.landing {
        // `no-citation` says it once for the whole body.
        Some(landing) => (!no_citation::cites_nothing(landing), "put ^[path:first-last] after each claim"),
        None => (page.is_ours() && !page.meta.is_archived(), "add ^[path:first-last], and run `llmwiki pin`"),
    };
    if !applies || subject.is_overview() {
        return;
    }
    for block in
        page.scan().blocks.iter().enumerate().filter(|(at, _)| needs_a_citation(page, *at)).map(|(_, block)| block)
    {
        // A lead-in's citation may cover it.
        let claims = subject.claims();
        let first = claims.partition_point(|examined| examined.claim.range.end <= block.range.start);
        let in_block = claims[first..].iter().map(|examined| &examined.claim).take_while(|it| it.block == block.range);
        if let Some(claim) = in_block.filter(|it| !it.is_cited()).find(|it| !subject.is_by_hand(it.range.start)) {
            report.page(page, page.line_at(block.range.start), "this claim has no citation", hint).about(&claim.text);
        }
    }
}

/// Whether a block says enough to need a citation, and has none of its own.
fn needs_a_citation(page: &Page, at: usize) -> bool {
    let (scan, block) = (page.scan(), &page.scan().blocks[at]);
    if !matches!(block.kind, BlockKind::Paragraph | BlockKind::ListItem) || !scan.marks_in(&block.range).is_empty() {
        return false;
    }
    let text = page.body()[block.range.clone()].trim_matches(['*', '_', ' ']);
    let is_lead_in =
        text.ends_with([':', '：']) || scan.blocks.get(at + 1).is_some_and(|next| next.kind == BlockKind::Blockquote);
    let is_signpost = |heading: &str| SIGNPOSTS.iter().any(|name| heading.trim().eq_ignore_ascii_case(name));
    let points_elsewhere = text.starts_with(['[', '!', '%'])
        || text.starts_with("See ")
        || scan.heading_before(block.range.start).is_some_and(|heading| is_signpost(&heading.text));
    !is_lead_in && !points_elsewhere && names::word_count(text) >= SHORTEST_CLAIM
}
