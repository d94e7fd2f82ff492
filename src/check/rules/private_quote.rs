use foldhash::HashSet;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::PlacedCitation;
use crate::source::Span;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "private-quote",
    on_pages: None,
    on_drafts: Some(Level::Info),
    check: Check::Page(check),
    explanation: r"The body quotes a source that Git ignores, in a page that Git would track.

Those words go wherever the repository goes. Read the page before you commit it.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let (page, scan) = (subject.page, subject.page.scan());
    let mut private = subject.wiki.workspace.private_among(subject.placed().iter().map(|placed| &placed.span.path));
    if private.is_empty()
        || subject.wiki.workspace.is_private_page(&page.path)
        || subject.wiki.workspace.is_private(&page.path)
    {
        return;
    }
    let quoting: HashSet<usize> = scan.quotes.iter().map(|quote| scan.blocks[quote.block].range.start).collect();
    for PlacedCitation { span: Span { path, .. }, range, .. } in subject.placed() {
        let backs_a_quote =
            scan.block_at(range.start.saturating_sub(1)).is_some_and(|block| quoting.contains(&block.range.start));
        if backs_a_quote && private.remove(path) {
            let message = format!("this quotes {path}, which Git ignores, in a page that Git would track");
            report.page(page, page.line_at(range.start), message, "read the page before you commit it");
        }
    }
}
