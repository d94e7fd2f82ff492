//! Topics and answers: which are asked for, the evidence for each, and the new evidence that a topic is offered.

use foldhash::HashMap;

use super::gathered::Gathered;
use super::mentions::Mention;
use super::planner::{Offer, Planner};
use crate::evidence::{Freshness, assess};
use crate::search::{MOST_PAGES, SourceSearch, best_passages};
use crate::source::{Fingerprint, Lines, Span, read_handwritten};
use crate::wiki::markdown::{one_line, readable};
use crate::wiki::{Page, PageKind, names};
use crate::workspace::RelPath;

/// Bytes of evidence: from the files that the overview names, from each document that links, and from a search.
const FROM_NAMED: usize = 22_000;
const FROM_DOCUMENT: usize = 1_500;
const FROM_SEARCH: usize = 14_000;
/// More new sources than this wait for the next round.
const MOST_OFFERED: usize = 40;

/// A page that is to be made.
pub struct Wanted {
    pub path: RelPath,
    pub subject: String,
    pub title: String,
}

impl Wanted {
    pub fn topic(planner: &Planner, name: &str) -> Self {
        let path = names::topic_path(&planner.wiki.workspace.config, name);
        // `[[storage/wal|Write-ahead log]]` names the file, and its label names the page.
        let is_file_name = name.contains('/') || name == names::slug(name);
        let label = planner.mentions.of(&path).first().map(|mention| readable(&mention.label));
        let title = label.filter(|label| is_file_name && label.trim() != name);
        let title = title.unwrap_or_else(|| name.trim_end_matches('/').rsplit('/').next().unwrap_or(name).to_owned());
        Self { path, subject: name.trim().to_owned(), title: one_line(&title) }
    }
}

impl<'a> Planner<'a> {
    fn is_overview(&self, mention: &Mention) -> bool {
        self.pages[mention.from].page.path == self.overview
    }

    /// The pages that the overview wants, or that the pages of two documents do.
    pub fn wanted_topics(&self) -> Vec<Wanted> {
        let wanted = self.mentions.targets().into_iter().filter_map(|(path, mentions)| {
            let has_say = |mention: &&Mention| self.is_overview(mention) || self.pages[mention.from].document.is_some();
            let asking: Vec<&Mention> =
                mentions.iter().filter(|mention| mention.wanted.is_some()).filter(has_say).collect();
            let is_due = asking.len() >= 2 || asking.iter().any(|mention| self.is_overview(mention));
            let is_chosen =
                self.request.selects(path) || asking.iter().any(|mention| self.covers(&self.pages[mention.from]));
            (is_due && is_chosen).then(|| Some(Wanted::topic(self, asking[0].wanted.as_ref()?)))?
        });
        wanted.collect()
    }

    /// By page: the documents whose pages link to it, and the code that recent outlines placed in it.
    pub fn offers(&self) -> HashMap<RelPath, Vec<Offer>> {
        let mut offers = HashMap::<RelPath, Vec<Offer>>::default();
        let mut placed = self.placed_files();
        for (path, mentions) in self.mentions.targets() {
            let Some(topic) = self.freshness(path).filter(|topic| self.is_topic(topic)) else { continue };
            let documents = mentions.iter().filter_map(|mention| {
                let from = &self.pages[mention.from];
                let meta = &from.page.meta;
                let is_settled = meta.is_ours() && from.page.sentinel.is_none() && !from.is_stale();
                let (document, hash) = from.document_now().zip(meta.document_hash).filter(|_| is_settled)?;
                (self.covers(from) || self.covers(topic)).then(|| (document.clone(), hash, mention.cited(from)))
            });
            let code = placed.remove(path).into_iter().flatten().map(|(file, hash)| (file, hash, Vec::new()));
            let cited = topic.files_now();
            let new = documents.chain(code).filter(|(file, hash, _)| {
                !topic.page.meta.offered.contains(hash) && cited.binary_search(file).is_err()
            });
            let new: Vec<Offer> = new.map(|(file, _, cited)| (file, cited)).take(MOST_OFFERED).collect();
            offers.extend((!new.is_empty()).then(|| (path.clone(), new)));
        }
        offers
    }

    pub fn is_topic(&self, freshness: &Freshness) -> bool {
        let page = freshness.page;
        let is_filed_as_one = page.path.is_in(&self.wiki.workspace.config.wiki.join("topics"));
        (page.meta.is_a(PageKind::Topic) || is_filed_as_one)
            && freshness.document.is_none()
            && page.path != self.overview
    }

    /// Each file that a recent outline was offered goes to the entries that name it most closely.
    fn placed_files(&self) -> HashMap<RelPath, Vec<(RelPath, Fingerprint)>> {
        let mut placed = HashMap::<RelPath, Vec<_>>::default();
        let Some(overview) = self.freshness(&self.overview).filter(|overview| !overview.page.meta.offered.is_empty())
        else {
            return placed;
        };
        let entries: Vec<(&RelPath, Vec<RelPath>)> = self
            .mentions
            .targets()
            .into_iter()
            .filter_map(|(page, mentions)| Some((page, mentions.iter().find(|mention| self.is_overview(mention))?)))
            .map(|(page, mention)| (page, mention.paths(overview, self.sources)))
            .collect();
        for (file, hash) in self.uncited_code().iter().filter(|(_, hash)| overview.page.meta.offered.contains(hash)) {
            let closeness =
                |paths: &[RelPath]| paths.iter().filter(|path| file.is_in(path)).map(|path| path.as_str().len()).max();
            let closest = entries.iter().filter_map(|(_, paths)| closeness(paths)).max();
            for (page, _) in entries.iter().filter(|(_, paths)| closest.is_some() && closeness(paths) == closest) {
                if self.request.selects(file) || self.request.selects(page) {
                    placed.entry((*page).clone()).or_default().push((file.clone(), *hash));
                }
            }
        }
        placed
    }

    /// The files and folders that the overview names for a topic.
    pub fn named_for(&self, page: &RelPath) -> Vec<RelPath> {
        let entry = self.mentions.of(page).iter().find(|mention| self.is_overview(mention));
        entry.map(|mention| mention.paths(&self.pages[mention.from], self.sources)).unwrap_or_default()
    }

    /// The topic's name, with what the overview says that it covers.
    pub fn topic_query(&self, page: &RelPath, name: &str) -> String {
        let entry = self.mentions.of(page).iter().find(|mention| self.is_overview(mention));
        let scope = entry.map(|mention| mention.sentence(self.pages[mention.from].page)).unwrap_or_default();
        // Its paths would match every file that mentions `src` or an extension.
        let is_path = |word: &&str| word.contains('/') || word.trim_end_matches(['.', ',']).contains('.');
        format!("{name} {name} {}", scope.split(' ').filter(|word| !is_path(word)).collect::<Vec<_>>().join(" "))
    }

    /// Shows the evidence for a topic. It shows nothing if the sources say nothing of it.
    pub fn gather_topic(&self, evidence: &mut Gathered, search: &SourceSearch, page: &RelPath, name: &str) {
        let (query, mentions) = (self.topic_query(page, name), self.mentions.of(page));
        let named = self.named_for(page);
        self.gather_named(evidence, search, &query, &named);
        let linking = mentions.iter().filter_map(|mention| {
            Some((self.pages[mention.from].document_now()?.clone(), mention.cited(&self.pages[mention.from])))
        });
        let linking: Vec<Offer> = linking.take(MOST_OFFERED).collect();
        gather_offers(evidence, search, &query, &linking);
        let is_elsewhere = |path: &RelPath| !named.iter().any(|named| path.is_in(named));
        let budget = if evidence.shows_nothing() { FROM_SEARCH } else { FROM_SEARCH / 3 };
        // The folders in a name say where its page goes, and need not be words of any source.
        if name.rsplit('/').take(1).chain([name]).any(|name| search.knows(name)) {
            search.gather(&query, budget, is_elsewhere).iter().for_each(|span| evidence.show(span, 0));
        }
        // What the outline has just placed here is shown now, and needs no refresh later.
        let just_placed = self.freshness(&self.overview).map_or(&[][..], |overview| &overview.page.meta.offered);
        evidence.offer_all(|hash| just_placed.contains(&hash));
    }

    /// Whole files where they fit. Otherwise the best passages of all, and the opening of a file that has none.
    fn gather_named(&self, evidence: &mut Gathered, search: &SourceSearch, query: &str, named: &[RelPath]) {
        let workspace = self.wiki.workspace;
        let within = |named: &'_ RelPath| -> Vec<&RelPath> {
            self.sources.paths().iter().filter(|path| path.is_in(named)).collect()
        };
        let files = named.iter().flat_map(within).filter(|path| read_handwritten(workspace, path).is_some());
        let files: Vec<&RelPath> = files.take(200).collect();
        if files.iter().map(|path| workspace.size(path) as usize).sum::<usize>() <= FROM_NAMED {
            return files.into_iter().for_each(|path| evidence.show_whole(path));
        }
        let best = search.gather(query, FROM_NAMED, |path| named.iter().any(|named| path.is_in(named)));
        best.iter().for_each(|span| evidence.show(span, 0));
        for path in files.into_iter().filter(|path| best.iter().all(|span| span.path != **path)).take(20) {
            evidence.show(&Span::new(path, Lines::new(1, 15)), 0);
        }
    }

    /// Shows the evidence for an answer: the best passages of the sources, and what the best pages cite.
    pub fn gather_answer(&self, evidence: &mut Gathered, search: &SourceSearch, own: &RelPath, question: &str) {
        search.gather(question, FROM_SEARCH * 2 / 3, |_| true).iter().for_each(|span| evidence.show(span, 0));
        let mut best = best_passages(self.wiki, question, MOST_PAGES);
        best.retain(|passage| passage.page.path != *own);
        let pages: Vec<&Page> = best.iter().map(|passage| passage.page).collect();
        for (passage, freshness) in best.iter().zip(assess(self.wiki, &pages)) {
            let cited = freshness.cited_in(passage.lines);
            cited.filter_map(|checked| checked.now.as_ref()).for_each(|span| evidence.show(span, 0));
        }
    }
}

/// Shows what new sources say of a topic. A short one is shown whole.
pub fn gather_offers(evidence: &mut Gathered, search: &SourceSearch, query: &str, offers: &[Offer]) {
    let budget = FROM_DOCUMENT.max(FROM_SEARCH / offers.len().max(1));
    for (source, cited) in offers {
        cited.iter().for_each(|span| evidence.show(span, 2));
        let found = search.gather(query, budget, |path| path == source);
        found.iter().for_each(|span| evidence.show(span, 0));
        if evidence.size_of(source) <= budget {
            evidence.show_whole(source);
        } else if found.is_empty() && cited.is_empty() {
            evidence.show(&Span::new(source, Lines::new(1, 60)), 0);
        }
        evidence.offer(source);
    }
}
