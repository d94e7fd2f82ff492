//! Deciding what needs a writer. Planning reads; [`super::stage`] writes.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;

use super::evidence::{self, Gathered};
use super::{Author, refresh};
use crate::evidence::{Freshness, Owners, Past, assess};
use crate::search::SourceSearch;
use crate::source::{self, Sources, title_of};
use crate::wiki::names::Namer;
use crate::wiki::{Page, Task, TaskKind, Wiki};
use crate::workspace::{FileError, RelPath};

/// What the user asked `synth` for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only these documents, pages and folders, and the pages that rest on them. Empty for everything.
    pub paths: Vec<RelPath>,
    /// Refresh the chosen pages even if they are not stale.
    pub force: bool,
    pub writer: Author,
}

/// A page with the task that it should hold.
pub struct Job<'p> {
    pub page: Cow<'p, Page>,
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

/// What an existing page needs.
enum Need {
    Nothing,
    Keep,
    Withdraw,
    Source(RelPath),
    Refresh {
        forced: bool,
    },
    /// Its pending repair, on today's evidence.
    Repair,
    NoSourceLeft,
}

pub struct Planner<'a> {
    pub wiki: &'a Wiki<'a>,
    pub sources: &'a Sources<'a>,
    pub past: Past<'a>,
    pub request: &'a Request,
    /// Every readable page, by path.
    pub pages: Vec<Freshness<'a>>,
}

impl<'a> Planner<'a> {
    pub fn new(wiki: &'a Wiki<'a>, sources: &'a Sources<'a>, request: &'a Request) -> Self {
        Self { wiki, sources, past: Past::new(sources), request, pages: assess(wiki, sources, &wiki.pages()) }
    }

    pub fn freshness(&self, page: &RelPath) -> Option<&Freshness<'a>> {
        Some(&self.pages[self.pages.binary_search_by_key(&page, |freshness| &freshness.page.path).ok()?])
    }

    /// Whether the request covers this page.
    pub fn covers(&self, freshness: &Freshness) -> bool {
        let (page, chosen) = (freshness.page, |path: &RelPath| path.is_selected_by(&self.request.paths));
        let mut shown = page.meta.task.iter().flat_map(|task| &task.evidence);
        chosen(&page.path) || freshness.depends_on(chosen) || shown.any(|evidence| chosen(&evidence.path))
    }

    pub fn plan(&mut self) -> Plan<'a> {
        let needs: Vec<Need> = self.pages.par_iter().map(|freshness| self.need(freshness)).collect();
        let past = &self.past;
        let to_rewrite = self.pages.par_iter_mut().zip(&needs).filter(|(_, need)| matches!(need, Need::Refresh { .. }));
        let queries: Vec<String> = to_rewrite
            .flat_map_iter(|(freshness, _)| {
                past.refine(freshness);
                refresh::queries(freshness, past)
            })
            .collect();
        let search = SourceSearch::new(self.sources, &queries);
        let tasks: Vec<Option<Task>> = self
            .pages
            .par_iter()
            .zip(&needs)
            .map(|(freshness, need)| self.task_for(freshness, need, &search))
            .collect();
        let mut plan = Plan { unusable: self.wiki.unreadable(), ..Plan::default() };
        for ((freshness, need), task) in self.pages.iter().zip(needs).zip(tasks) {
            let page = freshness.page;
            match (need, task) {
                (Need::Keep, _) => plan.kept.push(page),
                (Need::Nothing, _) => {}
                (_, Some(task)) if task.forced || page.meta.declined != Some(task.evidence_hash()) => {
                    plan.new.push(Job { page: Cow::Borrowed(page), task });
                }
                (need, _) => {
                    plan.withdrawn.extend(page.sentinel.map(|_| page));
                    match need {
                        Need::NoSourceLeft => plan.notes.push(format!("{}: {}", page.path, freshness.next_step())),
                        Need::Source(document) => {
                            plan.unusable.extend(self.sources.get(&document).err().filter(|error| !error.is_missing()))
                        }
                        _ => {}
                    }
                }
            }
        }
        self.plan_new_documents(&mut plan);
        plan.new.sort_by_key(|job| job.task.kind);
        plan
    }

    fn need(&self, freshness: &Freshness) -> Need {
        let page = freshness.page;
        if page.meta.is_archived() || !self.covers(freshness) {
            return Need::Nothing;
        }
        let standing = page.meta.task.as_ref().filter(|_| page.sentinel.is_some());
        if page.sentinel.is_some() && standing.is_none_or(|task| self.still_stands(freshness, task)) {
            return Need::Keep;
        }
        let is_extract = self.request.writer == Author::Extract;
        let forced = self.request.force || standing.is_some_and(|task| task.forced);
        let is_unwritten =
            page.is_placeholder() || (page.is_unedited_extract() && (!is_extract || forced || freshness.is_stale()));
        let was_unwritten = standing.is_some_and(|task| task.kind == TaskKind::Source);
        match freshness.document_now() {
            _ if standing.is_some_and(|task| task.kind == TaskKind::Repair) => Need::Repair,
            Some(document) if is_unwritten || was_unwritten => Need::Source(document.clone()),
            _ if freshness.is_orphaned() => Need::NoSourceLeft,
            _ if is_extract && standing.is_none() => Need::Nothing,
            _ if !page.is_placeholder() && (freshness.is_stale() || forced) => Need::Refresh { forced },
            _ if standing.is_some() => Need::Withdraw,
            _ => Need::Nothing,
        }
    }

    /// Whether an answer to this task's prompt would still be an answer to today's question.
    fn still_stands(&self, freshness: &Freshness, task: &Task) -> bool {
        let workspace = self.sources.workspace;
        let is_unchanged = |evidence: &crate::wiki::Evidence| match source::read(workspace, &evidence.path) {
            Ok(text) => text.fingerprint() == evidence.hash,
            // Someone else's private source: their task, to be left alone.
            Err(error) => error.is_missing() && workspace.is_git_ignored(&evidence.path),
        };
        let has_reason = task.kind != TaskKind::Refresh
            || task.forced
            || freshness.is_stale()
            || task.evidence.iter().any(|evidence| evidence.new);
        has_reason && freshness.page.prose_hash() == task.prose && task.evidence.iter().all(is_unchanged)
    }

    fn task_for(&self, freshness: &Freshness, need: &Need, search: &SourceSearch) -> Option<Task> {
        let (page, mut evidence) = (freshness.page, Gathered::new(self.sources));
        let (kind, subject, forced) = match need {
            Need::Source(document) => {
                self.sources.get(document).ok().filter(|text| !text.is_blank())?;
                evidence.show_whole(document);
                (TaskKind::Source, document.as_str(), self.request.force)
            }
            Need::Refresh { forced } => {
                refresh::gather(&mut evidence, freshness, &self.past, search, *forced);
                (TaskKind::Refresh, page.title(), *forced)
            }
            Need::Repair => {
                let old = page.meta.task.as_ref()?;
                return Some(super::repair::task(self, freshness, &old.subject, old.merges.as_ref()));
            }
            _ => return None,
        };
        // The body is shown with today's line numbers, so every file that it cites is part of the question.
        for path in freshness.files_now() {
            evidence.name(&path);
        }
        Some(Task { forced, ..Task::new(kind, subject, page.prose_hash(), evidence.finish()) })
    }

    fn plan_new_documents(&self, plan: &mut Plan<'a>) {
        let workspace = self.sources.workspace;
        let owners = Owners::new(&self.wiki.pages(), self.sources);
        let renamed: HashSet<&RelPath> = self.pages.iter().filter_map(Freshness::document_now).collect();
        let listing = workspace.documents();
        let is_chosen = |path: &RelPath| path.is_selected_by(&self.request.paths);
        plan.unusable.extend(listing.unusable.into_iter().filter(|error| is_chosen(&error.path)));
        let new =
            listing.files.par_iter().filter(|path| !owners.has(path) && !renamed.contains(path) && is_chosen(path));
        let read = |path| {
            let text = source::read(workspace, path)?;
            let inside = RelPath::root().join(path.below(&workspace.config.documents).unwrap_or_default());
            Ok((path, (!text.is_blank()).then(|| (title_of(&inside, &text), evidence::whole(path, &text)))))
        };
        let documents: Vec<Result<_, FileError>> = new.map(read).collect();
        let unreadable: HashSet<&RelPath> = plan.unusable.iter().map(|error| &error.path).collect();
        let mut namer =
            Namer::new(&workspace.config, self.wiki.paths().iter().filter(|path| !unreadable.contains(path)));
        let mut named = Vec::new();
        for document in documents {
            match document {
                Ok((path, Some((title, shown)))) => named.push((namer.source_path(path), title, shown)),
                Ok((path, None)) => plan.notes.push(format!("{path} is empty, so it gets no page")),
                Err(error) => plan.unusable.push(error),
            }
        }
        // An unreadable page in the document's place may well be its page, so the document waits until that is mended.
        named.retain(|(page, ..)| !self.wiki.has(page) && !workspace.is_symlink(page));
        plan.new.par_extend(named.into_par_iter().map(|(path, title, shown)| {
            let page = Page::placeholder(&path, "source", &title, Some(&shown.path));
            let task = Task::new(TaskKind::Source, shown.path.to_string(), page.prose_hash(), vec![shown]);
            Job { page: Cow::Owned(page), task }
        }));
    }
}
