//! What planning starts from, and what it gives.

use crate::evidence::{Freshness, GitHistory, assess};
use std::ops::Deref;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::mentions::Mentions;
use super::request::{Asked, Request};
use crate::source::{Fingerprint, Sources, Span};
use crate::wiki::{Page, PageKind, Snapshot, Task, names};
use crate::workspace::{FileError, RelPath};

/// A page with the task that it should hold.
pub struct Job<'p> {
    pub page: JobPage<'p>,
    pub task: Task,
}

#[derive(Default)]
pub struct Plan<'p> {
    /// Tasks to stage, in the order that they should be written.
    pub new: Vec<Job<'p>>,
    /// Pending pages whose task still stands.
    pub kept: Vec<&'p Page>,
    /// Pending pages whose task has lost its reason.
    pub withdrawn: Vec<&'p Page>,
    /// Files that could not be used.
    pub unusable: Vec<FileError>,
    /// Work that was passed over, and why.
    pub notes: Vec<String>,
}

pub enum JobPage<'p> {
    Existing(&'p Page),
    /// A placeholder that staging will create.
    New(Box<Page>),
}

impl Deref for JobPage<'_> {
    type Target = Page;

    fn deref(&self) -> &Page {
        match self {
            Self::Existing(page) => page,
            Self::New(page) => page,
        }
    }
}

/// A source that a written topic has not been shown, with the lines that the linking page cites.
pub type Offer = (RelPath, Vec<Span>);

pub struct Planner<'a> {
    pub wiki: &'a Snapshot<'a>,
    pub sources: &'a Sources<'a>,
    pub history: GitHistory<'a>,
    pub request: &'a Request,
    /// Every readable page, by path.
    pub pages: Vec<Freshness<'a>>,
    pub mentions: Mentions,
    pub overview: RelPath,
    pub uncited: OnceLock<Vec<(RelPath, Fingerprint)>>,
    /// The existing pages among the request's subjects.
    pub(super) named: HashSet<RelPath>,
    pub(super) offers: HashMap<RelPath, Vec<Offer>>,
}

impl<'a> Planner<'a> {
    pub fn new(wiki: &'a Snapshot<'a>, request: &'a Request) -> Self {
        let pages = assess(wiki, &wiki.pages());
        Self {
            wiki,
            sources: &wiki.sources,
            history: GitHistory::new(&wiki.sources),
            request,
            mentions: Mentions::new(wiki, &pages),
            pages,
            overview: names::overview_path(&wiki.workspace.config),
            uncited: OnceLock::new(),
            named: request.subjects.iter().filter_map(|subject| existing_page(wiki, subject)).collect(),
            offers: HashMap::default(),
        }
    }

    pub fn freshness(&self, page: &RelPath) -> Option<&Freshness<'a>> {
        Some(&self.pages[self.pages.binary_search_by_key(&page, |freshness| &freshness.page.path).ok()?])
    }

    /// Whether the request covers this page.
    pub fn covers(&self, freshness: &Freshness) -> bool {
        let (page, chosen) = (freshness.page, |path: &RelPath| self.request.selects(path));
        let mut shown = page.meta.task.iter().flat_map(|task| &task.evidence);
        chosen(&page.path)
            || self.named.contains(&page.path)
            || freshness.depends_on(chosen)
            || shown.any(|evidence| chosen(&evidence.path))
    }
}

pub(super) fn existing_page(wiki: &Snapshot, subject: &Asked) -> Option<RelPath> {
    match subject {
        Asked::Topic(name) => {
            let sources = wiki.workspace.config.wiki.join("sources");
            let page = wiki.answering_to(name).into_iter().min_by_key(|path| path.is_in(&sources))?;
            wiki.page(&page).and_then(|page| wiki.successor(page)).or(Some(page))
        }
        Asked::Question(question) => {
            let asks =
                |page: &&Page| page.meta.is_a(PageKind::Answer) && names::slug(page.title()) == names::slug(question);
            wiki.pages().into_iter().find(asks).map(|page| page.path.clone())
        }
    }
}
