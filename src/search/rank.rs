//! BM25 with a weighted title. A passage's score is the mean of its own and its file's, so that a file which is
//! about the subject beats one that mentions it once.

use foldhash::{HashMap, HashSet};

use super::tokens::{Matcher, TermId, Vocabulary};
use crate::source::{Lines, Span};
use crate::workspace::RelPath;

const K1: f32 = 1.5;
const B: f32 = 0.75;
/// A word of the title counts as this many words of the text.
const TITLE_WEIGHT: u32 = 2;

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
}

impl Counts {
    fn of(matcher: &mut Matcher, text: &str) -> Self {
        let mut terms = Vec::new();
        let words = matcher.find(text, |term, _| terms.push(term));
        terms.sort_unstable();
        Self { words, terms }
    }

    fn frequencies(&self) -> impl Iterator<Item = (usize, u32)> {
        self.terms.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as u32))
    }
}

impl Counted {
    pub fn new<'t>(
        matcher: &mut Matcher,
        path: &RelPath,
        title: &str,
        passages: impl Iterator<Item = (Lines, &'t str)>,
    ) -> Self {
        let passages = passages.map(|(lines, text)| (lines, Counts::of(matcher, text))).collect();
        Self { path: path.clone(), title: Counts::of(matcher, title), passages }
    }
}

pub struct Ranked {
    pub span: Span,
    pub score: f32,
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
    pub vocabulary: Vocabulary,
    files: Vec<File>,
    passages: Vec<Passage>,
    /// By term: how often it stands in each passage, and in each file's title.
    in_passages: Vec<Vec<(usize, u32)>>,
    in_titles: Vec<Vec<(usize, u32)>>,
    mean_words: [f32; 2],
}

impl Index {
    pub fn new(vocabulary: Vocabulary, counted: Vec<Counted>) -> Self {
        let (mut files, mut passages) = (Vec::new(), Vec::new());
        let mut in_passages = vec![Vec::new(); vocabulary.size()];
        let mut in_titles = in_passages.clone();
        for Counted { path, title, passages: parts } in counted.into_iter().filter(|file| !file.passages.is_empty()) {
            let title_words = title.words * TITLE_WEIGHT;
            let mut file = File { path, words: title_words, first_passage: passages.len() };
            title.frequencies().for_each(|(term, count)| in_titles[term].push((files.len(), count * TITLE_WEIGHT)));
            for (lines, counts) in parts {
                counts.frequencies().for_each(|(term, count)| in_passages[term].push((passages.len(), count)));
                passages.push(Passage { file: files.len(), lines, words: counts.words + title_words });
                file.words += counts.words;
            }
            files.push(file);
        }
        let mean = |total: u64, count: usize| (total as f32 / count.max(1) as f32).max(1.0);
        let mean_words = [
            mean(files.iter().map(|file| u64::from(file.words)).sum(), files.len()),
            mean(passages.iter().map(|passage| u64::from(passage.words)).sum(), passages.len()),
        ];
        Self { vocabulary, files, passages, in_passages, in_titles, mean_words }
    }

    /// Whether some file holds at least half of the query's terms.
    pub fn knows(&self, query: &str) -> bool {
        let terms: HashSet<TermId> = self.vocabulary.query(query).into_iter().collect();
        let mut held = HashMap::<usize, usize>::default();
        for term in terms.iter().map(|term| *term as usize) {
            let in_text = self.in_passages[term].iter().map(|(passage, _)| self.passages[*passage].file);
            let files: HashSet<usize> = in_text.chain(self.in_titles[term].iter().map(|(file, _)| *file)).collect();
            files.into_iter().for_each(|file| *held.entry(file).or_default() += 1);
        }
        held.values().any(|count| count * 2 >= terms.len())
    }

    pub fn best_of_each_file(&self, query: &str, limit: usize) -> Vec<Ranked> {
        let mut seen = HashSet::default();
        self.rank(query).into_iter().filter(|hit| seen.insert(hit.span.path.clone())).take(limit).collect()
    }

    /// The passages that hold a word of the query, best first.
    pub fn rank(&self, query: &str) -> Vec<Ranked> {
        let [mut file_scores, mut passage_scores] = [(); 2].map(|()| HashMap::<usize, f32>::default());
        for term in self.vocabulary.query(query).into_iter().map(|term| term as usize) {
            let in_title: HashMap<usize, u32> = self.in_titles[term].iter().copied().collect();
            let mut in_file = in_title.clone();
            for (passage, count) in &self.in_passages[term] {
                *in_file.entry(self.passages[*passage].file).or_default() += count;
            }
            let (all, holding) = (self.files.len() as f32, in_file.len() as f32);
            let rarity = (1.0 + (all - holding + 0.5) / (holding + 0.5)).ln();
            let weight = |count: u32, words: u32, mean: f32| {
                rarity * count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B + B * words as f32 / mean))
            };
            for (file, count) in in_file {
                *file_scores.entry(file).or_default() += weight(count, self.files[file].words, self.mean_words[0]);
            }
            // A title belongs to the passage that it stands above.
            let mut counts: HashMap<usize, u32> = self.in_passages[term].iter().copied().collect();
            for (file, count) in in_title {
                *counts.entry(self.files[file].first_passage).or_default() += count;
            }
            for (passage, count) in counts {
                *passage_scores.entry(passage).or_default() +=
                    weight(count, self.passages[passage].words, self.mean_words[1]);
            }
        }
        let blend = |(at, own): (usize, f32)| (at, (own + file_scores[&self.passages[at].file]) / 2.0);
        let mut scored: Vec<(usize, f32)> = passage_scores.into_iter().map(blend).collect();
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let ranked = |(at, score): (usize, f32)| {
            let Passage { file, lines, .. } = self.passages[at];
            Ranked { span: Span::new(&self.files[file].path, lines), score }
        };
        scored.into_iter().map(ranked).collect()
    }
}
