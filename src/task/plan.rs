//! Deciding what needs a writer. Planning reads; [`super::stage`] writes.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::evidence::Gathered;
use super::mentions::Mentions;
use super::repair::{self, Repair};
use super::request::{Request, Subject};
use super::topic::{Offer, Wanted, gather_offers};
use super::{documents, refresh};
use crate::evidence::{Freshness, Past, assess};
use crate::search::SourceSearch;
use crate::source::{self, Fingerprint, Sources};
use crate::wiki::names::{self, Namer};
use crate::wiki::{Page, Task, TaskKind, Wiki};
use crate::workspace::{FileError, RelPath};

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

/// What a page needs.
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
    /// With the files that are new to it.
    Outline(Vec<RelPath>),
    Topic(String),
    Answer(String),
    NoSourceLeft,
}

pub struct Planner<'a> {
    pub wiki: &'a Wiki<'a>,
    pub sources: &'a Sources<'a>,
    pub past: Past<'a>,
    pub request: &'a Request,
    /// Every readable page, by path.
    pub pages: Vec<Freshness<'a>>,
    pub mentions: Mentions,
    pub(super) overview: RelPath,
    pub(super) uncited: OnceLock<Vec<(RelPath, Fingerprint)>>,
    /// The existing pages among the request's subjects.
    named: HashSet<RelPath>,
    offers: HashMap<RelPath, Vec<Offer>>,
}

impl<'a> Planner<'a> {
    pub fn new(wiki: &'a Wiki<'a>, sources: &'a Sources<'a>, request: &'a Request) -> Self {
        let pages = assess(wiki, sources, &wiki.pages());
        Self {
            wiki,
            sources,
            past: Past::new(sources),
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

    pub fn plan(&mut self) -> Plan<'a> {
        self.offers = self.offers();
        let needs: Vec<Need> = self.pages.par_iter().map(|freshness| self.need(freshness)).collect();
        let past = &self.past;
        let is_rewritten = |need: &Need| matches!(need, Need::Refresh { .. } | Need::Outline(_));
        let to_rewrite = self.pages.par_iter_mut().zip(&needs).filter(|(_, need)| is_rewritten(need));
        to_rewrite.for_each(|(freshness, _)| past.refine(freshness));
        let mut plan = Plan { unusable: self.wiki.unreadable(), ..Plan::default() };
        let (new_pages, new_needs): (Vec<Page>, Vec<Need>) = self.new_pages().into_iter().unzip();
        let unwritten: Vec<Freshness> = new_pages.iter().map(Freshness::of_nothing).collect();
        let all = || self.pages.par_iter().zip(&needs).chain(unwritten.par_iter().zip(&new_needs));
        let queries: Vec<String> = all().flat_map_iter(|(freshness, need)| self.queries(freshness, need)).collect();
        let search = SourceSearch::new(self.sources, &queries);
        let mut tasks: Vec<Option<Task>> =
            all().map(|(freshness, need)| self.task_for(freshness, need, &search)).collect();
        for (page, task) in new_pages.iter().zip(tasks.split_off(self.pages.len())) {
            match task {
                Some(task) => plan.new.push(Job { page: Cow::Owned(page.clone()), task }),
                None => plan.notes.push(no_evidence(page)),
            }
        }
        for ((freshness, need), task) in self.pages.iter().zip(needs).zip(tasks) {
            self.decide(freshness, need, task, &mut plan);
        }
        documents::plan_new(self, &mut plan);
        plan.new.retain(|job| !self.wiki.is_proposed(&job.page.path) && self.request.allows(&job.page.path));
        plan.new.sort_by_key(|job| job.task.kind);
        plan
    }

    /// The task of answering a question, on a page that is never stored. `None` if the sources say nothing of it.
    pub fn unsaved_answer(&self, question: &str) -> Option<(Page, Task)> {
        let path = Namer::new(&self.wiki.workspace.config, self.wiki.paths().iter()).answer_path(question);
        let (page, need) = (Page::placeholder(&path, "answer", question, None), Need::Answer(question.into()));
        let task = self.task_for(&Freshness::of_nothing(&page), &need, &SourceSearch::new(self.sources, [question]))?;
        Some((page, task))
    }

    fn decide(&self, freshness: &Freshness<'a>, need: Need, task: Option<Task>, plan: &mut Plan<'a>) {
        let page = freshness.page;
        let is_declined = |task: &Task| !task.forced && page.meta.declined == Some(task.evidence_hash());
        match (need, task) {
            (Need::Keep, _) => plan.kept.push(page),
            (Need::Nothing, _) if self.named.contains(&page.path) => {
                let advice = match page.meta.is_archived() {
                    true => format!("is archived; `llmwiki mark {} active` brings it back", page.path.for_shell()),
                    false if freshness.has_proposal => "has a proposal waiting; `llmwiki review` shows it".into(),
                    false => format!("is up to date; `llmwiki synth --force {}` refreshes it", page.path.for_shell()),
                };
                plan.notes.push(format!("{} already goes by that name, and {advice}", page.path));
            }
            (Need::Nothing, _) => {}
            (_, Some(task)) if !is_declined(&task) => plan.new.push(Job { page: Cow::Borrowed(page), task }),
            (need, task) => {
                plan.withdrawn.extend(page.sentinel.map(|_| page));
                match need {
                    Need::NoSourceLeft => plan.notes.push(format!("{}: {}", page.path, freshness.next_step())),
                    Need::Topic(_) | Need::Answer(_) if task.is_none() => plan.notes.push(no_evidence(page)),
                    Need::Source(document) => {
                        plan.unusable.extend(self.sources.get(&document).err().filter(|error| !error.is_missing()))
                    }
                    _ => {}
                }
            }
        }
    }

    /// The overview, topics and answers that don't exist yet, as placeholders.
    fn new_pages(&self) -> Vec<(Page, Need)> {
        let (workspace, mut pages) = (self.wiki.workspace, Vec::new());
        if let Some(new) = (!self.wiki.has(&self.overview)).then(|| self.outline_due(None)).flatten() {
            pages.push((Page::placeholder(&self.overview, "overview", "Overview", None), Need::Outline(new)));
        }
        let mut topics = Vec::new();
        for subject in self.request.subjects.iter().filter(|subject| existing_page(self.wiki, subject).is_none()) {
            match subject {
                Subject::Topic(name) => topics.push(Wanted::topic(self, name)),
                Subject::Question(question) => {
                    let path = Namer::new(&workspace.config, self.wiki.paths().iter()).answer_path(question);
                    pages.push((Page::placeholder(&path, "answer", question, None), Need::Answer(question.clone())));
                }
            }
        }
        for Wanted { path, subject, title } in topics.into_iter().chain(self.wanted_topics()) {
            pages.push((Page::placeholder(&path, "topic", &title, None), Need::Topic(subject)));
        }
        let mut seen = HashSet::default();
        pages.retain(|(page, _)| !workspace.exists(&page.path) && seen.insert(page.path.clone()));
        pages
    }

    fn need(&self, freshness: &Freshness) -> Need {
        let page = freshness.page;
        let (is_overview, is_offered) = (page.path == self.overview, self.offers.contains_key(&page.path));
        if page.meta.is_archived() || freshness.has_proposal || !self.request.allows(&page.path) {
            return Need::Nothing;
        }
        if !self.covers(freshness) && !is_offered {
            let new = (is_overview && page.sentinel.is_none()).then(|| self.outline_due(Some(freshness)));
            return new.flatten().map_or(Need::Nothing, Need::Outline);
        }
        let standing = page.meta.task.as_ref().filter(|_| page.sentinel.is_some());
        if page.sentinel.is_some() && standing.is_none_or(|task| self.still_stands(freshness, task)) {
            return Need::Keep;
        }
        let is_extract = self.request.is_for_extract();
        let forced = self.request.force || standing.is_some_and(|task| task.forced);
        let is_due = forced || is_offered || freshness.is_stale();
        let was = |kind: TaskKind| standing.is_some_and(|task| task.kind == kind);
        let is_unwritten = page.is_placeholder() || (page.is_unedited_extract() && (!is_extract || is_due));
        let subject = || standing.map_or(page.title(), |task| &task.subject).to_owned();
        // A stale overview is put right before it is given more to place.
        let may_outline = is_overview && (!is_due || is_unwritten || was(TaskKind::Outline));
        let outline = may_outline.then(|| self.outline_due(Some(freshness))).flatten();
        match (freshness.document_now(), outline) {
            _ if was(TaskKind::Repair) => Need::Repair,
            (Some(document), _) if is_unwritten || was(TaskKind::Source) => Need::Source(document.clone()),
            (_, Some(new)) => Need::Outline(new),
            _ if is_overview && is_unwritten && !page.is_placeholder() => Need::Outline(Vec::new()),
            _ if freshness.is_orphaned() && !is_offered && !is_overview => Need::NoSourceLeft,
            _ if was(TaskKind::Answer) || (is_unwritten && page.meta.is_a("answer")) => Need::Answer(subject()),
            _ if was(TaskKind::Topic) || (is_unwritten && self.is_topic(freshness)) => Need::Topic(subject()),
            _ if is_extract && standing.is_none() => Need::Nothing,
            _ if !page.is_placeholder() && is_due => Need::Refresh { forced },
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
        has_reason
            && task.is_on(freshness.page)
            && task.edited_merge(self.wiki).is_none()
            && task.evidence.iter().all(is_unchanged)
    }

    /// Whether a refresh should look for more on the page's subject, as the user named it and forced it.
    fn is_searched_anew(&self, page: &Page) -> bool {
        self.request.force && self.named.contains(&page.path)
    }

    /// Everything that [`Self::task_for`] will search the sources for.
    fn queries(&self, freshness: &Freshness, need: &Need) -> Vec<String> {
        let page = freshness.page;
        match need {
            Need::Refresh { .. } | Need::Outline(_) => {
                let is_searched = self.offers.contains_key(&page.path) || self.is_searched_anew(page);
                let own = is_searched.then(|| self.topic_query(&page.path, page.title()));
                refresh::queries(freshness, &self.past).into_iter().chain(own).collect()
            }
            Need::Topic(name) => vec![self.topic_query(&page.path, name)],
            Need::Answer(question) => vec![question.clone()],
            Need::Repair => repair::queries(self, freshness),
            _ => Vec::new(),
        }
    }

    fn task_for(&self, freshness: &Freshness, need: &Need, search: &SourceSearch) -> Option<Task> {
        let (page, mut evidence) = (freshness.page, Gathered::new(self.sources));
        let (kind, subject) = match need {
            Need::Source(document) => {
                self.sources.get(document).ok().filter(|text| !text.is_blank())?;
                evidence.show_whole(document);
                (TaskKind::Source, document.as_str())
            }
            Need::Refresh { forced } => {
                refresh::gather(&mut evidence, freshness, &self.past, search, *forced);
                if self.is_searched_anew(page) {
                    self.gather_topic(&mut evidence, search, &page.path, page.title());
                }
                (TaskKind::Refresh, page.title())
            }
            Need::Repair => return Some(repair::task(self, freshness, search, &Repair::of(page.meta.task.as_ref()?))),
            Need::Outline(new) => {
                refresh::gather(&mut evidence, freshness, &self.past, search, false);
                self.gather_outline(&mut evidence, new);
                (TaskKind::Outline, page.title())
            }
            Need::Topic(name) => {
                self.gather_topic(&mut evidence, search, &page.path, name);
                (TaskKind::Topic, name.as_str())
            }
            Need::Answer(question) => {
                self.gather_answer(&mut evidence, search, &page.path, question);
                (TaskKind::Answer, question.as_str())
            }
            _ => return None,
        };
        if let Some(offers) = self.offers.get(&page.path) {
            gather_offers(&mut evidence, search, &self.topic_query(&page.path, subject), offers);
        }
        if matches!(kind, TaskKind::Topic | TaskKind::Answer) && evidence.shows_nothing() {
            return None;
        }
        // The body is shown with today's line numbers, so every file that it cites is part of the question.
        for path in freshness.files_now() {
            evidence.name(&path);
        }
        let forced = self.request.force || self.named.contains(&page.path) && page.is_placeholder();
        let forced = forced || matches!(need, Need::Refresh { forced: true });
        Some(Task { forced, ..Task::new(kind, subject, page, evidence.finish()) })
    }
}

fn existing_page(wiki: &Wiki, subject: &Subject) -> Option<RelPath> {
    match subject {
        Subject::Topic(name) => {
            let sources = wiki.workspace.config.wiki.join("sources");
            let page = wiki.answering_to(name).into_iter().min_by_key(|path| path.is_in(&sources))?;
            wiki.page(&page).and_then(|page| wiki.successor(page)).or(Some(page))
        }
        Subject::Question(question) => {
            let asks = |page: &&Page| page.meta.is_a("answer") && names::slug(page.title()) == names::slug(question);
            wiki.pages().into_iter().find(asks).map(|page| page.path.clone())
        }
    }
}

fn no_evidence(page: &Page) -> String {
    format!("no source says anything of \"{}\", so {} is not staged", page.title(), page.path)
}
