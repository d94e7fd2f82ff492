//! Lines of a source, ready to be searched for a run of tokens.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::tokens::{Dialect, Token, Tokeniser};
use crate::source::{Lines, Text, is_page_marker, is_prose};
use crate::workspace::RelPath;

/// With fewer tokens, looking at each is quicker than indexing them.
const FEWEST_INDEXED: usize = 1_000;
/// The lines on each side of a page break that may be a running head or a page number.
const MOST_FURNITURE: usize = 2;
/// How far up a paragraph is searched for the start of a strike.
const MOST_ABOVE: usize = 20;

pub struct QuoteIndex {
    pub tokens: Vec<Token>,
    /// For a long text: where each word stands.
    index: Option<HashMap<u64, Vec<usize>>>,
}

/// The first and the last token of a match.
pub type Match = (usize, usize);

impl QuoteIndex {
    pub fn new(path: &RelPath, text: &Text, lines: Lines) -> Self {
        let mut tokeniser = Tokeniser::new(if is_prose(path) { Dialect::Prose } else { Dialect::Code });
        let furniture = if text.lines(lines).any(is_page_marker) { page_furniture(text) } else { HashSet::default() };
        // A strike may start on an earlier line of the paragraph.
        let above = (1..lines.start).rev().take(MOST_ABOVE).take_while(|number| !text.line(*number).is_empty());
        if let Some(first) =
            above.filter(|number| ["~~", "<del>", "<s>"].iter().any(|it| text.line(*number).contains(it))).last()
        {
            (first..lines.start).for_each(|number| tokeniser.add_line(text.line(number), number, false));
            tokeniser.tokens.clear();
        }
        for number in lines.numbers() {
            tokeniser.add_line(text.line(number), number, furniture.contains(&number));
        }
        let tokens = tokeniser.tokens;
        let index = (tokens.len() >= FEWEST_INDEXED).then(|| {
            let mut index = HashMap::<u64, Vec<usize>>::default();
            for (at, token) in tokens.iter().enumerate() {
                for hash in [token.hash].into_iter().chain(token.unbroken) {
                    index.entry(hash).or_default().push(at);
                }
            }
            index
        });
        Self { tokens, index }
    }

    /// Each match of `words`, in order. The first and the last of them are not optional.
    pub fn matches(&self, words: &[Token]) -> Vec<Match> {
        let starts: Vec<usize> = match &self.index {
            None => (0..self.tokens.len()).collect(),
            Some(index) => {
                // A match starts a little before some place of its rarest word.
                let places = |word: &Token| index.get(&word.hash).map_or(&[][..], Vec::as_slice);
                let required = words.iter().enumerate().filter(|(_, word)| !word.is_optional);
                let Some((offset, rarest)) = required.min_by_key(|(_, word)| places(word).len()) else {
                    return Vec::new();
                };
                let starts = places(rarest).iter().flat_map(|at| self.reach_back(*at, 2 * offset)..=*at);
                BTreeSet::from_iter(starts).into_iter().collect()
            }
        };
        starts.into_iter().filter_map(|start| Some((start, self.match_at(start, words)?))).collect()
    }

    /// The token that stands `words` required ones before the one at `at`.
    fn reach_back(&self, at: usize, words: usize) -> usize {
        let mut required = (0..at).rev().filter(|before| !self.tokens[*before].is_optional);
        required.nth(words).unwrap_or(0)
    }

    /// The last token of the shortest match of `words` that starts at `start`.
    fn match_at(&self, start: usize, words: &[Token]) -> Option<usize> {
        let first = &self.tokens[start];
        if first.hash != words[0].hash && first.unbroken != Some(words[0].hash) {
            return None;
        }
        // An optional token that also equals the next one could be either, so every reading is followed.
        let mut readings = BTreeSet::from([(start, 0)]);
        while let Some((at, count)) = readings.pop_first() {
            let Some(word) = words.get(count) else {
                return Some(at - 1).filter(|_| self.tokens.get(at).is_none_or(|next| !next.clings));
            };
            let Some(token) = self.tokens.get(at) else { continue };
            if token.hash == word.hash && (!token.is_unit || token.as_written == word.as_written) {
                readings.insert((at + 1, count + 1));
            }
            if token.unbroken == Some(word.hash) {
                let second_half = (at + 1..self.tokens.len()).find(|next| !self.tokens[*next].is_optional);
                readings.extend(second_half.map(|second_half| (second_half + 1, count + 1)));
            }
            readings.extend((token.is_optional && count > 0).then_some((at + 1, count)));
            readings.extend(word.is_optional.then_some((at, count + 1)));
        }
        None
    }

    pub fn lines(&self, (first, last): Match) -> Lines {
        Lines::new(self.tokens[first].line as usize, self.tokens[last].line as usize)
    }
}

/// The numbers of the lines beside page breaks that hold a page's number, or the same words on several pages.
fn page_furniture(text: &Text) -> HashSet<usize> {
    let filled: Vec<usize> = text.all().numbers().filter(|number| !text.line(*number).is_empty()).collect();
    let mut beside = HashMap::<String, HashSet<usize>>::default();
    for (at, _) in filled.iter().enumerate().filter(|(_, number)| is_page_marker(text.line(**number))) {
        for number in &filled[at.saturating_sub(MOST_FURNITURE)..filled.len().min(at + MOST_FURNITURE + 1)] {
            let words = text.line(*number).chars().filter(|c| c.is_alphabetic()).collect();
            beside.entry(words).or_default().insert(*number);
        }
    }
    beside
        .into_iter()
        .filter(|(words, lines)| words.is_empty() || lines.len() > 1)
        .flat_map(|(_, lines)| lines)
        .collect()
}
