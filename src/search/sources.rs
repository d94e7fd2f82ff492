//! Searching the sources, for a person or for a prompt. All are read, and only the likeliest are parsed.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::meaning::{Meaning, Piece, Similarity};
use super::names::{last_part, names_in};
use super::outlined::{Outlined, Passage};
use super::passages::cut;
use super::rank::{Counted, Index, Ranked, Unit, best_of_each_file, sort};
use super::tokens::{Vocabulary, terms};
use super::variety::vary;
use crate::source::{DefinitionKind, Lines, Purpose, Span, Text, find_word, is_prose, read_handwritten};
use crate::wiki::{Reader, Snapshot};
use crate::workspace::RelPath;

/// Files that are parsed to rank their passages, and to find the definition of a name.
const MOST_PARSED: usize = 50;
const MOST_PARSED_FOR_NAME: usize = 200;
const MOST_OF_ONE_NAME: usize = 3;
/// In lines. A prompt shows all of a function up to this size, if it shows any.
const WHOLE_FUNCTION: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// No documents, tests, examples, docs or changelogs.
    Implementation,
}

pub(super) struct File {
    pub outlined: Outlined,
    counted: Counted,
}

pub struct SourceSearch<'a> {
    pub(super) wiki: &'a Snapshot<'a>,
    pub vocabulary: Vocabulary,
    /// Of every file, cut without a parse.
    rough: Index,
    parsed: Mutex<HashMap<RelPath, Option<Arc<File>>>>,
    similarity: Option<Similarity>,
}

fn title(path: &RelPath) -> String {
    format!("{} {}", path.parent().name(), path.stem())
}

fn in_scope<'w>(wiki: &'w Snapshot, reader: Reader, scope: Scope) -> Vec<&'w RelPath> {
    let mut paths = wiki.sources_for(reader);
    paths.retain(|path| scope == Scope::All || Purpose::of(wiki.workspace, path) == Purpose::Implementation);
    paths
}

pub(super) fn similarity(
    wiki: &Snapshot,
    paths: &[&RelPath],
    meaning: &mut Meaning,
    queries: &[&str],
) -> anyhow::Result<Similarity> {
    let read = |path: &RelPath| read_handwritten(wiki.workspace, path);
    let versions: Vec<_> = paths.par_iter().filter_map(|path| Some((*path, read(path)?.fingerprint()))).collect();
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
    pub fn new<T: AsRef<str>>(wiki: &'a Snapshot<'a>, reader: Reader, scope: Scope, queries: &[T]) -> Self {
        let vocabulary = Vocabulary::of(queries);
        let paths = if vocabulary.size() == 0 { Vec::new() } else { in_scope(wiki, reader, scope) };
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
        let compare = || Meaning::compare(wiki.workspace, |meaning| similarity(wiki, &paths, meaning, &queries));
        let similarity = if paths.is_empty() { None } else { compare() };
        Self { wiki, vocabulary, rough, parsed: Mutex::default(), similarity }
    }

    /// Whether the sources say anything of this, one of the queries.
    pub fn knows(&self, name: &str) -> bool {
        self.rough.knows(&self.vocabulary.query(name))
    }

    pub(super) fn file(&self, path: &RelPath) -> Option<Arc<File>> {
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
    pub fn rank(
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
        ranked
            .iter_mut()
            .filter(|hit| is_parsed.contains(&hit.span.path) && self.is_inline_test(&hit.span))
            .for_each(|hit| hit.score /= 2.0);
        sort(&mut ranked);
        vary(self.wiki, named.into_iter().map(|span| Ranked { span, score }).chain(ranked).collect(), most_of_a_file)
    }

    /// The name of the definition or section that a passage belongs to.
    pub fn name_of(&self, span: &Span) -> Option<String> {
        Some(self.file(&span.path)?.outlined.at(span.lines.start)?.name.clone()).filter(|name| !name.is_empty())
    }

    /// Rust keeps its tests in the file that they test.
    pub fn is_inline_test(&self, span: &Span) -> bool {
        let is_in_module = |name: String| matches!(name.split('.').next(), Some("test" | "tests"));
        let is_marked =
            |text: Arc<Text>| text.has(span.lines) && text.lines(span.lines).any(|line| line.trim() == "#[test]");
        span.path.extension() == "rs"
            && (self.name_of(span).is_some_and(is_in_module) || self.wiki.sources.get(&span.path).is_ok_and(is_marked))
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
        let mut found = file.outlined.outline.called(&name);
        if found.is_empty() {
            let parts = Vec::from_iter(name.split('.'));
            let modules =
                parts[..parts.len() - 1].iter().take_while(|part| part.starts_with(char::is_lowercase)).count();
            let own = parts[modules..].join(".");
            found = file.outlined.outline.called(&own);
            found.retain(|definition| definition.name == own && own != path.extension());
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

    pub(super) fn whole_of(&self, span: &Span) -> Lines {
        let whole = self.file(&span.path).and_then(|file| Some(file.outlined.at(span.lines.start)?.whole));
        whole.filter(|whole| whole.count() <= WHOLE_FUNCTION).unwrap_or(span.lines)
    }
}
