//! Merging two branches' versions of a page: prose by the sentence, and bookkeeping by what it means.
//! A citation always keeps the pin of the side whose words it backs, so no merge makes a stale claim fresh.

mod citations;
mod doubled;
mod keys;
mod markers;
mod prose;

pub use doubled::settle_doubles;

use self::citations::Citations;
use crate::check::rules::merge_conflict::conflict_line;
use crate::wiki::Page;
use crate::workspace::{RelPath, Workspace, decode};

/// The versions of one thing.
#[derive(Clone, Copy)]
struct Sides<T> {
    /// `None` if the two have no known ancestor.
    base: Option<T>,
    ours: T,
    theirs: T,
}

impl<T> Sides<T> {
    fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: self.base.map(&mut change), ours: change(self.ours), theirs: change(self.theirs) }
    }
}

impl<T: PartialEq> Sides<T> {
    /// The side that changed, unless both did and differ.
    fn settled(self) -> Option<T> {
        match self.base {
            _ if self.ours == self.theirs => Some(self.ours),
            Some(base) if base == self.ours => Some(self.theirs),
            Some(base) if base == self.theirs => Some(self.ours),
            _ => None,
        }
    }
}

pub struct Merged {
    pub text: String,
    pub has_conflicts: bool,
}

/// `None` if a side's frontmatter can't be read, or it already holds a conflict.
pub fn merge_page(path: &RelPath, base: Option<&str>, ours: &str, theirs: &str) -> Option<Merged> {
    let read = |text: &str| Page::new(path, text.replace("\r\n", "\n"));
    let is_sound = |page: &Page| page.bad_frontmatter.is_none() && conflict_line(page).is_none();
    let (base, newline) = (base.map(read).filter(is_sound), Page::new(path, ours.to_owned()).newline());
    let (ours, mut theirs) = (read(ours), read(theirs));
    if !is_sound(&ours) || !is_sound(&theirs) {
        return None;
    }
    citations::rename_clashes(base.as_ref(), &ours, &mut theirs);
    let pages = Sides { base: base.as_ref(), ours: &ours, theirs: &theirs };
    let mut pieces = prose::merge(pages);
    let citations = Citations::choose(pages, &mut pieces);
    let mut page = ours.clone();
    page.set_body(&prose::write(&pieces));
    let disputed = keys::merge(pages, &mut page);
    citations.store(pages, &mut page);
    let has_conflicts = !disputed.is_empty() || pieces.iter().any(prose::Piece::is_conflict);
    Some(Merged { text: keys::with_conflicts(pages, &page, &disputed).replace('\n', newline), has_conflicts })
}

/// The page with as much of Git's conflicts resolved as can be. The sides are read from its markers, so what a person
/// has already mended stays.
pub fn resolve_conflicts(workspace: &Workspace, page: &Page) -> Option<Page> {
    conflict_line(page)?;
    let sides = markers::sides(page.text())?;
    let ancestor = || decode(workspace.git().ok()?.file_at(":1", &page.path)?).ok();
    let merged = merge_page(&page.path, ancestor().or(sides.base).as_deref(), &sides.ours, &sides.theirs)?;
    Some(page.with_text(merged.text)).filter(|merged| !markers::differ_only_in_labels(merged.text(), page.text()))
}

#[cfg(test)]
mod tests;
