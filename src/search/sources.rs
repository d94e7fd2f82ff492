//! Searching the sources, for a person or for a prompt. All are read, and only the likeliest are parsed.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::meaning::{Meaning, Piece, Similarity};
use super::names::{last_part, names_in};
use super::outlined::{Outlined, Passage};
use super::passages::cut;
use super::rank::{Counted, Index, Ranked, Unit, best_of_each_file};
use super::tokens::{Vocabulary, terms};
use super::variety::vary;
use crate::source::{DefinitionKind, Fingerprint, Lines, Purpose, Span, find_word, is_prose, read_handwritten};
use crate::wiki::Snapshot;
use crate::workspace::RelPath;

/// Files that are parsed to rank their passages, and to find the definition of a name.
const MOST_PARSED: usize = 50;
const MOST_PARSED_FOR_NAME: usize = 200;
const MOST_OF_ONE_NAME: usize = 3;
/// Passages that score under this share of the best one are noise.
const WEAKEST: f32 = 0.25;
/// Passages from one file, where there are others to choose from.
const MOST_OF_A_FILE: usize = 4;
/// In lines. A prompt shows all of a function up to this size, if it shows any.
const WHOLE_FUNCTION: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// No documents, tests, examples, docs or changelogs.
    Implementation,
}

struct File {
    outlined: Outlined,
    counted: Counted,
}

pub struct SourceSearch<'a> {
    wiki: &'a Snapshot<'a>,
    pub(super) vocabulary: Vocabulary,
    /// Of every file, cut without a parse.
    rough: Index,
    parsed: Mutex<HashMap<RelPath, Option<Arc<File>>>>,
    similarity: Option<Similarity>,
}

fn title(path: &RelPath) -> String {
    format!("{} {}", path.parent().name(), path.stem())
}

fn in_scope<'w>(wiki: &'w Snapshot, scope: Scope) -> Vec<&'w RelPath> {
    let is_wanted =
        |path: &&RelPath| scope == Scope::All || Purpose::of(wiki.workspace, path) == Purpose::Implementation;
    wiki.sources.paths().iter().filter(is_wanted).collect()
}

pub(super) fn similarity(
    wiki: &Snapshot,
    scope: Scope,
    meaning: &mut Meaning,
    queries: &[&str],
) -> anyhow::Result<Similarity> {
    let read = |path: &RelPath| read_handwritten(wiki.workspace, path);
    let versions: Vec<_> =
        in_scope(wiki, scope).into_par_iter().filter_map(|path| Some((path, read(path)?.fingerprint()))).collect();
    let pieces = |path: &RelPath| {
        let Some(text) = read(path) else { return Vec::new() };
        let masked = text.masked(&[]);
        let piece = |Passage { lines, name, .. }| Piece {
            lines,
            words: format!("{name}\n{}", masked.as_ref().unwrap_or(&text).slice(lines)),
        };
        Outlined::new(path, &text).passages.into_iter().map(piece).collect()
    };
    meaning.similarity(&versions, pieces, queries)
}

impl<'a> SourceSearch<'a> {
    /// Reads the sources once, for all of `queries`.
    pub fn new<T: AsRef<str>>(wiki: &'a Snapshot<'a>, scope: Scope, queries: &[T]) -> Self {
        let vocabulary = Vocabulary::of(queries);
        let paths = if vocabulary.size() == 0 { Vec::new() } else { in_scope(wiki, scope) };
        let counted = paths.par_iter().with_min_len(64).map_init(
            || vocabulary.matcher(),
            |matcher, path| {
                let text = read_handwritten(wiki.workspace, path)?;
                let passages = cut(&text, text.all(), is_prose(path)).into_iter();
                Some(Counted::new(matcher, path, &title(path), passages.map(|lines| (lines, "", text.slice(lines)))))
            },
        );
        let rough = Index::new(&vocabulary, &counted.flatten().collect::<Vec<_>>());
        let queries = Vec::from_iter(queries.iter().map(T::as_ref));
        let compare = || Meaning::compare(wiki.workspace, |meaning| similarity(wiki, scope, meaning, &queries));
        let similarity = if paths.is_empty() { None } else { compare() };
        Self { wiki, vocabulary, rough, parsed: Mutex::default(), similarity }
    }

    /// Whether the sources say anything of this, one of the queries.
    pub fn knows(&self, name: &str) -> bool {
        self.rough.knows(&self.vocabulary.query(name))
    }

    fn file(&self, path: &RelPath) -> Option<Arc<File>> {
        let parsed = || self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed().get(path) {
            return known.clone();
        }
        let file = self.wiki.sources.get(path).ok().map(|text| {
            let outlined = Outlined::new(path, &text);
            let passages = outlined.passages.iter().map(|it| (it.lines, it.name.as_str(), text.slice(it.lines)));
            Arc::new(File {
                counted: Counted::new(&mut self.vocabulary.matcher(), path, &title(path), passages),
                outlined,
            })
        });
        parsed().entry(path.clone()).or_insert(file).clone()
    }

    /// The files that hold a word of the query, the likeliest first.
    fn likely_files(&self, query: &str, wanted: &impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        let mut ranked = self.rough.rank(&self.vocabulary.query(query), Unit::File);
        ranked.retain(|hit| wanted(&hit.span.path));
        vary(self.wiki, best_of_each_file(ranked).collect(), 1).into_iter().map(|hit| hit.span.path).collect()
    }

    /// The passages of at least `files` files, best first, and with the definitions that the query names ahead of all.
    pub(super) fn rank(
        &self,
        query: &str,
        files: usize,
        most_of_a_file: usize,
        wanted: impl Fn(&RelPath) -> bool,
    ) -> Vec<Ranked> {
        let likely = self.likely_files(query, &wanted);
        let files: Vec<_> = likely.par_iter().take(files.max(MOST_PARSED)).filter_map(|path| self.file(path)).collect();
        let index = Index::new(&self.vocabulary, files.iter().map(|file| &file.counted));
        let mut ranked = index.rank(&self.vocabulary.query(query), Unit::Passage);
        if let Some(similarity) = &self.similarity {
            ranked = similarity.blend(query, ranked, &wanted);
        }
        let opening =
            |span: Span| Some(Span::new(&span.path, self.file(&span.path)?.outlined.at(span.lines.start)?.lines));
        let named = Vec::from_iter(
            self.definitions(query, &wanted).into_iter().filter(|span| wanted(&span.path)).filter_map(opening),
        );
        let score = 2.0 * ranked.first().map_or(1.0, |best| best.score);
        // Of a long function, only the best part is listed.
        let mut listed = HashSet::from_iter(named.iter().map(|span| Span::new(&span.path, self.whole_of(span))));
        let is_parsed = HashSet::from_iter(&likely[..files.len()]);
        let whole = |span: &Span| if is_parsed.contains(&span.path) { self.whole_of(span) } else { span.lines };
        ranked.retain(|hit| listed.insert(Span::new(&hit.span.path, whole(&hit.span))));
        vary(self.wiki, named.into_iter().map(|span| Ranked { span, score }).chain(ranked).collect(), most_of_a_file)
    }

    /// The name of the definition or section that a passage belongs to.
    pub fn name_of(&self, span: &Span) -> Option<String> {
        Some(self.file(&span.path)?.outlined.at(span.lines.start)?.name.clone()).filter(|name| !name.is_empty())
    }

    /// The whole definitions of the names in one of the queries. Of namesakes, those in `preferred` files are taken, or
    /// else those outside tests and examples.
    pub fn definitions(&self, query: &str, preferred: impl Fn(&RelPath) -> bool) -> Vec<Span> {
        let is_minor = |span: &Span| Purpose::of(self.wiki.workspace, &span.path) != Purpose::Implementation;
        let rank = |span: &Span| (!preferred(&span.path), is_minor(span));
        let mut all = Vec::new();
        for name in names_in(query) {
            let has_word = |path: &RelPath| {
                self.wiki.sources.get(path).is_ok_and(|text| find_word(text.as_str(), last_part(name)).is_some())
            };
            let likely =
                self.likely_files(name, &|_| true).into_iter().filter(|path| !is_prose(path) && has_word(path));
            let likely = Vec::from_iter(likely.take(MOST_PARSED_FOR_NAME));
            let mut found: Vec<Span> = likely.par_iter().flat_map_iter(|path| self.called(path, name)).collect();
            let best = found.iter().map(rank).min();
            found.retain(|span| Some(rank(span)) == best);
            all.extend(found.into_iter().take(MOST_OF_ONE_NAME));
        }
        all
    }

    /// A name may start with its module's or its package's.
    fn called(&self, path: &RelPath, name: &str) -> Vec<Span> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let name = name.replace("::", ".");
        let is_module = |part: &&str| *part == "crate" || path.as_str().split(['/', '.']).any(|it| it == *part);
        let own = Vec::from_iter(name.split('.').skip_while(is_module)).join(".");
        let mut found = file.outlined.outline.called(&name);
        if found.is_empty() && own != path.extension() {
            found = file.outlined.outline.called(&own);
        }
        found.iter().map(|definition| Span::new(path, definition.lines)).collect()
    }

    /// The sections whose own heading is about `name` and little else. The words of `name` must be in a query.
    pub fn sections(&self, name: &str) -> Vec<Span> {
        let asked = terms(name);
        let is_about = |heading: &str| {
            let mut said = terms(heading);
            said.retain(|term| asked.contains(term) || !term.starts_with(char::is_numeric));
            said.len() <= asked.len() + 2 && asked.iter().all(|term| said.contains(term))
        };
        let mut likely = self.likely_files(name, &|_| true);
        likely.retain(|path| is_prose(path) && Purpose::of(self.wiki.workspace, path) != Purpose::Changelog);
        let of_file = |path: &RelPath| {
            let file = self.file(path)?;
            let headings = file.outlined.outline.0.iter().filter(|it| it.kind == DefinitionKind::Heading);
            let closest = headings.filter(|it| is_about(it.own_name())).min_by_key(|it| terms(it.own_name()).len())?;
            Some(Span::new(path, closest.lines))
        };
        likely.par_iter().take(MOST_PARSED).filter_map(of_file).collect()
    }

    /// The best distinct passages for one of the queries, up to `budget` bytes, from the files that `wanted` accepts.
    pub fn gather(&self, query: &str, budget: usize, wanted: impl Fn(&RelPath) -> bool) -> Vec<Span> {
        let all = self.rank(query, 0, usize::MAX, wanted);
        let (mut of_file, files) = (HashMap::default(), HashSet::from_iter(all.iter().map(|hit| &hit.span.path)).len());
        let most_of_a_file = MOST_OF_A_FILE.max(4 * MOST_OF_A_FILE / files.max(1));
        let floor =
            all.first().map_or(0.0, |best| best.score * WEAKEST) / if names_in(query).is_empty() { 1.0 } else { 2.0 };
        let (mut seen, mut left, mut spans) = (HashSet::default(), budget, Vec::new());
        for Ranked { span, .. } in all.iter().take_while(|hit| hit.score >= floor) {
            let lines = self.whole_of(span);
            let Some(text) = self.wiki.sources.get(&span.path).ok().filter(|text| text.has(lines)) else { continue };
            // Each line is shown with its number.
            let size = text.slice(lines).len() + 6 * lines.count();
            let taken = of_file.entry(&span.path).or_insert(0);
            if (size <= left || spans.is_empty())
                && *taken < most_of_a_file
                && seen.insert(Fingerprint::of_parts(text.slice(lines).split_whitespace()))
            {
                (left, *taken) = (left.saturating_sub(size), *taken + 1);
                spans.push(Span::new(&span.path, lines));
            }
        }
        spans
    }

    fn whole_of(&self, span: &Span) -> Lines {
        let whole = self.file(&span.path).and_then(|file| Some(file.outlined.at(span.lines.start)?.whole));
        whole.filter(|whole| whole.count() <= WHOLE_FUNCTION).unwrap_or(span.lines)
    }
}
