//! What the writer of a topic or an answer is shown, the most telling first.

use super::evidence_set::EvidenceSet;
use super::mentions::Mention;
use super::planner::{NewEvidence, Planner};
use super::topic::{MOST_OFFERED, all_cited};
use crate::evidence::{assess, backed_claims};
use crate::search::{MOST_PAGES, PageSearch, SourceSearch, explaining_commits, terms};
use crate::source::{Lines, Purpose, Span, read_handwritten};
use crate::wiki::{Page, Reader, names};
use crate::workspace::RelPath;

/// Bytes of evidence: the code that a topic's bullet names, and the commits that explain it. With the instructions,
/// that makes a prompt of about 20 KB.
const FROM_NAMED: usize = 10_500;
const FROM_COMMITS: usize = 1_500;
const FROM_DOCUMENT: usize = 1_500;
const FROM_SECTIONS: usize = 12_000;
const FROM_SEARCH: usize = 14_000;
/// A longer class is shown by its best methods, so that it leaves room for the other names.
const LONGEST_DEFINITION: usize = FROM_NAMED / 2;
/// Places that use the named definitions: in the implementation, and in tests.
const MOST_CALLERS: usize = 3;
const MOST_TESTS: usize = 2;
pub(super) const FOR_ANSWER: usize = FROM_SEARCH * 2 / 3;

impl Planner<'_> {
    fn bullet(&self, page: &Page) -> Option<&Mention> {
        self.mentions_of(page).into_iter().find(|mention| self.is_from_overview(mention))
    }

    /// The files and folders that the overview names for a topic.
    pub fn named_for(&self, page: &Page) -> Vec<RelPath> {
        self.bullet(page).map(|bullet| bullet.paths(&self.pages[bullet.from], self.sources)).unwrap_or_default()
    }

    /// The topic's name, with what the overview says that it covers.
    pub fn topic_query(&self, page: &Page, name: &str) -> String {
        let Some((bullet, overview)) = self.bullet(page).map(|bullet| (bullet, self.pages[bullet.from].page)) else {
            return name.to_owned();
        };
        // Its paths would match every file that mentions `src` or an extension.
        let is_path = |word: &str| {
            word.contains('/') || self.sources.named(word).is_some_and(|path| self.sources.get(&path).is_ok())
        };
        let sentence = bullet.sentence(overview);
        let words = sentence
            .split(' ')
            .filter(|word| !word.contains(['/', '.']) || !is_path(word.trim_end_matches(['.', ','])));
        let code = bullet
            .code(overview)
            .map(|code| code.rsplit_once(':').filter(|(path, _)| is_path(path)).map_or(code, |(_, name)| name));
        let code = String::from_iter(code.filter(|code| !is_path(code)).map(|code| format!(" `{code}`")));
        format!("{name} {name} {}{code}", Vec::from_iter(words).join(" "))
    }

    /// Shows the evidence for a topic. It shows nothing if the sources say nothing of it.
    pub fn gather_topic(&self, evidence: &mut EvidenceSet, search: &SourceSearch, page: &Page, name: &str) {
        let (query, named) = (self.topic_query(page, name), self.named_for(page));
        self.gather_named(evidence, search, &query, &named);
        let has_code =
            !evidence.shows_nothing() && named.iter().all(|path| evidence.purpose_of(path) != Purpose::Document);
        // The folders in a name say where its page goes, and need not be words of any source.
        let subject = name.rsplit('/').next().filter(|_| names::nests(name)).unwrap_or(name);
        let audience = self.wiki.audience_of(page);
        let is_told = |mention: &&Mention| self.wiki.is_context_for(self.pages[mention.from].page, audience);
        let mentions = self.mentions_of(page).into_iter().chain(self.mentions.near(&page.path, name).filter(is_told));
        let linking = mentions.filter_map(|mention| Some((mention, self.pages[mention.from].document_now()?)));
        let linking = Vec::from_iter(linking.take(MOST_OFFERED));
        let offers = linking.iter().map(|(mention, document)| ((*document).clone(), self.cited_on(mention, subject)));
        if has_code && linking.is_empty() {
            evidence.list(&search.sections(subject));
        } else {
            gather_offers(evidence, search, &query, subject, &Vec::from_iter(offers));
        }
        for (mention, _) in &linking {
            evidence.show_within(&all_cited(mention, &self.pages[mention.from]), 1, FROM_SEARCH / linking.len());
        }
        if search.knows(subject) || search.knows(name) {
            let budget = if evidence.shows_nothing() { 2 * FROM_SEARCH } else { FROM_SEARCH / 2 };
            let found = search.gather(&query, budget, |path| !named.iter().any(|named| path.is_in(named)));
            if has_code {
                evidence.show_within(&found, 0, (FROM_NAMED / 2).saturating_sub(evidence.size()));
                evidence.list(&found);
            } else {
                evidence.show_within(&found, 0, FROM_SEARCH);
                self.gather_commits(evidence, &found[..found.len().min(MOST_CALLERS)], &query);
                evidence.show_within(&found, 0, usize::MAX);
            }
        }
        // What the outline has just placed here is shown now, and needs no refresh later.
        let just_placed = self.shared_overview().map_or(&[][..], |overview| &overview.page.record.offered);
        evidence.offer_all(|hash| just_placed.contains(&hash));
    }

    /// What a linking page cites: beside its link, and for its other claims that have the subject's words.
    fn cited_on(&self, mention: &Mention, subject: &str) -> Vec<Span> {
        let (from, asked) = (&self.pages[mention.from], terms(subject));
        let mut cited = mention.cited(from);
        for backed in backed_claims(from) {
            let said = terms(&backed.claim.text);
            if asked.iter().filter(|term| said.contains(term)).count() * 2 >= asked.len() {
                cited.extend(backed.citations.iter().filter_map(|checked| checked.now.clone()));
            }
        }
        cited
    }

    /// The definitions that a topic or its bullet names, the named files, and what all that code uses.
    fn gather_named(&self, evidence: &mut EvidenceSet, search: &SourceSearch, query: &str, named: &[RelPath]) {
        let (workspace, is_named) = (self.wiki.workspace, |path: &RelPath| named.iter().any(|named| path.is_in(named)));
        let files = named.iter().flat_map(|named| self.sources.paths().iter().filter(|path| path.is_in(named)));
        let files = Vec::from_iter(files.filter(|path| read_handwritten(workspace, path).is_some()).take(200));
        let (definitions, best) = (search.definitions(query, is_named), search.gather(query, 2 * FROM_NAMED, is_named));
        let is_short = |span: &Span| {
            self.sources.get(&span.path).is_ok_and(|text| text.slice(span.lines).len() <= LONGEST_DEFINITION)
        };
        let parts_of = |whole: &Span| {
            let all = search.substance(&whole.path).into_iter();
            Vec::from_iter(all.filter(|part| whole.lines.contains(part.lines)))
        };
        let is_small = files.iter().map(|path| workspace.size(path) as usize).sum::<usize>() <= FROM_NAMED / 2;
        files.iter().filter(|_| is_small).for_each(|path| evidence.show_whole(path));
        // The overview's writer named these files for what they do, which their words may not say.
        let near = Vec::from_iter(files.iter().copied().take(MOST_OFFERED));
        let of_file = |path: &&RelPath| {
            in_turns(&[search.substance(path), best.iter().filter(|span| span.path == **path).cloned().collect()])
        };
        let of_name = |span: &Span| if is_short(span) { vec![span.clone()] } else { parts_of(span) };
        let [of_names, of_files] =
            [Vec::from_iter(definitions.iter().map(of_name)), near.iter().map(of_file).collect()];
        let first_of_names = Vec::from_iter(of_names.iter().filter_map(|parts| parts.first().cloned()));
        let core = in_turns(&[of_names, of_files].concat());
        evidence.show_within(&first_of_names, 0, FROM_NAMED);
        evidence.next_tier();
        let used = search.used_by(&first_of_names, &near);
        let all = [&core[..], &used, &search.used_by(&used, &near)].concat();
        evidence.show_within(&all, 0, FROM_NAMED.saturating_sub(evidence.size()));
        self.gather_commits(evidence, &core[..core.len().min(MOST_OFFERED)], query);
        self.gather_uses(evidence, search, &definitions, query);
        evidence.list(all.iter().take(MOST_OFFERED));
        for path in near {
            if evidence.name(path).is_some_and(|file| file.lines.is_empty()) {
                evidence.list([&Span::new(path, Lines::new(1, 15))]);
            }
        }
    }

    /// The messages of the commits that explain this code, in a tier of their own.
    fn gather_commits(&self, evidence: &mut EvidenceSet, code: &[Span], query: &str) {
        evidence.next_tier();
        evidence.show_within(&explaining_commits(self.sources, code, query), 0, FROM_COMMITS);
        evidence.next_tier();
    }

    /// Where other files call these definitions, and the tests that do: a few lines of each.
    fn gather_uses(&self, evidence: &mut EvidenceSet, search: &SourceSearch, definitions: &[Span], query: &str) {
        if definitions.is_empty() {
            return;
        }
        let all = in_turns(&Vec::from_iter(definitions.iter().map(|definition| search.uses_of(definition))));
        let is_of_tests = |path: &RelPath| Purpose::of(self.wiki.workspace, path) == Purpose::Test;
        let is_test = |span: &Span| is_of_tests(&span.path) || search.is_inline_test(span);
        let (tests, callers): (Vec<_>, Vec<_>) = all.into_iter().partition(|(line, _)| is_test(line));
        callers.iter().take(MOST_CALLERS).for_each(|(line, _)| evidence.show(line, 1));
        // Many tests reach the code through helpers, and only their words say what they are of.
        let calling = tests.iter().map(|(line, function)| (Some(line), Span::new(&line.path, *function)));
        let found = search.rank(query, 0, MOST_TESTS, is_of_tests).into_iter().map(|hit| (None, hit.span));
        let with_signature = |(call, test): (Option<&'_ Span>, Span)| {
            let (text, name) = (self.sources.get(&test.path).ok()?, search.name_of(&test)?);
            let own_name =
                name.rsplit('.').next().filter(|name| call.is_some() || name.to_lowercase().contains("test"))?;
            let at = test.lines.numbers().find(|at| text.line(*at).contains(own_name))?;
            Some([Some(Span::new(&test.path, Lines::new(at, at))), call.cloned()])
        };
        calling
            .chain(found)
            .filter_map(with_signature)
            .take(MOST_TESTS)
            .flatten()
            .flatten()
            .for_each(|line| evidence.show(&line, 0));
        evidence.next_tier();
    }

    /// Shows the evidence for an answer: the best passages of the sources, and what the best pages cite.
    pub fn gather_answer(&self, evidence: &mut EvidenceSet, search: &SourceSearch, own: &Page, question: &str) {
        let found = search.gather(question, FOR_ANSWER, |_| true);
        found.iter().for_each(|span| evidence.show(span, 0));
        self.gather_commits(evidence, &found, question);
        let pages = PageSearch::new(self.wiki, Reader::Writer(self.wiki.audience_of(own)), question);
        let best = Vec::from_iter(pages.best().take(MOST_PAGES).filter(|passage| passage.page.path != own.path));
        let pages: Vec<&Page> = best.iter().map(|passage| passage.page).collect();
        for (passage, freshness) in best.iter().zip(assess(self.wiki, &pages)) {
            let cited = freshness.cited_in(passage.lines);
            cited.filter_map(|checked| checked.now.as_ref()).for_each(|span| evidence.show(span, 0));
        }
    }
}

/// The first of each list, then the second of each, and so on.
fn in_turns<T: Clone>(lists: &[Vec<T>]) -> Vec<T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn).cloned())).collect()
}

/// Shows what new sources say of a topic: what their pages cite, any source's section of its name, and then what a
/// search finds in them. A short one is shown whole. It ends in a tier of its own.
pub fn gather_offers(
    evidence: &mut EvidenceSet,
    search: &SourceSearch,
    query: &str,
    subject: &str,
    offers: &[NewEvidence],
) {
    let budget = FROM_DOCUMENT.max(FROM_SEARCH / offers.len().max(1));
    for (source, cited) in offers {
        if evidence.size_of(source) <= budget {
            evidence.show_whole(source);
        }
        evidence.show_within(cited, 2, 2 * budget);
        evidence.offer(source);
    }
    evidence.next_tier();
    let mut sections = search.sections(subject);
    sections.sort_by_key(|section| offers.iter().all(|(source, _)| *source != section.path));
    let opening = |section: &Span| {
        Span::new(&section.path, Lines::new(section.lines.start, section.lines.end.min(section.lines.start + 120)))
    };
    evidence.show_within(&Vec::from_iter(sections.iter().map(opening)), 0, FROM_SECTIONS);
    evidence.next_tier();
    for (source, cited) in offers {
        let found = search.gather(query, budget, |path| path == source);
        found.iter().for_each(|span| evidence.show(span, 0));
        if found.is_empty() && cited.is_empty() {
            evidence.show(&Span::new(source, Lines::new(1, 60)), 0);
        }
    }
    evidence.next_tier();
}
