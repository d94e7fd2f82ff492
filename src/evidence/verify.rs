//! Checks a body's citations and quotes against the sources, and corrects the lines of a true quote.
//! The gate, `pin` and lint all judge by this.

use std::ops::Range;

use foldhash::HashMap;

use super::doubt::ends_sentence;
use super::quote::{Quotation, Searchable};
use crate::source::{Lines, Sources, Span, Text, secrets};
use crate::wiki::markdown::{BlockKind, Cited, MarkKind, Quote, Scan};
use crate::workspace::{Fault, RelPath};

/// What the footnote ids of a stored page mean today. `None` where that can't be said, so nothing is judged by it.
pub type Known<'a> = HashMap<&'a str, Option<Span>>;

/// One citation whose lines exist.
#[derive(Clone, Debug)]
pub struct Placed {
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
pub struct Problem {
    pub kind: ProblemKind,
    pub offset: usize,
    pub fault: Fault,
}

/// A citation of a readable file, before its lines are judged.
struct Claimed {
    placed: Placed,
    lines_given: bool,
    backs_a_quote: bool,
}

struct Verifier<'a> {
    body: &'a str,
    scan: &'a Scan,
    sources: &'a Sources<'a>,
    /// In the order of the body.
    claimed: Vec<Claimed>,
    added: Vec<Placed>,
    /// Where marks stand whose source can't be consulted.
    blind: Vec<usize>,
    problems: Vec<Problem>,
    whole_files: HashMap<RelPath, Searchable>,
}

/// `shown` lists the files to search for a blockquote that cites nothing; with `None`, such a quote is left alone.
pub fn verify(
    body: &str,
    scan: &Scan,
    sources: &Sources,
    known: &Known,
    shown: Option<&[RelPath]>,
) -> (Vec<Placed>, Vec<Problem>) {
    let mut verifier = Verifier {
        body,
        scan,
        sources,
        claimed: Vec::new(),
        added: Vec::new(),
        blind: Vec::new(),
        problems: Vec::new(),
        whole_files: HashMap::default(),
    };
    verifier.read_marks(known);
    let quotes = scan.quotes.iter().map(|quote| (quote, Quotation::new(&body[quote.range.clone()])));
    let misplaced: Vec<_> =
        quotes.filter(|(quote, words)| !words.is_empty() && !verifier.is_backed(quote, words)).collect();
    for (quote, words) in misplaced {
        verifier.correct(quote, &words, shown);
    }
    verifier.finish()
}

/// Why `lines` can't be cited, if they can't.
pub(super) fn missing_lines(path: &RelPath, text: &Text, lines: Lines) -> Option<Fault> {
    let message = match text.line_count() {
        _ if lines == Cited::UNKNOWN_LINES => format!("the citation of {path} has no usable line numbers"),
        _ if lines.start > lines.end && !text.is_blank() => format!("the lines in {path}:{lines} run backwards"),
        count if !text.has(lines) => {
            format!("{path}:{lines} does not exist: the file has {count} line{}", if count == 1 { "" } else { "s" })
        }
        _ if text.trimmed(lines).is_none() => format!("{path}:{lines} is blank"),
        _ => return None,
    };
    let hint =
        format!("cite the lines that support the claim, or drop it; `llmwiki show {}` numbers them", path.for_shell());
    Some(Fault { message, hint })
}

impl Verifier<'_> {
    fn report(&mut self, kind: ProblemKind, offset: usize, message: String, hint: impl Into<String>) {
        self.problems.push(Problem { kind, offset, fault: Fault { message, hint: hint.into() } });
    }

    fn read_marks(&mut self, known: &Known) {
        let defined: foldhash::HashSet<String> =
            self.scan.footnotes.iter().map(|note| note.label.to_lowercase()).collect();
        for mark in &self.scan.marks {
            let (range, at) = (mark.range.clone(), mark.range.start);
            match &mark.kind {
                MarkKind::Marker(places) => places.iter().for_each(|place| self.read_marker(place, range.clone())),
                MarkKind::Footnote(label) => match known.get(label.as_str()) {
                    Some(Some(span)) => {
                        let placed = Placed { range, span: span.clone(), id: Some(label.clone()) };
                        self.claimed.push(Claimed { placed, lines_given: true, backs_a_quote: false });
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

    fn read_marker(&mut self, place: &Cited, range: Range<usize>) {
        let (message, hint) = match self.sources.named(&place.path).map(|path| (self.sources.get(&path), path)) {
            Some((Ok(text), path)) => {
                let placed = Placed { range, span: Span::new(&path, place.lines.unwrap_or(text.all())), id: None };
                return self.claimed.push(Claimed { placed, lines_given: place.lines.is_some(), backs_a_quote: false });
            }
            Some((Err(error), path)) => {
                match self.sources.with_name(path.name()).first().filter(|_| error.is_missing()) {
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

    /// Indexes into `claimed` of the citations in a quote's block: those after it first, nearest first.
    fn beside(&self, quote: &Quote) -> Vec<usize> {
        let block = &self.scan.blocks[quote.block].range;
        let before = |offset: usize| self.claimed.partition_point(|claimed| claimed.placed.range.start < offset);
        (before(quote.range.end)..before(block.end))
            .chain((before(block.start)..before(quote.range.end)).rev())
            .collect()
    }

    fn is_backed(&mut self, quote: &Quote, words: &Quotation) -> bool {
        let backs = |at: &usize| {
            let Claimed { placed: Placed { span, .. }, lines_given, .. } = &self.claimed[*at];
            *lines_given
                && self.sources.get(&span.path).is_ok_and(|text| text.has(span.lines) && words.is_in(&text, span.lines))
        };
        let backer = self.beside(quote).into_iter().find(backs);
        backer.map(|at| self.claimed[at].backs_a_quote = true).is_some()
    }

    fn whole_file(&mut self, path: &RelPath) -> Option<&Searchable> {
        let text = self.sources.get(path).ok()?;
        Some(self.whole_files.entry(path.clone()).or_insert_with(|| Searchable::new(&text, text.all())))
    }

    fn correct(&mut self, quote: &Quote, words: &Quotation, shown: Option<&[RelPath]>) {
        let beside = self.beside(quote);
        let block = &self.scan.blocks[quote.block].range;
        let is_blind =
            self.blind.get(self.blind.partition_point(|at| *at < block.start)).is_some_and(|at| *at < block.end);
        let mut near: Vec<(RelPath, usize)> = beside
            .iter()
            .map(|at| &self.claimed[*at].placed.span)
            .map(|span| (span.path.clone(), span.lines.start))
            .collect();
        if beside.is_empty() {
            let Some(shown) = shown.filter(|_| !is_blind) else { return };
            let files = shown.iter().chain(self.claimed.iter().map(|claimed| &claimed.placed.span.path));
            near.extend(files.map(|path| (path.clone(), 1)));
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
        let last_char = self.body.floor_char_boundary(quote.range.end.saturating_sub(1));
        let is_its_own = |at: &&usize| {
            let Claimed { placed, backs_a_quote, .. } = &self.claimed[**at];
            let same_sentence =
                self.body.get(last_char..placed.range.start).is_some_and(|between| !ends_sentence(between));
            let exists = self.sources.get(&placed.span.path).is_ok_and(|text| text.has(placed.span.lines));
            placed.span.path == found.path && !backs_a_quote && (is_blockquote || same_sentence || !exists)
        };
        let message = format!("the quote stands at {found}, and is now cited there");
        match beside.iter().find(is_its_own) {
            Some(at) => {
                let claimed = &mut self.claimed[*at];
                let cited = claimed.placed.span.lines;
                let exists = self.sources.get(&found.path).is_ok_and(|text| text.has(cited));
                let widens = claimed.lines_given && exists && !is_blockquote && cited.overlaps(found.lines);
                let both = Lines::new(cited.start.min(found.lines.start), cited.end.max(found.lines.end));
                claimed.placed.span.lines = if widens { both } else { found.lines };
                claimed.backs_a_quote = true;
            }
            None => self.added.push(Placed { range: quote.end..quote.end, span: found, id: None }),
        }
        self.report(ProblemKind::Corrected, quote.range.start, message, "nothing to do");
    }

    fn refuse(&mut self, quote: &Quote, words: &Quotation, cited: &[(RelPath, usize)], shown: &[RelPath]) {
        let elsewhere = shown.iter().find_map(|path| Some(Span::new(path, words.find(self.whole_file(path)?, 1)?)));
        let nearest = cited.iter().find_map(|(path, _)| Some(Span::new(path, words.nearest(self.whole_file(path)?)?)));
        let nearest = nearest.and_then(|span| Some((self.sources.get(&span.path).ok()?, span)));
        let hint = match (elsewhere, nearest) {
            (Some(span), _) => format!("it stands at {span}: cite that"),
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

    fn finish(mut self) -> (Vec<Placed>, Vec<Problem>) {
        let mut all = self.added;
        for Claimed { placed, .. } in self.claimed {
            let text = self.sources.get(&placed.span.path).ok();
            match text.and_then(|text| missing_lines(&placed.span.path, &text, placed.span.lines)) {
                Some(fault) => {
                    self.problems.push(Problem { kind: ProblemKind::BadCitation, offset: placed.range.start, fault })
                }
                None => all.push(placed),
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
