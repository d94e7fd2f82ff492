//! Documents that newer ones replace, as `llmwiki supersede` records on their pages.

use foldhash::HashMap;

use super::meta::keys;
use super::snapshot::Snapshot;
use crate::source::Fingerprint;
use crate::workspace::RelPath;

/// What a page records once its claims on `old` have been compared with `new`.
pub fn weighing(old: &RelPath, new: &RelPath) -> Fingerprint {
    Fingerprint::of_parts([old.as_str(), new.as_str()])
}

impl Snapshot<'_> {
    /// The newest document that replaces this source. Only a document's first question reads the pages.
    pub fn replacement_of(&self, source: &RelPath) -> Option<&RelPath> {
        if !source.is_in(&self.workspace.config.documents) {
            return None;
        }
        // Made outside the cell, since a worker that waited there could be the one that its maker waits for.
        let known = self.lookups.replacements.get().unwrap_or_else(|| {
            let found = self.replacements();
            self.lookups.replacements.get_or_init(|| found)
        });
        // Two branches may have recorded a circle.
        let chain = std::iter::successors(known.get(source), |newer| known.get(*newer)).take(known.len());
        chain.take_while(|newer| *newer != source).last()
    }

    fn replacements(&self) -> HashMap<RelPath, RelPath> {
        let may_record = self.skim(|_, text| text.contains(keys::REPLACED_BY));
        let pages = self.paths().iter().zip(may_record).filter(|(_, may)| *may).filter_map(|(path, _)| self.page(path));
        pages.filter_map(|page| page.meta.document.clone().zip(page.meta.replaced_by.clone())).collect()
    }
}
