//! The copy of a page that is published. Every part of the site is made from these copies, so what is taken out
//! here is in no page, list or search index.

use foldhash::HashSet;

use super::selection::{Disclosure, Selection};
use crate::evidence::Freshness;
use crate::wiki::markdown::{BlockKind, Link, LinkForm};
use crate::wiki::{Edits, Page, Target, outbound};
use crate::workspace::RelPath;

impl Selection<'_> {
    pub fn published_copy(&self, freshness: &Freshness, left_out: &HashSet<&RelPath>) -> Page {
        let (page, mut edits) = (freshness.page, Edits::default());
        let (scan, end) = (page.scan(), page.body().len());
        let odd_header = page.odd_header().map(|header| 0..header.length);
        let comments = scan.comments.iter().chain(&scan.hidden).cloned().chain(scan.unclosed_hidden.map(|at| at..end));
        odd_header.into_iter().chain(comments).for_each(|range| edits.replace(range, ""));
        self.unlink_private(page, left_out, &mut edits);
        if self.disclosure == Disclosure::Nothing {
            self.drop_private_quotes(freshness, &mut edits);
        }
        let mut copy = page.clone();
        if !page.is_placeholder() {
            copy.edit_body(edits);
        }
        copy
    }

    /// A link to what is left out keeps only the words that its author chose for it.
    fn unlink_private(&self, page: &Page, left_out: &HashSet<&RelPath>, edits: &mut Edits) {
        let body = page.body();
        for found in outbound(self.wiki, page).iter().filter(|found| !found.in_frontmatter) {
            let (target, stand_in) = match &found.resolved.target {
                Target::Page(target) if left_out.contains(target) => (target, "*(a page that is not published)*"),
                Target::File(target) if self.is_private_file(target) => (target, "*(a file that is not published)*"),
                _ => continue,
            };
            let link = &found.link;
            if let Some(item) = item_opened_by(page, link) {
                edits.replace(item, "");
            } else if link.form == LinkForm::Definition {
                edits.replace(link.target_range.clone(), "#");
            } else {
                let title = self.wiki.page(target).map(Page::title);
                let is_own =
                    |label: &&str| !label.is_empty() && !label.contains(target.stem()) && Some(*label) != title;
                let label = link.label.clone().filter(|_| !link.embed).map(|label| body[label].trim()).filter(is_own);
                edits.replace(link.range.clone(), label.unwrap_or(stand_in));
            }
        }
    }

    fn drop_private_quotes(&self, freshness: &Freshness, edits: &mut Edits) {
        let scan = freshness.page.scan();
        let uses = freshness
            .uses()
            .into_iter()
            .filter(|(_, checked)| checked.files().any(|file| self.is_private_source(file)));
        let private: Vec<usize> = uses.map(|(offset, _)| offset).collect();
        // With no citation of its own, a quote on the page of a private document can only be of that document.
        let is_of_private = freshness.page.cited_files().any(|file| self.is_private_source(&file));
        let cites_private = |range: &std::ops::Range<usize>| {
            private.get(private.partition_point(|at| *at < range.start)).is_some_and(|at| *at < range.end)
        };
        for quote in &scan.quotes {
            let block = &scan.blocks[quote.block].range;
            let is_unattributed = scan.marks_in(block).is_empty() || freshness.page.meta.is_archived();
            if cites_private(block) || (is_of_private && is_unattributed) {
                edits.replace(quote.range.clone(), "(a quote of a private source)");
            }
        }
        // Code that follows a citation is a quote too.
        for code in &scan.code_blocks {
            let lead_in = scan.blocks[..scan.blocks.partition_point(|block| block.range.end <= code.start)].last();
            if lead_in.is_some_and(|lead_in| cites_private(&lead_in.range)) {
                edits.replace(code.clone(), "*(code from a private source)*\n");
            }
        }
    }
}

/// The lines of the list item that a link opens. Such an item is an entry for the link's target, and says what that holds.
fn item_opened_by(page: &Page, link: &Link) -> Option<std::ops::Range<usize>> {
    let body = page.body();
    let item = page.scan().block_at(link.range.start).filter(|block| block.kind == BlockKind::ListItem)?;
    if body[item.range.start..link.range.start].contains(char::is_alphanumeric) {
        return None;
    }
    let start = body[..item.range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = body[item.range.end..].find('\n').map_or(body.len(), |newline| item.range.end + newline + 1);
    Some(start..end)
}
