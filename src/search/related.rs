//! The pages worth naming in a prompt, by their titles, descriptions and tags alone.

use foldhash::HashMap;

use super::tokens::{Matcher, Vocabulary};
use crate::wiki::Page;

/// A word on more pages than this tells none apart. The cap also keeps staging linear.
const COMMON: usize = 100;

pub struct Related<'p> {
    pages: Vec<&'p Page>,
    vocabulary: Vocabulary,
    /// By term: the pages that have it, and how much it says about each.
    weights: Vec<Vec<(usize, f32)>>,
}

impl<'p> Related<'p> {
    pub fn new(pages: Vec<&'p Page>) -> Self {
        let details = |page: &Page| {
            format!("{} {}", page.meta.description.as_deref().unwrap_or_default(), page.meta.tags.join(" "))
        };
        let vocabulary = Vocabulary::of(pages.iter().flat_map(|page| [page.title().to_owned(), details(page)]));
        let mut weights = vec![Vec::<(usize, f32)>::new(); vocabulary.size()];
        let mut matcher = vocabulary.matcher();
        for (at, page) in pages.iter().enumerate() {
            for (text, weight) in [(page.title(), 3.0), (&details(page), 1.0)] {
                matcher.find(text, |term, _| {
                    let pages = &mut weights[term as usize];
                    if pages.last().is_none_or(|(last, _)| *last != at) {
                        pages.push((at, weight));
                    }
                });
            }
        }
        Self { pages, vocabulary, weights }
    }

    pub fn matcher(&self) -> Matcher<'_> {
        self.vocabulary.matcher()
    }

    /// At most `most` pages, the closest to `text` first. A wiki of no more than that is listed whole.
    pub fn to(&self, matcher: &mut Matcher, text: &str, most: usize) -> Vec<&'p Page> {
        let mut terms = Vec::new();
        matcher.find(text, |term, _| terms.push(term as usize));
        terms.sort_unstable();
        terms.dedup();
        let mut scores = HashMap::<usize, f32>::default();
        scores.extend((0..self.pages.len()).filter(|_| self.pages.len() <= most).map(|at| (at, 0.0)));
        for pages in terms.into_iter().map(|term| &self.weights[term]).filter(|pages| pages.len() <= COMMON) {
            let rarity = (1.0 + self.pages.len() as f32 / pages.len() as f32).ln();
            pages.iter().for_each(|(at, weight)| *scores.entry(*at).or_default() += weight * rarity);
        }
        let mut scores = Vec::from_iter(scores);
        scores.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scores.into_iter().take(most).map(|(at, _)| self.pages[at]).collect()
    }
}
