//! Checks a body's citations and quotes against the sources, and corrects the lines of a true quote.
//! The gate, `pin` and lint all judge by this.

mod quotes;

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use crate::evidence::quotes::{Quotation, QuoteIndex};
use crate::source::{Lines, Sources, Span, Text, secrets};
use crate::wiki::Page;
use crate::wiki::markdown::{MarkKind, Scan, TypedLines, TypedPlace};
use crate::workspace::{Fault, RelPath};

/// What the footnote ids of a stored page mean today. `None` where that can't be said, so nothing is judged by it.
pub type PlacesById<'a> = HashMap<&'a str, Option<Span>>;

/// One citation whose lines exist.
#[derive(Clone, Debug)]
pub struct PlacedCitation {
    /// Its mark, which it may share with others. Empty where a quote needs a citation added.
    pub range: Range<usize>,
    pub span: Span,
    /// The id that the mark already has.
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    BadCitation,
    UnsupportedQuote,
    /// No fault: the quote is true, and its citation now says where.
    Corrected,
}

#[derive(Clone, Debug)]
pub struct CitationProblem {
    pub kind: ProblemKind,
    pub offset: usize,
    pub fault: Fault,
}

/// A citation of a readable file, before its lines are judged.
struct Candidate {
    range: Range<usize>,
    path: RelPath,
    lines: TypedLines,
    id: Option<String>,
    backs_a_quote: bool,
}

struct Verifier<'a> {
    body: &'a str,
    scan: &'a Scan,
    sources: &'a Sources<'a>,
    /// In the order of the body.
    candidates: Vec<Candidate>,
    /// Each file that they name, once.
    cited_files: Vec<RelPath>,
    added: Vec<PlacedCitation>,
    /// Where marks stand whose source can't be consulted.
    blind: Vec<usize>,
    problems: Vec<CitationProblem>,
    whole_files: HashMap<RelPath, QuoteIndex>,
    /// By block.
    sentences: HashMap<usize, Vec<Range<usize>>>,
    refusals: usize,
}

/// `shown` lists the files to search for a blockquote that cites nothing; with `None`, such a quote is left alone.
pub fn validate_citations(
    body: &str,
    scan: &Scan,
    sources: &Sources,
    known: &PlacesById,
    shown: Option<&[RelPath]>,
) -> (Vec<PlacedCitation>, Vec<CitationProblem>) {
    Verifier::of_quotes(body, scan, sources, known, shown).finish()
}

/// The quotes of a stored page that its sources don't bear out. Only the files that the quotes cite are read.
pub fn unsupported_quotes(page: &Page, sources: &Sources, known: &PlacesById) -> Vec<CitationProblem> {
    let mut problems = Verifier::of_quotes(page.body(), page.scan(), sources, known, None).problems;
    problems.retain(|problem| problem.kind == ProblemKind::UnsupportedQuote);
    problems
}

/// The lines of a marker, which may name a definition in their place.
pub fn typed_lines(sources: &Sources, path: &RelPath, place: &TypedPlace) -> Result<TypedLines, Fault> {
    match &place.symbol {
        Some(name) => Ok(TypedLines::Given(sources.definition(path, name)?.lines)),
        None => Ok(place.lines),
    }
}

/// Why `lines` can't be cited, if they can't.
pub fn missing_lines(path: &RelPath, text: &Text, lines: Option<Lines>) -> Option<Fault> {
    let message = match (text.line_count(), lines) {
        (_, None) => format!("the citation of {path} has no usable line numbers"),
        (_, Some(lines)) if lines.start > lines.end && !text.is_blank() => {
            format!("the lines in {path}:{lines} run backwards")
        }
        (count, Some(lines)) if !text.has(lines) => {
            format!("{path}:{lines} does not exist: the file has {count} line{}", if count == 1 { "" } else { "s" })
        }
        (_, Some(lines)) if text.trimmed(lines).is_none() => format!("{path}:{lines} is blank"),
        _ => return None,
    };
    let hint =
        format!("cite the lines that support the claim, or drop it; `llmwiki show {}` numbers them", path.for_shell());
    Some(Fault { message, hint })
}

impl<'a> Verifier<'a> {
    /// Reads the marks and judges the quotes.
    fn of_quotes(
        body: &'a str,
        scan: &'a Scan,
        sources: &'a Sources<'a>,
        known: &PlacesById,
        shown: Option<&[RelPath]>,
    ) -> Self {
        let mut verifier = Self {
            body,
            scan,
            sources,
            candidates: Vec::with_capacity(scan.marks.len()),
            cited_files: Vec::new(),
            added: Vec::new(),
            blind: Vec::new(),
            problems: Vec::new(),
            whole_files: HashMap::default(),
            sentences: HashMap::default(),
            refusals: 0,
        };
        verifier.read_marks(known);
        let quotes = scan.quotes.iter().map(|quote| (quote, Quotation::new(&body[quote.range.clone()])));
        let misplaced: Vec<_> =
            quotes.filter(|(quote, words)| !words.is_empty() && !verifier.is_backed(quote, words)).collect();
        if !misplaced.is_empty() {
            let mut seen = foldhash::HashSet::default();
            let files = verifier.candidates.iter().map(|cited| cited.path.clone());
            verifier.cited_files = files.filter(|path| seen.insert(path.clone())).collect();
        }
        for (quote, words) in misplaced {
            verifier.correct(quote, &words, shown);
        }
        verifier
    }

    fn report(&mut self, kind: ProblemKind, offset: usize, message: String, hint: impl Into<String>) {
        self.problems.push(CitationProblem { kind, offset, fault: Fault { message, hint: hint.into() } });
    }

    fn read_marks(&mut self, known: &PlacesById) {
        let footnotes = &self.scan.footnotes;
        let defined =
            LazyCell::new(|| foldhash::HashSet::from_iter(footnotes.iter().map(|note| note.label.to_lowercase())));
        for mark in &self.scan.marks {
            let (range, at) = (mark.range.clone(), mark.range.start);
            match &mark.kind {
                MarkKind::Marker(places) => places.iter().for_each(|place| self.read_marker(place, range.clone())),
                MarkKind::Footnote(label) => match known.get(label.as_str()) {
                    Some(Some(span)) => {
                        let (path, lines, id) = (span.path.clone(), TypedLines::Given(span.lines), Some(label.clone()));
                        self.candidates.push(Candidate { range, path, lines, id, backs_a_quote: false });
                    }
                    Some(None) => self.blind.push(at),
                    None if defined.contains(&label.to_lowercase()) => {}
                    None => {
                        self.blind.push(at);
                        let hint = "cite as ^[path:first-last], or write \\[ if the brackets are only text";
                        self.report(
                            ProblemKind::BadCitation,
                            at,
                            format!("the footnote [^{label}] is not defined"),
                            hint,
                        );
                    }
                },
            }
        }
    }

    fn read_marker(&mut self, place: &TypedPlace, range: Range<usize>) {
        let (message, hint) = match self.sources.named(&place.path).map(|path| (self.sources.get(&path), path)) {
            Some((Ok(_), path)) => match typed_lines(self.sources, &path, place) {
                Ok(lines) => {
                    return self.candidates.push(Candidate { range, path, lines, id: None, backs_a_quote: false });
                }
                Err(Fault { message, hint }) => (message, hint),
            },
            Some((Err(error), path)) => {
                let mut namesakes = self.sources.with_name(path.name()).iter();
                match namesakes.find(|it| !self.sources.workspace.is_private_source(it)).filter(|_| error.is_missing())
                {
                    Some(other) => (error.to_string(), format!("did you mean {other}")),
                    None => (error.to_string(), error.hint()),
                }
            }
            None => {
                (format!("{} is outside the wiki's root", place.path), "cite a source by its path from the root".into())
            }
        };
        self.blind.push(range.start);
        self.report(ProblemKind::BadCitation, range.start, message, hint);
    }

    fn finish(mut self) -> (Vec<PlacedCitation>, Vec<CitationProblem>) {
        let mut all = self.added;
        for Candidate { range, path, lines, id, .. } in self.candidates {
            let Ok(text) = self.sources.get(&path) else { continue };
            let lines = if lines == TypedLines::WholeFile { Some(text.all()) } else { lines.given() };
            match (missing_lines(&path, &text, lines), lines) {
                (Some(fault), _) => {
                    self.problems.push(CitationProblem { kind: ProblemKind::BadCitation, offset: range.start, fault })
                }
                (None, lines) => {
                    all.extend(lines.map(|lines| PlacedCitation { range, span: Span::new(&path, lines), id }))
                }
            }
        }
        all.sort_by_key(|placed| (placed.range.start, placed.range.end));
        self.problems.sort_by_key(|problem| problem.offset);
        (all, self.problems)
    }
}

/// Text on one line, of at most `most` characters, with no credential in it.
pub fn brief(text: &str, most: usize) -> String {
    let line = secrets::mask(text, &[]).split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(most).map_or(line.clone(), |(at, _)| format!("{}…", &line[..at]))
}
