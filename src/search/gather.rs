//! Choosing passages for a prompt, within a budget.

use foldhash::{HashMap, HashSet};

use super::rank::Ranked;
use super::sources::SourceSearch;
use super::variety::put_last;
use crate::source::{Definition, DefinitionKind, Fingerprint, Span, is_in_identifier};
use crate::workspace::RelPath;

/// Passages that score under this share of the best one are noise.
const WEAKEST: f32 = 0.2;
/// A name that more definitions share could mean any of them.
const MOST_NAMESAKES: usize = 2;

impl SourceSearch<'_> {
    /// The best distinct passages for one of the queries, up to `budget` bytes, from the files that `wanted` accepts.
    /// Where there are several files to choose from, none takes more than two fifths.
    pub fn gather(&self, query: &str, budget: usize, wanted: impl Fn(&RelPath) -> bool) -> Vec<Span> {
        let mut all = self.rank(query, 0, usize::MAX, wanted);
        all.retain(|hit| hit.is_named || !self.is_generated(&hit.span.path));
        let best = all.first().map_or(0.0, Ranked::unboosted_score);
        all.retain(|hit| hit.score >= best * WEAKEST);
        put_last(&mut all, |hit| self.wiki.replacement_of(&hit.span.path).is_some());
        let files = HashSet::from_iter(all.iter().map(|hit| &hit.span.path)).len();
        let share = (budget * 2 / 5).max(budget / files.max(1));
        let (mut of_file, mut seen, mut left, mut spans) = (HashMap::default(), HashSet::default(), budget, Vec::new());
        for Ranked { span, .. } in all.iter().take(budget / 100) {
            let lines = self.whole_of(span);
            let Some(text) = self.wiki.sources.get(&span.path).ok().filter(|text| text.has(lines)) else { continue };
            // Each line is shown with its number, and each passage under a heading.
            let size = text.slice(lines).len() + 6 * lines.count() + 60;
            let taken = of_file.entry(&span.path).or_insert(0);
            if (size <= left || spans.is_empty())
                && *taken < share
                && seen.insert(Fingerprint::of_parts(text.slice(lines).split_whitespace()))
            {
                (left, *taken) = (left.saturating_sub(size), *taken + size);
                spans.push(Span::new(&span.path, lines));
            }
        }
        spans
    }

    /// The functions and constants that these lines use, of those defined in their own files and in `others`.
    pub fn used_by(&self, users: &[Span], others: &[&RelPath]) -> Vec<Span> {
        let (mut by_name, mut seen) = (HashMap::<String, Vec<Span>>::default(), HashSet::default());
        for path in users.iter().map(|span| &span.path).chain(others.iter().copied()).filter(|path| seen.insert(*path))
        {
            let Some(file) = self.file(path) else { continue };
            // A field or a variable such as `log` shares its name with any local one.
            let is_constant =
                |it: &Definition| it.kind == DefinitionKind::Value && it.own_name().contains(char::is_uppercase);
            for it in file.outlined.outline.0.iter().filter(|it| it.kind == DefinitionKind::Function || is_constant(it))
            {
                by_name.entry(it.own_name().to_owned()).or_default().push(Span::new(path, it.lines));
            }
        }
        let mut used = Vec::new();
        for Span { path, lines } in users {
            let Some(text) = self.wiki.sources.get(path).ok().filter(|text| text.has(*lines)) else { continue };
            let code = text.lines(*lines).filter(|line| !line.trim_start().starts_with(['/', '#', '*']));
            for word in code.flat_map(|line| line.split(|c| !is_in_identifier(c))) {
                used.extend(by_name.remove(word).filter(|all| all.len() <= MOST_NAMESAKES).unwrap_or_default());
            }
        }
        let is_known = |span: &Span| users.iter().any(|user| user.path == span.path && user.lines.overlaps(span.lines));
        used.retain(|span| !is_known(span) && !self.is_inline_test(span));
        used
    }

    /// A file's functions and types, the longest first, as those are where its work is done.
    pub fn substance(&self, path: &RelPath) -> Vec<Span> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let named = file.outlined.passages.iter().filter(|passage| !passage.name.is_empty());
        let mut spans = Vec::from_iter(
            named.map(|passage| Span::new(path, passage.whole)).filter(|span| !self.is_inline_test(span)),
        );
        spans.dedup();
        spans.sort_by_key(|span| std::cmp::Reverse(span.lines.count()));
        spans
    }
}
