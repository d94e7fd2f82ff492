//! All the pages of a workspace. Nothing is listed or read until it is asked for, so a command that
//! touches one page pays for one page.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::resolve::Lookups;
use super::{Page, index};
use crate::workspace::{FileError, Listing, RelPath, Workspace, fault};

pub struct Wiki<'a> {
    pub workspace: &'a Workspace,
    shelf: OnceLock<Shelf>,
    proposed: OnceLock<Vec<RelPath>>,
    shows_private: bool,
    pub(super) lookups: Lookups,
}

struct Shelf {
    listing: Listing,
    reserved: Vec<RelPath>,
    /// One for each of `listing.files`.
    pages: Vec<OnceLock<Result<Box<Page>, FileError>>>,
}

impl<'a> Wiki<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            shelf: OnceLock::new(),
            proposed: OnceLock::new(),
            shows_private: false,
            lookups: Lookups::default(),
        }
    }

    /// The same wiki, for a user who asks to see what Git ignores too.
    pub fn showing_private(self, shows_private: bool) -> Self {
        Self { shows_private, ..self }
    }

    /// The pages that may be searched, put into prompts and published. Sorted.
    pub fn shown_paths(&self) -> Vec<&RelPath> {
        let private = self.workspace.private_pages(self.paths().iter().filter(|_| !self.shows_private));
        self.paths().iter().filter(|path| !private.contains(path)).collect()
    }

    pub fn shown_pages(&self) -> Vec<&Page> {
        let shown = self.shown_paths();
        self.pages().into_iter().filter(|page| shown.binary_search(&&page.path).is_ok()).collect()
    }

    fn shelf(&self) -> &Shelf {
        self.shelf.get_or_init(|| {
            let mut listing = self.workspace.pages();
            let reserved = listing.files.extract_if(.., |path| self.workspace.is_reserved(path)).collect();
            listing.unusable.retain(|error| !self.workspace.is_reserved(&error.path));
            Shelf { pages: listing.files.iter().map(|_| OnceLock::new()).collect(), listing, reserved }
        })
    }

    /// Sorted.
    pub fn paths(&self) -> &[RelPath] {
        &self.shelf().listing.files
    }

    /// The pages with a proposal waiting, sorted.
    pub fn proposed(&self) -> &[RelPath] {
        self.proposed.get_or_init(|| super::proposal::pages(self.workspace))
    }

    pub fn is_proposed(&self, path: &RelPath) -> bool {
        self.proposed().binary_search(path).is_ok()
    }

    pub fn leftovers(&self) -> &[RelPath] {
        &self.shelf().listing.leftovers
    }

    pub fn has(&self, path: &RelPath) -> bool {
        self.paths().binary_search(path).is_ok()
    }

    fn load(&self, at: usize) -> Result<&Page, &FileError> {
        let shelf = self.shelf();
        shelf.pages[at].get_or_init(|| Page::load(self.workspace, &shelf.listing.files[at]).map(Box::new)).as_deref()
    }

    /// The page at `path`, if there is one and it can be read.
    pub fn page(&self, path: &RelPath) -> Option<&Page> {
        self.load(self.paths().binary_search(path).ok()?).ok()
    }

    /// Takes this page for absent.
    pub fn leave_out(&mut self, path: &RelPath) {
        if let (Ok(at), Some(shelf)) = (self.paths().binary_search(path), self.shelf.get_mut()) {
            shelf.listing.files.remove(at);
            shelf.pages.remove(at);
            self.lookups = Lookups::default();
        }
    }

    /// Takes these for the pages at their paths, though they are not saved yet.
    pub fn replace(&mut self, pages: Vec<Page>) {
        for page in pages {
            if let (Ok(at), Some(shelf)) = (self.paths().binary_search(&page.path), self.shelf.get_mut()) {
                shelf.pages[at] = OnceLock::from(Ok(Box::new(page)));
                self.lookups = Lookups::default();
            }
        }
    }

    /// Every page that can be read, by path.
    pub fn pages(&self) -> Vec<&Page> {
        let all = 0..self.paths().len();
        // A worker that waits for parallel work takes up other jobs, and one of those could wait for it in turn.
        match rayon::current_thread_index() {
            None => all.into_par_iter().filter_map(|at| self.load(at).ok()).collect(),
            Some(_) => all.filter_map(|at| self.load(at).ok()).collect(),
        }
    }

    /// The indexes that a person or another tool keeps. They aren't pages, but their links matter.
    pub fn foreign_indexes(&self) -> Vec<Page> {
        let indexes = self.shelf().reserved.iter().filter(|path| path.stem().eq_ignore_ascii_case("index"));
        let foreign = indexes.filter(|path| matches!(index::read(self.workspace, path), index::Stored::Foreign));
        foreign.filter_map(|path| Page::load(self.workspace, path).ok()).collect()
    }

    /// The pages that can't be read, and why.
    pub fn unreadable(&self) -> Vec<FileError> {
        let failed = (0..self.paths().len()).filter_map(|at| self.load(at).err());
        self.shelf().listing.unusable.iter().chain(failed).cloned().collect()
    }

    /// The page that the user means: by its path from the root or the wiki, or by any name that a link could use.
    pub fn find(&self, typed: &str) -> Result<&Page> {
        let exact = self.workspace.argument(typed).ok().filter(|path| self.has(path));
        let path = match (exact, self.answering_to(typed).as_slice()) {
            (Some(path), _) => path,
            (None, [only]) => only.clone(),
            (None, []) => {
                let hint = self.closest(typed).map(|near| format!("did you mean {near}"));
                return Err(fault(
                    format!("no page matches {typed}"),
                    hint.unwrap_or("list the pages with `llmwiki status --all`".into()),
                ));
            }
            (None, several) => {
                let listed = several.iter().take(5).map(RelPath::as_str).collect::<Vec<_>>().join(", ");
                return Err(fault(format!("{typed} could be any of {listed}"), "give the page's path"));
            }
        };
        Ok(self.load(self.paths().partition_point(|other| *other < path)).map_err(FileError::clone)?)
    }
}
