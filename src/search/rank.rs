//! BM25 with weighted titles and names. A passage's score is a blend of its own and its file's, so that a file which is
//! about the subject beats one that mentions it once.

use foldhash::{HashMap, HashSet};

use super::tokens::{Matcher, TermId, Vocabulary};
use crate::source::{Lines, Span};
use crate::workspace::RelPath;

const K1: f32 = 1.5;
const B: f32 = 0.75;
/// A word of the title counts as this many words of the text.
const TITLE_WEIGHT: u32 = 2;
/// A passage's own name is scored by itself, so that one which is named for the subject beats any number that only
/// use its words. This is the weight of that score.
const NAME_WEIGHT: f32 = 0.25;
/// The words of a usual name.
const NAME_WORDS: f32 = 3.0;

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    File,
    /// A file of code is about many things, so its score counts for less, and a word is as rare as its passages.
    Passage,
}

/// One file as the index sees it.
pub struct Counted {
    path: RelPath,
    title: Counts,
    passages: Vec<(Lines, Counts)>,
}

#[derive(Default)]
struct Counts {
    words: u32,
    terms: Vec<TermId>,
    /// Of the last part of its name.
    name_words: u32,
    name_terms: Vec<TermId>,
}

impl Counts {
    fn of(matcher: &mut Matcher, name: &str, text: &str) -> Self {
        let (mut terms, mut name_terms) = (Vec::new(), Vec::new());
        let own = name.rsplit_once(" > ").or_else(|| name.rsplit_once('.').filter(|_| !name.contains(' ')));
        let name_words = matcher.find(own.map_or(name, |(_, own)| own), |term, _| name_terms.push(term));
        matcher.find(name, |term, _| terms.push(term));
        let words = matcher.find(text, |term, _| terms.push(term));
        terms.sort_unstable();
        Self { words, terms, name_words, name_terms }
    }

    fn frequencies(&self) -> impl Iterator<Item = (usize, u32)> {
        self.terms.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as u32))
    }
}

impl Counted {
    /// Each passage is its lines, its name and its text.
    pub fn new<'t>(
        matcher: &mut Matcher,
        path: &RelPath,
        title: &str,
        passages: impl Iterator<Item = (Lines, &'t str, &'t str)>,
    ) -> Self {
        let passages = passages.map(|(lines, name, text)| (lines, Counts::of(matcher, name, text))).collect();
        Self { path: path.clone(), title: Counts::of(matcher, "", title), passages }
    }
}

pub struct Ranked {
    pub span: Span,
    pub score: f32,
    /// It is the definition of a name in the query.
    pub is_named: bool,
}

impl Ranked {
    pub fn new(span: Span, score: f32) -> Self {
        Self { span, score, is_named: false }
    }
}

/// What each term of a query is worth.
pub struct Weights {
    terms: Vec<Weight>,
    mean_passage_words: f32,
}

struct Weight {
    term: TermId,
    /// For how often the query has it.
    emphasis: f32,
    rarity_in_files: f32,
    rarity_in_passages: f32,
    is_unknown: bool,
}

impl Weights {
    /// By how rare the terms are in all of these indexes, which have one vocabulary.
    pub fn new(indexes: &[&Index], query: &[TermId], unit: Unit) -> Self {
        let total = |count: &dyn Fn(&Index) -> usize| indexes.iter().map(|index| count(index)).sum::<usize>() as f32;
        let (files, passages) = (total(&|index| index.files.len()), total(&|index| index.passages.len()));
        let weigh = |repeats: &[TermId]| {
            let (term, count) = (repeats[0], repeats.len() as f32);
            let holding = total(&|index| index.files_with(term).len());
            let rarity_in_files = rarity(files, holding);
            let (emphasis, rarity_in_passages) = match unit {
                Unit::File => (count, rarity_in_files),
                // A long question repeats its small words as much as its subject.
                Unit::Passage => {
                    ((1.0 + count) / 2.0, rarity(passages, total(&|index| index.in_passages[term as usize].len())))
                }
            };
            Weight { term, emphasis, rarity_in_files, rarity_in_passages, is_unknown: holding == 0.0 }
        };
        let mut query = query.to_vec();
        query.sort_unstable();
        let words = total(&|index| index.passages.iter().map(|passage| passage.words as usize).sum());
        Self {
            terms: query.chunk_by(|a, b| a == b).map(weigh).collect(),
            mean_passage_words: (words / passages.max(1.0)).max(1.0),
        }
    }

    /// Whether no passage has this term.
    pub fn is_unknown(&self, term: TermId) -> bool {
        self.terms.iter().any(|it| it.term == term && it.is_unknown)
    }

    pub fn of(&self, term: TermId) -> f32 {
        self.terms.iter().find(|it| it.term == term).map_or(0.0, |it| it.emphasis * it.rarity_in_passages)
    }

    /// The score of one sentence, on the scale of passages. A term of its headings counts for a part.
    pub fn score_sentence(&self, matcher: &mut Matcher, sentence: &str, headings: &str) -> f32 {
        const OF_HEADING: f32 = 0.6;
        let (own, above) = (Counts::of(matcher, "", sentence), Counts::of(matcher, "", headings));
        let said = own
            .frequencies()
            .map(|(term, count)| self.of(term as TermId) * frequency(count, own.words, self.mean_passage_words));
        let implied = above.frequencies().map(|(term, _)| term as TermId).filter(|term| !own.terms.contains(term));
        let scores = Vec::from_iter(said.chain(implied.map(|term| OF_HEADING * self.of(term))));
        // A sentence is so short that one rare word, shared by chance, would make it a match.
        let is_by_chance = scores.len() == 1 && self.terms.len() > 2;
        scores.iter().sum::<f32>() * if is_by_chance { 0.5 } else { 1.0 }
    }
}

pub fn sort(ranked: &mut [Ranked]) {
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.span.cmp(&b.span)));
}

pub fn best_of_each_file(ranked: Vec<Ranked>) -> impl Iterator<Item = Ranked> {
    let mut seen = HashSet::default();
    ranked.into_iter().filter(move |hit| seen.insert(hit.span.path.clone()))
}

struct File {
    path: RelPath,
    words: u32,
    first_passage: usize,
}

struct Passage {
    file: usize,
    lines: Lines,
    words: u32,
}

pub struct Index {
    files: Vec<File>,
    passages: Vec<Passage>,
    /// By term: how often it stands in each passage, and in each file's title.
    in_passages: Vec<Vec<(usize, u32)>>,
    in_titles: Vec<Vec<(usize, u32)>>,
    /// By term: the passages whose name has it, and the words of that name.
    in_names: Vec<Vec<(usize, u32)>>,
    mean_words: [f32; 2],
}

impl Index {
    pub fn new<'c>(vocabulary: &Vocabulary, counted: impl IntoIterator<Item = &'c Counted>) -> Self {
        let (mut files, mut passages) = (Vec::new(), Vec::new());
        let mut in_passages = vec![Vec::new(); vocabulary.size()];
        let (mut in_titles, mut in_names) = (in_passages.clone(), in_passages.clone());
        for Counted { path, title, passages: parts } in counted.into_iter().filter(|file| !file.passages.is_empty()) {
            let title_words = title.words * TITLE_WEIGHT;
            let mut file = File { path: path.clone(), words: title_words, first_passage: passages.len() };
            title.frequencies().for_each(|(term, count)| in_titles[term].push((files.len(), count * TITLE_WEIGHT)));
            for (lines, counts) in parts {
                counts.frequencies().for_each(|(term, count)| in_passages[term].push((passages.len(), count)));
                counts
                    .name_terms
                    .iter()
                    .for_each(|term| in_names[*term as usize].push((passages.len(), counts.name_words)));
                passages.push(Passage { file: files.len(), lines: *lines, words: counts.words + title_words });
                file.words += counts.words;
            }
            files.push(file);
        }
        let mean = |total: u64, count: usize| (total as f32 / count.max(1) as f32).max(1.0);
        let mean_words = [
            mean(files.iter().map(|file| u64::from(file.words)).sum(), files.len()),
            mean(passages.iter().map(|passage| u64::from(passage.words)).sum(), passages.len()),
        ];
        Self { files, passages, in_passages, in_titles, in_names, mean_words }
    }

    fn files_with(&self, term: TermId) -> HashSet<usize> {
        let in_text = self.in_passages[term as usize].iter().map(|(passage, _)| self.passages[*passage].file);
        in_text.chain(self.in_titles[term as usize].iter().map(|(file, _)| *file)).collect()
    }

    /// Whether some file holds at least half of the query's terms.
    pub fn knows(&self, query: &[TermId]) -> bool {
        let terms: HashSet<TermId> = query.iter().copied().collect();
        let mut held = HashMap::<usize, usize>::default();
        terms.iter().flat_map(|term| self.files_with(*term)).for_each(|file| *held.entry(file).or_default() += 1);
        held.values().any(|count| count * 2 >= terms.len())
    }

    /// The passages that hold a word of the query, best first.
    pub fn rank(&self, query: &Weights, unit: Unit) -> Vec<Ranked> {
        let [mut file_scores, mut passage_scores] = [(); 2].map(|()| HashMap::<usize, f32>::default());
        for Weight { term, emphasis, rarity_in_files, rarity_in_passages, .. } in &query.terms {
            let term = *term as usize;
            let in_title: HashMap<usize, u32> = self.in_titles[term].iter().copied().collect();
            let mut in_file = in_title.clone();
            for (passage, count) in &self.in_passages[term] {
                *in_file.entry(self.passages[*passage].file).or_default() += count;
            }
            let named = &self.in_names[term];
            for (passage, words) in named {
                let score = rarity(self.passages.len() as f32, named.len() as f32) * frequency(1, *words, NAME_WORDS);
                *passage_scores.entry(*passage).or_default() += NAME_WEIGHT * emphasis * score;
            }
            for (file, count) in in_file {
                *file_scores.entry(file).or_default() +=
                    emphasis * rarity_in_files * frequency(count, self.files[file].words, self.mean_words[0]);
            }
            // A title belongs to the passage that it stands above.
            let mut counts: HashMap<usize, u32> = self.in_passages[term].iter().copied().collect();
            for (file, count) in in_title {
                *counts.entry(self.files[file].first_passage).or_default() += count;
            }
            for (passage, count) in counts {
                *passage_scores.entry(passage).or_default() +=
                    emphasis * rarity_in_passages * frequency(count, self.passages[passage].words, self.mean_words[1]);
            }
        }
        let share = if unit == Unit::File { 0.5 } else { 0.3 };
        let blend = |(at, own): (usize, f32)| (at, (1.0 - share) * own + share * file_scores[&self.passages[at].file]);
        let mut scored: Vec<(usize, f32)> = passage_scores.into_iter().map(blend).collect();
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let ranked = |(at, score): (usize, f32)| {
            let Passage { file, lines, .. } = self.passages[at];
            Ranked::new(Span::new(&self.files[file].path, lines), score)
        };
        scored.into_iter().map(ranked).collect()
    }

    /// The same by this index's own weights, to find files.
    pub fn rank_for_files(&self, query: &[TermId]) -> Vec<Ranked> {
        self.rank(&Weights::new(&[self], query, Unit::File), Unit::File)
    }
}

fn rarity(all: f32, holding: f32) -> f32 {
    (1.0 + (all - holding + 0.5).max(0.0) / (holding + 0.5)).ln()
}

fn frequency(count: u32, words: u32, mean_words: f32) -> f32 {
    count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B + B * words as f32 / mean_words))
}
