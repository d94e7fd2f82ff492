//! Searching the sources, for a person or for a prompt.

use foldhash::HashSet;
use rayon::prelude::*;

use super::passages::{cut, headings};
use super::rank::{Counted, Index, Ranked};
use super::tokens::{Vocabulary, terms};
use crate::source::{self, Fingerprint, Sources, Span, is_prose};
use crate::workspace::RelPath;

/// Passages that score under this share of the best one are noise.
const WEAKEST: f32 = 0.25;
const MOST_WEIGHED: usize = 200;

pub struct SourceSearch<'a> {
    sources: &'a Sources<'a>,
    pub(super) index: Index,
}

impl<'a> SourceSearch<'a> {
    /// Reads the sources once, for all of `queries`.
    pub fn new<T: AsRef<str>>(sources: &'a Sources<'a>, queries: impl IntoIterator<Item = T>) -> Self {
        let vocabulary = Vocabulary::of(queries);
        let paths = if vocabulary.size() == 0 { &[] } else { sources.paths() };
        let counted = paths.par_iter().with_min_len(64).map_init(
            || vocabulary.matcher(),
            |matcher, path| {
                let text = source::read_handwritten(sources.workspace, path)?;
                let passages =
                    cut(&text, text.all(), is_prose(path)).into_iter().map(|lines| (lines, text.slice(lines)));
                let title = format!("{} {}", path.parent().name(), path.stem());
                Some(Counted::new(matcher, path, &title, passages))
            },
        );
        let counted = counted.flatten().collect();
        Self { sources, index: Index::new(vocabulary, counted) }
    }

    /// Whether the sources say anything of this, one of the queries.
    pub fn knows(&self, name: &str) -> bool {
        self.index.knows(name)
    }

    /// The best distinct passages for one of the queries, up to `budget` bytes, from the files that `wanted` accepts.
    pub fn gather(&self, query: &str, budget: usize, wanted: impl Fn(&RelPath) -> bool) -> Vec<Span> {
        let mut ranked = self.index.rank(query);
        ranked.retain(|hit| wanted(&hit.span.path));
        ranked.truncate(MOST_WEIGHED);
        // A passage that is named for the subject beats one that only uses its words a lot.
        let asked = terms(query);
        for hit in &mut ranked {
            let Some(text) = self.sources.get(&hit.span.path).ok().filter(|text| text.has(hit.span.lines)) else {
                continue;
            };
            let named: HashSet<String> =
                headings(text.slice(hit.span.lines), is_prose(&hit.span.path)).flat_map(terms).collect();
            hit.score *= 1.0 + 0.25 * asked.iter().filter(|term| named.contains(*term)).count().min(4) as f32;
        }
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        let floor = ranked.first().map_or(0.0, |best| best.score * WEAKEST);
        let (mut seen, mut left, mut spans) = (HashSet::default(), budget, Vec::new());
        for Ranked { span, .. } in ranked.into_iter().take_while(|hit| hit.score >= floor) {
            let Some(text) = self.sources.get(&span.path).ok().filter(|text| text.has(span.lines)) else { continue };
            // Each line is shown with its number.
            let size = text.slice(span.lines).len() + 6 * span.lines.count();
            if (size <= left || spans.is_empty())
                && seen.insert(Fingerprint::of_parts(text.slice(span.lines).split_whitespace()))
            {
                left = left.saturating_sub(size);
                spans.push(span);
            }
        }
        spans
    }
}
