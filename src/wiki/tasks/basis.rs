//! The version of a page that a task was staged on, and whether the page is still that.

use super::task::{Evidence, Task, TaskKind, TaskSubject};
use crate::source::Fingerprint;
use crate::wiki::page::Page;
use crate::wiki::snapshot::Snapshot;

impl Task {
    pub fn new(kind: TaskKind, subject: &TaskSubject, page: &Page, evidence: Vec<Evidence>) -> Self {
        Self {
            kind,
            stored_subject: subject.as_str().to_owned(),
            prose: page.prose_hash(),
            body: vec![page.body_hash()],
            about: Some(about(page)),
            evidence,
            forced: false,
            merges: None,
            merged_prose: None,
            merged_body: Vec::new(),
            mend: Vec::new(),
            claims: Vec::new(),
            doubts: None,
            stale: false,
        }
    }

    /// Whether nobody has edited the page's body since the task was staged.
    pub fn is_on(&self, page: &Page) -> bool {
        if self.body.is_empty() { self.prose == page.prose_hash() } else { self.body.contains(&page.body_hash()) }
    }

    /// The same, of the page to fold in.
    pub fn folds_in(&self, merged: &Page) -> bool {
        match self.merged_body.as_slice() {
            [] => self.merged_prose == Some(merged.prose_hash()),
            editions => editions.contains(&merged.body_hash()),
        }
    }

    /// Makes the task stand on the body that the page has now.
    pub fn take_up(&mut self, page: &Page) {
        (self.prose, self.body) = (page.prose_hash(), vec![page.body_hash()]);
    }

    pub fn fold_in(&mut self, merged: &Page) {
        self.merges = Some(merged.path.clone());
        (self.merged_prose, self.merged_body) = (Some(merged.prose_hash()), vec![merged.body_hash()]);
    }

    /// Whether a person has changed the page's title since the task was staged.
    pub fn is_retitled(&self, page: &Page) -> bool {
        self.about.is_some_and(|[title, _]| title != about(page)[0])
    }

    pub fn is_redescribed(&self, page: &Page) -> bool {
        self.about.is_some_and(|[_, description]| description != about(page)[1])
    }

    /// The page to fold in, if it has been edited since the task was staged.
    pub fn edited_merge<'w>(&self, wiki: &'w Snapshot) -> Option<&'w Page> {
        wiki.page(self.merges.as_ref()?).filter(|merged| !self.folds_in(merged))
    }

    /// What `cancel --skip` records, so that the task comes back when its evidence changes.
    pub fn evidence_hash(&self) -> Fingerprint {
        let mut hashes: Vec<String> = self.evidence.iter().map(|evidence| evidence.hash.to_string()).collect();
        hashes.extend(self.claims.iter().map(Fingerprint::to_string));
        hashes.sort_unstable();
        Fingerprint::of_parts(hashes)
    }
}

fn about(page: &Page) -> [Fingerprint; 2] {
    [&page.meta.title, &page.meta.description].map(Fingerprint::of_parts)
}
