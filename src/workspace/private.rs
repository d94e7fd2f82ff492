//! What is private: whatever `git check-ignore` says, so the user's global and local rules count too.
//!
//! Clones differ in those rules. So this decides only what is shown or published, and never a verdict on a page.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{Fault, RelPath, Role, Workspace};

#[derive(Default)]
pub(super) struct Privacy {
    answers: Mutex<HashMap<RelPath, bool>>,
    /// Why Git could not be asked. The `.gitignore` files then stand in for it.
    failure: OnceLock<Fault>,
    is_wiki_ignored_whole: OnceLock<bool>,
    has_asked_of_all_code: OnceLock<()>,
}

impl Privacy {
    fn answers(&self) -> MutexGuard<'_, HashMap<RelPath, bool>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Workspace {
    /// Whether Git ignores this file, which need not exist. For many files, call [`Self::private_among`] first.
    pub fn is_private(&self, path: &RelPath) -> bool {
        !self.private_among([path]).is_empty()
    }

    /// Those of `paths` that Git ignores. Git is run at most once for all of them, and its answers are remembered.
    pub fn private_among<'p>(&self, paths: impl IntoIterator<Item = &'p RelPath>) -> HashSet<&'p RelPath> {
        let paths: Vec<&RelPath> = paths.into_iter().collect();
        let mut answers = self.privacy.answers();
        let unknown: Vec<&RelPath> = paths.iter().copied().filter(|path| !answers.contains_key(*path)).collect();
        if !unknown.is_empty() {
            let ignored = self.ask_git(&unknown);
            answers.extend(unknown.into_iter().map(|path| (path.clone(), ignored.contains(path))));
        }
        paths.into_iter().filter(|path| answers[*path]).collect()
    }

    /// Those of `pages` that are private. A wiki that Git ignores as a whole is kept from Git and not from its
    /// readers, so there a page is private only if a rule singles it out.
    pub fn private_pages<'p>(&self, pages: impl IntoIterator<Item = &'p RelPath>) -> HashSet<&'p RelPath> {
        let mut private = self.private_among(pages);
        if !private.is_empty() && *self.privacy.is_wiki_ignored_whole.get_or_init(|| self.is_wiki_ignored_whole()) {
            private.retain(|page| self.is_singled_out(page, &self.any_page()));
        }
        private
    }

    pub fn is_private_page(&self, page: &RelPath) -> bool {
        !self.private_pages([page]).is_empty()
    }

    /// Whether this is code that only the user's own Git rules ignore. Its citations are judged as in any clone,
    /// but its lines are not shown.
    pub fn is_private_code(&self, path: &RelPath) -> bool {
        if self.role(path) != Role::Code {
            return false;
        }
        if !self.privacy.answers().contains_key(path) {
            self.privacy.has_asked_of_all_code.get_or_init(|| drop(self.code()));
        }
        self.is_private(path)
    }

    /// Fails if any answer so far had to be guessed.
    pub fn require_privacy_known(&self) -> Result<()> {
        self.privacy.failure.get().map_or(Ok(()), |fault| {
            Err(anyhow::Error::new(fault.clone()).context("can't tell which files are private"))
        })
    }

    /// Stands for a page that no rule names.
    fn any_page(&self) -> RelPath {
        self.config.wiki.join("0f3a9c.md")
    }

    fn is_wiki_ignored_whole(&self) -> bool {
        if !self.is_private(&self.any_page()) {
            return false;
        }
        let mut pages = self.files_in(&self.config.wiki).files;
        pages.retain(|file| self.role(file) == Role::Page);
        self.private_among(&pages).len() == pages.len()
    }

    fn ask_git(&self, paths: &[&RelPath]) -> HashSet<RelPath> {
        let by_files = || paths.iter().filter(|path| self.is_git_ignored(path)).map(|path| (*path).clone()).collect();
        let Some(git) = self.git().ok().filter(|_| !self.is_outside_its_repository()) else { return by_files() };
        // Git refuses to say anything of a path behind a symbolic link, and llmwiki never reads one.
        let askable =
            paths.iter().copied().filter(|path| !path.is_root() && !self.folder(path.folder()).behind_symlink);
        git.ignored_among(askable).unwrap_or_else(|error| {
            self.privacy.failure.get_or_init(|| Fault::from(&error));
            by_files()
        })
    }
}
