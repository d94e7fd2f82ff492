//! Which side's footnote each citation of a merged body gets.

use foldhash::HashSet;

use super::Sides;
use crate::wiki::Page;

/// `page` has the merged body, without the footnotes that are only a citation's link.
pub fn merge(pages: Sides<&Page>, page: &mut Page) {
    let used: HashSet<&str> = [pages.ours, pages.theirs]
        .iter()
        .flat_map(|side| &side.scan().footnotes)
        .map(|footnote| footnote.label.as_str())
        .filter(|label| !page.uses_of(label).is_empty() && !page.defines(label))
        .collect();
    let claims = pages.map(|side| side.claims_by_footnote(side.claims()));
    let is_theirs = |label: &&str| {
        let spans =
            pages.map(|side| side.citations().iter().find(|it| it.label() == Some(label)).and_then(|it| it.span()));
        let words = claims.as_ref().map(|claims| claims.get(label));
        // Where both moved it, the side that wrote new words has seen the newer text.
        match spans.clone().settled().flatten() {
            _ if !pages.ours.defines(label) => true,
            Some(span) => Some(span) != spans.ours,
            None => words.settled().is_some_and(|settled| settled != words.ours),
        }
    };
    let theirs = used.iter().copied().filter(is_theirs).collect();
    page.set_body(&format!("{}{}", page.body(), pages.ours.footnotes_among(&used)));
    page.copy_footnotes(pages.theirs, &theirs);
}
