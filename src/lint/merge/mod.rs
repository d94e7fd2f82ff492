//! Merging two branches' versions of a page: prose by the sentence, frontmatter by the key, and footnotes by the id.
//! Their records need no help, since any mix of two records' lines is a record, and vouches for no more than they did.

mod comments;
mod footnotes;
mod keys;
mod markers;
mod prose;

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

    fn as_ref(&self) -> Sides<&T> {
        Sides { base: self.base.as_ref(), ours: &self.ours, theirs: &self.theirs }
    }
}

impl<T: PartialEq + Clone> Sides<Vec<T>> {
    /// What both kept, and what either added.
    fn union(self) -> Vec<T> {
        let Self { base, ours, theirs } = self;
        let base = base.unwrap_or_default();
        let kept = ours.iter().filter(|item| theirs.contains(item) || !base.contains(item));
        kept.chain(theirs.iter().filter(|item| !ours.contains(item) && !base.contains(item))).cloned().collect()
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
    let newline = Page::new(path, ours.to_owned()).newline();
    let sides = Sides { base: base.map(read).filter(is_sound), ours: read(ours), theirs: read(theirs) };
    if !is_sound(&sides.ours) || !is_sound(&sides.theirs) {
        return None;
    }
    let split = sides.map(|page| page.split_for_merge());
    let pages = split.as_ref().map(|(page, _)| page);
    let pieces = prose::merge(pages);
    let mut page = pages.ours.clone();
    page.set_body(&prose::write(&pieces));
    footnotes::merge(pages, &mut page);
    let disputed = keys::merge(pages, &mut page);
    comments::carry_over(pages, &mut page);
    let lines = split.as_ref().map(|(_, lines)| Vec::from_iter(lines.lines().filter(|line| !line.is_empty())));
    page.hold_record_lines(&lines.union().join("\n"));
    let has_conflicts = !disputed.is_empty() || pieces.iter().any(prose::Piece::is_conflict);
    Some(Merged { text: keys::with_conflicts(pages, &page, &disputed).replace('\n', newline), has_conflicts })
}

/// The pages among these that a merge has left unfinished, with as much put right as can be.
pub fn finish_merge(wiki: &Snapshot, pages: &[&Page]) -> Vec<Page> {
    let finish = |page: &&Page| match conflict_line(page) {
        Some(_) => resolve_conflicts(page, stages(wiki.workspace, &page.path).as_ref()),
        None => page.record.has_conflict.then(|| Page::clone(page)),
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
