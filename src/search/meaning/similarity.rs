//! Ranking by words and by meaning together.

use std::sync::Arc;

use foldhash::HashMap;

use crate::search::rank::{Ranked, sort};
use crate::source::{Lines, Span};
use crate::workspace::RelPath;

/// Cosines: of unrelated texts, of the least that is found with no word in common, and of a fair match.
const UNRELATED: f32 = 0.1;
const RELATED: f32 = 0.25;
const FAIR: f32 = 0.4;

/// A direction. One byte for each number is precise enough to rank by.
#[derive(Clone)]
pub struct Vector(pub Arc<[i8]>);

impl Vector {
    pub fn new(numbers: &[f32]) -> Self {
        let largest = numbers.iter().fold(f32::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
        Self(numbers.iter().map(|number| (number / largest * 127.0).round() as i8).collect())
    }

    fn dot(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0.iter()).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32
    }

    fn cosine(&self, other: &Self) -> f32 {
        self.dot(other) / (self.dot(self) * other.dot(other)).sqrt().max(1.0)
    }
}

pub struct Similarity {
    queries: HashMap<String, Vector>,
    passages: Vec<(Span, Vector)>,
}

impl Similarity {
    pub(super) fn new<'q>(queries: impl Iterator<Item = (&'q str, Vector)>, passages: Vec<(Span, Vector)>) -> Self {
        Self { queries: queries.map(|(query, vector)| (query.to_owned(), vector)).collect(), passages }
    }

    pub fn passages(&self) -> usize {
        self.passages.len()
    }

    /// Each passage's cosine, and its nearness: a share of the closest's.
    fn compare(&self, query: &Vector, wanted: impl Fn(&RelPath) -> bool) -> Vec<(&Span, f32, f32)> {
        let passages = self.passages.iter().filter(|(span, _)| wanted(&span.path));
        let cosines = Vec::from_iter(passages.map(|(span, vector)| (span, query.cosine(vector))));
        let closest = cosines.iter().fold(FAIR, |closest, (_, cosine)| closest.max(*cosine));
        let nearness = |cosine: f32| (cosine - UNRELATED).max(0.0) / (closest - UNRELATED);
        cosines.into_iter().map(|(span, cosine)| (span, cosine, nearness(cosine))).collect()
    }

    /// Of the passages of one file. Those that are not related to the query have none.
    pub fn nearness_in(&self, query: &str, file: &RelPath) -> Vec<(Lines, f32)> {
        let all = self.queries.get(query).map(|query| self.compare(query, |_| true)).unwrap_or_default();
        let own = all.into_iter().filter(|(span, ..)| span.path == *file);
        own.map(|(span, cosine, nearness)| (span.lines, if cosine >= RELATED { nearness } else { 0.0 })).collect()
    }

    /// Words and meaning each give half of a score, which stays on the scale of words. A passage with no vector keeps
    /// the score of its words.
    pub fn blend(&self, query: &str, by_words: Vec<Ranked>, wanted: impl Fn(&RelPath) -> bool) -> Vec<Ranked> {
        let Some(query) = self.queries.get(query) else { return by_words };
        let best = by_words.first().map_or(1.0, |best| best.score);
        let mut scores = HashMap::from_iter(by_words.iter().map(|hit| (&hit.span, hit.score)));
        for (span, cosine, nearness) in self.compare(query, wanted) {
            if cosine >= RELATED || scores.contains_key(span) {
                let score = scores.entry(span).or_default();
                *score = (*score + best * nearness) / 2.0;
            }
        }
        let mut ranked = Vec::from_iter(scores.into_iter().map(|(span, score)| Ranked::new(span.clone(), score)));
        sort(&mut ranked);
        ranked
    }
}
