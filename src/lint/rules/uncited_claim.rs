use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::wiki::markdown::{BlockKind, Scan};
use crate::wiki::names;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "uncited-claim",
    level: Level::Warning,
    check: Check::Page(check),
    explanation: r"A paragraph or list item on a page that llmwiki wrote cites nothing.

Nothing shows where it came from, or when it stops being true. Left out are the overview, passages of under eight
words, lead-ins that end in a colon, items that open with a link, and sections such as Connections and See also.

    Retries stop after three attempts, then the job fails.                      uncited
    Retries stop after three attempts, then the job fails.^[src/http.rs:40-52]  corrected",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let page = subject.page;
    if page.meta.is_ours()
        && !page.meta.is_archived()
        && page.path != names::overview_path(&subject.wiki.workspace.config)
    {
        for offset in uncited_claims(page.body(), page.scan()) {
            report.page(
                page,
                page.line_at(offset),
                "this claim has no citation",
                "add ^[path:first-last], and run `llmwiki pin`",
            );
        }
    }
}

const SHORTEST_CLAIM: usize = 8;
const SIGNPOSTS: &[&str] = &["connections", "see also", "related", "related pages", "open questions", "gaps"];

/// Where the passages start that make a claim and cite nothing.
pub fn uncited_claims(body: &str, scan: &Scan) -> Vec<usize> {
    let is_uncited = |at: &usize| {
        let block = &scan.blocks[*at];
        if !matches!(block.kind, BlockKind::Paragraph | BlockKind::ListItem) || !scan.marks_in(&block.range).is_empty()
        {
            return false;
        }
        let text = body[block.range.clone()].trim_matches(['*', '_', ' ']);
        let is_signpost = |heading: &str| SIGNPOSTS.iter().any(|name| heading.trim().eq_ignore_ascii_case(name));
        let introduces_quote = scan.blocks.get(at + 1).is_some_and(|next| next.kind == BlockKind::Blockquote);
        names::word_count(text) >= SHORTEST_CLAIM
            && !(text.ends_with([':', '：'])
                || text.starts_with(['[', '!', '%'])
                || text.starts_with("See ")
                || introduces_quote)
            && !scan.heading_before(block.range.start).is_some_and(|heading| is_signpost(&heading.text))
    };
    (0..scan.blocks.len()).filter(is_uncited).map(|at| scan.blocks[at].range.start).collect()
}
