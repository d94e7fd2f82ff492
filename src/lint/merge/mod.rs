//! Merging two branches' versions of a page: prose by the sentence, and bookkeeping by what it means.
//! A citation always keeps the pin of the side whose words it backs, so no merge makes a stale claim fresh.

mod citations;
mod comments;
mod doubled;
mod keys;
mod markers;
mod pins;
mod prose;

use foldhash::HashSet;

use self::citations::Citations;
use crate::check::rules::merge_conflict::conflict_line;
use crate::wiki::{Page, Snapshot};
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
    comments::carry_over(pages, &mut page);
    let page = pins::restore(&page, [&ours, &theirs]).unwrap_or(page);
    let has_conflicts = !disputed.is_empty() || pieces.iter().any(prose::Piece::is_conflict);
    Some(Merged { text: keys::with_conflicts(pages, &page, &disputed).replace('\n', newline), has_conflicts })
}

/// The pages among these that a merge has left unfinished, with as much put right as can be.
pub fn finish_merge(wiki: &Snapshot, pages: &[&Page]) -> Vec<Page> {
    let unmerged = wiki.workspace.git().and_then(|git| git.unmerged()).unwrap_or_default();
    let unmerged = HashSet::from_iter(&unmerged);
    let finish = |page: &&Page| {
        let stages = unmerged.contains(&page.path).then(|| stages(wiki.workspace, &page.path)).flatten();
        let settled = match conflict_line(page) {
            Some(_) => resolve_conflicts(page, stages.as_ref()),
            None => doubled::settle_doubles(wiki, page),
        };
        let Some(Sides { ours, theirs, .. }) = stages else { return settled };
        let [ours, theirs] = [ours, theirs].map(|text| Page::new(&page.path, text));
        pins::restore(settled.as_ref().unwrap_or(page), [&ours, &theirs]).or(settled)
    };
    pages.iter().filter_map(finish).collect()
}

/// The versions that Git keeps of a file until its conflict is marked as resolved.
fn stages(workspace: &Workspace, path: &RelPath) -> Option<Sides<String>> {
    let git = workspace.git().ok()?;
    let [base, ours, theirs] = [":1", ":2", ":3"].map(|stage| decode(git.file_at(stage, path)?).ok());
    Some(Sides { base, ours: ours?, theirs: theirs? })
}

/// Once a person has mended any of it, the sides are read from its markers, so that this stays.
fn resolve_conflicts(page: &Page, stages: Option<&Sides<String>>) -> Option<Page> {
    let marked = markers::sides(page.text())?;
    let sides = stages.filter(|stages| markers::is_as_git_left_it(&marked, stages)).unwrap_or(&marked);
    let base = stages.and_then(|stages| stages.base.as_deref()).or(marked.base.as_deref());
    let merged = merge_page(&page.path, base, &sides.ours, &sides.theirs)?;
    Some(page.with_text(merged.text.replace("\r\n", "\n").replace('\n', page.newline())))
        .filter(|merged| !markers::differ_only_in_labels(merged.text(), page.text()))
}

#[cfg(test)]
mod tests;
