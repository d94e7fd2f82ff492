//! Changes to a page that touch nothing else in it, and saving the result.

use std::ops::Range;

use anyhow::Result;
use uuid::Uuid;

use super::{Page, SENTINEL};
use crate::wiki::Edits;
use crate::wiki::page::frontmatter::{Changes, Frontmatter};
use crate::wiki::page::meta::keys;
use crate::wiki::tasks::task::Task;
use crate::wiki::tasks::verdict::Verdict;
use crate::workspace::{Cause, Lock, PAGE_LIMIT, RelPath, fault};

impl Page {
    /// Changes the frontmatter, and reads it again once at the end.
    pub fn edit(&mut self, change: impl FnOnce(&mut Frontmatter)) {
        let newline = self.newline();
        let changes = self.changes.as_deref().cloned();
        let changes = changes.unwrap_or_else(|| Changes { yaml_before: self.yaml().to_owned(), ..Changes::default() });
        let mut editor = Frontmatter { yaml: self.yaml().to_owned(), newline, changes };
        change(&mut editor);
        if editor.yaml == self.yaml() {
            return;
        }
        if let Some(header) = self.odd_header() {
            editor.changes.obstacle = Some(header.fault());
        }
        self.changes = Some(editor.changes.into());
        match self.yaml.clone() {
            Some(_) if editor.yaml.is_empty() => self.text.replace_range(..self.frontmatter_length(), ""),
            Some(range) => self.text.replace_range(range, &editor.yaml),
            None => self.text.insert_str(0, &format!("---{newline}{}---{newline}", editor.yaml)),
        }
        self.find_parts();
        self.read_meta();
    }

    /// Replaces the body with text whose lines end in `\n`, keeping the page's own line endings.
    pub fn set_body(&mut self, body: &str) {
        self.splice(self.sentinel_line.end..self.text.len(), &body.replace('\n', self.newline()));
    }

    pub fn edit_body(&mut self, edits: Edits) {
        if !edits.is_empty() {
            self.splice(self.sentinel_line.end..self.text.len(), &edits.apply(self.body()));
        }
    }

    pub fn set_task(&mut self, uuid: Uuid, task: &Task) {
        self.splice(self.sentinel_line.clone(), &format!("<!-- {SENTINEL} {uuid} -->{}", self.newline()));
        self.edit(|frontmatter| frontmatter.set(keys::TASK, task));
    }

    /// Each has a line of its own, so that branches which judge different claims can be merged.
    pub fn set_verdicts(&mut self, verdicts: &[Verdict]) {
        if verdicts != self.meta.verdicts {
            self.edit(|frontmatter| frontmatter.set_lines(keys::VERDICTS, verdicts));
        }
    }

    pub fn clear_task(&mut self) {
        self.splice(self.sentinel_line.clone(), "");
        self.edit(|frontmatter| frontmatter.remove(keys::TASK));
    }

    fn splice(&mut self, range: Range<usize>, text: &str) {
        let unended =
            range.start > 0 && !self.text[..range.start].ends_with('\n') && self.sentinel_line.end == range.start;
        let gap = if unended && !text.is_empty() { self.newline() } else { "" };
        self.text.replace_range(range, &format!("{gap}{text}"));
        (self.scan, self.anchors, self.uses) = Default::default();
        self.find_parts();
    }

    /// Fails if llmwiki could not read this page back, or if an edit would damage its frontmatter.
    pub fn check_storable(&self) -> Result<()> {
        if self.text.len() as u64 > PAGE_LIMIT {
            return Err(Cause::TooLarge { limit: PAGE_LIMIT }.at(&self.path).into());
        }
        match self.changes.as_ref().and_then(|changes| changes.damage(self.yaml())) {
            Some(damage) => {
                Err(fault(format!("the frontmatter of {} can't be stored: {}", self.path, damage.message), damage.hint))
            }
            None => Ok(()),
        }
    }

    /// Writes the page, and says whether that changed the file.
    pub fn save(&self, lock: &Lock) -> Result<bool> {
        self.save_as(lock, &self.path)
    }

    pub fn save_as(&self, lock: &Lock, file: &RelPath) -> Result<bool> {
        self.check_storable()?;
        let mut text = if self.has_bare_returns { self.text.replace('\n', "\r") } else { self.text.clone() };
        if self.has_bom {
            text.insert(0, '\u{feff}');
        }
        lock.write(file, text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wiki::TaskKind;

    #[test]
    fn staging_and_cancelling_restores_every_byte() {
        for text in ["Body.\n", "---\r\nmine: 1.50 # why\r\n---\r\n\r\nBody.", "", "\n\n# Title\n"] {
            let mut page = Page::new(&"wiki/a.md".into(), text.into());
            let task = Task::new(TaskKind::Refresh, &crate::wiki::TaskSubject::Name("a".into()), &page, Vec::new());
            page.set_task(Uuid::nil(), &task);
            let reread = Page::new(&page.path, page.text().into());
            assert_eq!((reread.sentinel, reread.meta.task.clone()), (Some(Uuid::nil()), Some(task)));
            page.clear_task();
            assert_eq!(page.text(), text);
        }
    }
}
