//! Places in a source.

use std::fmt;
use std::str::FromStr;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::workspace::RelPath;

/// A run of lines, counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lines {
    pub start: usize,
    pub end: usize,
}

impl Lines {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn count(self) -> usize {
        (self.end.saturating_add(1)).saturating_sub(self.start)
    }

    pub fn numbers(self) -> std::ops::RangeInclusive<usize> {
        self.start..=self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// These lines with `margin` more on each side, within a file of `total` lines.
    pub fn widened(self, margin: usize, total: usize) -> Self {
        Self::new(self.start.saturating_sub(margin).max(1), self.end.saturating_add(margin).min(total))
    }

    /// The same lines as few sorted runs as possible.
    pub fn merged(runs: Vec<Self>) -> Vec<Self> {
        Self::bridged(runs, 0)
    }

    /// The same, with runs joined that have at most `gap` lines between them.
    pub fn bridged(mut runs: Vec<Self>, gap: usize) -> Vec<Self> {
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let joins = next.start <= kept.end.saturating_add(1 + gap);
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        runs
    }

    /// As GitHub writes it after `#`.
    pub fn fragment(self) -> String {
        if self.start == self.end { format!("L{}", self.start) } else { format!("L{}-L{}", self.start, self.end) }
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.start == self.end { write!(out, "{}", self.start) } else { write!(out, "{}-{}", self.start, self.end) }
    }
}

impl FromStr for Lines {
    type Err = std::num::ParseIntError;

    /// Reads `3`, `3-5` or `L3-L5`. Whether the lines exist is for [`super::Text::has`] to say.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |part: &str| part.trim().trim_start_matches(['L', 'l']).parse();
        let (start, end) = text.split_once(['-', '–', '—']).unwrap_or((text, text));
        Ok(Self::new(number(start)?, number(end)?))
    }
}

/// Lines of one source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Span {
    pub path: RelPath,
    #[serde(flatten)]
    pub lines: Lines,
}

impl Span {
    pub fn new(path: &RelPath, lines: Lines) -> Self {
        Self { path: path.clone(), lines }
    }
}

/// Spans, ready to be asked about many others.
pub struct SpanSet(HashMap<RelPath, Vec<Lines>>);

impl SpanSet {
    pub fn new<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Self {
        let mut by_file = HashMap::<RelPath, Vec<Lines>>::default();
        spans.into_iter().for_each(|span| by_file.entry(span.path.clone()).or_default().push(span.lines));
        Self(by_file.into_iter().map(|(path, runs)| (path, Lines::merged(runs))).collect())
    }

    /// Sorted, with neighbours joined.
    pub fn lines_of(&self, path: &RelPath) -> &[Lines] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn line_count(&self) -> usize {
        self.0.values().flatten().map(|run| run.count()).sum()
    }

    pub fn overlaps(&self, span: &Span) -> bool {
        self.run_reaching(span).is_some_and(|run| run.overlaps(span.lines))
    }

    pub fn contains(&self, span: &Span) -> bool {
        self.run_reaching(span).is_some_and(|run| run.contains(span.lines))
    }

    fn run_reaching(&self, span: &Span) -> Option<&Lines> {
        let runs = self.lines_of(&span.path);
        runs.get(runs.partition_point(|run| run.end < span.lines.start))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.path, self.lines)
    }
}
