//! What the user asked `synth` for.

use foldhash::HashSet;

use crate::claims::ClaimFilter;
use crate::wiki::Author;
use crate::workspace::RelPath;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only these documents, pages and folders, and the pages that rest on them. Empty for everything.
    pub paths: Vec<RelPath>,
    /// Only what Git says has changed: files, and submodules as a whole.
    pub changed: Option<HashSet<RelPath>>,
    /// These pages and no other, whatever else they bring into play.
    pub only: Option<HashSet<RelPath>>,
    /// Pages asked for by name. Unless there are `paths` too, nothing else is staged.
    pub subjects: Vec<Asked>,
    /// Refresh the chosen pages even if they are not stale.
    pub force: bool,
    /// Stage tasks for a judge, and no others.
    pub judging: Option<ClaimFilter>,
    pub writer: Author,
    /// Pending pages that this run has given up on, and that so take none of its budget.
    pub failed: HashSet<RelPath>,
}

#[derive(Clone, Debug)]
pub enum Asked {
    Topic(String),
    Question(String),
}

impl Request {
    pub fn selects(&self, path: &RelPath) -> bool {
        let folders = path.as_str().match_indices('/').map(|(at, _)| &path.as_str()[..at]);
        let has_changed =
            |changed: &HashSet<RelPath>| folders.chain([path.as_str()]).any(|part| changed.contains(part));
        (self.subjects.is_empty() || !self.paths.is_empty())
            && self.allows(path)
            && path.is_selected_by(&self.paths)
            && self.changed.as_ref().is_none_or(has_changed)
    }

    pub fn allows(&self, page: &RelPath) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(page))
    }

    pub fn is_for_extract(&self) -> bool {
        self.writer == Author::Extract
    }
}
