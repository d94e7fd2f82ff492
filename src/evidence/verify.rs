//! Checks a body's citations and quotes against the sources, and corrects the lines of a true quote.
//! The gate, `pin` and lint all judge by this.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::quote::{Quotation, Searchable};
use crate::source::{Lines, Sources, Span, Text, secrets};
use crate::wiki::Page;
use crate::wiki::markdown::{BlockKind, MarkKind, Quote, Scan, TypedLines, TypedPlace, sentences};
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

/// How many citations on each side of a quote are asked whether they hold it.
const MOST_BESIDE: usize = 32;
/// Finding the closest words costs a pass over the source, so only the first few refusals of a body get them.
const MOST_HINTED: usize = 20;
/// Wider citations are searched through the index of their whole file.
const WIDEST_READ_AFRESH: usize = 100;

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
    whole_files: HashMap<RelPath, Searchable>,
    /// By block.
    sentences: HashMap<usize, Vec<Range<usize>>>,
    refusals: usize,
}

/// `shown` lists the files to search for a blockquote that cites nothing; with `None`, such a quote is left alone.
pub fn verify(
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
pub(super) fn typed_lines(sources: &Sources, path: &RelPath, place: &TypedPlace) -> Result<TypedLines, Fault> {
    match &place.symbol {
        Some(name) => Ok(TypedLines::Given(sources.definition(path, name)?.lines)),
        None => Ok(place.lines),
    }
}

/// Why `lines` can't be cited, if they can't.
pub(super) fn missing_lines(path: &RelPath, text: &Text, lines: Option<Lines>) -> Option<Fault> {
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

    /// Indexes into `candidates` of the citations in a quote's block: those after it first, nearest first; then
    /// those of its lead-in.
    fn beside(&self, quote: &Quote) -> Vec<usize> {
        let block = &self.scan.blocks[quote.block].range;
        let before = |offset: usize| self.candidates.partition_point(|candidate| candidate.range.start < offset);
        let after = (before(quote.range.end)..before(block.end)).take(MOST_BESIDE);
        let earlier = (before(block.start)..before(quote.range.end)).rev().take(MOST_BESIDE);
        let lead_ins = self.scan.marks_leading_to(block.start);
        after.chain(earlier).chain(lead_ins.flat_map(|mark| before(mark.range.start)..before(mark.range.end))).collect()
    }

    /// A candidate's lines, if it gives some that exist.
    fn existing_lines(&self, at: usize) -> Option<Lines> {
        let Candidate { path, lines, .. } = &self.candidates[at];
        lines.given().filter(|lines| self.sources.get(path).is_ok_and(|text| text.has(*lines)))
    }

    fn is_backed(&mut self, quote: &Quote, words: &Quotation) -> bool {
        for at in self.beside(quote) {
            let (Some(lines), path) = (self.existing_lines(at), self.candidates[at].path.clone()) else { continue };
            let holds_it = if lines.count() > WIDEST_READ_AFRESH {
                self.whole_file(&path).is_some_and(|file| words.is_within(file, lines))
            } else {
                self.sources.get(&path).is_ok_and(|text| words.is_in(&Span::new(&path, lines), &text))
            };
            if holds_it {
                self.candidates[at].backs_a_quote = true;
                return true;
            }
        }
        false
    }

    fn whole_file(&mut self, path: &RelPath) -> Option<&Searchable> {
        let text = self.sources.get(path).ok()?;
        Some(self.whole_files.entry(path.clone()).or_insert_with(|| Searchable::new(path, &text, text.all())))
    }

    fn correct(&mut self, quote: &Quote, words: &Quotation, shown: Option<&[RelPath]>) {
        let beside = self.beside(quote);
        let block = &self.scan.blocks[quote.block].range;
        let is_blind = self
            .blind
            .get(self.blind.partition_point(|at| *at < block.start))
            .is_some_and(|at| *at < block.end)
            || self.scan.marks_leading_to(block.start).any(|mark| self.blind.binary_search(&mark.range.start).is_ok());
        let place =
            |candidate: &Candidate| (candidate.path.clone(), candidate.lines.given().map_or(1, |lines| lines.start));
        let mut near: Vec<(RelPath, usize)> = beside.iter().map(|at| place(&self.candidates[*at])).collect();
        if beside.is_empty() {
            let Some(shown) = shown.filter(|_| !is_blind) else { return };
            near.extend(shown.iter().chain(&self.cited_files).map(|path| (path.clone(), 1)));
        }
        let mut seen = foldhash::HashSet::default();
        near.retain(|(path, _)| seen.insert(path.clone()));
        let found =
            near.iter().find_map(|(path, line)| Some(Span::new(path, words.find(self.whole_file(path)?, *line)?)));
        match found {
            Some(found) => self.point_at(quote, &beside, found),
            None if is_blind => {}
            None => self.refuse(quote, words, &near, shown.unwrap_or_default()),
        }
    }

    /// Moves the quote's own citation to where the quote stands. One that backs something else stays, and a new one is added.
    fn point_at(&mut self, quote: &Quote, beside: &[usize], found: Span) {
        let is_blockquote = self.scan.blocks[quote.block].kind == BlockKind::Blockquote;
        let block = &self.scan.blocks[quote.block];
        let sentences = self.sentences.entry(quote.block).or_insert_with(|| sentences(self.body, self.scan, block));
        let sentence = sentences.get(sentences.partition_point(|sentence| sentence.end < quote.range.end)).cloned();
        let is_its_own = |at: &&usize| {
            let candidate = &self.candidates[**at];
            let follows_in_sentence =
                sentence.as_ref().is_some_and(|own| (quote.range.end..own.end).contains(&candidate.range.start));
            let has_no_lines = candidate.lines != TypedLines::WholeFile && self.existing_lines(**at).is_none();
            candidate.path == found.path
                && !candidate.backs_a_quote
                && ((is_blockquote && candidate.range.start >= block.range.start)
                    || follows_in_sentence
                    || has_no_lines)
        };
        let message = format!("the quote stands at {found}, and is now cited there");
        match beside.iter().find(is_its_own) {
            Some(at) => {
                // The rest of the sentence may rest on the lines that were cited, so those that touch the quote stay.
                let kept = self
                    .existing_lines(*at)
                    .filter(|cited| !is_blockquote && cited.overlaps(found.lines))
                    .unwrap_or(found.lines);
                let candidate = &mut self.candidates[*at];
                candidate.lines =
                    TypedLines::Given(Lines::new(kept.start.min(found.lines.start), kept.end.max(found.lines.end)));
                candidate.backs_a_quote = true;
            }
            None => self.added.push(PlacedCitation { range: quote.end..quote.end, span: found, id: None }),
        }
        self.report(ProblemKind::Corrected, quote.range.start, message, "nothing to do");
    }

    fn refuse(&mut self, quote: &Quote, words: &Quotation, cited: &[(RelPath, usize)], shown: &[RelPath]) {
        let elsewhere = shown.iter().find_map(|path| Some(Span::new(path, words.find(self.whole_file(path)?, 1)?)));
        self.refusals += 1;
        let hinted = if self.refusals <= MOST_HINTED { cited } else { &[] };
        let nearest = hinted.iter().find_map(|(path, _)| Some(Span::new(path, words.nearest(self.whole_file(path)?)?)));
        let nearest = nearest.and_then(|span| Some((self.sources.get(&span.path).ok()?, span)));
        let distorted =
            hinted.iter().find_map(|(path, _)| Some(Span::new(path, words.find_distorted(self.whole_file(path)?)?)));
        let hint = match (elsewhere, nearest) {
            (Some(span), _) => format!("it stands at {span}: cite that"),
            _ if let Some(span) = distorted => {
                format!("its `…` drops a negation or a number, or joins two sentences of {span}: quote those words too")
            }
            (None, Some((text, span))) => {
                format!(
                    "copy the words exactly, or paraphrase with no quotation marks; {span} reads: {}",
                    brief(text.slice(span.lines), 300)
                )
            }
            (None, None) => "copy the words exactly, or paraphrase with no quotation marks or blockquote".into(),
        };
        let place = if let [(only, _)] = cited { only.as_str() } else { "any cited source" };
        let message =
            format!("\"{}\" is not in {place}", brief(&self.body[quote.range.clone()].replace("\n>", " "), 80));
        self.report(ProblemKind::UnsupportedQuote, quote.range.start, message, hint);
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
